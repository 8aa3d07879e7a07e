"""A text as a row of names, marks and kinds of word, which is the same in every language."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from castlist.names.lexicon import (
    EVERY_LANGUAGE,
    HAN,
    Sense,
    patterns,
    phrases,
    word_key,
    words_for,
)
from castlist.names.words import COMMON_GIVEN_NAMES

# The first takes `3rdR` apart.
_PIECE = re.compile(rf"(?<=\d)[a-z]{{2}}(?=[A-Z]\b)|[{HAN}]|[^\W\d_{HAN}]+|\d+|█+|\S")
IS_HAN = re.compile(f"[{HAN}]")
_MARKS = {
    mark: kind
    for kind, marks in {
        ",": ",，、",
        ";": ";；|•",
        ":": ":：=",
        "(": "([（【",
        ")": ")]）】",
        ".": ".!。！…",
        "?": "?？",
        "-": "-–—",
        "/": "/",
        "quote": '"“”„«»「」《》',
    }.items()
    for mark in marks
}
_WITHIN_PHRASE = frozenset(".-–—/'’>")
_UNMISTAKABLE = 5
"""Letters from which a phrase is recognised in a text of another language."""
_LETTERS = frozenset({"left_letter", "right_letter", "centre_letter"})
SPOKEN = frozenset(
    """my_name i_am this_is here greeting thanks hand_over back_to introduce invite welcome that_was
    you reported reads_aloud gone asks_name other_time sponsor filler deity""".split()  # noqa: SIM905
)
"""The kinds that count only in speech."""
UNKNOWN = frozenset({"lower", "capital"})
"""The kinds of a word that is in no language file."""


class Name(NamedTuple):
    """A whole name in its plainest form, where it is in its text, and the case that it was in."""

    name: str
    start: int
    end: int
    score: float
    case: str = ""
    roles: Mapping[str, float] = {}
    """The role reader's probabilities, once it has read the passage."""


class Token(NamedTuple):
    start: int
    end: int
    kinds: frozenset[str]
    value: int = 0
    """That of a number or an ordinal, or a name's index."""

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


EDGE = Token(0, 0, frozenset({"edge"}))


class Passage(NamedTuple):
    text: str
    names: Sequence[Name]
    tokens: list[Token]
    languages: frozenset[str]
    """Those that account for most of its words: none, if no word is known."""

    def at(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else EDGE

    def spelt(self, token: Token) -> str:
        return self.text[token.start : token.end]

    @property
    def name_positions(self) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if "name" in token.kinds]


class _Piece(NamedTuple):
    start: int
    end: int
    text: str
    name: int = -1


def read_passage(text: str, names: Sequence[Name] = (), spoken: bool = False) -> Passage:
    pieces = list(_pieces(text, names))
    found = [_matches(pieces, index, spoken) for index in range(len(pieces))]
    chosen = _languages(pieces, found)
    tokens: list[Token] = []
    index = 0
    while index < len(pieces):
        stop, senses = _best(pieces, index, found[index], chosen)
        if tokens and "owns" in tokens[-1].kinds and pieces[index].text in ("s", "S"):
            stop = index + 1
        elif senses:
            if stop < len(pieces) and pieces[stop].text == ".":
                stop += any(sense.abbreviated for sense in senses)
            kinds, value = frozenset(s.kind for s in senses), max(s.value for s in senses)
            tokens.append(Token(pieces[index].start, pieces[stop - 1].end, kinds, value))
        elif token := _plain(pieces, index):
            if tokens and _runs_on(text, tokens[-1], token):
                token = token._replace(start=tokens.pop().start)
            tokens.append(token)
        index = stop
    return Passage(text, names, tokens, chosen)


def is_given(word: str) -> bool:
    """Whether a word is a common given name, or a Chinese name that opens with a common surname."""
    if IS_HAN.match(word):
        return word[0] in words_for("surname") and len(word) in (2, 3)
    return word_key(word.partition("-")[0]) in COMMON_GIVEN_NAMES


def is_also_surname(word: str) -> bool:
    """Whether a word with another meaning, such as `Winter`, may be a surname as it is written."""
    return word.istitle() and word_key(word) in words_for("also_surname")


def _pieces(text: str, names: Sequence[Name]) -> Iterator[_Piece]:
    start = 0
    for index, name in enumerate((*names, Name("", len(text), len(text), 0))):
        yield from (_Piece(*m.span(), m[0]) for m in _PIECE.finditer(text, start, name.start))
        if index < len(names):
            yield _Piece(name.start, name.end, "", index)
        start = name.end


