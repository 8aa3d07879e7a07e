"""Cuts a face out of its picture: level and to scale for the embedder, or square for a person."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import cv2
import msgspec
import numpy as np

from castlist.core.arrays import Floats, Pixels
from castlist.core.box import Box
from castlist.core.upright import quarters_to_upright
from castlist.faces.detect import halve
from castlist.models.folder import Models

THUMBNAIL_SIDE = 96
THUMBNAIL_MARGIN = 1.4
SHARPNESS_SIDE = 64

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class EmbedderInput:
    """The face embedder's `preprocessing` table. `mean` is in the order of `channels`."""

    size: Annotated[int, msgspec.Meta(gt=0, le=1024)]
    channels: Literal["RGB", "BGR"]
    mean: tuple[float, float, float]
    deviation: Annotated[float, msgspec.Meta(gt=0)]
    template: tuple[Point, Point, Point, Point, Point]


def similarity(source: Floats, target: Floats) -> tuple[complex, complex]:
    """The least-squares `turn` and `shift` for which target = turn * source + shift."""
    p, q = source @ np.array([1, 1j]), target @ np.array([1, 1j])
    p_mean, q_mean = p.sum() / len(p), q.sum() / len(q)
    p = p - p_mean
    turn = complex(np.vdot(p, q) / np.vdot(p, p)) if p.any() else 1
    return turn, complex(q_mean - turn * p_mean)


def cut(pixels: Pixels, turn: complex, shift: complex, side: int) -> Pixels:
    """The square whose point z shows the picture at turn * z + shift. Beyond the edge is black."""
    source: Any = pixels
    if abs(turn) >= 2:
        # Sampling a large face directly would alias, so the part that is needed is halved first.
        centre, reach = turn * (1 + 1j) * side / 2 + shift, abs(turn) * side * 0.75
        left, top, right, bottom = (
            max(0, int(middle + way))
            for way in (-reach, reach)
            for middle in (centre.real, centre.imag)
        )
        if min(pixels[top:bottom, left:right].shape[:2]) > 1:
            source, shift = pixels[top:bottom, left:right], shift - complex(left, top)
        while abs(turn) >= 2 and min(source.shape[:2]) > 1:
            source, turn, shift = halve(source), turn / 2, (shift - 0.5 - 0.5j) / 2
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(source, matrix, (side, side), flags=flags))


def align(models: Models, pixels: Pixels, landmarks: Floats) -> Pixels:
    """The crop that the embedder takes, given a face's five points as fractions of the picture."""
    settings = models.preprocessing("face_embedder", EmbedderInput)
    turn, shift = similarity(landmarks * pixels.shape[1::-1], np.array(settings.template))
    return cut(pixels, 1 / turn, -shift / turn, settings.size)


def centred_landmarks(models: Models) -> Floats:
    """Landmarks that make `align` take the whole of a picture that is a face and nothing else."""
    settings = models.preprocessing("face_embedder", EmbedderInput)
    landmarks: Floats = np.array(settings.template) / settings.size
    return landmarks


def sharpness(crop: Pixels) -> float:
    """The variance of the Laplacian over the middle of an aligned crop, at one fixed size."""
    margin = len(crop) // 6
    grey = cv2.cvtColor(crop[margin:-margin, margin:-margin], cv2.COLOR_RGB2GRAY)
    edges = cv2.Laplacian(cv2.resize(grey, (SHARPNESS_SIDE, SHARPNESS_SIDE)), cv2.CV_16S)
    return float(cv2.meanStdDev(edges)[1].item() ** 2)


def thumbnail(pixels: Pixels, box: Box, landmarks: Floats) -> bytes:
    """A small square JPEG of the face and a little around it, in the quarter turn that suits."""
    height, width = pixels.shape[:2]
    extent = min(max(box.w * width, box.h * height) * THUMBNAIL_MARGIN, width, height)
    x, y = box.centre
    left = min(max(x * width - extent / 2, 0), width - extent)
    top = min(max(y * height - extent / 2, 0), height - extent)
    square = cut(pixels, (extent - 1) / THUMBNAIL_SIDE, complex(left, top), THUMBNAIL_SIDE)
    square = np.rot90(square, int(quarters_to_upright(landmarks * [width, height])))
    quality = [cv2.IMWRITE_JPEG_QUALITY, 80]
    return cv2.imencode(".jpg", cv2.cvtColor(square, cv2.COLOR_RGB2BGR), quality)[1].tobytes()
