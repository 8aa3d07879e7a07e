"""Arithmetic on many vectors at once, in bounded memory."""

from typing import Any, Protocol

import numpy as np

from castlist.arrays.sparse import blocks, renumber
from castlist.arrays.threads import each_block, in_blocks
from castlist.core.arrays import Floats, Ints, unit

_BLOCK = 2**9
"""Rows at a time: few enough to stay in the processor's cache."""
_MANY = 2**16
"""From so many rows on, a copy is worth sparing."""
_SHORTEST = 1e-4
"""A float16 vector of less than this length is mostly rounding."""


class Rows(Protocol):
    """A matrix, or what stands for one in less memory. `rows[:]` is the matrix."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Ints | slice, /) -> Floats: ...

    def __setitem__(self, rows: Ints, values: Floats, /) -> None: ...


def _read(points: Any, rows: Ints | slice) -> Any:
    """`points[rows]`. Where they are scattered over a matrix, `take` needs half the time."""
    scattered = isinstance(points, np.ndarray) and not isinstance(rows, slice)
    return points.take(rows, axis=0) if scattered else points[rows]


class Patched:
    """Rows of a matrix, which take memory of their own only once they are written to.

    Most faces of a large catalog are alone in their cluster, so each copy is nearly the same.
    """

    def __init__(self, base: Rows, rows: Ints) -> None:
        # The system gives memory only to the part of `_own` that is used.
        self._own, self._used = np.empty((len(rows), base[:0].shape[1]), np.float32), 0
        self._base, self._place = base, rows.astype(np.int32)
        """A row of the base, or the complement of one of its own."""

    def __len__(self) -> int:
        return len(self._place)

    def __getitem__(self, rows: Ints | slice) -> Floats:
        place = self._place[rows]
        values: Floats = _read(self._base, np.maximum(place, 0))
        own = np.flatnonzero(place < 0)
        values[own] = _read(self._own, ~place[own])
        return values

    def __setitem__(self, rows: Ints, values: Floats) -> None:
        new = rows[self._place[rows] >= 0]
        self._place[new] = ~np.arange(self._used, self._used + len(new))
        self._own[~self._place[rows]] = values
        self._used += len(new)


def copy_of(points: Rows, rows: Ints) -> Rows:
    """These rows, to be changed without changing the points."""
    return points[rows] if len(rows) < _MANY else Patched(points, rows)


def project(vectors: Floats) -> Floats:
    """An embedder's vectors as points whose dot product is their cosine.

    A vector that is not finite becomes zero, which is like nobody, and spoils no estimate.
    """
    points = np.empty(vectors.shape, np.float32)

    def scale(block: slice) -> None:
        some = vectors[block].astype(np.float32)
        some[~np.isfinite(some).all(axis=1)] = 0
        points[block] = unit(some)

    list(each_block(scale, len(vectors), 2**12))
    return points


class Projected:
    """As `project`, of float16 vectors, but row by row as they are read: it takes no memory."""

    def __init__(self, vectors: Floats) -> None:
        def measure(block: slice) -> tuple[Floats]:
            return (np.linalg.norm(vectors[block].astype(np.float32), axis=1),)

        self._bits, (length,) = vectors.view(np.int16), in_blocks(measure, len(vectors), 2**12)
        # The bits are read with float32's exponent, which is biased by 112 more.
        self._scales = np.where(length > _SHORTEST, 2.0**112 / length.clip(_SHORTEST), 0)

    def __len__(self) -> int:
        return len(self._bits)

    def __getitem__(self, rows: Ints | slice) -> Floats:
        # NumPy's own conversion takes several times as long.
        bits: Ints = _read(self._bits, rows).astype(np.int32)
        bits <<= 13
        bits &= ~0x70000000
        points: Floats = bits.view(np.float32)
        points *= self._scales[rows, None]
        return points

    def __setitem__(self, rows: Ints, values: Floats) -> None:
        raise TypeError("only a `copy_of` projected rows can be changed")


def lazily_projected(vectors: Floats) -> Rows:
    large = len(vectors) >= _MANY and vectors.dtype == np.float16
    return Projected(vectors) if large else project(vectors)


def sample(points: Floats, most: int) -> Ints:
    """Up to so many rows, chosen by a hash of their values: the same ones in any order of the
    files, and nearly the same when files come or go."""
    values = np.nan_to_num(points[:, :2].astype(float), posinf=0, neginf=0).sum(axis=1)
    return np.argsort(np.sin(values * 2**30), kind="stable")[:most]


def dots(left: Rows, a: Ints, right: Rows, b: Ints) -> Floats:
    """The dot product of `left[a[i]]` and `right[b[i]]` for each `i`."""
    products = np.empty(len(a), np.float32)
    for block in blocks(len(a), _BLOCK):
        products[block] = np.einsum("ij,ij->i", _read(left, a[block]), _read(right, b[block]))
    return products


def sums(index: Ints, points: Rows, rows: Ints, weights: Floats, size: int) -> Floats:
    """For each index, the weighted sum of the `rows` of `points` that have it."""
    summed = np.zeros((size, points[:0].shape[1]), np.float32)
    order = np.argsort(index, kind="stable")
    targets, numbers = np.unique(index[order], return_inverse=True)
    rows, weights, places = rows[order], weights[order], np.arange(2**6)
    for block in blocks(len(order), len(places)):
        # In order of index, a block's sums are a small matrix product.
        number = numbers[block]
        shares = np.zeros((number[-1] - number[0] + 1, len(number)), np.float32)
        shares[number - number[0], places[: len(number)]] = weights[block]
        summed[targets[number[0] : number[-1] + 1]] += shares @ points[rows[block]]
    return summed


def lengths(points: Rows) -> Floats:
    """Each point's score with itself."""
    squared = np.empty(len(points), np.float32)
    for block in blocks(len(points), _BLOCK):
        some = points[block]
        squared[block] = np.einsum("ij,ij->i", some, some)
    return squared


def means(groups: Ints, points: Rows) -> Floats:
    """Each group's mean. The dot product of two is the mean score between their members."""
    sizes = np.bincount(groups)
    return sums(groups, points, np.arange(len(groups)), 1 / sizes[groups], len(sizes))


def shared_means(groups: Ints, points: Rows) -> Rows:
    """As `means`, but a large collection's groups of one take no memory."""
    if len(groups) < _MANY:
        return means(groups, points)
    sizes = np.bincount(groups)
    member, several = np.empty(len(sizes), int), np.flatnonzero(sizes[groups] > 1)
    member[groups] = np.arange(len(groups))
    shared, larger = Patched(points, member), np.flatnonzero(sizes > 1)
    weights = 1 / sizes[groups[several]]
    shared[larger] = sums(renumber(groups[several]), points, several, weights, len(larger))
    return shared
