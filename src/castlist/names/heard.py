"""Names in recognised speech. They are read as in a subtitle, but their spelling is a guess."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise

from rapidfuzz.distance.Indel import normalized_similarity as alike

from castlist.core.span import Span
from castlist.core.text import Hearing, Mention, Text
from castlist.core.words import ends_sentence
from castlist.names.aliases import fullest, name_key
from castlist.names.sounds import name_sound, sound_of
from castlist.names.spelling import fold, name_words
from castlist.names.spoken import NEXT_TO_A_NAME, in_context
from castlist.names.tokens import is_given, read_passage
from castlist.names.words import word_set

_OBSCENE = word_set(
    "arse ass asshole bastard bitch crap cunt fuck fucker piss shit slut twat whore"
)
"""Whisper prefers a common word to a rare name. Such a one is misheard, and would insult."""
_CLEAR = 0.5
_STRAY = 0.01
"""What is left of the probability of one unclear word that is no common given name. It has a few
tokens, so that is high though it is a misheard name or a part of one: `Farer` for Farah."""
_LONGEST = 3
"""Words. More are as doubtful: a bank's name was heard as `Mr. Harper Valley National Day`."""
_EACH_WORD, _RUN_TOGETHER = 0.5, 0.85
"""How alike a doubtful name must sound to one of its file's: word by word, or as a whole."""


def as_cue(line: Text) -> Text:
    return replace(line, source="subtitle", words=()) if line.source == "heard" else line


def lines_in_context(lines: Sequence[Text]) -> list[Text]:
    cues = in_context(map(as_cue, lines))
    return [replace(line, follows=cue.follows) for line, cue in zip(lines, cues, strict=True)]


def as_heard(line: Text, mentions: Iterable[Mention]) -> Iterator[Mention]:
    """The mentions of a line's cue, each with the probability of its spelling."""
    mentions = list(mentions)
    named = {part for mention in mentions for part in name_words(mention.name)}
    for mention in mentions:
        parts = set(name_words(mention.name))
        own = [w.probability for w in line.words if parts.intersection(fold(w.text).split())]
        chance = math.prod(own[: len(parts)] or [word.probability for word in line.words])
        is_stray = " " not in mention.name and chance < _CLEAR and not is_given(mention.name)
        is_stray |= len(parts) > _LONGEST or _is_a_piece(line, mention.name, named - parts)
        chance *= _OBSCENE.isdisjoint(parts) * (_STRAY if is_stray else 1)
        hearing = Hearing(mention.name, round(chance, 5))
        yield replace(mention, source="heard", heard=hearing, span=_sentence(line, parts))


def _is_a_piece(line: Text, name: str, others: Set[str]) -> bool:
    """Whether one word may be half of a misheard name: `Iris, Kim` for Iris Kemp.

    Then the word beside it is another name, or is unclear and no way to address somebody.
    """
    beside = [
        other
        for pair in pairwise(line.words)
        for own, other in (pair, pair[::-1])
        if fold(own.text) == fold(name) and not ends_sentence(pair[0].text)
    ]
    return any(
        fold(word.text) in others
        or (
            word.probability < _CLEAR
            and not read_passage(word.text, spoken=True).at(0).has(*NEXT_TO_A_NAME, "title")
        )
        for word in beside
    )


def _sentence(line: Text, name: Set[str]) -> Span | None:
    """When a name's sentence is said: the line may have others, and in them another voice."""
    ends = [n + 1 for n, word in enumerate(line.words[:-1]) if ends_sentence(word.text)]
    sentences = (line.words[a:b] for a, b in pairwise([0, *ends, len(line.words)]))
    own = [s for s in sentences if name <= {part for w in s for part in fold(w.text).split()}]
    return Span(own[0][0].span.start, own[-1][-1].span.end) if own and own[0] else line.span


def respelling(written: Iterable[str], heard: Iterable[Hearing]) -> Callable[..., Mention]:
    """Spells a heard name as the collection writes it, or else as it was heard most surely.

    A full name follows a full name alone. Where the collection writes both `Cathy Li` and
    `Kathy Li`, the ear cannot choose, and the name counts as unwritten. Beside a mention may be
    given the names that are written of its own file, for which a rough likeness is enough, and its
    language.
    """
    spellings = defaultdict[tuple[str, ...], set[str]](set)
    for name in written:
        spellings[name_sound(name)].add(name)
        parts = set(name_words(name))
        for word in (word.strip(".,") for word in name.split()):
            if fold(word) in parts:
                spellings[sound_of(word),].add(word)
    votes = defaultdict[tuple[str, ...], Counter[str]](Counter)
    for each in heard:
        votes[name_sound(each.spelling)][each.spelling] += round(1000 * each.probability)

    def respelt(mention: Mention, near: Iterable[str] = (), language: str | None = None) -> Mention:
        assert mention.heard
        name = mention.heard.spelling
        sound = name_sound(name)
        own = {each for each in near if _is_misheard(mention.heard, each)}
        same = spellings.get(sound, set())
        known = (own & same) or same or own
        is_written = len(set(map(name_key, known))) == 1
        best = (
            fullest(known)
            if is_written
            else max(sorted(votes[sound]), key=votes[sound].__getitem__)
        )
        # `Mrs Okafor` is not to become `Mr Okafor`.
        if name_words(best) != name_words(name) and _titles(best) == _titles(name):
            name = best
        is_written = is_written and name_words(best) == name_words(name)
        hearing = mention.heard._replace(written=is_written, language=language)
        return replace(mention, name=name, heard=hearing)

    return respelt


def _is_misheard(heard: Hearing, name: str) -> bool:
    """`Paziah Bhote` for Keziah Boateng, but not her brother Ben Boateng, nor `Joan` for John."""
    ours, theirs = name_sound(heard.spelling), name_sound(name)
    if len(theirs) < 2 or ours == theirs:
        return ours == theirs
    given = [name_words(each)[0] for each in (heard.spelling, name)]
    if heard.probability > _CLEAR or (ours[0] != theirs[0] and all(map(is_given, given))):
        return False
    if alike("".join(ours), "".join(theirs)) >= _RUN_TOGETHER:
        return True
    return len(ours) == len(theirs) and min(map(alike, ours, theirs)) >= _EACH_WORD


def _titles(name: str) -> list[str]:
    return name_key(name).split()[: -len(name_words(name))]
