"""A video's frames as a player shows them, with no pixel converted until it is asked for.

Converting a whole frame to RGB costs about as much as decoding it, and most frames are wanted
only for a small patch around each mouth. So a `Frame` keeps the decoder's own planes, and cuts
patches from them with one warp that also undoes rotation, non-square pixels and interlacing.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, cached_property
from heapq import merge
from itertools import groupby, repeat
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from av.video.frame import VideoFrame

from castlist.core.arrays import Floats, Pixels
from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.core.span import Span, clock
from castlist.media.container import Media, open_media, orientation, shown_size
from castlist.media.panes import Pane, layout_of

_SHORTEST_FRAME = 1 / 36
"""Closer frames are passed over, so 50 and 60 a second become 25 and 30."""
_PLANAR = frozenset(f"yuv{j}{chroma}p" for j in ("", "j") for chroma in (411, 420, 422, 444))
_LONGEST_SIDE = 4096
"""Larger frames are shrunk at once, since several are held at a time."""
_MAX_SAMPLES = 4
_BT601, _BT709, _BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
_WEIGHTS = {1: _BT709, 9: _BT2020, 10: _BT2020}  # of red and blue, by FFmpeg's colour space
_FULL_RANGE = 2
_ANTICLOCKWISE = {1: 8, 8: 3, 3: 6, 6: 1, 2: 5, 5: 4, 4: 7, 7: 2}


def view_of(x: float, y: float, w: float, h: float, tilt: float = 0.0) -> Floats:
    """The matrix from a patch's unit square to a rectangle of pixels, tilted about its centre."""
    cos, sin = math.cos(tilt), math.sin(tilt)
    left, top = x + (w - w * cos + h * sin) / 2, y + (h - w * sin - h * cos) / 2
    return np.array([[w * cos, -h * sin, left], [w * sin, h * cos, top], [0, 0, 1]])


class Frame:
    """One frame, shown during `span`. Places in it are in pixels of the upright picture."""

    def __init__(self, span: Span, stored: VideoFrame, size: tuple[int, int], turn: int) -> None:
        self.span = span
        self.width, self.height = size
        self.whole = view_of(0, 0, *size)
        self._stored = stored
        self._to_stored = _to_stored(turn, *size)

    @property
    def time(self) -> float:
        return self.span.start

    def fitted(self, longest: int) -> tuple[int, int]:
        """The frame's size when shrunk, if need be, to this longest side."""
        return _fitted(self.width, self.height, longest)

    def grey(self, view: Floats, size: tuple[int, int]) -> Pixels:
        """The brightness of a patch, as stored. `view` comes from `view_of`."""
        return _warp(self._planes[0], self._to_stored @ view, size)

    def colour(self, view: Floats, size: tuple[int, int]) -> Pixels:
        """A patch in RGB."""
        planes = [_warp(plane, self._to_stored @ view, size) for plane in self._planes]
        frame = self._planar
        full = frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
        return np.asarray(cv2.transform(cv2.merge(planes), _to_rgb(frame.colorspace, full)))

    def picture(self, longest: int = _LONGEST_SIDE) -> Pixels:
        """The whole frame in RGB."""
        return self.colour(self.whole, self.fitted(longest))

    @cached_property
    def _planar(self) -> VideoFrame:
        frame = self._stored
        scale = min(1.0, _LONGEST_SIDE / max(frame.width, frame.height))
        if frame.format.name in _PLANAR and scale == 1:
            return frame
        width, height = (max(2, round(side * scale)) for side in (frame.width, frame.height))
        if frame.format.is_rgb or frame.format.has_palette:
            frame = frame.reformat(width, height, "yuv420p", None, "ITU601", dst_color_range="MPEG")
        self._stored = frame.reformat(width, height, "yuv420p")
        return self._stored

    @cached_property
    def _planes(self) -> list[Pixels]:
        # The two fields of an interlaced frame are different moments, so only one is used.
        rows = 2 if self._stored.interlaced_frame else 1
        return [_samples(plane)[::rows] for plane in self._planar.planes]


def read_frames(
    media: Media, span: Span, pane: Pane | None = None, skim: Callable[[float], bool] | None = None
) -> Iterator[Frame]:
    """The frames that show during a span, led by the one just before it.

    That overlap lets spans that are read apart be joined without a seam. With no `pane`, they are
    of the stream that a player would show. At times of which `skim` is true, and on the way from
    the key frame, frames that no other depends on are not decoded.
    """
    stream = next((s for s in media.videos if pane is None or s.index == pane.stream), None)
    if stream is None:
        return
    decoder, may_skim = stream.codec_context, media.stamps_frames(stream)
    held: tuple[float, VideoFrame] | None = None
    upright: tuple[tuple[int, int], int] | None = None
    for time, stored in media.frames(stream, max(0.0, span.start - 0.1)):
        skimming = time < span.start - 1.5 or (skim is not None and skim(time))
        decoder.skip_frame = "NONREF" if skimming and may_skim else "DEFAULT"
        if upright is None:
            size, quarters = shown_size(stored, stream), pane.quarters if pane else 0
            upright = size[::-1] if quarters % 2 else size, _turned(orientation(stored), quarters)
        if held and time >= span.start:
            if time - held[0] < _SHORTEST_FRAME:
                continue
            yield Frame(Span(held[0], time), held[1], *upright)
        if time >= span.end:
            return
        held = time, stored
    if held and upright:
        end = held[0] + 1 / float(stream.guessed_rate or 25)
        if end > span.start:
            yield Frame(Span(held[0], end), held[1], *upright)


