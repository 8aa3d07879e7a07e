"""One side of a closed-form joint model: an embedder's vector, lifted and projected."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from castlist.core.arrays import Floats, unit
from castlist.core.errors import CastlistError


def lift(vectors: Floats, mean: Floats, axes: Floats) -> Floats:
    """Centred directions, followed by the products of their coordinates along `axes`.

    The products are a Gaussian kernel's second-order terms. They give what that kernel gives here,
    without keeping any training face or voice in the model.
    """
    centred = unit(unit(vectors) - mean)
    first, second = product_terms(axes)
    return np.hstack([centred, (centred @ first) * (centred @ second)], dtype=np.float32)


def product_terms(axes: Floats) -> tuple[Floats, Floats]:
    """Each pair of axes once, as two matrices. A square counts as in the kernel's series."""
    first, second = np.triu_indices(axes.shape[1])
    return axes[:, first], axes[:, second] * np.where(first == second, 0.5**0.5, 1).astype("f")


@dataclass(frozen=True, eq=False)
class Projection:
    mean: Floats
    axes: Floats
    matrix: Floats
    offset: Floats

    suffix = ".safetensors"

    def __call__(self, vectors: Floats) -> Floats:
        return lift(vectors, self.mean, self.axes) @ self.matrix + self.offset

    def to_bytes(self) -> bytes:
        names = [field.name for field in fields(self)]
        return save({name: np.ascontiguousarray(getattr(self, name), np.float32) for name in names})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            return cls(**load(data))
        except (SafetensorError, TypeError) as error:
            raise CastlistError(f"its weights are damaged: {error}") from error
