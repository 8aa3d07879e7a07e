"""Adaptive score normalisation: a likeness counts for less where many people are as alike.

Infants, blurred faces, and any faces that the embedder knows badly, lie close together. So each
vector gets an impostor mean of its own, from its scores with the nearest of a *cohort*: the
clusters' centroids, so that a person counts once however often they appear.
"""

from statistics import NormalDist

import numpy as np

from castlist.arrays.neighbours import exact, found
from castlist.arrays.sparse import renumber
from castlist.arrays.vectors import means, project, sample
from castlist.core.arrays import Bools, Floats, Ints
from castlist.link import parameters as p
from castlist.link.cluster.agglomeration import agglomerate
from castlist.link.cluster.calibration import Likeness, closeness
from castlist.link.cluster.centroids import Centroids
from castlist.link.cluster.linkage import AverageLinkage


def find_cohort(vectors: Floats, photos: Bools, likeness: Likeness) -> Ints:
    """Each face's or voice's cluster in a sample of them; -1 outside the sample.

    The densest crowd is first taken for one person, and so hides itself. Photos are therefore
    clustered again with what crowding was found exaggerated, until it has come apart. Tracks are
    not: one person's poor shots would come apart too, and pass for a crowd.
    """
    some, scale = sample(vectors, p.COHORT), Likeness(likeness.mean, likeness.deviation)
    points = project(vectors[some])
    members = Centroids.single(points, 1.0 * ~photos[some], 1.0 * photos[some])
    index, cosines = exact(points, points, min(p.NEIGHBOURS, len(some)))
    pairs = found(np.where(scale.log_ratio(cosines) > 0, index, -1))
    for _ in range(p.COHORT_ROUNDS):
        linkage = AverageLinkage(members, scale)
        agglomerate(linkage, *pairs)
        cohort = linkage.centroids.means[np.flatnonzero(linkage.centroids.sizes)]
        excess = crowding(points, cohort, scale)
        factor = np.where(photos[some] & (excess > 0), p.EXAGGERATION, 1)
        members.traits.crowding[:] = excess * factor
    clusters = np.full(len(vectors), -1)
    clusters[some] = renumber(linkage.groups)
    return clusters


def centroids_of(vectors: Floats, clusters: Ints) -> Floats:
    """The cohort itself, from `find_cohort`'s answer or from what is left of it."""
    return means(renumber(clusters[clusters >= 0]), project(vectors[clusters >= 0]))


def crowding(points: Floats, cohort: Floats, likeness: Likeness) -> Floats:
    """How much closer each point's nearest in the cohort are than so many impostors would be.

    The very nearest are skipped, as they may be the same person. A small cohort counts for less.
    """
    ranks = range(p.COHORT_SKIPPED, min(p.NEIGHBOURS, len(cohort) // 2))
    if not ranks:
        return np.zeros(len(points))
    # The expected order statistics of a normal sample.
    usual = np.mean([NormalDist().inv_cdf(1 - rank / len(cohort)) for rank in ranks])
    close = closeness(exact(points, cohort, ranks.stop)[1][:, ranks.start :]).mean(axis=1)
    excess: Floats = close - likeness.mean - likeness.deviation * usual
    return excess * len(cohort) / (len(cohort) + p.FEWEST_PEOPLE)