def read_pictures(path: Path, span: Span, size: tuple[int, int]) -> Iterator[tuple[float, Pixels]]:
    """The whole picture in RGB, with its time, whenever a pane changes."""
    with ExitStack() as files:
        panes = [
            zip(repeat(pane), read_frames(files.enter_context(open_media(path)), span, pane))
            for pane in layout_of(path).panes
        ]
        shown: dict[Pane, Frame] = {}
        frames = merge(*panes, key=lambda each: each[1].time)
        for time, changed in groupby(frames, lambda each: max(each[1].time, span.start)):
            shown.update(changed)
            yield time, _whole({p: f for p, f in shown.items() if f.span.end > time}, size)


def frame_at(path: Path, seconds: float, longest: int = _LONGEST_SIDE) -> Pixels:
    """The upright picture at a time."""
    layout = layout_of(path)
    if layout.panes:
        size = _fitted(layout.width, layout.height, longest)
        for _, picture in read_pictures(path, Span(seconds, math.inf), size):
            return picture
    raise UnreadableError(f"it has no picture at {clock(seconds)}")


def _whole(frames: dict[Pane, Frame], size: tuple[int, int]) -> Pixels:
    """A pane that has no frame is black."""
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    for pane, frame in frames.items():
        x, y, w, h = pane.place.pixels(*size)
        if (part := picture[y : y + h, x : x + w]).size:
            part[:] = frame.colour(frame.whole, (part.shape[1], part.shape[0]))
    return picture


def _turned(turn: int, quarters: int) -> int:
    """The EXIF orientation that is this one and then so many quarter turns anticlockwise."""
    for _ in range(quarters):
        turn = _ANTICLOCKWISE[turn]
    return turn


def _fitted(width: int, height: int, longest: int) -> tuple[int, int]:
    scale = min(1.0, longest / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _samples(plane: Any) -> Pixels:
    rows = np.frombuffer(plane, np.uint8).reshape(-1, abs(plane.line_size))
    return rows[: plane.height, : plane.width]


@cache
def _to_stored(turn: int, width: int, height: int) -> Floats:
    """The matrix from upright pixels to the stored picture's unit square."""
    origin, right, down = (
        np.array(Box(x, y, 0, 0).stored(turn)[:2]) for x, y in ((0, 0), (1, 0), (0, 1))
    )
    columns = (right - origin) / width, (down - origin) / height, origin
    return np.vstack([np.column_stack(columns), [0, 0, 1]])


@cache
def _to_rgb(space: int, full_range: bool) -> Floats:
    red, blue = _WEIGHTS.get(space, _BT601)
    luma, chroma, black = (1.0, 2.0, 0) if full_range else (255 / 219, 2 * 255 / 224, 16)
    r, b, green = chroma * (1 - red), chroma * (1 - blue), 1 - red - blue
    matrix = np.array([[luma, 0, r], [luma, -b * blue / green, -r * red / green], [luma, b, 0]])
    return np.column_stack([matrix, -matrix @ [black, 128, 128]])


def _warp(plane: Pixels, view: Floats, size: tuple[int, int]) -> Pixels:
    """Sample a patch, averaging several samples a pixel where it is smaller than its source."""
    (a, b, x), (c, d, y) = (view[:2] * [[plane.shape[1]], [plane.shape[0]]]).tolist()
    shrink = max(math.hypot(a, c) / size[0], math.hypot(b, d) / size[1])
    # One bilinear sample already covers two pixels each way.
    samples = min(_MAX_SAMPLES, max(1, math.ceil(shrink / 2 - 0.01)))
    w, h = size[0] * samples, size[1] * samples
    if math.hypot(a - plane.shape[1], b, x, c, d - plane.shape[0], y) < 1e-6:
        patch = cv2.resize(plane, (w, h))  # the same samples of a whole plane, and sooner
    else:
        a, b, c, d = a / w, b / h, c / w, d / h
        matrix = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(plane, matrix, (w, h), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(
        cv2.resize(patch, size, interpolation=cv2.INTER_AREA) if samples > 1 else patch
    )
