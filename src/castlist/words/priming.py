"""A closer hearing of the windows in which somebody may be named."""

from collections.abc import Sequence

from castlist.core.text import Word
from castlist.names.heard import as_cue, lines_in_context
from castlist.names.sounds import sound_of
from castlist.names.spoken import has_spoken_cue
from castlist.words.lines import lines_of

BEAMS = 5
_NAMES = ("Ottoline Szymborski", "Tobiah Adeyemi", "Marisol Vandeleur")
PRIMERS = {"en": ["I'm {}, and this is {}. Thank you, {}".format(*_NAMES)]}
"""Whisper makes common words of a rare name, such as `Wendelin, Ascent` of Gwendolyn Asante. It
does so less after text that has rare names."""
_PRIMED = frozenset(sound_of(word) for name in _NAMES for word in name.split())


def may_name(words: Sequence[Word]) -> bool:
    lines = lines_in_context(list(lines_of(words, ())))
    return any(has_spoken_cue(as_cue(line)) for line in lines)


def better(first: list[Word], second: list[Word]) -> list[Word]:
    """The closer hearing, unless it recites the primer or leaves out much."""
    before, after = ({sound_of(word.text) for word in words} for words in (first, second))
    recites = not _PRIMED.isdisjoint(after - before)
    return first if recites or len(second) < 0.75 * len(first) else second
