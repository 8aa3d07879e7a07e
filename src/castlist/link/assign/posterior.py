"""Which identity has which of its file's names, given the sources' terms and the look-alikes'.

Each round's probabilities say who holds which name in the next.
"""

from dataclasses import dataclass

import numpy as np

from castlist.arrays.matching import Matching
from castlist.arrays.odds import logit_of
from castlist.arrays.sparse import Sparse, renumber, total
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.assign.neighbour_features import NeighbourFeatures
from castlist.link.sources.candidates import Candidates, Context
from castlist.link.sources.gather import gather
from castlist.link.sources.heard import trust
from castlist.link.sources.table import SOURCES
from castlist.link.terms import WEIGHTS, Terms, Weights

_HABIT = "left to right"


@dataclass(frozen=True, eq=False)
class Assigned:
    candidates: Candidates
    neighbour_terms: Terms
    weights: Weights
    marginals: Floats
    """The probability of each candidate."""
    posteriors: Sparse
    """Identity by name: the same, summed; and 1 for a confirmed name."""
    trust: Floats
    """The part of each marginal that is the probability that the name was not misheard."""

    def terms(self, row: int) -> dict[str, float]:
        """The terms of one candidate's log-odds. The last two are never above 0."""
        own = self.candidates.terms.row(row, self.weights)
        own |= self.neighbour_terms.row(row, self.weights)
        marginal, trust = self.marginals.item(row), self.trust.item(row)
        paired = logit_of(marginal / trust)
        misheard = {"may be misheard": logit_of(marginal) - paired} if trust < 1 else {}
        return own | {"other pairings in the file": paired - sum(own.values())} | misheard


class Assignment:
    """One modality's candidates, arranged to be solved under any weights."""

    def __init__(self, context: Context, source: Ints) -> None:
        self._identities = context.identities
        self.candidates = candidates = gather(context, source)
        self._file = context.identities.file[candidates.identity]
        self._trust = trust(context.roster, candidates.mention)
        self.matching = Matching(self._file, candidates.identity, candidates.slot)
        recurrence = np.array([each.recurrence for each in SOURCES])[source[candidates.mention]]
        alone = self.matching.solve(candidates.terms.log_odds(WEIGHTS))
        self.neighbours = NeighbourFeatures(context, candidates, recurrence, alone)

    def solve(self, weights: Weights, rounds: int | None = None) -> Assigned:
        prior, marginals = self.candidates.terms.log_odds(weights), None
        for _ in range(1 + (p.ROUNDS if rounds is None else rounds)):
            terms = self.neighbours.terms(marginals)
            marginals = self.matching.solve(prior + terms.log_odds(weights))
        assert marginals is not None
        marginals = marginals * self._trust
        free = self._identities.rules.name[self.candidates.identity] < 0
        posteriors = self.neighbours.posteriors(marginals, free)
        return Assigned(self.candidates, terms, weights, marginals, posteriors, self._trust)

    def adapt(self) -> dict[str, float]:
        """How much more than the shipped weight says these captions run from left to right.

        Expectation-maximisation moves the weight until the sources' terms alone predict the
        pairings that they and the look-alikes find together. Where nobody recurs, it stays. It is
        learnt from photos with a face for every name, by Newton's method under a normal prior.
        """
        own, slot = self.candidates, renumber(self.candidates.slot)
        if _HABIT not in own.terms.names:
            return {}
        faces, names = np.bincount(slot)[slot], np.bincount(own.identity)[own.identity]
        taught = (self._identities.rules.name[own.identity] < 0) & (faces >= np.maximum(names, 2))
        feature, slot = own.terms.features[taught, own.terms.names.index(_HABIT)], slot[taught]
        matching, shift = Matching(self._file[taught], own.identity[taught], slot), 0.0
        start = p.CERTAIN + own.terms.log_odds(WEIGHTS)[taught]  # so that each name takes a face
        likeness = self.solve(WEIGHTS, 1).neighbour_terms.log_odds(WEIGHTS)[taught]
        for _ in range(2 * p.ROUNDS):
            expected = matching.solve(start + shift * feature)
            slope = (matching.solve(start + shift * feature + likeness) - expected) @ feature
            curve = expected @ feature**2 - np.square(total(slot, expected * feature, 0)).sum()
            shift += np.clip((slope - p.STIFFNESS * shift) / (curve + p.STIFFNESS), -1, 1)
        return {_HABIT: round(float(shift), 3)}


def shifted(shifts: Weights) -> Weights:
    return {name: weight + shifts.get(name, 0) for name, weight in WEIGHTS.items()}
