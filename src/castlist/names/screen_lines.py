"""Watch a video for text that appears and holds still, and read each line of it once.

The models cost a hundred times what decoding a frame does. So they are shown only a strip where
thin upright strokes stand side by side, have not moved since the last glance, and were not there
when that strip was last examined. A ticker never holds still, and a logo is read once.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from castlist.core.arrays import Bools, Floats, Ints, Pixels
from castlist.core.box import Box
from castlist.core.span import Span
from castlist.core.text import Text
from castlist.media.video import Frame, view_of
from castlist.models.folder import Models
from castlist.names import ocr

Region: TypeAlias = tuple[slice, slice]

_GLANCE = 0.35
"""Seconds between glances: a caption that shows for a second gets two."""
_SIDE = 640
_STROKE, _MOVED = 45, 28
"""Grey levels by which a stroke stands out, and by which a pixel that has moved differs."""
_LOWEST, _TALLEST = 4, 64
"""A strip's height in pixels, once the frame is fitted to `_SIDE`."""
_LEAST_STROKES = 6
_FRESH, _GONE = 0.2, 0.65
"""The share of new ink that has a strip examined, and that of a line's ink which must remain."""
_STILL = 0.5
"""Some strokes of a moving line fall where others were, but not this share of them."""
_SHORTEST_LINE, _LONGEST_LINE = 1.5, 36
"""A line's length over its height."""
_SQUEEZE = 0.7
"""Lines are read narrowed by this, which the reader does not mind, and pays for by the pixel."""
_SURE = 0.8
_CLOCK_REST = 20.0
"""The seconds for which the place of a line without words is left alone."""
_UNSEEN = -1000
"""Far from every grey level, so that whatever shows in such a place is new."""
_EDGE = 0.01
"""A line within this share of the picture's width from a side may go on past it."""
_ALLOWANCE, _SAVINGS = 150_000, 1_500_000
"""The pixels that the models may be shown for each second, and at once. A wall of text waits."""


class _Memory(NamedTuple):
    """What is kept of a glance, to tell at the next what has held still."""

    time: float
    grey: Pixels
    strokes: Ints


class _Glance(NamedTuple):
    frame: Frame
    span: Span
    """From the glance before."""
    grey: Pixels
    strokes: Ints
    ink: Bools
    """The strokes that have not moved in that time."""


@dataclass(eq=False)
class _Line:
    text: str
    box: Box
    span: Span
    region: Region
    strokes: Ints
    """Those in its region that were ink when it was read."""

    def lingers_in(self, strokes: Ints) -> bool:
        same = strokes[self.region] * self.strokes > 0
        return bool(same.sum() >= _GONE * np.count_nonzero(self.strokes))

    def begins(self, line: "_Line") -> bool:
        """Whether this is that line, read while it was typed or wiped on, to half a letter."""
        whole_letters = self.text[: max(1, len(self.text) - 2)]
        return self.span.end >= line.span.start and whole_letters in line.text


