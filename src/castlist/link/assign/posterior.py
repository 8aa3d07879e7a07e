"""Which presence takes which claim, given the priors and everyone's looks across the collection.

Each round's probabilities say who holds which name in the next.
"""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import Sparse, renumber, total
from castlist.link.assign.matching import Matching
from castlist.link.assign.neighbour_features import NeighbourFeatures
from castlist.link.cluster.calibration import Likeness
from castlist.link.cluster.identities import Identities
from castlist.link.roster import Roster
from castlist.link.sources.candidates import Pairs
from castlist.link.sources.caption import Priors

_ROUNDS, _LESSONS = 3, 2
_STIFFNESS = 10.0
"""How firmly the weights of the cues are held to their starting values."""
_SHOWN = 12.0
"""Added to every pair while learning, so that each name takes some face."""


@dataclass(frozen=True, eq=False)
class Paired:
    pairs: Pairs
    chances: Floats
    """The probability of each pair."""
    beliefs: Sparse
    """Presence by name."""


class Pairing:
    def __init__(self, pairs: Pairs, presences: Identities, roster: Roster, likeness: Likeness):
        self.pairs, self._file = pairs, presences.file[pairs.presence]
        self._free = presences.rules.name[pairs.presence] < 0
        self.matching = Matching(self._file, pairs.presence, pairs.claim)
        self.witnesses = NeighbourFeatures(pairs, presences, roster, likeness)

    def solve(self, priors: Priors, rounds: int = _ROUNDS) -> Paired:
        before = self.pairs.offset + self.pairs.cues @ priors.vector.astype(np.float32)
        chances = self.matching.solve(before + self.witnesses.log_odds(None))
        for _ in range(rounds if self._free.any() else 0):
            chances = self.matching.solve(before + self.witnesses.log_odds(chances))
        return Paired(self.pairs, chances, self.witnesses.beliefs(chances))

    def learn(self, priors: Priors) -> Priors:
        """Expectation-maximisation: move the weights until the cues alone predict the pairs that
        looks and cues together find. Where nobody recurs, looks say nothing and nothing moves.

        Only *which* face a name goes to is learnt, from photos with a face for every name. Clusters
        cannot teach *whether* a name is shown: the people who recur are the ones who are also
        mentioned in their absence.
        """
        pairs, claim = self.pairs, renumber(self.pairs.claim)
        faces, names = np.bincount(claim)[claim], np.bincount(pairs.presence)[pairs.presence]
        taught = self._free & pairs.cues.any(axis=1) & (faces >= np.maximum(names, 2))
        if not taught.any():
            return priors
        lesson, start = pairs[taught], priors.vector
        cues, weights = lesson.cues.astype(float), start.copy()
        matching = Matching(self._file[taught], lesson.presence, lesson.claim)
        for _ in range(_LESSONS):
            chances = self.solve(priors.reweighted(weights), 0).chances
            looks = self.witnesses.log_odds(chances)[taught]
            for _ in range(3):
                before = _SHOWN + lesson.offset + cues @ weights
                expected = matching.solve(before)
                slope = (matching.solve(before + looks) - expected) @ cues
                curve = covariance(cues, expected, lesson.claim)
                weights += newton_step(slope, curve, weights - start, _STIFFNESS)
        return priors.reweighted(weights)


def covariance(cues: Floats, chances: Floats, chooser: Ints) -> Floats:
    """The covariance of the summed cues, were each chooser to pick among its pairs by itself."""
    weighted, chooser = cues * chances[:, None], renumber(chooser)
    expected = np.stack([total(chooser, column, 0) for column in weighted.T])
    spread: Floats = weighted.T @ cues - expected @ expected.T
    return spread


def newton_step(slope: Floats, curve: Floats, strayed: Floats, stiffness: float) -> Floats:
    """Up the likelihood, under a normal prior on the weights, and by no more than one."""
    step = np.linalg.solve(curve + stiffness * np.eye(len(slope)), slope - stiffness * strayed)
    limited: Floats = step / max(1.0, abs(step).max())
    return limited
