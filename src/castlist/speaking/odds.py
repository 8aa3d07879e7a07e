"""What a track's speaking scores say about a given stretch of speech."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.observations import Track
from castlist.core.span import Span, union


def speaking_log_odds(track: Track, spans: Iterable[Span]) -> float:
    """The log-odds, from an even start, that this face makes the sound heard during `spans`.

    Zero where the face is not seen then. The other case includes a mouth that moves to other
    words, as under a dubbed voice. Results for different tracks or spans may be added.
    """
    edges = np.array(union(span for span in spans if span.duration > 0)).reshape(-1, 2)
    if not len(edges):
        return 0.0
    # One shot can last for hours, and is asked about each turn in it.
    rows = slice(
        bisect_right(track.speaking[:, 1], edges[0, 0]),
        bisect_left(track.speaking[:, 0], edges[-1, 1]),
    )
    return float(_covered(track.speaking[rows], edges) @ track.synchrony[rows])


def _covered(rows: Floats, edges: Floats) -> Floats:
    """The share of each row of a track's scores that lies within these sorted spans."""
    total = np.cumsum(edges[:, 1] - edges[:, 0])
    elapsed = np.column_stack([np.r_[0, total[:-1]], total])
    start, end = np.interp(rows[:, :2].T, edges.ravel(), elapsed.ravel())
    share: Floats = (end - start) / (rows[:, 1] - rows[:, 0])
    return share
