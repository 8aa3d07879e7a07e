"""A text cut down to the capitalised phrases that could be names, which is most of the cost saved.

The tagger's time goes by the token, and in a caption two tokens in three are plain lower-case
words, dates and well-known places.
"""

import re
from typing import NamedTuple

from castlist.names.gazetteer import NEVER_NAMES
from castlist.names.words import PARTICLES

_WORD = re.compile(r"[^\W\d_]+")
_JOINS = re.compile(r" |[-'’]|\. ?| ?[\"“”] ?")
_DATE = re.compile(r"(?:Jan|Mar|April|May|June|August)\.? \d")
_AFTER = re.compile(r" [a-z]+\b(?!['’-])")
_BEFORE = re.compile(r"(?<![\w'’-])[a-z]+ $")


class Piece(NamedTuple):
    """A stretch of the text, and where it stands in the skimmed text."""

    start: int
    end: int
    at: int


class Skimmed(NamedTuple):
    text: str
    pieces: list[Piece]


def skim(text: str) -> Skimmed:
    """Each phrase that could be a name, with the plain word on either side of it."""
    spans: list[list[int]] = []
    for run in _runs(text):
        telling = [index for index, word in enumerate(run) if _could_be_name(text, word)]
        if not telling:
            continue
        start, end = run[max(telling[0] - 1, 0)].start(), run[-1].end()
        if not telling[0] and (before := _BEFORE.search(text, max(start - 20, 0), start)):
            start = before.start()
        if telling[-1] == len(run) - 1 and (after := _AFTER.match(text, end)):
            end = after.end()
        if spans and start - spans[-1][1] <= 2:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    pieces, at = [], 0
    for start, end in spans:
        pieces.append(Piece(start, end, at))
        at += end - start + 2
    return Skimmed(", ".join(text[start:end] for start, end in spans), pieces)


def _runs(text: str) -> list[list[re.Match[str]]]:
    """Words without a small first letter, joined by spaces, hyphens and particles."""
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(text):
        gap = text[runs[-1][-1].end() : word.start()] if runs else ","
        joins = _JOINS.fullmatch(gap) and not ("." in gap and len(runs[-1][-1][0]) > 4)
        if joins and (not word[0].islower() or word[0] in PARTICLES or gap == "-"):
            runs[-1].append(word)
        elif not word[0].islower() or (word[0] in PARTICLES and text[word.end() :][:1] == "-"):
            runs.append([word])
    return runs


def _could_be_name(text: str, word: re.Match[str]) -> bool:
    spelt = word[0]
    abbreviation = spelt.isupper() and len(spelt) < 4
    return not (
        spelt.islower()
        or abbreviation
        or spelt.lower() in NEVER_NAMES
        or _DATE.match(text, word.start())
    )
