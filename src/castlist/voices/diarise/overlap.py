"""Who speaks at each moment, from the windows' speakers and the segments' local ones.

A window says who its speaker is, and a segment says how many speak and exactly when. A local
speaker is taken for the speaker of the windows in which they are heard alone.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.observations import Turn
from castlist.core.span import Span, covered

_REACH = 30.0
"""Seconds. A second voice that is never heard alone is taken for the nearest other speaker, if
there is one this near whom the segmenter does not know to be silent."""
_BRIEFEST = 0.3
"""Seconds of overlap, or of speech outside the windows."""
_TOUCH = 1e-3
_UNHEARD = 0.25
"""A window with less of it in any segment is one that the segmenter missed, and is kept whole."""


def holding(spans: Floats, times: Floats) -> Ints:
    """Which of these rows of starts and ends, in order, holds each time: -1 for none."""
    if not len(spans):
        return np.full(len(times), -1)
    index = np.searchsorted(spans[:, 0], times, "right") - 1
    return np.where(times < spans[index, 1], index, -1)


def shares(windows: Floats, segments: Floats) -> Floats:
    """The share of each window that these segments cover."""
    seconds = covered(windows, map(Span._make, segments[:, :2].tolist()))
    share: Floats = seconds / np.maximum(windows[:, 1] - windows[:, 0], 1e-9)
    return share


def _cells(windows: Floats, segments: Floats) -> Iterator[tuple[Span, int, int]]:
    """Time cut at every start and end, with the window and the segment of each part, or -1."""
    edges = np.unique(np.concatenate([windows.ravel(), segments[:, :2].ravel()]))
    middles = (edges[1:] + edges[:-1]) / 2
    window, segment = holding(windows, middles).tolist(), holding(segments, middles).tolist()
    return zip(map(Span._make, pairwise(edges.tolist())), window, segment, strict=True)


def local_votes(windows: Floats, labels: Ints, segments: Floats) -> dict[int, dict[int, float]]:
    """The seconds for which each local speaker talks alone in each speaker's windows."""
    votes = defaultdict[int, dict[int, float]](lambda: defaultdict(float))
    for span, window, segment in _cells(windows, segments):
        if min(window, segment) >= 0 and labels[window] >= 0 and segments[segment, 3] < 0:
            votes[int(segments[segment, 2])][int(labels[window])] += span.duration
    return votes


def pieces(windows: Floats, labels: Ints, segments: Floats) -> Iterator[Turn]:
    """Short stretches in order of time. Where two speak, there is one for each."""
    votes = local_votes(windows, labels, segments)
    known = {local: max(own, key=own.__getitem__) for local, own in votes.items()}
    missed, passages = shares(windows, segments) < _UNHEARD, _passages(segments)
    for span, window, segment in _cells(windows, segments):
        heard = [int(labels[window])] if window >= 0 and (segment >= 0 or missed[window]) else []
        start, end, first, second = segments[segment] if segment >= 0 else (0, 0, -1, -1)
        if end - start >= _BRIEFEST and (second >= 0 or not heard):
            local = [known[n] for n in map(int, (first, second)) if n in known]
            if second < 0:  # one local speaker can be two people, so a window that runs on is surer
                beside = holding(windows, np.clip(np.add(span, [-_TOUCH, _TOUCH]), start, end))
                local = labels[beside[beside >= 0]][:1].tolist() or local
            heard = list(dict.fromkeys(local + heard))
            if second >= 0 and len(heard) == 1:
                told_apart = np.unique(segments[passages == passages[segment], 2:]).tolist()
                others = heard + [known[n] for n in map(int, told_apart) if n in known]
                heard += _nearest_other(windows, labels, (start + end) / 2, others)
        for speaker in heard[:2]:
            yield Turn(span, int(speaker))


def _passages(segments: Floats) -> Ints:
    """The same number for segments that the segmenter surely heard at one go.

    Each passage's local speakers have higher numbers than those of the passages before it.
    """
    first, second = segments[:, 2:].T
    lowest_to_come = np.minimum.accumulate(first[::-1])[::-1]
    highest_so_far = np.maximum.accumulate(np.maximum(first, second))
    return np.cumsum(lowest_to_come > np.roll(highest_so_far, 1))


def _nearest_other(windows: Floats, labels: Ints, time: float, others: list[int]) -> list[int]:
    near = np.arange(*np.searchsorted(windows[:, 0], [time - _REACH, time + _REACH]))
    near = near[~np.isin(labels[near], others)]
    return [labels[near[abs(windows[near] - time).min(axis=1).argmin()]]] if len(near) else []
