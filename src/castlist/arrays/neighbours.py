"""Nearest neighbours by dot product: exact in blocks, and approximate when large."""

import numpy as np

from castlist.arrays.sparse import blocks, renumber
from castlist.arrays.threads import THREADS, each_block, in_blocks, on_threads
from castlist.arrays.vectors import means, sample
from castlist.core.arrays import Floats, Ints, unit

EXACT_SEARCH = 30_000
"""Up to this many vectors, the search is exact."""
CELL = 250
"""Vectors in a cell of the approximate index."""
CELL_SAMPLE = 12
"""The cells are found from one vector in so many."""
CELL_ROUNDS = 3
"""Rounds of k-means for that."""
CELL_AXES = 64
"""The principal axes that it uses. With more, two faces of one person meet less often."""
PROBES = 36
"""Cells that each query is compared with."""
_SCORES_AT_ONCE, _QUERIES_AT_ONCE = 2**20, 2**16


def nearest(queries: Floats, base: Floats, k: int, least: float = -1) -> tuple[Ints, Floats]:
    """The rows of `base` with the largest dot products with each query, and those, best first.

    No vector is longer than 1. An approximate search does not look for scores up to `least`. If it
    finds fewer than `k`, it fills up with row -1 and a score of -1.
    """
    k = min(k, len(base))
    # An index costs about as much to build as a few thousand exact queries do.
    if len(queries) * len(base) <= EXACT_SEARCH**2 or len(queries) < 2**12:
        return exact(queries, base, k)
    return approximate(queries, base, k, least)


def found(index: Ints) -> tuple[Ints, Ints]:
    """The rows that a search found, each after the number of its query."""
    queries = np.arange(len(index), dtype=index.dtype)
    return np.repeat(queries, (index >= 0).sum(axis=1)), index[index >= 0]


