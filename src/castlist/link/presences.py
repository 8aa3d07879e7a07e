"""A *presence* is one person in one file: a face in a photo, a speaker, or a face's tracks.

A video shows the same face in shot after shot. Taken together they are one witness, not fifty,
and a name in the title is theirs together.
"""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.proposals import Kind
from castlist.link.centres import Centres
from castlist.link.collection import Collection
from castlist.link.cues import poorness
from castlist.link.grouping import group
from castlist.link.likeness import Likeness, project
from castlist.link.neighbours import nearest
from castlist.link.rules import Rules
from castlist.link.tally import blocks, by_index, renumber

NEIGHBOURS = 20
_POOR = 0.1
"""How far the poorest face is moved from every other, as a share of the strangers' distance."""
_CLEARLY = 3.0
"""Tracks are taken together only at these log-odds, as nothing parts them later."""


@dataclass(frozen=True, eq=False)
class Presences:
    """The faces, or the voices. `of_unit` has an entry a unit, the rest an entry a presence."""

    kind: Kind
    of_unit: Ints
    file: Ints
    centres: Centres
    rules: Rules
    neighbours: Ints
    scores: Floats
    """With each neighbour; -1 where there is none."""

    def __len__(self) -> int:
        return len(self.file)

    @property
    def points(self) -> Floats:
        return self.centres.means


def find_presences(
    collection: Collection, kind: Kind, likeness: Likeness, rules: Rules, usual_score: float | None
) -> Presences:
    units = collection.faces if kind == "face" else collection.voices
    first = 0 if kind == "face" else len(collection.faces.file)
    points, of_unit = project(units.vectors), np.arange(len(units.file))
    poor = poorness(collection, usual_score) if kind == "face" else np.zeros(len(points))
    # A poor picture looks a little like everyone. A shorter vector is further from all.
    points *= (1 - _POOR * np.exp(-likeness.strangers) * poor[:, None]).astype(np.float32)
    tracks = np.flatnonzero(~np.isnan(collection.faces.spans[:, 0]))
    if kind == "face" and len(tracks):
        row = np.full(len(of_unit), -1)
        row[tracks] = np.arange(len(tracks))
        pairs = _within_files(points[tracks], units.file[tracks])
        # Whoever is in one shot is likely to be in the next, however many the collection holds.
        few = Likeness(likeness.strangers, likeness.spread)
        shots = Centres.single(points[tracks], poor[tracks])
        of_unit[tracks] = len(row) + group(shots, pairs, few, rules.regroup(row), bar=_CLEARLY)
        of_unit = renumber(of_unit)
        taken = Centres.single(points, poor).grouped(of_unit)
        points, poor = taken.means, taken.poorness
    file = np.zeros(len(points), int)
    file[of_unit] = units.file
    neighbours, scores = nearest(points, points, NEIGHBOURS + 1)
    for block in blocks(len(points), 65536):
        own = np.arange(len(points))[block, None]
        scores[block][neighbours[block] == own] = -1
    own_rules = rules.regroup(np.concatenate([np.full(first, -1), of_unit]))
    return Presences(
        kind, of_unit, file, Centres.single(points, poor), own_rules, neighbours, scores
    )


def _within_files(points: Floats, file: Ints) -> tuple[Ints, Ints]:
    one, two = [], []
    for listed in by_index(file, np.arange(len(file))).values():
        rows = np.array(listed)
        index, _ = nearest(points[rows], points[rows], NEIGHBOURS)
        one.append(rows[np.nonzero(index >= 0)[0]])
        two.append(rows[index[index >= 0]])
    return np.concatenate(one), np.concatenate(two)
