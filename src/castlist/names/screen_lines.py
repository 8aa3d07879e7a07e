"""Watch a video for text that appears and holds still, and read each line of it once.

The models cost a hundred times what decoding a frame does. So they are shown only a strip where
thin upright strokes stand side by side, have not moved since the last glance, and were not there
when that strip was last examined. A ticker never holds still, and a logo is read once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np

from castlist.core.arrays import Bools, Pixels
from castlist.core.box import Box
from castlist.core.span import Span
from castlist.core.text import Text
from castlist.media.video import Frame, view_of
from castlist.names import ocr

Region: TypeAlias = tuple[slice, slice]

_GLANCE = 0.35
"""Seconds between glances: a caption that shows for a second gets two."""
_SIDE = 640
_STROKE, _MOVED = 45, 28
"""Grey levels by which a stroke stands out, and by which a pixel that has moved differs."""
_LOWEST, _TALLEST = 4, 64
_LEAST_STROKES = 7
_FRESH, _GONE = 0.2, 0.65
"""The share of new ink that has a strip examined, and that of a line's ink which must remain."""
_LONGEST_LINE = 36
_SQUEEZE = 0.7
"""Lines are read narrowed by this, which the reader does not mind, and pays for by the pixel."""
_SURE = 0.8
_CLOCK_REST = 20.0
_UNSEEN = -1000
_ALLOWANCE, _SAVINGS = 150_000, 1_500_000
"""The pixels that the models may be shown for each second, and at once. A wall of text waits."""


@dataclass(eq=False)
class _Line:
    text: str
    box: Box
    span: Span
    region: Region
    ink: Bools


