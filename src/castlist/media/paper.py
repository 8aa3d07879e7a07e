"""The layout of a page or a mount: its pictures, its blocks of text, and which is whose caption.

Boxes here are in pixels of the page.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from castlist.core.arrays import Bools, Pixels
from castlist.core.box import Box

_GLANCE, _SIDE = 160, 900
"""The longer side at which paper is looked for, and then pictures."""
_LIGHT, _GRAIN, _INK = 140, 12, 22
"""Grey levels: the darkest paper, how much it varies, and how far from it ink is."""
_SOLID = 15
"""Pixels, at `_SIDE`. A picture has a square of ink this large, and print has none."""
_SMALLEST = 0.07
_STRAIGHT, _TILT = 0.75, 0.06
"""The share of a picture's lower edge that lies on one line, and how steep that may be."""
_LEVEL = 0.004
_MOST_ROWS = 12
"""A longer block is an article."""
_BANNER = 0.15
"""A line that is higher than this share of the picture is a headline or a sign."""


class Block(NamedTuple):
    """Lines of one size that stand together, as rows from the top."""

    box: Box
    rows: list[list[Box]]
    size: float


def paper_of(pixels: Pixels) -> Pixels | None:
    """The colour of the bare paper that runs right across the lower half, if any does.

    It reads a few thousand pixels, and few photos pass, so the others cost nothing more.
    """
    step = max(1, max(pixels.shape) // _GLANCE)
    margin = pixels.shape[1] // 25
    lower = pixels[len(pixels) // 2 :: max(1, step // 2), margin : -margin or None : step]
    green = lower[..., 1].astype(np.int16)
    tone = np.median(green, axis=1, keepdims=True)
    bare = ((abs(green - tone) <= _GRAIN).mean(axis=1) > 0.97) & (tone[:, 0] >= _LIGHT)
    if bare.sum() < 2:
        return None
    colour: Pixels = np.median(lower[bare][-8:], axis=(0, 1)).astype(np.uint8)
    return colour


def _ink(pixels: Pixels, paper: Pixels) -> tuple[Bools, float]:
    scale = min(1.0, _SIDE / max(pixels.shape))
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return abs(small.astype(np.int16) - paper).max(axis=2) > _INK, scale


def is_bare(pixels: Pixels, blots: float = 0) -> bool:
    """Whether this is paper with nothing but writing on it, and at most this share of blots."""
    if (paper := paper_of(pixels)) is None:
        return False
    ink = _ink(pixels, paper)[0].astype(np.uint8)
    return bool(cv2.erode(ink, np.ones((_SOLID, _SOLID), np.uint8)).mean() <= blots)


def pictures_on(pixels: Pixels) -> list[Box]:
    """The pictures that have paper below them, in reading order."""
    return _in_order(_slopes(pixels), pixels)


def _in_order(found: Collection[Box], pixels: Pixels) -> list[Box]:
    outer = (a for a in found if not any(b.area > a.area and holds(b, a) for b in found))
    return sorted(outer, key=lambda box: (round(box.y / len(pixels) * 20), box.x))


def straightened(pixels: Pixels) -> tuple[Pixels, list[Box]]:
    """A page set level by its pictures, as sloping lines are not found; and those pictures."""
    found = _slopes(pixels)
    if abs(slope := float(np.median([*found.values()] or [0]))) < _LEVEL:
        return pixels, _in_order(found, pixels)
    size = pixels.shape[1], pixels.shape[0]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), -np.degrees(slope), 1)
    level = cv2.warpAffine(pixels, turn, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.asarray(level), pictures_on(np.asarray(level))


def _slopes(pixels: Pixels) -> dict[Box, float]:
    """Only a straight lower edge shows where a picture ends: a white shirt on white has none."""
    if (paper := paper_of(pixels)) is None:
        return {}
    ink, scale = _ink(pixels, paper)
    marks = ink.astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks)
    solid = np.unique(labels[cv2.erode(marks, np.ones((_SOLID, _SOLID), np.uint8)) > 0])
    found = {}
    for label in solid:
        x, y, w, h = stats[label, :4].tolist()
        is_large = min(w, h) >= _SMALLEST * max(ink.shape)
        shape = labels[y : y + h, x : x + w] == label
        if is_large and y + h < len(ink) and (slope := _lower_edge(shape)) is not None:
            found[Box(x / scale, y / scale, w / scale, h / scale)] = slope
    return found


