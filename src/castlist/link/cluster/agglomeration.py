"""Average linkage on a graph of neighbours, with names as evidence and rules as limits.

Merging one pair at a time is too slow for a million faces. Instead the bar is lowered in steps,
and at each step as many disjoint pairs as clear it are merged at once.
"""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.link.arrays.neighbours import nearest
from castlist.link.arrays.sparse import Sparse, blocks, largest, renumber, total, winners
from castlist.link.cluster.calibration import Likeness
from castlist.link.cluster.centroids import Centroids
from castlist.link.constraints import Rules

_STEPS = (9.0, 6.0, 4.0, 2.5, 1.5, 0.7, 0.0)
"""The log-odds that a merge needs, step by step."""
SAME_NAME = 1.5
"""The log-odds that two who are given one name are one person, before looking at them."""
_OTHER_NAME = 0.02
"""How much less likely two are to be one person when they are given different names."""
HOPELESS = -4.0
"""Two at lower log-odds are not compared again, unless other members bring them together."""


@dataclass(frozen=True, eq=False)
class Names:
    """Row by name, the probability of each name; and name by name, the aliases."""

    beliefs: Sparse
    aliases: Sparse


def group(
    points: Centroids,
    pairs: tuple[Ints, Ints],
    likeness: Likeness,
    rules: Rules,
    names: Names | None = None,
    bar: float = 0.0,
) -> Ints:
    """Each point's group. Only groups that one of the `pairs` connects are compared.

    With `names`, the groups then search for each other, since a burst of near copies can fill
    every place among its members' neighbours.
    """
    if not len(pairs[0]):
        return np.arange(len(points.sizes))
    linkage = _Linkage(points, likeness, rules, names)
    linkage.run(*pairs, [bar + step for step in _STEPS])
    if names is not None:
        several = np.flatnonzero(linkage.sizes > 2)
        means = linkage.centres.means[several]
        index, _ = nearest(means, means, 8)
        found = index >= 0
        linkage.run(several[np.nonzero(found)[0]], several[index[found]], [bar + 3, bar + 1, bar])
    return renumber(linkage.groups)


class _Linkage:
    """A group is known by the number of one of its points. The others' sizes are 0."""

    def __init__(self, points: Centroids, likeness: Likeness, rules: Rules, names: Names | None):
        self.likeness, self.rules, self.names = likeness, rules, names
        self.centres = deepcopy(points)
        self.sizes, self.groups = self.centres.sizes, np.arange(len(points.sizes))

    def run(self, a: Ints, b: Ints, bars: list[float]) -> None:
        a, b, log_odds = self._weigh(*_distinct(a, b))
        for bar in bars:
            while (clear := log_odds > bar).any():
                chosen = np.flatnonzero(clear)[_disjoint(a[clear], b[clear], log_odds[clear])]
                moved = self._merge(a[chosen], b[chosen])
                changed = np.zeros(len(moved), bool)
                changed[a[chosen]] = changed[b[chosen]] = True
                stale = changed[a] | changed[b]
                one, two, fresh = self._weigh(*_distinct(moved[a[stale]], moved[b[stale]]))
                a, b = np.append(a[~stale], one), np.append(b[~stale], two)
                log_odds = np.append(log_odds[~stale], fresh)

    def _merge(self, a: Ints, b: Ints) -> Ints:
        self.centres.merge(a, b)
        moved = np.arange(len(self.sizes))
        moved[b] = a
        self.groups, self.rules = moved[self.groups], self.rules.regroup(moved)
        if self.names is not None:
            self.names = Names(self.names.beliefs.regroup(moved), self.names.aliases)
        return moved

    def _weigh(self, a: Ints, b: Ints) -> tuple[Ints, Ints, Floats]:
        """The pairs that may yet be one person, with the log-odds that they are."""
        parts = [self._weigh_some(a[block], b[block]) for block in blocks(len(a) or 1, 2**20)]
        a, b, log_odds = map(np.concatenate, zip(*parts, strict=True))
        return a, b, log_odds

    def _weigh_some(self, a: Ints, b: Ints) -> tuple[Ints, Ints, Floats]:
        ratio, before = self.centres.compare(a, b, self.likeness)
        if self.names is not None:
            before = _given_names(self.names, a, b, before, len(self.sizes))
        log_odds = ratio + before
        likely = np.flatnonzero(log_odds > 0)
        smaller = np.minimum(self.sizes[a[likely]], self.sizes[b[likely]])
        log_odds[likely[~self.rules.allow(a[likely], b[likely], smaller)]] = -np.inf
        kept = log_odds > HOPELESS - 1
        return a[kept], b[kept], log_odds[kept]


def _given_names(names: Names, a: Ints, b: Ints, before: Floats, count: int) -> Floats:
    """The prior log-odds of each pair, once what each is likely to be called is known."""
    beliefs = names.beliefs
    if not (len(beliefs.keys) and len(a)):
        return before
    mass = total(beliefs.rows, beliefs.values, count)
    named = np.minimum(mass, 0.995)
    # Each group is taken to go by its likeliest name, which spares comparing every two.
    top = winners(beliefs.rows, beliefs.values, count)
    both = np.flatnonzero((top[a] >= 0) & (top[b] >= 0))
    one, two = a[both], b[both]
    agree, compatible = np.zeros(len(both)), np.zeros(len(both))
    for first, second in (one, two), (two, one):
        pair, cell = beliefs.cells(second)
        alias = names.aliases.get(beliefs.columns[cell], beliefs.columns[top[first]][pair])
        share = beliefs.values[cell] / mass[second][pair]
        agree += total(pair, share * alias**3, len(both)) / 2
        compatible += total(pair, share * (alias > 0), len(both)) / 2
    known = named[one] * named[two]
    factor = 1 - known + known * (compatible + (1 - compatible) * _OTHER_NAME)
    after = before.astype(float)
    after[both] = np.log(np.exp(before[both]) * factor + known * agree * np.exp(SAME_NAME))
    return after


def _distinct(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """Each pair of two different groups, once."""
    keys = np.sort(((np.minimum(a, b).astype(np.int64) << 32) | np.maximum(a, b))[a != b])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)


def _disjoint(a: Ints, b: Ints, log_odds: Floats) -> Bools:
    """Pairs with no group in common, the likeliest first."""
    count = int(max(a.max(), b.max())) + 1
    chosen, taken, left = np.zeros(len(a), bool), np.zeros(count, bool), np.arange(len(a))
    # Copies of one photo tie exactly. In order of number they would pair off one at a time.
    strength = log_odds + 1e-9 * np.random.default_rng(0).random(len(a))
    while len(left):
        best = largest(np.concatenate([a[left], b[left]]), np.tile(strength[left], 2), count)
        mutual = left[(best[a[left]] == strength[left]) & (best[b[left]] == strength[left])]
        chosen[mutual] = taken[a[mutual]] = taken[b[mutual]] = True
        left = left[~(taken[a[left]] | taken[b[left]])]
    return chosen
