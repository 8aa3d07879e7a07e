"""Nearest neighbours by dot product."""

import numpy as np

from castlist.core.arrays import Floats, Ints


def nearest(queries: Floats, base: Floats, k: int) -> tuple[Ints, Floats]:
    """The rows of `base` with the largest dot products with each query, and those, best first."""
    k = min(k, len(base))
    index = np.zeros((len(queries), k), np.int32)
    scores = np.zeros((len(queries), k), np.float32)
    for start in range(0, len(queries) if k else 0, 512):
        block = queries[start : start + 512] @ base.T
        top = np.argpartition(block, -k, axis=1)[:, -k:]
        found = np.take_along_axis(block, top, 1)
        order = np.argsort(-found, axis=1)
        index[start : start + 512] = np.take_along_axis(top, order, 1)
        scores[start : start + 512] = np.take_along_axis(found, order, 1)
    return index, scores
