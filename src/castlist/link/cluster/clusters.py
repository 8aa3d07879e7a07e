"""A *cluster* is a group of identities that are alike: one face at one age, or one voice."""

from dataclasses import dataclass

import numpy as np

from castlist.arrays.neighbours import found, nearest
from castlist.arrays.sparse import Sparse, renumber, total, winners
from castlist.arrays.threads import in_blocks
from castlist.arrays.vectors import dots
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.cluster.agglomeration import agglomerate
from castlist.link.cluster.centroids import Centroids, Summary, Traits, log_ratio, prior
from castlist.link.cluster.identities import Identities
from castlist.link.cluster.linkage import AverageLinkage, Names
from castlist.link.roster import Roster
from castlist.link.terms import WEIGHTS, Terms


@dataclass(frozen=True, eq=False)
class Clusters:
    of_identity: Ints
    centroids: Centroids
    membership: Terms
    """For each identity, the terms of the odds that it is the person of the rest of its cluster."""
    rivals: Sparse
    """Identity by other cluster: the odds that it is that one's person."""


def cluster(identities: Identities, names: Names | None = None) -> Ints:
    """Each identity's cluster, by likeness and, if they are given, by likely names."""
    linkage = AverageLinkage(identities.points, identities.likeness, identities.rules, names)
    one, two = identities.alike
    # What a decision took away from somebody joins last, so that it takes none of theirs along.
    early = ~(identities.rules.parted[one] | identities.rules.parted[two])
    agglomerate(linkage, one[early], two[early])
    # A burst of near copies can fill every place among its members' neighbours.
    several = np.flatnonzero(linkage.centroids.sizes > 2)
    means = linkage.centroids.means[several]
    first, second = several[np.stack(found(nearest(means, means, 2 * p.HUBS)[0]))]
    agglomerate(linkage, np.append(first, one[~early]), np.append(second, two[~early]))
    return renumber(linkage.groups)


def find_clusters(identities: Identities, posteriors: Sparse, roster: Roster) -> Clusters:
    """`posteriors` is identity by name."""
    posteriors = posteriors.where(posteriors.values > p.NEGLIGIBLE)
    groups = cluster(identities, Names(posteriors, roster, len(identities)))
    groups = _without_dissent(groups, identities, posteriors, roster)
    groups = _reassigned(identities, groups, posteriors)
    centroids = identities.points.grouped(groups)
    member, other, ratio, before = _options(identities, groups, centroids)
    own, ratio = other == groups[member], np.minimum(ratio, p.SUREST_LIKENESS)
    terms = Terms.of(len(member), {"prior": 1, "how often they appear": before, "likeness": ratio})
    # One face that a decision took away casts no doubt on those that it left.
    split = (identities.rules.regroup(groups).parted & (centroids.sizes == 1))[other]
    rival = ~own & ~split
    rivals = Sparse.of(member[rival], other[rival], np.exp(terms[rival].log_odds(WEIGHTS)))
    return Clusters(groups, centroids, terms[own], rivals)


def _options(
    identities: Identities, groups: Ints, centroids: Centroids
) -> tuple[Ints, Ints, Floats, Floats]:
    """Each identity against the rest of its own cluster, and against its neighbours' clusters.

    Returns the identity and the cluster of each pair, its log likelihood ratio and its prior.
    """
    one, two = identities.alike
    pairs = Sparse.of(np.append(one, np.arange(len(groups))), np.append(groups[two], groups))
    points, likeness = identities.points, identities.likeness

    def compare(block: slice) -> tuple[Floats, Floats]:
        member, other = pairs.rows[block], pairs.columns[block]
        alone, whole = points.summary(member), centroids.summary(other)
        size = np.maximum(whole.size - (own := other == groups[member]), 1)

        def without(mean: Floats, its: Floats) -> Floats:
            rest: Floats = (mean * whole.size - its * own) / size
            return rest

        traits = Traits(*map(without, whole.traits, alone.traits))
        rest = Summary(size, np.where(size > 1, whole.cohesion, 1), traits)
        cosines = without(dots(points.means, member, centroids.means, other), alone.traits.length)
        return log_ratio(likeness, cosines, alone, rest), prior(likeness, alone, rest)

    return pairs.rows, pairs.columns, *in_blocks(compare, len(pairs.keys))


def _reassigned(identities: Identities, groups: Ints, posteriors: Sparse) -> Ints:
    """Merging is greedy, so an early member may fit another cluster better in the end."""
    centroids, rules = identities.points.grouped(groups), identities.rules
    member, other, ratio, before = _options(identities, groups, centroids)
    log_odds, own = np.minimum(ratio, p.SUREST_LIKENESS) + before, other == groups[member]
    best = winners(member, np.where(own, np.maximum(log_odds, 0) + 1, log_odds), len(groups))
    free = (total(posteriors.rows, posteriors.values, len(groups)) < 0.5) & ~rules.parted
    moving = free & ~own[best] & (centroids.sizes[groups] > 1)
    # Each that would move is a group of its own for the moment, to ask what that would cost.
    apart = np.where(moving, len(centroids.sizes) + np.cumsum(moving) - 1, groups)
    cost = rules.regroup(apart).cost(apart[moving], other[best[moving]], np.bincount(apart))
    moving[moving] = cost == 0
    return renumber(np.where(moving, other[best], groups))


def _without_dissent(
    groups: Ints, identities: Identities, posteriors: Sparse, roster: Roster
) -> Ints:
    """A twin or a double leaves, if its file gives it another name and never the cluster's name."""
    name = roster.likeliest(posteriors.regroup(groups), len(groups))[groups]
    confirmed = identities.rules.regroup(groups).name[groups]
    rows, columns = posteriors.rows, posteriors.columns
    fits = roster.compatible(columns, name[rows]) | roster.compatible(columns, confirmed[rows])
    member, other, ratio, _ = _options(identities, groups, identities.points.grouped(groups))
    # A perfect likeness yields only to a name that is firm, as one that recurs is.
    needed = np.where(ratio[other == groups[member]] < p.SUREST_LIKENESS, 0.5, p.FIRM_NAME)[rows]
    leaving = posteriors.where((posteriors.values > needed) & ~np.isin(rows, rows[fits]))
    groups = groups.astype(np.int64) << 32
    groups[leaving.rows] += 1 + leaving.columns
    return renumber(groups)
