"""Cut a video into shots, and each shot into the short steps that faces are followed by."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import cv2
from numpy.lib.stride_tricks import sliding_window_view

from castlist.core.arrays import Pixels
from castlist.media.video import Frame

STEP = 0.2
"""Seconds between the frames in which faces are located."""

_SKETCH = (40, 24)
_REACH = 3
"""How many frames each way a change is compared with."""
_LEAST_CUT = 0.3
_CUT_OVER_MOTION = 2.2


class Step(NamedTuple):
    """A few frames of one shot. A shot's first step is its first frame alone."""

    frames: list[Frame]
    opens_shot: bool
    sketch: Pixels
    """The last frame, tiny and grey."""


def steps(frames: Iterable[Frame]) -> Iterator[Step]:
    held: list[Frame] = []
    since, last = 0.0, None
    for frame, sketch, cut in _with_cuts(frames):
        if cut and held and last is not None:
            yield Step(held, False, last)
            held = []
        held.append(frame)
        last = sketch
        if cut or frame.time - since > STEP - 0.01:
            yield Step(held, cut, sketch)
            held, since = [], frame.time
    if held and last is not None:
        yield Step(held, False, last)


def change(before: Pixels, after: Pixels) -> float:
    """How unlike two sketches are against their own contrast: about 1 for unrelated pictures."""
    contrast = (cv2.meanStdDev(before)[1].item() + cv2.meanStdDev(after)[1].item()) / 2
    return float(cv2.norm(before, after, cv2.NORM_L1) / before.size / (contrast + 4))


def _with_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Pixels, bool]]:
    """Each frame, its sketch, and whether a shot opens with it."""
    waiting: deque[Frame] = deque()
    sketches: deque[Pixels] = deque(maxlen=2 * _REACH + 2)
    first = True
    for frame in chain(frames, [None] * _REACH):
        if frame is not None:
            waiting.append(frame)
            sketch = frame.grey(frame.whole, _SKETCH)
            sketches.extend([sketch] * (1 if sketches else _REACH + 2))
        elif sketches:
            sketches.append(sketches[-1])
        if len(sketches) == sketches.maxlen and waiting:
            yield waiting.popleft(), sketches[_REACH + 1], first or _is_cut(list(sketches))
            first = False


def _is_cut(sketches: list[Pixels]) -> bool:
    """Whether the change in the middle is sudden, unlike a pan, and lasts, unlike a flash."""
    middle = change(sketches[_REACH], sketches[_REACH + 1])
    if middle < _LEAST_CUT or change(sketches[0], sketches[-1]) < _LEAST_CUT:
        return False
    changes = [change(*pair) for pair in pairwise(sketches)]
    # The second largest is let be: a change of frame rate can spread one cut over two frames.
    motion = sorted(changes)[-3]
    if changes.index(max(changes)) != _REACH or middle <= _CUT_OVER_MOTION * motion:
        return False
    # A dropped frame makes a moving picture jump, but a small shift undoes that.
    before, after = sketches[_REACH][2:-2, 2:-2], sketches[_REACH + 1]
    shifts = sliding_window_view(after, before.shape).reshape(-1, *before.shape)
    return min(change(before, shifted) for shifted in shifts) >= _LEAST_CUT
