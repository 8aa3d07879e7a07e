"""A sparse table of numbers, and the index arithmetic that goes with it.

SciPy's sparse arrays would serve, but importing them takes longer than a small link does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from castlist.core.arrays import Bools, Floats, Ints

_MANY = 2**12
"""From so many lookups on, searching each one's row beats searching the whole table."""


def expand(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index of the ranges `start:start + count`, after the number of the range it is in."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts - np.cumsum(counts) + counts)[which]


def total(index: Ints, values: ArrayLike, size: int) -> Floats:
    """The sum of the values that have each index."""
    return np.bincount(index, np.asarray(values, float), size).astype(float, copy=False)


def largest(index: Ints, values: Floats, size: int, empty: float = 0.0) -> Floats:
    """The greatest of `empty` and the values that have each index."""
    most = np.full(size, empty)
    with np.errstate(invalid="ignore"):  # NaN, as for a face without a box, stays NaN
        np.maximum.at(most, index, values.astype(float, copy=False))
    return most


def winners(index: Ints, values: Floats, size: int) -> Ints:
    """Where the greatest value with each index is, the first among equals; -1 for none."""
    at = np.flatnonzero(values == largest(index, values, size, -np.inf)[index])[::-1]
    best = np.full(size, -1)
    best[index[at]] = at
    return best


def ranks(index: Ints, values: Floats) -> Ints:
    """Each value's rank, from the smallest, among those with the same index."""
    order = np.lexsort((values, index))
    rank = np.empty(len(index), int)
    rank[order] = np.arange(len(index)) - np.searchsorted(index[order], index[order])
    return rank


def renumber(labels: Ints) -> Ints:
    """The same partition, numbered from 0 without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def by_index(index: Ints, values: Ints) -> dict[int, list[int]]:
    """The values that have each index."""
    listed: dict[int, list[int]] = {}
    for number, value in zip(index.tolist(), values.tolist(), strict=True):
        listed.setdefault(number, []).append(value)
    return listed


def hubs(key: Ints, standing: Floats, count: int) -> tuple[Ints, Ints]:
    """Pair each row with the `count` of highest standing that have its key. -1 is no key."""
    order = np.lexsort((-standing, key))
    order = order[key[order] >= 0]
    first = np.searchsorted(key[order], key[order])
    row, hub = expand(first, np.minimum(np.arange(len(order)) - first, count))
    return order[hub], order[row]


def blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


@dataclass(frozen=True, eq=False)
class Sparse:
    """Cells in order of row, then column. A cell's key holds both."""

    keys: Ints
    values: Floats

    @classmethod
    def of(cls, rows: ArrayLike, columns: ArrayLike, values: ArrayLike = 1.0) -> "Sparse":
        """Values given for one cell are summed."""
        keys, cell = np.unique(cell_key(rows, columns), return_inverse=True)
        return cls(keys, total(cell, np.broadcast_to(values, cell.shape), len(keys)))

    @cached_property
    def rows(self) -> Ints:
        """Like `columns`, it is a view of the keys, and takes no memory."""
        return self.keys.astype("<i8", copy=False).view("<i4")[1::2]

    @cached_property
    def columns(self) -> Ints:
        return self.keys.astype("<i8", copy=False).view("<i4")[::2]

    @cached_property
    def _starts(self) -> Ints:
        return np.concatenate([[0], np.cumsum(np.bincount(self.rows, minlength=1))])

    def extent(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where each row's cells start, and how many it has."""
        starts = self._starts.take(rows, mode="clip")
        return starts, self._starts.take(rows + 1, mode="clip") - starts

    def cells(self, rows: Ints) -> tuple[Ints, Ints]:
        """Every cell of these rows, after its row's place in `rows`."""
        return expand(*self.extent(rows))

    def row(self, row: int) -> dict[int, float]:
        start, end = self._starts.take([row, row + 1], mode="clip")
        columns, values = self.columns[start:end].tolist(), self.values[start:end].tolist()
        return dict(zip(columns, values, strict=True))

    def find(self, rows: ArrayLike, columns: ArrayLike) -> Ints:
        """The number of each cell, or -1 where it is empty."""
        keys = cell_key(rows, columns)
        if not len(self.keys):
            return np.full(keys.shape, -1)
        at = np.searchsorted(self.keys, keys) if keys.size < _MANY else self.bisect(keys)
        at = np.minimum(at, len(self.keys) - 1)
        return np.where(self.keys[at] == keys, at, -1)

    def bisect(self, keys: Ints) -> Ints:
        """Where each key is if it is there. A row has few cells, so this takes few steps."""
        at, count = self.extent(keys.ravel() >> 32)
        wanted = np.flatnonzero(count > 1)
        count = count[wanted]
        while len(wanted):
            half = count >> 1
            at[wanted] += half * (self.keys[at[wanted] + half] <= keys.take(wanted))
            count -= half
            wanted, count = wanted[count > 1], count[count > 1]
        return at.reshape(keys.shape)

    def get(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        at = self.find(rows, columns)
        return np.where(at < 0, 0.0, self.values[at]) if len(self.keys) else np.zeros(at.shape)

    def where(self, kept: Bools) -> "Sparse":
        return Sparse(self.keys[kept], self.values[kept])

    def regroup(self, groups: Ints) -> "Sparse":
        """The sum of each group's rows."""
        keys, values, first = self._moved(groups)
        return Sparse(keys[first], total(np.cumsum(first) - 1, values, 0))

    def union(self, groups: Ints) -> "Sparse":
        """The cells of each group's rows. Where several have a column, the first one's value."""
        keys, values, first = self._moved(groups)
        return Sparse(keys[first], values[first])

    def _moved(self, groups: Ints) -> tuple[Ints, Floats, Bools]:
        """The cells in order of their rows' groups, and which is the first with each key."""
        keys = cell_key(groups[self.rows], self.columns)
        order = np.argsort(keys, kind="stable")  # which is quick where few have moved
        keys, first = keys[order], np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=first[1:])
        return keys, self.values[order], first

    def best(self, count: int, values: Floats | None = None) -> Ints:
        """The column of each row's greatest value, or of the greatest of `values`; -1 for none."""
        at = winners(self.rows, self.values if values is None else values, count)
        return np.append(self.columns, -1)[at]

    def above(self, other: "Sparse", row: int, column: int) -> "Sparse":
        """With another table below it, whose first cell goes to this row and column."""
        if not len(other.keys):
            return self
        keys = np.append(self.keys, other.keys + cell_key(row, column))
        return Sparse(keys, np.append(self.values, other.values))

    def times(self, other: "Sparse") -> "Sparse":
        """The matrix product."""
        mine, theirs = other.cells(self.columns)
        values = self.values[mine] * other.values[theirs]
        return Sparse.of(self.rows[mine], other.columns[theirs], values)

    def dot(self, rows: Ints, other: "Sparse", other_rows: Ints) -> Floats:
        """The dot product of each pair of rows, at the cost of the shorter."""
        if not (len(self.keys) and len(other.keys) and len(rows)):
            return np.zeros(len(rows))
        shorter = self.extent(rows)[1] <= other.extent(other_rows)[1]
        products = np.zeros(len(rows))
        for chosen, one, first, two, second in (
            (shorter, self, rows, other, other_rows),
            (~shorter, other, other_rows, self, rows),
        ):
            pair, cell = one.cells(first[chosen])
            values = one.values[cell] * two.get(second[chosen][pair], one.columns[cell])
            products[chosen] = total(pair, values, int(chosen.sum()))
        return products


def cell_key(rows: ArrayLike, columns: ArrayLike) -> Ints:
    keys: Ints = (np.asarray(rows, np.int64) << 32) | np.asarray(columns, np.int64)
    return keys
