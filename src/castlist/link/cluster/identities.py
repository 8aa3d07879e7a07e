"""A local *identity* is one person in one file: a face in a photo, a speaker, or a face's tracks.

A video shows the same face in shot after shot. Taken together they are one piece of evidence, not
fifty, and a name in the title is theirs together.
"""

from dataclasses import dataclass, replace

import numpy as np

from castlist.arrays.neighbours import found, nearest
from castlist.arrays.sparse import by_index, renumber, total
from castlist.arrays.vectors import lazily_projected, project
from castlist.core.arrays import Floats, Ints
from castlist.core.proposals import Kind
from castlist.core.span import seconds
from castlist.link import parameters as p
from castlist.link.cluster.agglomeration import agglomerate
from castlist.link.cluster.calibration import Likeness, count_people
from castlist.link.cluster.centroids import Centroids
from castlist.link.cluster.linkage import AverageLinkage
from castlist.link.cluster.normalisation import centroids_of, crowding, find_cohort
from castlist.link.collection import Collection, Faces, Voices
from castlist.link.constraints import FORBIDDEN, Rules


@dataclass(frozen=True, eq=False)
class Identities:
    """The faces, or the voices. `of_unit` has an entry a unit, the rest an entry an identity."""

    kind: Kind
    likeness: Likeness
    of_unit: Ints
    file: Ints
    points: Centroids
    rules: Rules
    alike: tuple[Ints, Ints]
    """The pairs of nearest neighbours whose likeness speaks for one person."""
    ratios: Floats
    """The log likelihood ratio of one person, for each of those pairs."""
    cohort: Ints
    """Each unit's cluster in the cohort, if that was found here; else -1."""

    def __len__(self) -> int:
        return len(self.file)


def find_identities(
    collection: Collection, kind: Kind, likeness: Likeness, rules: Rules, fitting: bool
) -> Identities:
    """When `fitting`, the answer's likeness has the number of people, as estimated here."""
    scale = Likeness(likeness.mean, likeness.deviation)
    if kind == "face":
        first, files = 0, collection.faces.file
        of_unit, points = _faces(collection.faces, scale, rules)
    else:
        first, files = len(collection.faces.file), collection.voices.file
        of_unit, points = np.arange(len(files)), _voices(collection.voices)
    sampled = np.full(len(files), -1)
    if (cohort := collection.cohorts.get(kind)) is None:
        units = collection.faces if kind == "face" else collection.voices
        photos = collection.faces.still if kind == "face" else np.zeros(len(files), bool)
        sampled = find_cohort(units.vectors, photos, scale)
        cohort = centroids_of(units.vectors, sampled)
    points.traits.crowding[:] = crowding(means := points.means[:], cohort, scale)
    if kind == "face":
        # Tiny faces in photos are all alike, and too few may be in the cohort to show it.
        pixels = np.maximum(collection.faces.boxes[:, 2] * collection.files.sizes[files, 0], 1)
        tiny = np.nan_to_num(np.log(p.ENOUGH_PIXELS / pixels)).clip(0, 1) * collection.faces.still
        points.traits.crowding[:] += p.TINY_FACE * total(of_unit, tiny, 0) / np.bincount(of_unit)
    file = np.zeros(len(points.sizes), int)
    file[of_unit] = files
    neighbours, cosines = nearest(means, means, p.NEIGHBOURS + 1, scale.hopeless(len(file)))
    neighbours[neighbours == np.arange(len(file))[:, None]] = -1
    del means  # half a gigabyte for a million faces
    crowded = points.traits.crowding.astype(np.float32)
    ratios = scale.log_ratio(cosines, (crowded[:, None] + crowded[neighbours]) / 2)
    ratios[neighbours < 0] = -np.inf
    rules = rules.regroup(np.concatenate([np.full(first, -1), of_unit]))
    if fitting:
        people, recorded = map(count_people, (ratios, ratios[points.traits.still == 0]))
        likeness = replace(likeness, people=people, recorded=recorded)
    alike, ratios = found(np.where(ratios > 0, neighbours, -1)), ratios[ratios > 0]
    return Identities(kind, likeness, of_unit, file, points, rules, alike, ratios, sampled)


def _voices(voices: Voices) -> Centroids:
    time = np.array([seconds(turns) for turns in voices.turns], float).clip(0.5, p.ENOUGH_SPEECH)
    heard = time / (time + p.HALF_HEARD) / (p.ENOUGH_SPEECH / (p.ENOUGH_SPEECH + p.HALF_HEARD))
    points = Centroids.single(project(voices.vectors), np.ones(len(time)), np.zeros(len(time)))
    points.traits.detail[:] = np.sqrt(heard)
    return points


def _faces(faces: Faces, likeness: Likeness, rules: Rules) -> tuple[Ints, Centroids]:
    still, of_unit = faces.still, np.arange(len(faces.file))
    named, tracks = rules.name[of_unit] >= 0, np.flatnonzero(~still)
    vectors = lazily_projected(faces.vectors)
    points = Centroids.single(vectors, 1.0 * (~still | named), 1.0 * (still | named))
    if not len(tracks):
        return of_unit, points
    row = np.full(len(of_unit), -1)
    row[tracks] = np.arange(len(tracks))
    shots, rules = points.take(tracks), rules.regroup(row)
    # Whether tracks that are on screen together are twins or a mirror is left to the other files.
    rules.carried.values[:] = FORBIDDEN
    linkage = AverageLinkage(shots, likeness, rules)
    one, two = _in_files(shots, faces.file[tracks])
    free = rules.parted[one] == rules.parted[two]
    agglomerate(linkage, one[free], two[free], p.SAME_IDENTITY)
    of_unit[tracks] = len(row) + linkage.groups
    identity = renumber(of_unit)
    points = points.grouped(identity)
    return identity, Centroids.single(points.means, points.traits.recorded, points.traits.still)


def _in_files(tracks: Centroids, file: Ints) -> tuple[Ints, Ints]:
    """Each track with its nearest in the same file."""
    pairs = []
    for rows in map(np.array, by_index(file, np.arange(len(file))).values()):
        one, two = found(nearest(tracks.means[rows], tracks.means[rows], p.NEIGHBOURS)[0])
        pairs.append(rows[np.stack([one, two])])
    one, two = np.hstack(pairs)
    return one, two
