"""A *look* is a group of presences that are alike: one face at one age, or one voice."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import Sparse, blocks, renumber, winners
from castlist.link.arrays.vectors import dots
from castlist.link.cluster.agglomeration import HOPELESS, Names, group
from castlist.link.cluster.calibration import Likeness, sigmoid
from castlist.link.cluster.centroids import Centroids, Party, Traits, log_ratio, prior
from castlist.link.cluster.identities import Identities
from castlist.link.roster import Roster

_UNLIKE = -2.0
"""The log likelihood ratio below which not even one name makes two neighbours one look."""
_LEAST_BELIEF, _FIRM_BELIEF = 0.02, 0.75
_MERGED = 0.75
"""The log-odds gained by having been merged at all: nothing else claimed the presence first."""
_SOUGHT = 2.0
"""The log-odds gained by a portrait, or a face chosen to be named: it is of somebody here."""
_RIVALS, _STRONGEST_RIVAL = 0.04, 6.0
"""The weight of a look-alike in another look, and the highest log ratio counted for one."""


@dataclass(frozen=True, eq=False)
class Clusters:
    of_presence: Ints
    centres: Centroids
    membership: Floats
    """For each presence, the probability that it is the same person as the rest of its look."""


def find_looks(
    presences: Identities, beliefs: Sparse, roster: Roster, likeness: Likeness
) -> Clusters:
    """`beliefs` is presence by name."""
    names = Names(beliefs.where(beliefs.values > _LEAST_BELIEF), roster.aliases)
    pairs = _worth_comparing(presences, beliefs, roster, likeness)
    look = group(presences.centres, pairs, likeness, presences.rules, names)
    look = _without_dissent(look, presences, beliefs, roster)
    centres = presences.centres.grouped(look)
    return Clusters(look, centres, _membership(presences, look, centres, likeness))


def _worth_comparing(
    presences: Identities, beliefs: Sparse, roster: Roster, likeness: Likeness
) -> tuple[Ints, Ints]:
    """Near neighbours, further ones that may have the same name, and each holder of a name with
    the next, even where others are nearer."""
    name = np.append(beliefs.columns, -1)[winners(beliefs.rows, beliefs.values, len(presences))]
    crowd = np.where(presences.centres.traits.recorded > 0, likeness.recorded, likeness.people)
    near = (
        presences.scores > likeness.score_at(np.maximum(HOPELESS + np.log(crowd), _UNLIKE))[:, None]
    )
    for block in blocks(len(presences), 65536):
        row, place = np.nonzero(
            ~near[block] & (presences.scores[block] > likeness.score_at(_UNLIKE))
        )
        others = presences.neighbours[block][row, place]
        near[block][row, place] = roster.compatible(name[block][row], name[others])
    likely = beliefs.where(beliefs.values > 0.4)
    order = np.lexsort((presences.points[likely.rows, :1].sum(axis=1), likely.columns))
    same = np.flatnonzero(np.diff(likely.columns[order]) == 0)
    return (
        np.append(np.nonzero(near)[0], likely.rows[order[same]]),
        np.append(presences.neighbours[near], likely.rows[order[same + 1]]),
    )


def _without_dissent(look: Ints, presences: Identities, beliefs: Sparse, roster: Roster) -> Ints:
    """A twin, or a double, whose own file firmly says so and never mentions the look's name."""
    mass = beliefs.regroup(look)
    name = np.append(mass.columns, -1)[winners(mass.rows, mass.values, len(look))][look]
    fits = roster.compatible(beliefs.columns, name[beliefs.rows])
    confirmed = presences.rules.regroup(look).name[look]
    mentioned = beliefs.rows[fits | roster.compatible(beliefs.columns, confirmed[beliefs.rows])]
    leaving = beliefs.where((beliefs.values > _FIRM_BELIEF) & ~np.isin(beliefs.rows, mentioned))
    look = look.astype(np.int64) << 32
    look[leaving.rows] += 1 + leaving.columns
    return renumber(look)


def _membership(
    presences: Identities, look: Ints, centres: Centroids, likeness: Likeness
) -> Floats:
    """Each presence against the rest of its look."""
    size, own = centres.sizes[look], presences.centres
    others, alone = np.maximum(size - 1, 1), own.party(np.arange(len(look)))
    without = zip(centres.traits[look].columns, own.traits.columns, strict=True)
    traits = Traits(*((mean * size - its) / others for mean, its in without))
    rest = Party(others, np.where(size > 2, centres.cohesion[look], 1), traits)
    summed = dots(own.means, np.arange(len(look)), centres.means, look) * size
    ratio = log_ratio(likeness, (summed - own.traits.length) / others, alone, rest)
    log_odds = ratio + prior(likeness, alone, rest)
    nearby = prior(likeness, alone, rest._replace(size=np.minimum(others, 3)))
    for block in blocks(len(look), 65536):
        scores = presences.scores[block]
        outside = look[presences.neighbours[block]] != look[block, None]
        if scores.shape[1] > 3:
            # A face that has changed over the years is far from its look's mean, but near to some.
            third = np.sort(np.where(outside, -1, scores), axis=1)[:, -3]
            locally = likeness.log_ratio(third) + nearby[block]
            log_odds[block] += np.maximum(locally - log_odds[block], 0) / 2
        # Where many others are nearly as alike, as among faces that the embedder knows less well,
        # a resemblance says less.
        rivals = np.exp(likeness.log_ratio(scores).clip(-20, _STRONGEST_RIVAL)) * outside
        log_odds[block] -= np.log1p(_RIVALS * rivals.sum(axis=1))
    log_odds += _MERGED + _SOUGHT * (presences.rules.name >= 0)
    return np.where(size > 1, sigmoid(log_odds), 1.0)