class ScreenReader:
    """Give `see` a frame several times a second. `lines` has what was read."""

    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._showing: list[_Line] = []
        self._last: tuple[float, Pixels, Bools] | None = None
        self._examined: Any = None
        self._credit = float(_SAVINGS)

    def lines(self) -> list[Text]:
        return [
            Text("screen", line.text, line.span, line.box)
            for line in self._lines
            if _has_words(line.text)
        ]

    def see(self, frame: Frame, reading: bool = True) -> None:
        """Without `reading`, lines already read are followed, but no new ones are looked for."""
        if self._last and frame.span.end - self._last[0] < _GLANCE:
            return
        if not reading and not self._showing:
            self._last = None
            return
        grey = frame.grey(frame.whole, frame.fitted(_SIDE))
        strokes = _strokes(grey)
        now = frame.time, grey, strokes
        # A frame that a player holds for long is itself text that holds still.
        last = now if frame.span.duration >= _GLANCE else self._last
        self._last = now
        if self._examined is None:
            self._examined = np.full(grey.shape, _UNSEEN, np.int16)
        self._follow(frame, strokes)
        if last and reading:
            span = Span(max(0.0, last[0]), frame.span.end)
            self._credit = min(_SAVINGS, self._credit + _ALLOWANCE * span.duration)
            ink = strokes & last[2] & (cv2.absdiff(grey, last[1]) < _MOVED)
            for strip in _strips(ink):
                if self._credit > 0 and self._is_fresh(strip, grey, ink):
                    self._examine(frame, span, strip, grey, ink)

    def _follow(self, frame: Frame, strokes: Bools) -> None:
        for line in list(self._showing):
            if strokes[line.region][line.ink].mean() >= _GONE:
                line.span = Span(line.span.start, frame.span.end)
            elif _has_words(line.text) or frame.time - line.span.end > _CLOCK_REST:
                self._showing.remove(line)
                self._examined[line.region] = _UNSEEN

    def _is_fresh(self, strip: Region, grey: Pixels, ink: Bools) -> bool:
        fresh = np.zeros_like(ink)
        fresh[strip] = ink[strip] & (abs(grey[strip] - self._examined[strip]) > _STROKE)
        for line in self._showing:
            fresh[line.region] = False
        return bool(fresh[strip].sum() > _FRESH * ink[strip].sum())

    def _examine(self, frame: Frame, span: Span, strip: Region, grey: Pixels, ink: Bools) -> None:
        for box in self._find_lines(frame, strip, grey.shape):
            region = _region(box, grey.shape)
            if not ink[region].any() or not self._is_fresh(region, grey, ink):
                continue
            self._examined[region] = grey[region]
            text = self._read(frame, box)
            if not text:
                continue
            line = _Line(text, box, span, region, ink[region].copy())
            # A line that was typed or wiped on may have been read before it was whole.
            for part in [p for p in self._showing if p.box.intersection(box) > 0.6 * p.box.area]:
                self._showing.remove(part)
                if part.text[:-2] in text:
                    self._lines.remove(part)
                    line.span = Span(min(part.span.start, line.span.start), span.end)
            self._lines.append(line)
            self._showing.append(line)
        self._examined[strip] = grey[strip]

    def _find_lines(self, frame: Frame, strip: Region, shape: tuple[int, ...]) -> Iterator[Box]:
        """The lines that run through a strip, which may have caught only part of them."""
        rows, columns = strip
        tall = rows.stop - rows.start
        zoom = float(np.clip(11 / tall, 0.6, 1.6))
        middle = np.array([columns.start + columns.stop, rows.start + rows.stop]) / 2
        wanted = np.array([columns.stop - columns.start + 2 * min(8 * tall, 96), tall + 12 / zoom])
        size = np.ceil(np.minimum(wanted, shape[::-1]) * zoom / ocr.STRIDE).astype(int) * ocr.STRIDE
        extent = size / zoom / shape[::-1]
        corner = np.clip(middle / shape[::-1] - extent / 2, 0, np.maximum(0, 1 - extent))
        self._credit -= size.prod()
        patch = frame.colour(frame.whole @ view_of(*corner, *extent), tuple(size.tolist()))
        for found in ocr.find_lines(patch):
            near = np.clip(corner + found[:2] * extent, 0, 1)
            far = np.clip(corner + (found[:2] + found[2:]) * extent, 0, 1)
            box = Box(*near.tolist(), *(far - near).tolist())
            if rows.start - 1 <= box.centre[1] * shape[0] <= rows.stop + 1 and box.area:
                yield box

    def _read(self, frame: Frame, box: Box) -> str:
        length = box.w * frame.width / (box.h * frame.height)
        if not 1.5 <= length <= _LONGEST_LINE:
            return ""
        size = round(ocr.LINE_HEIGHT * length * _SQUEEZE), ocr.LINE_HEIGHT
        self._credit -= 5 * size[0] * size[1]
        text, sure = ocr.read_line(frame.colour(frame.whole @ view_of(*box), size))
        return text if sure >= _SURE else ""


def _has_words(text: str) -> bool:
    """False for a clock or a score, which is left alone for a while however it changes."""
    return sum(map(str.isalpha, text)) > max(1, sum(map(str.isdigit, text)))


def _strokes(grey: Pixels) -> Bools:
    """Pixels much lighter or darker than what lies on both sides of them."""
    across = np.ones((1, 7), np.uint8)
    closed, opened = (cv2.morphologyEx(grey, m, across) for m in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    return np.asarray(cv2.max(cv2.subtract(closed, grey), cv2.subtract(grey, opened)) > _STROKE)


def _strips(ink: Bools) -> list[Region]:
    """Where strokes stand in a row, from the bottom of the picture up."""
    joined = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 13), np.uint8))
    solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((3, 21), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    strips = []
    for x, y, w, h in map(cv2.boundingRect, outlines):
        strip = slice(y, y + h), slice(x, x + w)
        crossings = (ink[strip][:, 1:] > ink[strip][:, :-1]).sum(axis=1).max()
        if _LOWEST <= h <= _TALLEST and w >= 2 * h and crossings >= _LEAST_STROKES:
            strips.append(strip)
    return sorted(strips, key=lambda strip: (-strip[0].stop, strip[1].start))


def _region(box: Box, shape: tuple[int, ...]) -> Region:
    x, y, w, h = box.pixels(shape[1], shape[0])
    return slice(y, y + h), slice(x, x + w)