class ScreenReader:
    """Give `see` a frame several times a second. `lines` has what was read."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._lines: list[_Line] = []
        self._showing: list[_Line] = []
        self._last: _Memory | None = None
        self._examined: NDArray[np.int16] = np.zeros(0, np.int16)
        """The grey level of each pixel when the models last saw it."""
        self._credit = float(_SAVINGS)

    def lines(self) -> list[Text]:
        return [
            Text("screen", line.text, line.span, line.box)
            for line in self._lines
            if _has_words(line.text)
        ]

    def see(self, frame: Frame, reading: bool = True) -> None:
        """Without `reading`, lines already read are followed, but no new ones are looked for."""
        if self._last and frame.span.end - self._last.time < _GLANCE:
            return
        if not reading and not self._showing:
            self._last = None
            return
        grey = frame.grey(frame.whole, frame.fitted(_SIDE))
        strokes = _strokes(grey)
        now = _Memory(frame.time, grey, strokes)
        # A frame that a player holds for long is itself text that holds still.
        last = now if frame.span.duration >= _GLANCE else self._last
        self._last = now
        if not self._examined.size:
            self._examined = np.full(grey.shape, _UNSEEN, np.int16)
        self._follow(frame, strokes)
        if last and reading:
            span = Span(max(0.0, last.time), frame.span.end)
            self._credit = min(_SAVINGS, self._credit + _ALLOWANCE * span.duration)
            ink = (strokes * last.strokes > 0) & (cv2.absdiff(grey, last.grey) < _MOVED)
            glance = _Glance(frame, span, grey, strokes, ink)
            for strip in _strips(ink, strokes):
                if self._credit > 0 and self._is_new(strip, glance):
                    self._examine(strip, glance)

    def _follow(self, frame: Frame, strokes: Ints) -> None:
        for line in list(self._showing):
            if line.lingers_in(strokes):
                line.span = Span(line.span.start, frame.span.end)
            elif _has_words(line.text) or frame.time - line.span.end > _CLOCK_REST:
                self._showing.remove(line)
                self._examined[line.region] = _UNSEEN

    def _is_new(self, region: Region, glance: _Glance) -> bool:
        """Whether what is there holds still, and has been neither read nor ruled out."""
        ink = glance.ink[region]
        if ink.sum() <= _STILL * np.count_nonzero(glance.strokes[region]):
            return False
        fresh = np.zeros_like(glance.ink)
        fresh[region] = ink & (abs(glance.grey[region] - self._examined[region]) > _STROKE)
        for line in self._showing:
            fresh[line.region] = False
        return bool(fresh[region].sum() > _FRESH * ink.sum())

    def _examine(self, strip: Region, glance: _Glance) -> None:
        frame, span, grey, strokes, ink = glance
        for box in self._find_lines(frame, strip, grey.shape):
            region = _region(box, grey.shape)
            if not self._is_new(region, glance):
                continue
            self._examined[region] = grey[region]
            text = self._read(frame, box)
            if not text:
                continue
            line = _Line(text, box, span, region, ink[region] * strokes[region])
            for part in [p for p in self._showing if p.box.intersection(box) > 0.6 * p.box.area]:
                self._showing.remove(part)
                if part.begins(line):
                    self._lines.remove(part)
                    line.span = Span(min(part.span.start, line.span.start), span.end)
            self._lines.append(line)
            self._showing.append(line)
        self._examined[strip] = grey[strip]

    def _find_lines(self, frame: Frame, strip: Region, shape: tuple[int, ...]) -> list[Box]:
        """The lines that run through a strip. Part of a headline could pass for a name, so a
        line that reaches the patch's side is looked for again across the whole picture."""
        rows, columns = strip
        tall = rows.stop - rows.start
        zoom = float(np.clip(11 / tall, 0.6, 1.6))
        middle = np.array([columns.start + columns.stop, rows.start + rows.stop]) / 2
        for wide in (columns.stop - columns.start + 2 * min(8 * tall, 96), shape[1]):
            wanted = np.minimum([wide, tall + 12 / zoom], shape[::-1])
            size = np.ceil(wanted * zoom / ocr.STRIDE).astype(int) * ocr.STRIDE
            extent = size / zoom / shape[::-1]
            corner = np.clip(middle / shape[::-1] - extent / 2, 0, np.maximum(0, 1 - extent))
            self._credit -= size.prod()
            patch = frame.colour(frame.whole @ view_of(*corner, *extent), tuple(size.tolist()))
            found = [_placed(line, corner, extent) for line in ocr.find_lines(self._models, patch)]
            boxes = [box for box in found if _runs_through(_region(box, shape), strip)]
            if not any(_is_cut_off(box, corner[0], corner[0] + extent[0]) for box in boxes):
                break
        return boxes

    def _read(self, frame: Frame, box: Box) -> str:
        length = box.w * frame.width / (box.h * frame.height)
        if not _SHORTEST_LINE <= length <= _LONGEST_LINE:
            return ""
        size = round(ocr.LINE_HEIGHT * length * _SQUEEZE), ocr.LINE_HEIGHT
        self._credit -= 5 * size[0] * size[1]
        text, sure = ocr.read_line(self._models, frame.colour(frame.whole @ view_of(*box), size))
        return text if sure >= _SURE else ""


def _has_words(text: str) -> bool:
    """False for a clock or a score, which is left alone for a while however it changes."""
    return sum(map(str.isalpha, text)) > max(1, sum(map(str.isdigit, text)))


def _strokes(grey: Pixels) -> Ints:
    """1 where a pixel is much lighter than both its sides, -1 where much darker, else 0."""
    across = np.ones((1, 7), np.uint8)
    closed, opened = (cv2.morphologyEx(grey, m, across) for m in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    light, dark = cv2.subtract(grey, opened), cv2.subtract(closed, grey)
    return np.asarray(
        np.subtract(light > dark, light < dark, dtype=np.int8) * (cv2.max(light, dark) > _STROKE)
    )


def _strips(ink: Bools, strokes: Ints) -> list[Region]:
    """Where strokes stand in a row, from the bottom of the picture up."""
    joined = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 13), np.uint8))
    solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((3, 21), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    strips = []
    for x, y, w, h in map(cv2.boundingRect, outlines):
        strip = slice(y, y + h), slice(x, x + w)
        crossings = np.count_nonzero(np.diff(ink[strip] * strokes[strip]), axis=1).max() / 2
        if _LOWEST <= h <= _TALLEST and w >= 2 * h and crossings >= _LEAST_STROKES:
            strips.append(strip)
    return sorted(strips, key=lambda strip: (-strip[0].stop, strip[1].start))


def _placed(line: Floats, corner: Floats, extent: Floats) -> Box:
    """A line found in a patch, as a box in the whole picture."""
    near, far = np.clip(corner + np.array([line[:2], line[:2] + line[2:]]) * extent, 0, 1)
    return Box(*near.tolist(), *(far - near).tolist())


def _is_cut_off(line: Box, left: float, right: float) -> bool:
    """Whether a line reaches a side of its patch that is not the picture's own."""
    left, right = left + _EDGE, right - _EDGE
    return (left > _EDGE and line.x < left) or (right < 1 - _EDGE and line.x + line.w > right)


def _runs_through(line: Region, strip: Region) -> bool:
    shared = [min(a.stop, b.stop) - max(a.start, b.start) for a, b in zip(line, strip, strict=True)]
    lower = min(line[0].stop - line[0].start, strip[0].stop - strip[0].start)
    return bool(shared[0] > 0.6 * lower and shared[1] > 0)


def _region(box: Box, shape: tuple[int, ...]) -> Region:
    x, y, w, h = box.pixels(shape[1], shape[0])
    return slice(y, y + h), slice(x, x + w)
