"""Faces and voices are paired and grouped apart, by the same code, and then read as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.neighbours import nearest
from castlist.link.arrays.sparse import Sparse
from castlist.link.assign.posterior import Paired
from castlist.link.cluster.calibration import Likeness
from castlist.link.cluster.centroids import prior
from castlist.link.cluster.clusters import Clusters
from castlist.link.cluster.identities import Identities


@dataclass(frozen=True, eq=False)
class Side:
    likeness: Likeness
    presences: Identities
    paired: Paired
    looks: Clusters


class Sides:
    """Identities and looks numbered as units are: the faces', then the voices'."""

    def __init__(self, faces: Side, voices: Side) -> None:
        self._faces, self._voices = faces, voices
        self.face_presences = before = len(faces.presences)
        self.face_looks = len(faces.looks.centres.sizes)
        self.looks = self.face_looks + len(voices.looks.centres.sizes)

        self.presence: Ints = np.append(faces.presences.of_unit, before + voices.presences.of_unit)
        """Of each unit."""

        # An entry a presence.
        self.file: Ints = np.append(faces.presences.file, voices.presences.file)
        self.look: Ints = np.append(
            faces.looks.of_presence, self.face_looks + voices.looks.of_presence
        )
        self.membership: Floats = np.append(faces.looks.membership, voices.looks.membership)
        one, two = faces.paired.beliefs, voices.paired.beliefs
        self.beliefs = Sparse.of(
            np.append(one.rows, before + two.rows),
            np.append(one.columns, two.columns),
            np.append(one.values, two.values),
        )
        self._members = Sparse.of(self.look, np.arange(len(self.look)))

        # An entry a pair.
        first, second = faces.paired.pairs, voices.paired.pairs
        self.paired: Ints = np.append(first.presence, before + second.presence)
        self.mention: Ints = np.append(first.mention, second.mention)
        self.chance: Floats = np.append(faces.paired.chances, voices.paired.chances)

        self.size: Ints = np.bincount(self.look, minlength=self.looks)
        """Of each look, in presences."""

    def is_face(self, look: int) -> bool:
        return look < self.face_looks

    def members(self, look: int) -> Ints:
        start, count = self._members.extent(np.array(look))
        return self._members.columns[start : start + count]

    def resemblance(self, one: Sequence[int], two: Sequence[int]) -> float:
        """The log likelihood ratio of the nearest two among these looks, all of one kind."""
        side, first = (self._faces, 0) if self.is_face(one[0]) else (self._voices, self.face_looks)
        a, b = np.repeat(one, len(two)), np.tile(two, len(one))
        ratios, _ = side.looks.centres.compare(a - first, b - first, side.likeness)
        larger = np.maximum(self.size[a], self.size[b])
        # Each look speaks for its share of the person, so that many small ones are no lottery.
        return float((ratios + 0.5 * np.log(larger / larger.max())).max())

    def owners(self, strays: Ints, regularity: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For each kind, pairs of a stray look and one of the nearest with any `regularity`, and
        the log-odds that they are one person, were that look as large as its regularity."""
        for side, first in (self._faces, 0), (self._voices, self.face_looks):
            centres = side.looks.centres
            last = first + len(centres.sizes)
            a, b = (
                strays[(strays >= first) & (strays < last)] - first,
                np.flatnonzero(regularity[first:last]),
            )
            index, _ = nearest(centres.means[a], centres.means[b], 5)
            a, b = a[np.nonzero(index >= 0)[0]], b[index[index >= 0]]
            person = centres.party(b)._replace(size=regularity[b + first])
            before = prior(side.likeness, centres.party(a), person)
            yield a + first, b + first, centres.compare(a, b, side.likeness)[0] + before

    def nearest_members(self, one: int, two: int) -> float:
        """The same for the nearest members of two looks, less what so many tries give by luck."""
        side, first = (self._faces, 0) if self.is_face(one) else (self._voices, self.face_presences)
        left, right = (side.presences.points[self.members(look) - first] for look in (one, two))
        left, right = _nearest_to(right, left), _nearest_to(left, right)
        tries = self.size[one] * self.size[two]
        return float(side.likeness.log_ratio((left @ right.T).max()) - np.log(tries))


def _nearest_to(others: Floats, points: Floats) -> Floats:
    return points if len(points) <= 64 else points[np.argsort(points @ others.mean(axis=0))[-64:]]
