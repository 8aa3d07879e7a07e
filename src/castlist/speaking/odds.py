"""What a track's speaking scores say about a given stretch of speech."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from castlist.core.observations import Track
from castlist.core.span import Span, covered, union


def speaking_log_odds(track: Track, spans: Iterable[Span]) -> float:
    """The log-odds, from an even start, that this face makes the sound heard during `spans`.

    Zero where the face is not seen then. The other case includes a mouth that moves to other
    words, as under a dubbed voice. Results for different tracks or spans may be added.
    """
    heard = union(span for span in spans if span.duration > 0)
    if not heard:
        return 0.0
    # One shot can last for hours, and is asked about each turn in it.
    rows = slice(
        bisect_right(track.speaking[:, 1], heard[0].start),
        bisect_left(track.speaking[:, 0], heard[-1].end),
    )
    times = track.speaking[rows, :2]
    return float(covered(times, heard) / np.diff(times)[:, 0] @ track.synchrony[rows])
