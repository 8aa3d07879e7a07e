"""How sure each identity's name is: by its own file, or by the person that it belongs to.

Both routes are sums of terms, and the surer one is the confidence. Nothing changes it afterwards,
but that a decision makes it 1 or 0.
"""

import heapq
from collections import defaultdict

import numpy as np

from castlist.arrays.odds import logit, logit_of, sigmoid
from castlist.arrays.sparse import Sparse, total, winners
from castlist.core.arrays import Bools, Floats, Ints
from castlist.link import parameters as p
from castlist.link.constraints import Rules
from castlist.link.resolve.modalities import Both
from castlist.link.resolve.names import Named, agreement
from castlist.link.resolve.people import People, Step
from castlist.link.roster import Roster
from castlist.link.terms import WEIGHTS, Terms, Weights

_CONFLICT = "a conflict of names"


class Scores:
    """Each identity's name and confidence. Its arrays, like `rules`, have a row an identity."""

    def __init__(
        self, both: Both, roster: Roster, rules: Rules, named: Named, people: People
    ) -> None:
        cluster, count, person = both.cluster, len(both.cluster), people.groups[both.cluster]
        self._both, self._confirmed = both, rules.name >= 0
        confirmed = total(cluster, self._confirmed, 0) > 0
        name = _persons_name(both, roster, named, people, confirmed)
        has = np.flatnonzero(named.name >= 0)
        own = Sparse.of(has, named.name[has], named.probability[has])
        probability, self.via = _spread(*agreement(own, name, roster), people.steps)
        """For a cluster that has its name from another, the step by which it came."""
        self.name: Ints = name[cluster]
        conflict = np.log1p(-_conflicts(both, people, probability))[cluster]

        # By its own file.
        said = roster.name[both.mention]
        fits = np.flatnonzero(roster.compatible(said, self.name[both.candidate]))
        best = winners(both.candidate[fits], both.marginals[fits], count)
        self.candidate: Ints = np.append(fits, -1)[best]
        """Its likeliest candidate for its person's name, or -1."""
        this, other = agreement(both.posteriors, self.name, roster)
        surest = logit(np.append(both.marginals, 0)[self.candidate])
        self._direct = Terms.of(
            count, {"other spellings": logit(this) - surest, _CONFLICT: conflict}
        )
        self.direct = surest + self._direct.log_odds({})

        # By its person. It is tied to the rest of its cluster or, if alone in that, by a step.
        rivals = both.rivals.where(people.groups[both.rivals.columns] != person[both.rivals.rows])
        rivals = rivals.where(~roster.compatible(name[rivals.columns], self.name[rivals.rows]))
        odds = total(rivals.rows, rivals.values, count)
        self.membership = both.membership.beside({"others are alike too": np.log1p(odds)})
        self._alone, self._step = both.size[cluster] == 1, np.zeros(count)
        self._source = np.where(self._alone, 0, probability[cluster])
        for identity in np.flatnonzero(self._alone & np.isin(cluster, list(self.via))).tolist():
            step = self.via[cluster[identity]]
            self._step[identity], self._source[identity] = step.log_odds, probability[step.two]
        others = (this == 0) & (other > 0) & ~confirmed[cluster]
        self._against = Terms.of(count, {"its file names only others": others, _CONFLICT: conflict})
        standing = np.maximum(self.direct, self.inherited(WEIGHTS))
        standing[self._confirmed] = np.inf
        twice = np.minimum(rules.yielding(person, standing), p.SEEN_TOGETHER)
        self._against = self._against.beside({"in this file twice": -twice})

        inherited = self.inherited(WEIGHTS)
        self.inherits = (inherited > self.direct) & (self._source > 0) & ~self._confirmed
        log_odds = np.where(self.inherits, inherited, self.direct)
        self.confidence: Floats = np.where(self._confirmed, 1 - p.NEGLIGIBLE, sigmoid(log_odds))

    def inherited(self, weights: Weights) -> Floats:
        """The log-odds that it is its person, and that its person has the name."""
        tie = np.where(self._alone, self._step, self.membership.log_odds(weights))
        return logit(sigmoid(tie) * self._source) + self._against.log_odds(weights)

    def terms(self, identity: int) -> dict[str, float]:
        """What the log-odds of its confidence is the sum of."""
        if self._confirmed[identity]:
            return {"confirmed in this file": logit_of(1 - p.NEGLIGIBLE)}
        if not self.inherits[identity]:
            own = self._both.candidate_terms(self.candidate[identity])
            return own | self._direct.row(identity, {})
        if self._alone[identity]:
            tie = self.via[self._both.cluster[identity]].terms
        else:
            tie = self.membership.row(identity, WEIGHTS)
        against, source = self._against.row(identity, WEIGHTS), self._source[identity]
        doubt = logit_of(self.confidence[identity]) - sum(tie.values()) - sum(against.values())
        return tie | {f"the name is {source:.1%} sure there": doubt} | against


def _persons_name(
    both: Both, roster: Roster, named: Named, people: People, confirmed: Bools
) -> Ints:
    """For each cluster: its person's confirmed name, or else the surest full one, or any."""
    full = np.append(roster.words, 0)[people.likely] > 1
    standing = 2 * confirmed + full / 2 + named.probability + 1e-6 * np.log(both.size)
    return named.name[winners(people.groups, standing, len(standing))[people.groups]]


def _spread(own: Floats, other: Floats, steps: list[Step]) -> tuple[Floats, dict[int, Step]]:
    """Each cluster's probability of its person's name, by the surest path of steps (Dijkstra)."""
    towards, via = defaultdict(list), {}
    for step in steps:
        towards[step.two].append(step)
        towards[step.one].append(Step(step.two, step.one, step.terms))
    queue = [(-own[source], source) for source in towards if own[source] > 0]
    heapq.heapify(queue)
    while queue:
        _, source = heapq.heappop(queue)
        for step in towards[source]:
            against = np.log1p(-other[step.one] * step.probability)
            arrives = float(sigmoid(logit(own[source] * step.probability) + against))
            if arrives > own[step.one] + 1e-9:
                own[step.one], via[step.one] = arrives, step
                heapq.heappush(queue, (-arrives, step.one))
    return own, via


def _conflicts(both: Both, people: People, probability: Floats) -> Floats:
    """For each cluster, the probability that a conflict is real and the other side is right."""
    doubt = np.zeros(len(both.size))
    for step in people.conflicts:
        ends = np.array([step.one, step.two])
        # A cluster that many files agree on is shaken less by one contrary scene.
        weight = np.minimum(both.size[ends[::-1]] / both.size[ends], 1)
        doubt[ends] = np.maximum(doubt[ends], probability[ends[::-1]] * step.probability * weight)
    return doubt