def exact(queries: Floats, base: Floats, k: int) -> tuple[Ints, Floats]:
    index = np.zeros((len(queries), k), np.int32)
    scores = np.zeros((len(queries), k), np.float32)

    def search(block: slice) -> None:
        index[block], scores[block] = _top(queries[block] @ base.T, k)

    if k:
        step = min(max(2**7, _SCORES_AT_ONCE // len(base)), 2**26 // len(base) + 1)
        list(each_block(search, len(queries), step))
    return index, scores


def approximate(queries: Floats, base: Floats, k: int, least: float = -1) -> tuple[Ints, Floats]:
    """Compare each query with its nearest cells of the base, as in an inverted file.

    A cell has a fixed size, and is read against many of its queries in one matrix product.
    """
    # The cells come from a sample that is the same in any order of the files.
    cells = _Cells(base[sample(base, len(base) // CELL_SAMPLE + 1)], max(len(base) // CELL, 1))
    probed = cells.nearest(queries, min(PROBES, len(cells)))
    members = cells.split((probed if queries is base else cells.nearest(base, 1))[:, 0])
    index = np.full((len(queries), k), -1, np.int32)
    scores = np.full((len(queries), k), least, np.float32)

    def search(share: slice) -> None:
        asking = [each // probed.shape[1] for each in cells.split(probed[share].ravel())]
        _scan(
            queries[share],
            base,
            list(zip(asking, members, strict=True)),
            index[share],
            scores[share],
        )

    share = min(_QUERIES_AT_ONCE, len(queries) // THREADS + 1)
    list(on_threads(search, list(blocks(len(queries), share))))
    if queries is base:
        _offer_back(index, scores)
    scores[index < 0] = -1
    return index, scores


class _Cells:
    """Spherical k-means about the points' mean, since an embedder may fill only a narrow cone."""

    def __init__(self, points: Floats, count: int) -> None:
        self._mean = points.mean(axis=0)
        axes = np.linalg.eigh(np.cov(points.T, bias=True))[1]
        self._axes = axes[:, -CELL_AXES:].astype(np.float32)
        directions = unit((points - self._mean) @ self._axes)
        self._centres = directions[:count]
        for _ in range(CELL_ROUNDS):
            self._centres = unit(means(renumber(self.nearest(points, 1)[:, 0]), directions))

    def __len__(self) -> int:
        return len(self._centres)

    def nearest(self, points: Floats, count: int) -> Ints:
        """Each point's nearest cells, the nearest first."""
        cells = np.empty((len(points), count), np.min_scalar_type(len(self)))

        def search(block: slice) -> None:
            every = (points[block] - self._mean) @ self._axes @ self._centres.T
            cells[block] = every.argmax(axis=1)[:, None] if count == 1 else _top(every, count)[0]

        list(each_block(search, len(points), 2**7))
        return cells

    def split(self, cell: Ints) -> list[Ints]:
        """Where each cell's number stands."""
        ends = np.cumsum(np.bincount(cell, minlength=len(self)))
        return np.split(np.argsort(cell, kind="stable"), ends[:-1])


def _scan(
    queries: Floats, base: Floats, cells: list[tuple[Ints, Ints]], index: Ints, scores: Floats
) -> None:
    """Compare each cell's queries with its rows of the base, and keep the best in place."""
    k, bar, hits, waiting = index.shape[1], scores[:, -1].copy(), [], 0
    for asking, rows in cells:
        points = base.take(rows, axis=0)
        for block in blocks(
            len(asking) if len(rows) else 0, _SCORES_AT_ONCE // (len(rows) + 1) + 1
        ):
            asked = asking[block]
            every = queries.take(asked, axis=0) @ points.T
            at = np.flatnonzero(every > bar[asked, None])
            if len(at) > k * len(asked):  # one person fills the cell
                at = (_top(every, k)[0] + len(rows) * np.arange(len(asked))[:, None]).ravel()
            hits.append((asked[at // len(rows)], rows[at % len(rows)], every.take(at)))
            if (waiting := waiting + len(at)) > index.size // 2:
                _keep_best(index, scores, *map(np.concatenate, zip(*hits, strict=True)))
                bar, hits, waiting = scores[:, -1].copy(), [], 0
    if hits:
        _keep_best(index, scores, *map(np.concatenate, zip(*hits, strict=True)))


def _offer_back(index: Ints, scores: Floats) -> None:
    """A pair that either of the two found counts for both, which leaves a third of the misses."""

    def one_sided(block: slice) -> tuple[Ints, Ints, Floats]:
        (finder, row), score = found(index[block]), scores[block][index[block] >= 0]
        finder += block.start
        new = (score > scores[row, -1]) & (index[row] != finder[:, None]).all(axis=1)
        return row[new], finder[new], score[new]

    asked, rows, new = in_blocks(one_sided, len(index), 2**12)
    for block in blocks(len(asked), 2**19):
        _keep_best(index, scores, asked[block], rows[block], new[block])


def _keep_best(index: Ints, scores: Floats, asked: Ints, rows: Ints, new: Floats) -> None:
    """Merge these queries' `new` scores, with these rows of the base, into their best so far."""
    better = new > scores[asked, -1]
    touched = np.flatnonzero(np.bincount(asked[better]))
    held = index[touched] >= 0
    asked = np.append(touched[np.nonzero(held)[0]], asked[better])
    rows = np.append(index[touched][held], rows[better])
    new = np.append(scores[touched][held], new[better])
    order = np.argsort(4.0 * asked - new)  # by query, and then the best first
    counts = np.bincount(asked)
    place = np.arange(len(order)) - (np.cumsum(counts) - counts)[asked[order]]
    kept, place = order[place < index.shape[1]], place[place < index.shape[1]]
    index[asked[kept], place], scores[asked[kept], place] = rows[kept], new[kept]


def _top(every: Floats, k: int) -> tuple[Ints, Floats]:
    """The columns of each row's `k` largest, and those, best first.

    Selecting costs far more than comparing does. So a long row is folded into bundles, and only
    the few scores are sorted that reach the `k`th largest of the bundles' maxima.
    """
    count, length = every.shape
    fold = max(length // (8 * k), 1)
    maxima = every[:, : length - length % fold].reshape(count, fold, -1).max(axis=1)
    at = np.flatnonzero(~(every < np.partition(maxima, -k, axis=1)[:, -k, None]))  # NaN stays
    row = at // length
    counts = np.bincount(row, minlength=count)
    held, first = np.full((count, counts.max()), np.inf, every.dtype), np.cumsum(counts) - counts
    held[row, np.arange(len(at)) - first[row]] = np.nan_to_num(-every.take(at), nan=2)
    at = at[first[:, None] + np.argsort(held, axis=1)[:, :k]]
    return at % length, every.take(at)
