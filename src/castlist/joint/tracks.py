"""Training data's shape: which faces and voices come from one speaking track."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from castlist.core.arrays import Floats, Ints, unit
from castlist.joint.card import Modality
from castlist.joint.columns import Columns


@dataclass(frozen=True, eq=False)
class Tracks:
    """Tracks are numbered from 0, and each has at least one face and one voice."""

    of: dict[Modality, Ints]
    """The track of each face, and of each voice."""
    videos: Ints
    """Of each track, numbered from 0."""
    identities: Ints | None = None
    """Of each track, numbered from 0; None where the method may not know them."""

    @classmethod
    def from_columns(cls, columns: Columns, labelled: bool) -> Self:
        """A row is a track, unless the column `track` joins it to others of its video."""
        scope = ["video"] if "video" in columns else []
        track = columns.codes(*scope, "track", *(["identity"] if labelled else []))
        first = np.unique(track, return_index=True)[1]
        identities = columns.codes("identity")[first] if labelled else None
        videos = np.unique(columns.videos()[first], return_inverse=True)[1].astype(np.int32)
        return cls({"face": track, "voice": track}, videos, identities)

    def __len__(self) -> int:
        return len(self.videos)

    def means(self, modality: Modality, vectors: Floats) -> Floats:
        """Each track's mean direction."""
        return group_means(unit(vectors), self.of[modality])


def group_sums(vectors: Floats, groups: Ints) -> Floats:
    """Of each group, where groups are numbered from 0."""
    sums = np.zeros((groups.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, groups, vectors)
    return sums


def group_means(vectors: Floats, groups: Ints) -> Floats:
    """The mean direction of each group."""
    return unit(group_sums(vectors, groups))


class Members:
    """Draws members of groups at random: a track's frames, an identity's voices."""

    def __init__(self, groups: Ints) -> None:
        self._order, self._sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
        self._starts = np.cumsum(self._sizes) - self._sizes

    def one_of_each(self, groups: Ints, random: np.random.Generator) -> Ints:
        return self._order[self._starts[groups] + random.integers(self._sizes[groups])]

    def several_of_each(self, groups: Ints, count: int, random: np.random.Generator) -> Ints:
        """`count` of each group in turn. A member comes twice only if the group has too few."""
        places = [random.permutation(size)[np.arange(count) % size] for size in self._sizes[groups]]
        members: Ints = self._order[(self._starts[groups, None] + np.array(places)).ravel()]
        return members