def _lower_edge(shape: Bools) -> float | None:
    """How steeply it rises, if it is straight."""
    lowest = shape[::-1].argmax(axis=0).astype(float)
    half = len(lowest) // 2
    slope = float(np.median(lowest[half : 2 * half] - lowest[:half])) / half
    level = lowest - slope * np.arange(len(lowest))
    edge = np.median(level)
    is_straight = (abs(level - edge) <= 2).mean() >= _STRAIGHT
    return slope if is_straight and abs(slope) <= _TILT and edge - level.min() <= _SOLID else None


def holds(outer: Box, inner: Box) -> bool:
    return outer.intersection(inner) > 0.5 * inner.area


def blocks_of(lines: Sequence[Box]) -> list[Block]:
    if not lines:
        return []
    from scipy.sparse.csgraph import connected_components

    x, y, w, h = np.array(lines).T
    across = np.maximum.outer(x, x) - np.minimum.outer(x + w, x + w)
    down = np.maximum.outer(y, y) - np.minimum.outer(y + h, y + h)
    low, high = np.minimum.outer(h, h), np.maximum.outer(h, h)
    stacked = (across < 0) & (down < 0.5 * low) & (high < 1.5 * low)
    in_a_row = (down < -0.5 * low) & (across < 0.6 * low)
    count, labels = connected_components(stacked | in_a_row, directed=False)
    return [
        _block([lines[at] for at in np.flatnonzero(labels == n).tolist()]) for n in range(count)
    ]


def _block(lines: Sequence[Box]) -> Block:
    rows: list[list[Box]] = []
    for line in sorted(lines, key=lambda line: line.centre[1]):
        if not rows or line.centre[1] > rows[-1][0].y + rows[-1][0].h:
            rows.append([])
        rows[-1].append(line)
    left, top = min(each.x for each in lines), min(each.y for each in lines)
    right, bottom = max(each.x + each.w for each in lines), max(each.y + each.h for each in lines)
    size = float(np.median([each.h for each in lines]))
    return Block(Box(left, top, right - left, bottom - top), [sorted(row) for row in rows], size)


def _gaps(a: Box, b: Box) -> tuple[float, float]:
    """Across and down. Where the boxes overlap in that direction, minus by how much."""
    across = max(a.x, b.x) - min(a.x + a.w, b.x + b.w)
    return across, max(a.y, b.y) - min(a.y + a.h, b.y + b.h)


def caption_of(picture: Box, pictures: Sequence[Box], blocks: Sequence[Block]) -> Block | None:
    """The one block under a picture or, failing that, beside it, if it can be nobody else's."""
    under, beside = [], []
    for block in blocks:
        box, (across, down) = block.box, _gaps(picture, block.box)
        reach = max(2.5 * block.size, 0.08 * picture.h)
        if box.centre[1] > picture.y + picture.h and down < reach:
            if -across > 0.5 * min(box.w, picture.w):
                under.append(block)
        elif -block.size < across < reach and down < 0:
            beside.append(block)
    within = (b for b in beside if -_gaps(picture, b.box)[1] > b.box.h - b.size)
    # What is set to the right is a credit or a signature, or the other half of an imprint.
    left = (block for block in under if block.box.x < picture.centre[0])
    first = min(left, key=lambda block: block.box.y, default=None)
    found = [
        b
        for b in under
        if first and abs(b.box.y - first.box.y) < first.size / 2 and b.size > 0.75 * first.size
    ]
    if len(found := found or (list(within) if len(beside) == 1 else [])) != 1:
        return None
    (block,), distance = found, max(_gaps(picture, found[0].box))
    rivals = (_gaps(other, block.box) for other in pictures if other != picture)
    if any(min(gaps) < 0 and max(gaps) < 1.5 * distance + 0.3 * block.size for gaps in rivals):
        return None
    return None if block.size > _BANNER * picture.h or _is_article(block, blocks) else block


def _is_article(block: Block, blocks: Sequence[Block]) -> bool:
    """A long block; one of several paragraphs of one size; or a headline over smaller print."""
    for other in (each for each in blocks if each != block and len(each.rows) > 1):
        across, down = _gaps(block.box, other.box)
        if across < 0 and down < 2 * block.size:
            ratio = block.size / other.size
            if ratio > 1.3 or (len(block.rows) > 1 and ratio > 0.9):
                return True
    return len(block.rows) > _MOST_ROWS
