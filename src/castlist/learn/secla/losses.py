"""The dense similarity of two sets of vectors, and the losses built on it.

A batch's faces and names are projected once, without padding, and their dot products are one
small table. Every loss only picks from that table. Equation numbers are the paper's.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from castlist.learn.secla.settings import Loss


class Sets(NamedTuple):
    """For each item of a batch, some of the rows of a table of vectors."""

    members: Tensor
    """The sets one after another, each filled up to one length with its own first member, which
    moves no maximum."""
    mean: Tensor
    """[rows, items] one over the set's size where the row is in the set, else 0."""

    @classmethod
    def of(cls, table: Tensor, sets: Sequence[list[int]]) -> Self:
        """No set may be empty."""
        longest = max(map(len, sets))
        members: list[int] = []
        mean = np.zeros((len(table), len(sets)), np.float32)
        for item, rows in enumerate(sets):
            size = len(rows)
            members += rows + rows[:1] * (longest - size)
            for row in rows:
                mean[row, item] += 1 / size
        index, weights = torch.from_numpy(np.array(members)), torch.from_numpy(mean)
        return cls(index.to(table.device), weights.to(table.device))

    def best(self, scores: Tensor) -> Tensor:
        """[items, columns] each column's highest score among each set's rows."""
        picked = scores.index_select(0, self.members)
        return picked.view(self.mean.shape[1], -1, scores.shape[1]).max(1).values


def dense(scores: Tensor, left: Sets, right: Sets) -> tuple[Tensor, Tensor]:
    """sim(L, R) and sim(R, L) of equation 2, from the dot products [left row, right row].

    sim(L, R) is indexed [right item, left item], and sim(R, L) the other way round.
    """
    return right.best(scores.T) @ left.mean, left.best(scores) @ right.mean


def contrast(similarity: Tensor) -> Tensor:
    """How badly the diagonal stands out in each row."""
    own = torch.arange(len(similarity), device=similarity.device)
    return functional.cross_entropy(similarity, own)


def dot_products(faces: Tensor, names: Tensor, settings: Loss) -> Tensor:
    """[face, name] the scores that the loss works on: for the hinge losses, cosines."""
    if settings.kind != "softmax":
        faces, names = functional.normalize(faces), functional.normalize(names)
    return functional.linear(faces, names)


def caption_loss(scores: Tensor, faces: Sets, names: Sets, settings: Loss) -> Tensor:
    """Equation 5, or a baseline in its place."""
    similarity = _top_k if settings.kind == "hinge-top-k" else dense
    face_name, name_face = similarity(scores, faces, names)
    if settings.kind != "softmax":
        return _hinge(face_name.T + name_face, settings.margin)
    if settings.directions == "both":
        loss = contrast(face_name) + contrast(name_face)
    else:
        loss = contrast(face_name if settings.directions == "face-to-name" else name_face)
    apart = functional.mse_loss(face_name.diagonal(), name_face.diagonal())
    return loss.add(apart, alpha=settings.agreement)


def face_name_loss(scores: Tensor, faces: Sets, names: Sets, prototypes: Sets) -> Tensor:
    """Equation 8: names prefer their matched faces to the other items' prototypes."""
    own = torch.eye(faces.mean.shape[1], dtype=torch.bool, device=scores.device)
    best_name = names.best(scores.T)
    to_names = (best_name @ faces.mean).where(own, best_name @ prototypes.mean)
    from_names = (faces.best(scores) @ names.mean).where(own, prototypes.best(scores) @ names.mean)
    return contrast(to_names) + contrast(from_names.T)


def face_prototype_loss(scores: Tensor, faces: Sets, prototypes: Sets) -> Tensor:
    """Equation 11: matched faces prefer their own prototypes. `scores` is of faces with faces."""
    face_prototype, prototype_face = dense(scores, faces, prototypes)
    return contrast(face_prototype.T) + contrast(prototype_face)


def _hinge(similarity: Tensor, margin: float) -> Tensor:
    """Hessel et al.'s loss: a margin over the hardest other photo and the hardest other caption."""
    own = torch.eye(len(similarity), dtype=torch.bool, device=similarity.device)
    others = similarity.masked_fill(own, -torch.inf)
    hardest = torch.stack([others.max(0).values, others.max(1).values])
    return (margin + hardest - similarity.diagonal()).relu().sum(0).mean()


def _top_k(scores: Tensor, left: Sets, right: Sets) -> tuple[Tensor, Tensor]:
    """`dense`, over only the k best members of each side; k is the smaller set's size."""

    def mean_of_best(table: Tensor, own: Sets, other: Sets) -> Tensor:
        sizes, other_sizes = (sets.mean.count_nonzero(0) for sets in (own, other))
        best = other.best(table).index_select(1, own.members).view(len(sizes), len(sizes), -1)
        place = torch.arange(best.shape[2], device=best.device)
        ranked = best.masked_fill(place >= sizes[:, None], -torch.inf).sort(2, descending=True)
        k = torch.minimum(other_sizes[:, None], sizes)
        return ranked.values.where(place < k[:, :, None], 0.0).sum(2) / k

    return mean_of_best(scores.T, left, right), mean_of_best(scores, right, left)
