"""Agglomerative clustering on a graph, for any rule that says how likely two groups are to be one.

Merging one pair at a time is too slow for a million faces. Instead the bar is lowered in steps,
and at each step as many disjoint pairs as clear it are merged at once.
"""

from typing import Protocol

import numpy as np

from castlist.arrays.pairs import disjoint
from castlist.arrays.threads import in_blocks
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p


class Linkage(Protocol):
    """Groups that can be compared and merged. A group is known by the number of one member."""

    groups: Ints

    def log_odds(self, a: Ints, b: Ints) -> Floats:
        """The log-odds that each two groups are one person."""

    def merge(self, a: Ints, b: Ints, edges: Ints) -> None:
        """Each `a` takes in its `b`. `edges` is the first of the given edges between the two."""


def agglomerate(linkage: Linkage, one: Ints, two: Ints, bar: float = 0.0) -> None:
    """Merge groups that an edge between members connects, while any log-odds is above the bar."""

    def score(edges: Ints) -> tuple[Ints, Floats]:
        log_odds = linkage.log_odds(linkage.groups[one[edges]], linkage.groups[two[edges]])
        return edges[log_odds > p.HOPELESS], log_odds[log_odds > p.HOPELESS]

    def weigh(edges: Ints) -> tuple[Ints, Floats]:
        a, b = linkage.groups[one[edges]], linkage.groups[two[edges]]
        keys = np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)
        first = np.unique(keys, return_index=True)[1]
        edges = edges[first[a[first] != b[first]]]
        return in_blocks(lambda block: score(edges[block]), len(edges))

    edges, log_odds = weigh(np.arange(len(one)))
    for step in (*(2.0 ** np.arange(p.BARS)[::-1]), 0):
        while (clear := log_odds > bar + step).any():
            a, b = linkage.groups[one[edges]], linkage.groups[two[edges]]
            chosen = np.flatnonzero(clear)[disjoint(a[clear], b[clear], log_odds[clear])]
            changed = np.zeros(len(linkage.groups), bool)
            changed[a[chosen]] = changed[b[chosen]] = True
            stale = changed[a] | changed[b]
            linkage.merge(a[chosen], b[chosen], edges[chosen])
            again, fresh = weigh(np.sort(edges[stale]))
            edges, log_odds = np.append(edges[~stale], again), np.append(log_odds[~stale], fresh)
