"""Pairs of rows, found without a loop over the rows."""

import numpy as np

from castlist.arrays.sparse import expand, largest
from castlist.core.arrays import Bools, Floats, Ints


def overlapping(file: Ints, spans: Floats, least: float) -> tuple[Ints, Ints]:
    """Each pair of spans of one file that overlap by more than `least`, once."""
    rows = np.flatnonzero(spans[:, 1] - spans[:, 0] > least)
    # Laid end to end, the files make one timeline.
    start, end = (spans[rows] + file[rows, None] * spans[rows].max(initial=0).item()).T
    order = np.argsort(start)
    following = np.arange(1, len(order) + 1)
    last = np.searchsorted(start[order], end[order] - least)
    one, two = expand(following, np.maximum(last - following, 0))
    return rows[order[one]], rows[order[two]]


def disjoint(a: Ints, b: Ints, scores: Floats) -> Bools:
    """Pairs with no row in common, the highest scores first."""
    count = int(max(a.max(), b.max())) + 1
    chosen, taken, left = np.zeros(len(a), bool), np.zeros(count, bool), np.arange(len(a))
    # Exact ties, taken in order of number, would pair off one at a time.
    strength = np.empty(len(a))
    strength[np.lexsort((np.random.default_rng(0).random(len(a)), scores))] = left
    while len(left):
        best = largest(np.concatenate([a[left], b[left]]), np.tile(strength[left], 2), count)
        mutual = left[(best[a[left]] == strength[left]) & (best[b[left]] == strength[left])]
        chosen[mutual] = taken[a[mutual]] = taken[b[mutual]] = True
        left = left[~(taken[a[left]] | taken[b[left]])]
    return chosen
