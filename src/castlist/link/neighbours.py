"""Nearest neighbours by dot product: exact in NumPy blocks, approximate in FAISS when large."""

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.tally import blocks
from castlist.link.vectors import canonical

EXACT_PAIRS = 30_000**2
"""Up to this many comparisons, the search is exact."""

_LIST_LENGTH, _TRAINING_PER_LIST, _PROBES = 300, 25, 10
_SCORES_AT_ONCE = 2**22


def nearest(queries: Floats, base: Floats, k: int) -> tuple[Ints, Floats]:
    """The rows of `base` with the largest dot products with each query, and those, best first.

    An approximate search that finds fewer than `k` fills up with row -1 and a score of -1.
    """
    k = min(k, len(base))
    # An index costs about as much to build as a few thousand exact queries do.
    if len(queries) * len(base) <= EXACT_PAIRS or len(queries) < 5000:
        return exact(queries, base, k)
    return approximate(queries, base, k)


def exact(queries: Floats, base: Floats, k: int) -> tuple[Ints, Floats]:
    index = np.zeros((len(queries), k), np.int32)
    scores = np.zeros((len(queries), k), np.float32)
    if not k:
        return index, scores
    for block in blocks(len(queries), max(32, _SCORES_AT_ONCE // len(base))):
        every = queries[block] @ base.T
        top = np.argpartition(every, -k, axis=1)[:, -k:]
        found = np.take_along_axis(every, top, 1)
        order = np.argsort(-found, axis=1)
        index[block] = np.take_along_axis(top, order, 1)
        scores[block] = np.take_along_axis(found, order, 1)
    return index, scores


def approximate(queries: Floats, base: Floats, k: int) -> tuple[Ints, Floats]:
    """Search an inverted file. Its lists have a fixed length, so a query's cost is steady."""
    import faiss
    from faiss.contrib.ivf_tools import add_preassigned, search_preassigned

    base = np.ascontiguousarray(base, np.float32)
    width, lists = base.shape[1], max(len(base) // _LIST_LENGTH, 1)
    sample = canonical(base)[:: _LIST_LENGTH // _TRAINING_PER_LIST]
    centres = faiss.Kmeans(width, lists, niter=5, seed=0, min_points_per_centroid=1)
    centres.train(base[sample])
    probes = min(_PROBES, lists)
    _, probed = centres.index.search(np.ascontiguousarray(queries, np.float32), probes)
    own = probed if queries is base else centres.index.search(base, 1)[1]
    inverted = faiss.IndexIVFFlat(centres.index, width, lists, faiss.METRIC_INNER_PRODUCT)
    inverted.is_trained, inverted.nprobe = True, probes
    add_preassigned(inverted, base, np.ascontiguousarray(own[:, 0]))

    index = np.empty((len(queries), k), np.int32)
    scores = np.empty((len(queries), k), np.float32)
    # Queries that read the same lists go together, while those are in the processor's cache.
    order = np.lexsort(probed.T[1::-1])
    for block in blocks(len(order), 65536):
        rows = order[block]
        scores[rows], index[rows] = search_preassigned(inverted, queries[rows], k, probed[rows])
    scores[index < 0] = -1
    return index, scores
