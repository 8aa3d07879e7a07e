"""Average linkage of faces, or of voices, with their likely names as evidence."""

import numpy as np

from castlist.arrays.merging import merged, renumbering
from castlist.arrays.sparse import Sparse, total
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.cluster.calibration import Likeness
from castlist.link.cluster.centroids import Centroids
from castlist.link.constraints import Rules
from castlist.link.roster import Roster


class Names:
    """What each group is likely to be called. `posteriors` is group by name."""

    def __init__(self, posteriors: Sparse, roster: Roster, count: int) -> None:
        self.posteriors, self._roster = posteriors, roster
        self._mass = total(posteriors.rows, posteriors.values, count)
        self._best = roster.likeliest(posteriors, count)

    def merge(self, a: Ints, b: Ints) -> None:
        """In place, each `a` takes in its `b`."""
        self.posteriors = merged(self.posteriors, a, b, len(self._best), summed=True)
        pair, cell = self.posteriors.cells(a)
        changed = Sparse.of(pair, self.posteriors.columns[cell], self.posteriors.values[cell])
        self._mass[a] += self._mass[b]
        self._best[a] = self._roster.likeliest(changed, len(a))

    def compare(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        """The probability that each two groups have the same name, and that they have two."""
        (same, different), aliases = np.zeros((2, len(a))), self._roster.aliases
        both = np.flatnonzero((self._best[a] >= 0) & (self._best[b] >= 0))
        # Each is compared with the other's likeliest name, which spares comparing every two names.
        for first, second in (a[both], b[both]), (b[both], a[both]):
            pair, cell = aliases.cells(self._best[first])
            share = self.posteriors.get(second[pair], aliases.columns[cell])
            share /= self._mass[second][pair]
            same[both] += total(pair, share * aliases.values[cell] ** 2, len(both)) / 2
            different[both] += (1 - total(pair, share, len(both))).round(6) / 2
        named = np.minimum(self._mass[a], 1) * np.minimum(self._mass[b], 1)
        return named * same, named * different


def given_names(
    prior: Floats, same: Floats, different: Floats, cost: Floats, namesakes: float
) -> Floats:
    """The prior log-odds of one person, once it is known what the two are likely to be called.

    `namesakes` is those log-odds for two with one name. Two who are seen together and both
    named have two names, whichever has which.
    """
    same, different = same * (cost == 0), different + same * (cost > 0)
    odds = np.exp(prior) * (1 - different * (1 - p.OTHER_NAME)) + same * np.exp(namesakes)
    log_odds: Floats = np.log(odds)
    return log_odds


class AverageLinkage:
    """log-odds = likeness + prior, given names - the cost of cannot-link constraints."""

    def __init__(
        self,
        points: Centroids,
        likeness: Likeness,
        rules: Rules | None = None,
        names: Names | None = None,
    ) -> None:
        self.groups: Ints = np.arange(len(points.sizes))
        self.centroids = points.take(self.groups)
        self._likeness, self._rules, self._names = likeness, rules, names

    def log_odds(self, a: Ints, b: Ints) -> Floats:
        ratio, prior = self.centroids.compare(a, b, self._likeness)
        cost, likely = np.zeros(len(a)), np.flatnonzero(ratio > 0)
        if self._rules is not None:
            cost[likely] = self._rules.cost(a[likely], b[likely], self.centroids.sizes)
        if self._names is not None:
            agreement = self._names.compare(a[likely], b[likely])
            prior[likely] = given_names(prior[likely], *agreement, cost[likely], 0)
        return ratio + prior - cost

    def merge(self, a: Ints, b: Ints, edges: Ints) -> None:
        self.centroids.merge(a, b)
        self.groups = renumbering(len(self.groups), a, b)[self.groups]
        self._rules = self._rules and self._rules.merged(a, b)
        if self._names is not None:
            self._names.merge(a, b)
