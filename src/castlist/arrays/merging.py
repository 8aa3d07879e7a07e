"""A sparse table whose rows are merged in many rounds, each of which touches few of them."""

import numpy as np
from numpy.typing import ArrayLike

from castlist.arrays.sparse import Sparse, cell_key
from castlist.core.arrays import Ints

_MANY = 2**14
"""With fewer cells, it is quicker to make the whole table anew."""


def renumbering(count: int, a: Ints, b: Ints) -> Ints:
    """Each group's number once each `a` has taken in its `b`."""
    moved = np.arange(count)
    moved[b] = a
    return moved


def merged(table: Sparse, a: Ints, b: Ints, count: int, summed: bool = False) -> Sparse:
    """The table of `count` rows once each `a` has taken in its `b`, as by `union` or `regroup`.

    The answer is only for looking cells up by row, and merging it again uses it up.
    """
    if not len(table.keys):
        return table
    join = Sparse.regroup if summed else Sparse.union
    if len(table.keys) < _MANY:
        return join(table, renumbering(count, a, b))
    both = np.append(a, b)
    which, cell = table.cells(both)
    new = join(Sparse(cell_key(which, table.columns[cell]), table.values[cell]), np.append(a, a))
    if not isinstance(table, _Growing) or table.used + len(cell) > len(table.keys):
        table = _Growing(table, count)
    table.counts[both] = 0
    table.add(new)
    return table


class _Growing(Sparse):
    """A changed row is written after all the others, and its old cells are left where they are."""

    def __init__(self, table: Sparse, count: int) -> None:
        cell = table.cells(np.arange(count))[1]
        room = max(2 * len(cell), _MANY)
        super().__init__(np.zeros(room, np.int64), np.zeros(room))
        self.used, (self.starts, self.counts) = 0, np.zeros((2, count), np.int32)
        self.add(Sparse(table.keys[cell], table.values[cell]))

    def add(self, new: Sparse) -> None:
        first = np.flatnonzero(np.diff(new.rows, prepend=-1))
        self.starts[new.rows[first]] = self.used + first
        self.counts[new.rows[first]] = np.diff(first, append=len(new.keys))
        place = slice(self.used, self.used + len(new.keys))
        self.keys[place], self.values[place], self.used = new.keys, new.values, place.stop

    def extent(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.starts[rows], self.counts[rows]

    def find(self, rows: ArrayLike, columns: ArrayLike) -> Ints:
        keys = cell_key(rows, columns)
        at = self.bisect(keys)
        return np.where((self.keys[at] == keys) & (self.counts[keys >> 32] > 0), at, -1)
