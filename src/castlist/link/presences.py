"""A *presence* is one person in one file: a face in a photo, a speaker, or a face's tracks.

A video shows the same face in shot after shot. Taken together they are one witness, not fifty,
and a name in the title is theirs together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.proposals import Kind
from castlist.link.collection import Collection
from castlist.link.cues import poorness
from castlist.link.grouping import group
from castlist.link.likeness import Likeness, project
from castlist.link.neighbours import nearest
from castlist.link.rules import Rules
from castlist.link.tally import blocks, by_index, renumber
from castlist.link.vectors import means

NEIGHBOURS = 20
_POOR = 0.15
"""How far the poorest face is moved from every other, as a share of the strangers' distance."""
_CLEARLY = 3.0
"""Tracks are taken together only at these log-odds, as nothing parts them later."""


@dataclass(frozen=True, eq=False)
class Presences:
    """The faces, or the voices. `of_unit` has an entry a unit, the rest an entry a presence."""

    kind: Kind
    first: int
    """The collection's number for the first unit of this kind."""
    of_unit: Ints
    file: Ints
    points: Floats
    rules: Rules
    neighbours: Ints
    scores: Floats
    """With each neighbour; -1 where there is none."""

    def __len__(self) -> int:
        return len(self.file)

    @cached_property
    def lengths(self) -> Floats:
        """Each point's score with itself: less than 1 where it is the mean of several."""
        lengths: Floats = np.einsum("ij,ij->i", self.points, self.points)
        return lengths


def find_presences(
    collection: Collection, kind: Kind, likeness: Likeness, rules: Rules, usual_score: float | None
) -> Presences:
    units = collection.faces if kind == "face" else collection.voices
    first = 0 if kind == "face" else len(collection.faces.file)
    points, of_unit = project(units.vectors), np.arange(len(units.file))
    if kind == "face":
        # Poor pictures of different people look alike. A shorter vector is further from all.
        shorter = _POOR * np.exp(-likeness.strangers) * poorness(collection.faces, usual_score)
        points *= 1 - shorter[:, None].astype(np.float32)
    tracks = np.flatnonzero(~np.isnan(collection.faces.spans[:, 0]))
    if kind == "face" and len(tracks):
        row = np.full(len(of_unit), -1)
        row[tracks] = np.arange(len(tracks))
        pairs = _within_files(points[tracks], units.file[tracks])
        # Whoever is in one shot is likely to be in the next, however many the collection holds.
        few = Likeness(likeness.strangers, likeness.spread)
        of_unit[tracks] = len(row) + group(
            points[tracks], pairs, few, rules.regroup(row), bar=_CLEARLY
        )
        of_unit = renumber(of_unit)
        points = means(of_unit, points)
    file = np.zeros(len(points), int)
    file[of_unit] = units.file
    neighbours, scores = nearest(points, points, NEIGHBOURS + 1)
    for block in blocks(len(points), 65536):
        own = np.arange(len(points))[block, None]
        scores[block][neighbours[block] == own] = -1
    own_rules = rules.regroup(np.concatenate([np.full(first, -1), of_unit]))
    return Presences(kind, first, of_unit, file, points, own_rules, neighbours, scores)


def _within_files(points: Floats, file: Ints) -> tuple[Ints, Ints]:
    one, two = [], []
    for listed in by_index(file, np.arange(len(file))).values():
        rows = np.array(listed)
        index, _ = nearest(points[rows], points[rows], NEIGHBOURS)
        one.append(rows[np.nonzero(index >= 0)[0]])
        two.append(rows[index[index >= 0]])
    return np.concatenate(one), np.concatenate(two)
