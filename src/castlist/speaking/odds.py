"""What a track's speaking scores say about a given stretch of speech."""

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
    return float(_covered(track, spans) @ track.synchrony)


def _covered(track: Track, spans: Iterable[Span]) -> Floats:
    """The share of each row of the track's scores that lies within the spans."""
    edges = np.array(union(span for span in spans if span.duration > 0)).reshape(-1, 2)
    if not len(edges):
        return np.zeros(len(track.speaking))
    total = np.cumsum(edges[:, 1] - edges[:, 0])
    elapsed = np.column_stack([np.r_[0, total[:-1]], total])
    start, end = np.interp(track.speaking[:, :2].T, edges.ravel(), elapsed.ravel())
    share: Floats = (end - start) / (track.speaking[:, 1] - track.speaking[:, 0])
    return share
