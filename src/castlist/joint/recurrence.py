"""Guessing, without labels, which training tracks show one person, and what varies among them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from castlist.core.arrays import Floats, Ints, unit
from castlist.joint.card import MODALITIES, Modality
from castlist.joint.tracks import group_means, group_sums

_MOST_CLUSTERED = 2500
_DEVIATIONS = 4.0
_DEVIATION_PER_MAD = 1.4826


def recurring_people(
    vectors: dict[Modality, Floats], videos: Ints, random: np.random.Generator
) -> Ints:
    """A number for each track, shared by videos far more alike in face and voice than most are.

    Most pairs of videos are of two people, so the line needs no knowledge of the embedders. The
    groups only weigh tracks and keep folds apart: a mistake costs little.
    """
    means = [group_means(vectors[side], videos) for side in MODALITIES]
    points = np.hstack([unit(side - side.mean(0)) for side in means]) * 0.5**0.5
    if len(points) < 2:
        return videos
    sample = points[random.permutation(len(points))[:_MOST_CLUSTERED]]
    distances = np.maximum(1 - squareform(sample @ sample.T, checks=False), 0)
    typical = np.median(distances)
    line = typical - _DEVIATIONS * _DEVIATION_PER_MAD * np.median(abs(distances - typical))
    # Among a handful of people, strangers spread so widely that the line would fall below zero.
    groups = fcluster(linkage(distances, "average"), max(line, typical / 3), "distance")
    blocks = np.array_split(points, len(points) // 4096 + 1)
    nearest = np.concatenate([(block @ sample.T).argmax(1) for block in blocks])
    people: Ints = np.unique(groups[nearest], return_inverse=True)[1][videos]
    return people


def steadying(points: Floats, people: Ints, weights: Floats) -> Floats:
    """A square matrix that shrinks the directions in which one person's tracks differ.

    Those hold light, pose, room and language, which say nothing of the other modality. Until more
    tracks recur than there are directions, too little is known of them, and nothing is shrunk.
    """
    width, sizes = points.shape[1], np.bincount(people)
    if (recurring := len(people) - len(sizes)) <= width:
        return np.eye(width, dtype=np.float32)
    means = group_sums(points, people) / sizes[:, None]
    within = (points - means[people]) * np.sqrt(weights)[:, None]
    variances, axes = np.linalg.eigh(within.T @ within)
    relative = np.maximum(variances, 0) / max(variances.mean(), 1e-12)
    scales = (1 + relative * (1 - width / recurring)) ** -0.5
    matrix: Floats = ((axes * scales) @ axes.T).astype(np.float32)
    return matrix
