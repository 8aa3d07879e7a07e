"""A text as its words, and the runs of them that could spell a name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from castlist.names.spelling import fold
from castlist.names.words import SUFFIXES

Words: TypeAlias = tuple[str, ...]

LONGEST = 8
"""The words of a name."""
# Chinese and Japanese are written without spaces, so each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
PART = re.compile(rf"\d+|[^\W\d_{_UNSPACED}](?:(?<![A-Z])[^\W\d_A-Z]|(?<=[A-Z])[^\W\d_])*")
"""Each of the words that are run together in `#AdaOkafor2019`."""
_WITHIN_A_NAME = re.compile(r"\s*[^\s;|\N{FULL BLOCK}]{0,2}\s*[^\s;|\N{FULL BLOCK}]?")
_TWO_LETTERS = re.compile(rf"[^\W\d_{_UNSPACED}]{{2}}")
_fold = lru_cache(maxsize=1 << 16)(fold)


def words_of(name: str, word: re.Pattern[str] = WORD) -> Words:
    return tuple(map(_fold, word.findall(name)))


class Runs:
    """A run is a `range` of the text's words."""

    def __init__(self, text: str, word: re.Pattern[str]) -> None:
        self.text = text
        self.written = list(word.finditer(text))
        self.words = tuple(_fold(each[0]) for each in self.written)

    def gap(self, at: int) -> str:
        """What stands between a word and the one before. The text's ends count as a `;`."""
        if not 0 < at < len(self.words):
            return ";"
        return self.text[self.written[at - 1].end() : self.written[at].start()]

    def span(self, run: range) -> tuple[int, int]:
        return self.written[run.start].start(), self.written[run.stop - 1].end()

    def cuts_a_word(self, run: range) -> bool:
        return any(at and _TWO_LETTERS.match(self.text, at - 1) for at in self.span(run))

    def through(self, at: int) -> Iterator[range]:
        """Every run that has this word."""
        first, stop = at, at + 1
        while first > at - LONGEST + 1 and _WITHIN_A_NAME.fullmatch(self.gap(first)):
            first -= 1
        while stop < at + LONGEST and _WITHIN_A_NAME.fullmatch(self.gap(stop)):
            stop += 1
        for start in range(first, at + 1):
            yield from (range(start, end + 1) for end in range(at, min(stop, start + LONGEST)))

    def readings(self, run: range) -> Iterator[tuple[Words, bool]]:
        """Each name that a run spells, and whether surname first, as `Li, Ben` or `Li_Ben`."""
        end = run.stop
        while end - 1 > run.start and is_tail(self.words[end - 1]):
            end -= 1
        gaps = {at: self.gap(at) for at in range(run.start + 1, end)}
        commas = [at for at, gap in gaps.items() if "," in gap]
        if not commas:
            yield self.words[run.start : run.stop], False
        if len(commas) < 2:
            for at in commas or [at for at, gap in gaps.items() if gap == "_"]:
                given, surname = self.words[at:end], self.words[run.start : at]
                yield (*given, *surname, *self.words[end : run.stop]), True


def is_tail(word: str) -> bool:
    """Whether a word follows a name to tell generations apart: `jr`, or a year."""
    return word in SUFFIXES or word.isdigit()
