"""Whether cues begin and end where speech does, more often than another recording's would."""

from collections.abc import Sequence

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.observations import Turn
from castlist.core.span import Span, union
from castlist.core.text import Text

_ODDS = 100.0
"""A likelihood ratio, which unrelated times reach less than once in so many tries."""
_ERRORS = np.array([0.15, 0.6])
"""Seconds: the deviations of an edge that a program has placed, and of one placed by hand."""
_MAKERS = np.array([[0.6, 0.25], [0.1, 0.75], [0.15, 0.15]])
"""The share of edges with each error: by program, by hand, and in subtitles, which mostly break
in mid-speech. The others fall anywhere."""
_PAUSE = 0.3


def keeps_time(
    cues: Sequence[Text], turns: Sequence[Turn], speech: Sequence[Span], odds: float = 1.0
) -> bool:
    """A translation has no other way to show that it is this recording's. `odds` are those of any
    other evidence that it is.
    """
    heard = np.array([*union(speech, _PAUSE), *(turn.span for turn in turns)])
    starts = [cue.span.start for cue in cues if cue.span]
    if all(start % 1 == 0 for start in starts) and all(cue.rough for cue in cues):
        starts = [start + 0.5 for start in starts]  # a mark in whole seconds is rounded down
    ends = [cue.span.end for cue in cues if cue.span and not cue.rough]
    length = float(heard.max())
    nearness = np.concatenate(
        [_nearness(starts, heard[:, 0], length), _nearness(ends, heard[:, 1], length)]
    )
    fits = np.log(nearness @ _MAKERS.T + 1 - _MAKERS.sum(axis=1)).sum(axis=0)
    return bool(np.logaddexp.reduce(fits) >= np.log(_ODDS / odds * len(_MAKERS)))


def _nearness(written: Sequence[float], heard: Floats, length: float) -> Floats:
    """[edges, errors] how much likelier each edge is near a heard one than just anywhere.

    Only one edge counts for a moment, however many cues share it.
    """
    edges, heard = _distinct(np.array(written)), _distinct(heard)
    places = np.searchsorted(heard, edges)[:, None] + np.arange(-3, 3)
    near = np.append(heard, np.inf)[np.where((places >= 0) & (places < len(heard)), places, -1)]
    away = (near - edges[:, None])[..., None] / _ERRORS
    density: Floats = np.exp(-(away**2) / 2).sum(axis=1) / (_ERRORS * np.sqrt(2 * np.pi))
    return density * length / len(heard)


def _distinct(times: Floats) -> Floats:
    times = np.sort(times)
    return times[np.diff(times, prepend=-np.inf) > _PAUSE]
