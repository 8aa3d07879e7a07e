"""Files with several moving pictures, such as a 360 camera's two lenses or a lecture's two cameras.

Each picture is a pane, and the file shows as its panes side by side, so that a box and a time
still point at one face. A stream that repeats another at some other size or quality is no pane.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from castlist.core.box import Box
from castlist.media.container import Media, open_media, per_file, shown_size

MAX_PANES = 8
_MOMENTS = (0.5, 0.25, 0.75, 0.0, 0.95)
"""When two streams are compared, as shares of their length."""

_APART = 1.0
"""Seconds. With no frame this near, a stream has not begun."""
_SKETCH = 32
_SAME = 0.99
"""The correlation between two sketches of one picture. Two takes on one set reach 0.96."""


class Pane(NamedTuple):
    stream: int
    """Its index in the file."""
    place: Box
    """Where it lies in the whole picture."""
    quarters: int = 0
    """How many quarter turns anticlockwise it is given to be watched, beyond what its tag says."""

    def placed(self, box: Box) -> Box:
        """A box in this pane, as one in the whole picture."""
        x, y, w, h = self.place
        return Box(x + box.x * w, y + box.y * h, box.w * w, box.h * h)


class Layout(NamedTuple):
    """The whole picture, in pixels as it shows. The stream that a player would show is first."""

    width: int
    height: int
    panes: tuple[Pane, ...]
    copies: int
    """How many streams only repeat a pane."""


@per_file
def layout_of(path: Path) -> Layout:
    """It has no panes if no picture can be decoded."""
    sizes: dict[VideoStream, tuple[int, int]] = {}
    copies = 0
    with open_media(path) as media:
        for stream in media.videos[:MAX_PANES]:
            if (first := next(media.frames(stream), None)) is None:
                continue
            if any(_repeats(media, stream, earlier) for earlier in sizes):
                copies += 1
            else:
                sizes[stream] = shown_size(first[1], stream)
        width = sum(w for w, _ in sizes.values())
        height = max((h for _, h in sizes.values()), default=0)
        panes, left = [], 0
        for stream, (w, h) in sizes.items():
            panes.append(Pane(stream.index, Box(left / width, 0.0, w / width, h / height)))
            left += w
    return Layout(width, height, tuple(panes), copies)


def _repeats(media: Media, stream: VideoStream, earlier: VideoStream) -> bool:
    end = media.end(stream)
    for share in _MOMENTS:
        if own := _frame(media, stream, share * end):
            other = _frame(media, earlier, own[0])
            if not other or abs(own[0] - other[0]) > _APART or _differ(own[1], other[1]):
                return False
    return True


def _frame(media: Media, stream: VideoStream, time: float) -> tuple[float, VideoFrame] | None:
    """The first frame from a time on, give or take the rounding of timestamps."""
    return next((each for each in media.frames(stream, time) if each[0] > time - 0.005), None)


def _differ(*frames: VideoFrame) -> bool:
    """In more than size, quality or brightness. Two blank frames do not."""
    sketches = (frame.reformat(_SKETCH, _SKETCH, "gray", interpolation="AREA") for frame in frames)
    spread = np.cov([sketch.to_ndarray().ravel() for sketch in sketches]) + 1
    return bool(spread[0, 1] < _SAME * np.sqrt(spread[0, 0] * spread[1, 1]))
