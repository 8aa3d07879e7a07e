"""From a file's words to lines: a sentence each, or what one speaker says of it.

A sentence that may name somebody keeps its neighbours, which say whose name it is.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mode

import numpy as np

from castlist.core.observations import Turn
from castlist.core.span import Span
from castlist.core.text import Text, Word
from castlist.core.words import ends_sentence
from castlist.names.spoken import has_spoken_cue

_COMMAS = tuple(",;:，、")
_PAUSE, _BREATH = 1.5, 0.3
_FEW = 3
_AROUND_A_NAME = 12.0
"""Seconds that a line may last when sentences are joined to one with a name."""
_LONG = 8.0
"""Seconds after which a line ends at a comma or a breath, and after twice which it ends anyway."""


def lines_of(words: Sequence[Word], turns: Sequence[Turn]) -> Iterator[Text]:
    """Each word has the space before it, if any. With no turns, no sentences are joined."""
    speakers, cuts = speakers_of(words, turns), [0]
    for stop in range(1, len(words) + 1):
        line = words[cuts[-1] : stop]
        if stop == len(words) or _ends(line, words[stop], speakers[stop - 1] != speakers[stop]):
            cuts.append(stop)
    naming = [has_spoken_cue(Text("subtitle", _written(words[a:b]))) for a, b in pairwise(cuts)]
    first = 0
    for n, (cut, end) in enumerate(pairwise(cuts[1:])):
        voices = (mode(speakers[a:b]) for a, b in ((cuts[n], cut), (cut, end)))
        if not (
            turns
            and any(naming[n : n + 2])
            and len(set(voices)) == 1
            and words[cut].span.start - words[cut - 1].span.end <= _PAUSE
            and words[end - 1].span.end - words[first].span.start <= _AROUND_A_NAME
        ):
            yield _line(words[first:cut])
            first = cut
    if words:
        yield _line(words[first:])


def _written(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words).strip()


def _line(words: Sequence[Word]) -> Text:
    span = Span(words[0].span.start, max(word.span.end for word in words))
    bare = tuple(word._replace(text=word.text.strip()) for word in words)
    return Text("heard", _written(words), span, words=bare)


def speakers_of(words: Sequence[Word], turns: Sequence[Turn]) -> list[int]:
    """By the turn that overlaps each word most, or else is nearest. The first wins a tie."""
    if not turns:
        return [0] * len(words)
    starts, ends = np.array([turn.span for turn in turns]).T
    nearest = (np.minimum(ends, w.span.end) - np.maximum(starts, w.span.start) for w in words)
    return [turns[int(each.argmax())].speaker for each in nearest]


def _ends(line: Sequence[Word], following: Word, changes: bool) -> bool:
    last, pause = line[-1].text.strip(), following.span.start - line[-1].span.end
    if ends_sentence(last):
        # `Ada Okafor.` says whose name it is only beside `Welcome.` or `I run the mill.`
        return changes or pause > _PAUSE / 2 or len(line) > _FEW
    # A name stays in one line, where it is read, and blanked, as a whole.
    if last[:1].isupper() and not last.endswith(_COMMAS) and following.text.strip()[0].isupper():
        return pause > 2 * _PAUSE
    length = line[-1].span.end - line[0].span.start
    breaks = last.endswith(_COMMAS) or pause > _BREATH
    return pause > _PAUSE or length > 2 * _LONG or (breaks and (changes or length > _LONG))
