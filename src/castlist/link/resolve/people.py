"""Clusters become people: by decision, by a face that speaks with a voice, by name, by likeness.

It is the same agglomeration that made the clusters. A group may now have both a face and a voice,
and all that speaks for two groups being one person is added up.
"""

from typing import NamedTuple

import numpy as np

from castlist.arrays.merging import renumbering
from castlist.arrays.neighbours import found, nearest
from castlist.arrays.odds import logit, sigmoid
from castlist.arrays.sparse import Sparse, hubs
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.cluster.agglomeration import agglomerate
from castlist.link.cluster.centroids import prior
from castlist.link.cluster.linkage import Names, given_names
from castlist.link.constraints import FORBIDDEN, Rules
from castlist.link.resolve.modalities import Both
from castlist.link.resolve.mouths import Mouths
from castlist.link.resolve.names import Named
from castlist.link.roster import Roster
from castlist.link.terms import Terms


class Step(NamedTuple):
    """A merge of two groups, by an edge between a cluster of each. A name can pass along it."""

    one: int
    two: int
    terms: dict[str, float]
    """Of the log-odds that the two are one person, whatever they are called."""

    @property
    def log_odds(self) -> float:
        return sum(self.terms.values())

    @property
    def probability(self) -> float:
        return float(sigmoid(self.log_odds))


def _standing_names(named: Named, mouths: Sparse, roster: Roster) -> Ints:
    """Each cluster's likely name, or -1. One that is not firm, as it may be misheard or misread,
    yields where a mouth brings a far surer one: else it would keep a face from its voice."""
    name, own = np.where(named.probability > 0.5, named.name, -1), named.probability
    for one, two in (mouths.rows, mouths.columns), (mouths.columns, mouths.rows):
        lead = logit(own[two] * sigmoid(mouths.values + p.LIKELIEST_STRAY)) - logit(own[one])
        yields = (own[one] < p.FIRM_NAME) & (sigmoid(lead) > p.FIRM_NAME)
        name[one[yields & ~roster.compatible(name[one], name[two])]] = -1
    return name


