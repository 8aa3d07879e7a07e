"""A *presence* is one person in one file: a face in a photo, a speaker, or a face's tracks.

A video shows the same face in shot after shot. Taken together they are one witness, not fifty,
and a name in the title is theirs together.
"""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.proposals import Kind
from castlist.link.arrays.neighbours import nearest
from castlist.link.arrays.sparse import blocks, by_index, renumber
from castlist.link.cluster.agglomeration import group
from castlist.link.cluster.calibration import Likeness, project
from castlist.link.cluster.centroids import Centroids, Traits
from castlist.link.collection import Collection, Voices
from castlist.link.constraints import Rules
from castlist.link.sources.caption import poorness
from castlist.link.timeline import seconds

NEIGHBOURS = 20
_POOR = 0.1
"""How far the poorest face is moved from every other, as a share of the strangers' distance."""
_HALF_HEARD, _ENOUGH_SPEECH = 1.5, 5.0
"""The seconds of speech at which a voice's vector is half noise, and at which it is sound."""
_CLEARLY = 3.0
"""Tracks are taken together only at these log-odds, as nothing parts them later."""


@dataclass(frozen=True, eq=False)
class Identities:
    """The faces, or the voices. `of_unit` has an entry a unit, the rest an entry a presence."""

    kind: Kind
    of_unit: Ints
    file: Ints
    centres: Centroids
    rules: Rules
    neighbours: Ints
    scores: Floats
    """With each neighbour; -1 where there is none."""

    def __len__(self) -> int:
        return len(self.file)

    @property
    def points(self) -> Floats:
        return self.centres.means

    @property
    def recorded(self) -> Bools:
        traits = self.centres.traits
        return np.asarray(traits.recorded > traits.still)


def find_presences(
    collection: Collection, kind: Kind, likeness: Likeness, rules: Rules, usual_score: float | None
) -> Identities:
    if kind == "face":
        first, files = 0, collection.faces.file
        of_unit, centres = _faces(collection, likeness, rules, usual_score)
    else:
        first, files = len(collection.faces.file), collection.voices.file
        of_unit, centres = np.arange(len(files)), _voices(collection.voices)
    points = centres.means
    file = np.zeros(len(points), int)
    file[of_unit] = files
    neighbours, scores = nearest(points, points, NEIGHBOURS + 1)
    for block in blocks(len(points), 65536):
        own = np.arange(len(points))[block, None]
        scores[block][neighbours[block] == own] = -1
    own_rules = rules.regroup(np.concatenate([np.full(first, -1), of_unit]))
    return Identities(kind, of_unit, file, centres, own_rules, neighbours, scores)


def _voices(voices: Voices) -> Centroids:
    time = np.array([seconds(turns) for turns in voices.turns], float)
    heard = time / (time + _HALF_HEARD) / (_ENOUGH_SPEECH / (_ENOUGH_SPEECH + _HALF_HEARD))
    length, poor, still = np.zeros((3, len(time)))
    traits = Traits(length, poor, np.sqrt(heard.clip(0.3, 1)), np.ones(len(time)), still)
    return Centroids.single(project(voices.vectors), traits)


def _faces(
    collection: Collection, likeness: Likeness, rules: Rules, usual_score: float | None
) -> tuple[Ints, Centroids]:
    faces, poor = collection.faces, poorness(collection, usual_score)
    points, of_unit = project(faces.vectors), np.arange(len(poor))
    # A poor picture looks a little like everyone. A shorter vector is further from all.
    points *= (1 - _POOR * np.exp(-likeness.strangers) * poor[:, None]).astype(np.float32)
    still, named = np.isnan(faces.spans[:, 0]), rules.name[: len(poor)] >= 0
    length, detail = np.ones((2, len(poor)))
    traits = Traits(length, poor, detail, 1.0 * (~still | named), 1.0 * (still | named))
    centres, tracks = Centroids.single(points, traits), np.flatnonzero(~still)
    if not len(tracks):
        return of_unit, centres
    row = np.full(len(of_unit), -1)
    row[tracks] = np.arange(len(tracks))
    shots = Centroids.single(points[tracks], traits[tracks])
    pairs = _within_files(shots.means, faces.file[tracks])
    # Whoever is in one shot is likely to be in the next, however many the collection holds.
    few = Likeness(likeness.strangers, likeness.spread)
    of_unit[tracks] = len(row) + group(shots, pairs, few, rules.regroup(row), bar=_CLEARLY)
    presence = renumber(of_unit)
    centres = centres.grouped(presence)
    return presence, Centroids.single(centres.means, centres.traits)


def _within_files(points: Floats, file: Ints) -> tuple[Ints, Ints]:
    one, two = [], []
    for listed in by_index(file, np.arange(len(file))).values():
        rows = np.array(listed)
        index, _ = nearest(points[rows], points[rows], NEIGHBOURS)
        one.append(rows[np.nonzero(index >= 0)[0]])
        two.append(rows[index[index >= 0]])
    return np.concatenate(one), np.concatenate(two)
