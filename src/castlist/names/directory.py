"""Finding names by what somebody types, forgiving typos and missing words."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

_TYPO = 0.74
"""How alike two spellings must be, from 0 to 1, to pass for one."""
_NEAR_WORD, _BEGUN_WORD = 0.6, 0.8
_SAME_SOUND = 0.85
"""The fit of a near word with the same consonants, as `Formen` and `Blare` have by ear."""
_UNHEARD = re.compile(r"(?<=.)[aeiouyh]|(.)(?=\1)")


class Directory:
    """Names, as `name_key` gives them, by each of their words."""

    def __init__(self) -> None:
        self._keys: list[str] = []
        self._words: list[str] = []
        self._holders: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, keys: Iterable[str]) -> None:
        if new := list(set(keys).difference(self._keys)):
            for key in new:
                for word in key.split():
                    self._holders[word].append(key)
            self._keys += _packed(new)
            self._words = _packed(sorted(self._holders))

    def similar(self, wanted: str) -> dict[str, float]:
        """The names that this key may mean, best first, each with how well it fits."""
        if not (words := wanted.split()):
            return {}
        with_each = [
            {key for other in (*near, *self._begun_by(word)) for key in self._holders[other]}
            for word, near in zip(words, _near(words, self._words, _NEAR_WORD), strict=True)
        ]
        candidates = set.intersection(*with_each).union(*_near([wanted], self._keys, _TYPO))
        scores = {key: score for key in candidates if (score := fit(wanted, key)) >= _TYPO}
        return {key: scores[key] for key in sorted(scores, key=lambda key: (-scores[key], key))}

    def _begun_by(self, word: str) -> list[str]:
        start, end = (bisect_left(self._words, word + tail) for tail in ("", "\U0010ffff"))
        return self._words[start:end]


def _packed(lines: list[str]) -> list[str]:
    """Copies that lie side by side in memory, and so are searched in less than half the time."""
    return "\n".join(lines).split("\n")


def _near(asked: Sequence[str], among: Sequence[str], least: float) -> list[list[str]]:
    # A hair below, since RapidFuzz rounds its cutoff.
    scorer, cutoff = OSA.normalized_similarity, least - 1e-3
    scores = process.cdist(asked, among, scorer=scorer, score_cutoff=cutoff)
    return [[among[at] for at in np.flatnonzero(row).tolist()] for row in scores]


def fit(wanted: str, key: str) -> float:
    """From 0 to 1. Either the whole is alike, or each word is near one of the name or begins it."""
    words = [
        max(_word_fit(word, other) for other in key.split() or [key]) for word in wanted.split()
    ]
    by_words = 0.99 * sum(words) / len(words) if min(words) >= _NEAR_WORD else 0
    return max(OSA.normalized_similarity(wanted, key), by_words)


def _word_fit(word: str, other: str) -> float:
    alike: float = OSA.normalized_similarity(word, other)
    if alike >= _NEAR_WORD and _UNHEARD.sub("", word) == _UNHEARD.sub("", other):
        return max(alike, _SAME_SOUND)
    return max(alike, _BEGUN_WORD * other.startswith(word))
