"""A *look* is a group of presences that are alike: one face at one age, or one voice."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.grouping import Names, group, prior
from castlist.link.likeness import Likeness, sigmoid
from castlist.link.pairing import Paired
from castlist.link.presences import Presences
from castlist.link.roster import Roster
from castlist.link.vectors import dots, means

_WORTH_COMPARING = -2.0
_LEAST_BELIEF = 0.02


@dataclass(frozen=True, eq=False)
class Looks:
    of_presence: Ints
    means: Floats
    membership: Floats
    """For each presence, the probability that it is the same person as the rest of its look."""


def find_looks(presences: Presences, paired: Paired, roster: Roster, likeness: Likeness) -> Looks:
    near = presences.scores > likeness.score_at(_WORTH_COMPARING)
    one, two = np.nonzero(near)[0].astype(np.int32), presences.neighbours[near]
    beliefs = paired.beliefs.where(paired.beliefs.values > _LEAST_BELIEF)
    # Holders of one name are compared even when others are nearer: each with the next.
    likely = beliefs.where(beliefs.values > 0.4)
    order = np.lexsort((presences.points[likely.rows, :1].sum(axis=1), likely.columns))
    same = np.flatnonzero(np.diff(likely.columns[order]) == 0)
    one, two = (
        np.append(one, likely.rows[order[same]]),
        np.append(two, likely.rows[order[same + 1]]),
    )
    names = Names(beliefs, roster.aliases)
    look = group(presences.points, (one, two), likeness, presences.rules, names)

    centres, size = means(look, presences.points), np.bincount(look)[look]
    rest = np.maximum(size - 1, 1)
    scores = dots(presences.points, np.arange(len(look)), centres, look) * size - presences.lengths
    log_odds = likeness.log_ratio(scores / rest) + prior(likeness, rest)
    # Names may have brought a member in where its looks alone would not.
    return Looks(look, centres, np.where(size > 1, sigmoid(np.maximum(log_odds, 0) + MB), 1.0))


MB = 0.5