def _matches(pieces: Sequence[_Piece], first: int, spoken: bool) -> list[tuple[int, list[Sense]]]:
    """The phrases that start at a piece, each with the piece after its last."""
    found, nodes = [], [phrases()]
    for index in range(first, len(pieces)):
        word = pieces[index].text
        if index > first and word in _WITHIN_PHRASE:
            continue
        keys = patterns(word)
        exact = {
            s.language for n in nodes if keys[0] in n.following for s in n.following[keys[0]].senses
        }
        steps = [(key, n.following[key]) for n in nodes for key in keys if key in n.following]
        if not steps:
            break
        nodes = [node for _, node in steps]
        senses = [
            s for key, n in steps for s in n.senses if key == keys[0] or s.language not in exact
        ]
        if senses := [sense for sense in senses if spoken or sense.kind not in SPOKEN]:
            found.append((index + 1, senses))
    return found


def _languages(
    pieces: Sequence[_Piece], found: Sequence[list[tuple[int, list[Sense]]]]
) -> frozenset[str]:
    """A longer phrase says more. An initial, or a capitalised place, says little."""
    votes: Counter[str] = Counter()
    for first, matches in enumerate(found):
        if first and pieces[first - 1].text == "(" and len(pieces[first].text) == 1:
            continue
        lengths = {
            sense.language: min(pieces[stop - 1].end - pieces[first].start + 2, 8)
            for stop, senses in matches
            for sense in senses
            if sense.kind not in ("place", "filing", "party", "only_party", "nth", *_LETTERS)
            and not _is_courtesy(sense)
        }
        lengths.pop(EVERY_LANGUAGE, None)
        votes.update(lengths)
    most = max(votes.values(), default=0)
    return frozenset(language for language, count in votes.items() if count >= 0.8 * most)


def _best(
    pieces: Sequence[_Piece],
    first: int,
    matches: list[tuple[int, list[Sense]]],
    chosen: frozenset[str],
) -> tuple[int, list[Sense]]:
    """The longest phrase, as the text's own languages read it if they can."""
    for stop, senses in reversed(matches):
        own = [s for s in senses if s.language in (*chosen, EVERY_LANGUAGE) or _is_courtesy(s)]
        length = pieces[stop - 1].end - pieces[first].start
        if not own and (not chosen or length >= _UNMISTAKABLE or IS_HAN.match(pieces[first].text)):
            own = senses
        elif (
            first
            and pieces[first - 1].text == "("
            and not any(s.kind in _LETTERS or s.kind == "party" for s in own)
        ):
            own += [sense for sense in senses if sense.kind in _LETTERS]
        if own:
            return stop, own
    return first + 1, []


def _is_courtesy(sense: Sense) -> bool:
    """`Dr.` and `Mme` are written in any language."""
    return sense.kind == "title" and sense.abbreviated


def _plain(pieces: Sequence[_Piece], index: int) -> Token | None:
    """A name, a number, a mark, or a word that is not known. None for what says nothing."""
    start, end, text, name = pieces[index]
    if name >= 0:
        return Token(start, end, frozenset({"name"}), name)
    if text.isdecimal():
        return Token(start, end, frozenset({"digits"}), int(text[:9]))
    if text.isalpha():
        return Token(start, end, frozenset({"capital" if text[0].isupper() else "lower"}))
    before = pieces[index - 1] if index else None
    after = pieces[index + 1] if index + 1 < len(pieces) else None
    if text in "'’" and before and before.end == start:
        spelt = after.text.lower() if after and after.start == end else ""
        return (
            Token(start, end, frozenset({"owns"}))
            if before.name >= 0 and spelt in ("s", "")
            else None
        )
    if text == "." and before and after and not _ends_sentence(before, pieces[index], after):
        return None
    return Token(start, end, frozenset({_MARKS[text]})) if text in _MARKS else None


def _ends_sentence(before: _Piece, stop: _Piece, after: _Piece) -> bool:
    """Not the point of an initial, of `2. von links`, or of an abbreviation in mid-sentence."""
    short = len(before.text) == 1 or (before.text.isdecimal() and len(before.text) == 2)
    goes_on = after.text[:1].islower() or after.text in (",", ")", ":", ";")
    return not (short or goes_on or (after.start == stop.end and after.text.isalnum()))


def _runs_on(text: str, last: Token, token: Token) -> bool:
    """Unknown Chinese characters in a row are one word."""
    unknown = last.kinds == token.kinds and "lower" in token.kinds
    return unknown and last.end == token.start and bool(IS_HAN.match(text, token.start))
