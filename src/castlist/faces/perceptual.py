"""A perceptual hash of a face's thumbnail, which finds that very picture again after an edit.

It is the signs of the lowest frequencies of the discrete cosine transform (DCT) of the face's box.
Another picture of the same person has another hash, so it recognises nobody.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from castlist.core.arrays import Floats
from castlist.faces.align import THUMBNAIL_MARGIN, THUMBNAIL_SIDE

SAME_PICTURE = 0.76
"""The share of bits that agree. Of 250 edits of news photos 248 reach it, and no stranger 0.72."""

_FREQUENCIES = np.arange(2, 18)
"""The lowest two are much the same for every face."""
_SCALES = tuple(1.07**step for step in range(-5, 6))
_SHIFTS = tuple(range(-18, 19, 2))
"""In the thumbnail's pixels. It is cut this much differently where a crop comes near the face."""
_TILTS = (0, -4, 4)
"""Degrees, for a picture that was straightened."""


@cache
def _bases(scales: tuple[float, ...], shifts: tuple[int, ...]) -> Floats:
    """[scale, shift, frequency, pixel]: the DCT along one side of each window."""
    side = np.array(scales)[:, None, None, None] * THUMBNAIL_SIDE / THUMBNAIL_MARGIN
    centres = np.arange(THUMBNAIL_SIDE) + 0.5 - THUMBNAIL_SIDE / 2
    place = (centres - np.array(shifts)[:, None, None]) / side + 0.5
    inside = (place > 0) & (place < 1)
    waves = np.cos(np.pi * _FREQUENCIES[:, None] * place) * inside
    # A window that is cut off at the edge must not respond to mere brightness.
    waves -= inside * waves.sum(-1, keepdims=True) / inside.sum(-1, keepdims=True)
    return np.asarray(waves, np.float32)


def _grey(thumbnail: bytes, tilt: float = 0) -> Floats:
    grey = np.asarray(cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE), "f")
    turn = cv2.getRotationMatrix2D((len(grey) / 2 - 0.5,) * 2, tilt, 1)
    return np.asarray(cv2.warpAffine(grey, turn, grey.shape, borderMode=cv2.BORDER_REFLECT))


def _signs(grey: Floats, scales: tuple[float, ...], shifts: tuple[int, ...]) -> Floats:
    """[window, frequency down, frequency across] of ±1."""
    bases, count = _bases(scales, shifts), len(_FREQUENCIES)
    flat = bases.reshape(len(scales), -1, THUMBNAIL_SIDE)
    spectra = (flat @ grey @ flat.swapaxes(1, 2)).reshape(len(scales), *[len(shifts), count] * 2)
    signs: Floats = np.sign(spectra.swapaxes(2, 3).reshape(-1, count, count))
    return signs


def picture_hash(thumbnail: bytes) -> bytes:
    return np.packbits(_signs(_grey(thumbnail), (1.0,), (0,)) > 0).tobytes()


def agreement(hashes: Sequence[bytes], thumbnails: Sequence[bytes]) -> Floats:
    """[hash, thumbnail] the share of equal bits, at the best shift, scale, turn and mirroring."""
    count = len(_FREQUENCIES)
    bits = np.unpackbits(np.frombuffer(b"".join(hashes), np.uint8)).reshape(-1, count, count)
    signs, mirror = 2 * bits.astype(np.float32) - 1, (-1.0) ** _FREQUENCIES
    # Mirroring negates the odd frequencies, and a quarter turn also swaps the two directions.
    forms = [
        turned * np.outer(down, across).astype(np.float32)
        for turned in (signs, signs.swapaxes(1, 2))
        for down in (mirror, mirror**2)
        for across in (mirror, mirror**2)
    ]
    wanted = np.stack(forms, 1).reshape(-1, count**2)
    best = np.zeros((len(hashes), len(thumbnails)), np.float32)
    for column, thumbnail in enumerate(thumbnails if hashes else ()):
        for tilt in _TILTS:
            found = _signs(_grey(thumbnail, tilt), _SCALES, _SHIFTS).reshape(-1, count**2)
            scores = (wanted @ found.T).reshape(len(hashes), -1).max(axis=1)
            best[:, column] = np.maximum(best[:, column], (1 + scores / count**2) / 2)
            if best[:, column].max() >= SAME_PICTURE:
                break
    return best
