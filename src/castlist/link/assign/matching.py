"""The probability of each pairing when a presence takes one claim and a claim one presence.

Either may also stay unpaired, with a weight of one. Small files are summed exactly, because belief
propagation is overconfident on just the commonest case: two faces and two names.
"""

from functools import cache
from itertools import combinations, permutations
from math import comb, perm

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import blocks, largest, renumber, total

_MOST_MATCHINGS = 600
_ROUNDS = 20
_EXTREME = 30.0


class Matching:
    """Candidate pairs, each with its file, presence and claim, arranged to be solved many times."""

    def __init__(self, file: Ints, presence: Ints, claim: Ints) -> None:
        file = renumber(file)
        files = int(file.max(initial=-1)) + 1
        (row, height), (column, width) = (_within(file, side, files) for side in (presence, claim))
        self._exact: list[tuple[Floats, Ints]] = []
        left = np.ones(len(file), bool)
        shapes, shape = np.unique(height << 32 | width, return_inverse=True)
        shape = shape[file]
        for number, packed in enumerate(shapes.tolist()):
            rows, columns = packed >> 32, packed & 0xFFFFFFFF
            if _count(rows, columns) <= _MOST_MATCHINGS:
                pairs = np.flatnonzero(shape == number)
                which = renumber(file[pairs])
                grid = np.full((int(which.max()) + 1, rows * columns), -1)
                grid[which, row[pairs] * columns + column[pairs]] = pairs
                self._exact.append((_matchings(rows, columns), grid))
                left[pairs] = False
        self._large = np.flatnonzero(left)
        self._presence, self._claim = renumber(presence[left]), renumber(claim[left])

    def solve(self, log_weights: Floats) -> Floats:
        # The last entry stands for every pair that is no candidate.
        weights = np.append(np.clip(log_weights, -_EXTREME, _EXTREME), -10 * _EXTREME)
        chances = np.zeros(len(weights))
        for matchings, grid in self._exact:
            for block in blocks(len(grid), 4096):
                scores = matchings @ weights[grid[block]].T
                scores = np.exp(scores - scores.max(axis=0))
                chances[grid[block]] = (scores / scores.sum(axis=0)).T @ matchings
        chances[self._large] = propagate(self._presence, self._claim, weights[self._large])
        return chances[:-1]


def propagate(presence: Ints, claim: Ints, log_weights: Floats) -> Floats:
    """Belief propagation: each side tells the other how free it is."""
    weights, free = np.exp(log_weights), np.ones(len(presence))
    for _ in range(_ROUNDS):
        offers = weights / (1 + _others(claim, weights * free))
        free = 1 / (1 + _others(presence, offers))
    chances: Floats = offers / (1 + total(presence, offers, 0)[presence])
    return chances


def _others(index: Ints, values: Floats) -> Floats:
    return np.maximum(total(index, values, 0)[index] - values, 0)


def _within(file: Ints, side: Ints, files: int) -> tuple[Ints, Ints]:
    """Each pair's row within its file, and each file's number of rows."""
    # In a large collection a claim's own number does not fit beside its file's.
    number = renumber(file.astype(np.int64) << 32 | renumber(side))
    first = -largest(file, -number.astype(float), files, -np.inf).astype(int)
    return number - first[file], np.diff(first, append=number.max(initial=-1) + 1)


def _count(rows: int, columns: int) -> int:
    return sum(comb(rows, k) * perm(columns, k) for k in range(min(rows, columns, 8) + 1))


@cache
def _matchings(rows: int, columns: int) -> Floats:
    """[matching, row * columns + column] one where the matching pairs them."""
    matchings = np.zeros((_count(rows, columns), rows * columns))
    every = (
        [row * columns + column for row, column in zip(chosen, given, strict=True)]
        for size in range(min(rows, columns) + 1)
        for chosen in combinations(range(rows), size)
        for given in permutations(range(columns), size)
    )
    for number, cells in enumerate(every):
        matchings[number, cells] = 1
    return matchings