class People:
    """A `Linkage` of clusters. `rules` has a row a cluster, and `bundle` an entry a unit."""

    def __init__(
        self, both: Both, roster: Roster, rules: Rules, named: Named, mouths: Mouths, bundle: Ints
    ) -> None:
        self.likely = sure = _standing_names(named, mouths.ratios, roster)
        count, has = len(both.size), np.flatnonzero(sure >= 0)
        self.groups: Ints = np.arange(count)
        self.steps: list[Step] = []
        self._both, self._rules, self._size = both, rules, both.size.copy()
        self._mouths = mouths.ratios
        decided = Sparse.of(both.cluster[both.identity], bundle)
        self._decided = decided.where(np.bincount(decided.columns)[decided.columns] > 1)
        posteriors = Sparse.of(has, named.name[has], named.probability[has])
        self._names = Names(posteriors, roster, count)
        # Each group's row among the face centroids, and among the voices'; -1 for none.
        self._centroids = [m.clusters.centroids for m in both.modalities]
        self._centroids = [each.take(np.arange(len(each.sizes))) for each in self._centroids]
        voice = self.groups - both.face_clusters
        self._rows = np.stack([np.where(voice < 0, self.groups, -1), np.maximum(voice, -1)])

        size = both.size.astype(float)
        first, second = hubs(self._decided.columns, size[self._decided.rows], p.HUBS)
        edges = np.hstack(
            [
                (self._decided.rows[first], self._decided.rows[second]),
                hubs(rules.confirmed, size, p.HUBS),
                (self._mouths.rows, self._mouths.columns),
                hubs(sure, size, p.HUBS),
                *self._alike_in_recordings(),
            ]
        )
        # Of the edges between two groups, a name passes along the one that says most by itself.
        terms = self._terms(*edges)
        order = np.lexsort((terms["prior"] - sum(terms.values()), -terms["decided"]))
        self._one, self._two = edges[:, order]
        agglomerate(self, self._one, self._two)
        self.conflicts = self._conflicts(mouths.ratios)

    def log_odds(self, a: Ints, b: Ints) -> Floats:
        terms, cost = self._terms(a, b), self._rules.cost(a, b, self._size)
        same, different = self._names.compare(a, b)
        # A voice that is seen not to come from a face is not that face's, even under its name.
        same *= terms["the mouth moves with the sound"] >= 0
        before = given_names(terms.pop("prior"), same, different, cost, p.SAME_NAME)
        decided = terms.pop("decided")
        inferred = before + sum(terms.values()) - cost
        return inferred + np.where(decided > 0, FORBIDDEN / 2, -FORBIDDEN * (different > 0))

    def merge(self, a: Ints, b: Ints, edges: Ints) -> None:
        terms = Terms.of(len(a), self._terms(a, b))
        for row, (one, two) in enumerate(zip(self._one[edges], self._two[edges], strict=True)):
            step = terms.row(row, {})
            if "decided" in step:
                step = {"decided": step["decided"]}
            else:
                step["no join is certain"] = min(p.SUREST_STEP - sum(step.values()), 0)
            self.steps.append(Step(int(one), int(two), step))
        for rows, centroids in zip(self._rows, self._centroids, strict=True):
            both = (rows[a] >= 0) & (rows[b] >= 0)
            centroids.merge(rows[a[both]], rows[b[both]])
            rows[a] = np.where(rows[a] >= 0, rows[a], rows[b])
        self._size[a] += self._size[b]
        moved, mouths = renumbering(len(self.groups), a, b), self._mouths
        self.groups, self._rules = moved[self.groups], self._rules.merged(a, b)
        self._names.merge(a, b)
        self._decided = self._decided.union(moved)
        self._mouths = Sparse.of(moved[mouths.rows], moved[mouths.columns], mouths.values)

    def _terms(self, a: Ints, b: Ints) -> dict[str, Floats]:
        """All that says whether each two groups are one person, but for their names."""
        before, likeness = np.full(len(a), -np.log(p.FEWEST_PEOPLE)), np.zeros((2, len(a)))
        for side, modality in enumerate(self._both.modalities):
            rows, centroids = self._rows[side], self._centroids[side]
            at = np.flatnonzero((rows[a] >= 0) & (rows[b] >= 0))
            one, two, scale = rows[a[at]], rows[b[at]], modality.identities.likeness
            likeness[side, at] = centroids.compare(one, two, scale)[0].clip(None, p.SUREST_LIKENESS)
            # Someone who is both seen and heard recurs more than either cluster shows.
            first = centroids.summary(one)._replace(size=self._size[a[at]])
            second = centroids.summary(two)._replace(size=self._size[b[at]])
            before[at] = prior(scale, first, second)
        cells = np.stack([self._mouths.find(a, b), self._mouths.find(b, a)])
        mouths = np.append(self._mouths.values, 0)[cells].sum(axis=0)
        confirmed = self._rules.confirmed
        decided = (confirmed[a] == confirmed[b]) & (confirmed[a] >= 0)
        decided[decided] = self._rules.cost(a[decided], b[decided], self._size) == 0
        decided |= self._decided.dot(a, self._decided, b) > 0
        return {
            "prior": np.where((cells >= 0).any(axis=0), p.LIKELIEST_STRAY, before),
            "the faces are alike": likeness[0],
            "the voices are alike": likeness[1],
            "the mouth moves with the sound": mouths,
            "decided": p.CERTAIN * decided,
        }

    def _alike_in_recordings(self) -> list[Ints]:
        """Each cluster that is in a recording, or confirmed, with the nearest others that are."""
        pairs = []
        for first, centroids in zip((0, self._both.face_clusters), self._centroids, strict=True):
            rows = np.flatnonzero(centroids.traits.recorded > 0)
            means = centroids.means[rows]
            pairs.append(first + rows[np.stack(found(nearest(means, means, p.HUBS + 1)[0]))])
        return pairs

    def _conflicts(self, mouths: Sparse) -> list[Step]:
        """A face and a voice that would be one person, if they did not have two names."""
        a, b = self.groups[mouths.rows], self.groups[mouths.columns]
        cells = np.flatnonzero((a != b) & (mouths.values > 0))
        terms = Terms.of(len(cells), self._terms(a[cells], b[cells]))
        clash = (terms.log_odds({}) > 0) & (self._names.compare(a[cells], b[cells])[1] > 0)
        return [
            Step(int(mouths.rows[cells[row]]), int(mouths.columns[cells[row]]), terms.row(row, {}))
            for row in np.flatnonzero(clash).tolist()
        ]
