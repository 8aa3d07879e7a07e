"""Find and read lines of text with the `text_finder` and the `text_reader`.

The graphs are run directly: they are given small upright patches, which need none of the
resizing, rotating and drawing that make RapidOCR's own pipeline take a second to import.
"""

import re
from functools import cache

import cv2
import numpy as np

from castlist.core.arrays import Floats, Ints, Pixels
from castlist.models.folder import Models
from castlist.models.runtime import Session

LINE_HEIGHT = 48
STRIDE = 32
"""The sides of a patch given to `find_lines` are multiples of this."""

_INK, _SURE = 0.3, 0.6
_GAP = 2.6
_GROW = 1.6
"""The detector marks the core of a line, which is grown by this times its area over its outline."""


def find_lines(models: Models, patch: Pixels) -> list[Floats]:
    """The x, y, w and h of each line of text, as fractions of the patch."""
    heat = _run(models.session("text_finder"), patch)[0]
    outlines, _ = cv2.findContours(
        (heat > _INK).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    lines = []
    for x, y, w, h in map(cv2.boundingRect, outlines):
        if h >= 3 and heat[y : y + h, x : x + w].mean() >= _SURE:
            grow = _GROW * w * h / (2 * (w + h))
            box = np.array([x - grow, y - grow, w + 2 * grow, h + 2 * grow])
            lines.append(box / np.tile(heat.shape[::-1], 2))
    return lines


def read_line(models: Models, patch: Pixels) -> tuple[str, float]:
    """The text in a patch that is `LINE_HEIGHT` high, and how sure the reading is."""
    odds = _run(session := models.session("text_reader"), patch)
    best = odds.argmax(axis=1)
    written = (best > 0) & (np.diff(best, prepend=0) != 0)
    if not written.any():
        return "", 0.0
    letters = [_alphabet(session)[index] for index in best[written]]
    return _spaced(letters, np.flatnonzero(written)), float(odds[written, best[written]].mean())


def _spaced(letters: list[str], places: Ints) -> str:
    """A gap much wider than a space parts two items, and is written as a bar."""
    inked = np.flatnonzero([not letter.isspace() for letter in letters])
    strides = np.diff(places[inked])
    if len(strides):
        for index in inked[1:][strides > _GAP * strides.mean()]:
            letters[index] = f" | {letters[index]}"
    return re.sub(r"\s*\|[\s|]*", " | ", " ".join("".join(letters).split()))


@cache
def _alphabet(session: Session) -> list[str]:
    characters = session.metadata()["character"]
    return ["", *characters.splitlines(), " "]


def _run(session: Session, patch: Pixels) -> Floats:
    blob = cv2.dnn.blobFromImage(patch, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
    result: Floats = session.run(None, {"x": blob})[0][0]
    return result
