"""One pass of the face detector over one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeAlias

import cv2
import numpy as np
from msgspec import Meta

from castlist.core.arrays import Floats, Pixels
from castlist.core.upright import turned
from castlist.models.folder import Models

Score: TypeAlias = Annotated[float, Meta(gt=0, le=1)]
Size: TypeAlias = Annotated[int, Meta(gt=0, le=2048)]

SAME_FACE = 0.3
"""Two boxes whose intersection over union is more than this are on one face."""


@dataclass(frozen=True, slots=True)
class DetectorInput:
    """The detector's `preprocessing` table."""

    channels: Literal["RGB", "BGR"]
    strides: Annotated[tuple[Annotated[int, Meta(gt=0, le=256)], ...], Meta(min_length=1)]
    threshold: Score
    """From this score on, a box is a face."""
    hint: Score
    """From this score on, a box is worth a closer look."""
    certain: Score
    """From this score on, a closer look would add nothing."""
    face_sizes: tuple[Size, Size]
    """Between these widths, in pixels, a face's landmarks are placed well."""
    smallest_face: Size
    """Below this width, in pixels, faces are mostly missed."""

    @property
    def likely(self) -> float:
        """The score asked of a face that was looked for on the off chance."""
        return (self.threshold + self.certain) / 2

    @property
    def upright(self) -> float:
        """A face that lies or is upside down can score as certain, but stays short of this."""
        return self.certain + (1 - self.certain) / 3


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """Faces as columns. Places are fractions of the picture's width and height, as in a `Box`."""

    boxes: Floats
    """[n, 4] left, top, width, height."""
    landmarks: Floats
    """[n, 5, 2] the subject's right eye, left eye, nose, right and left mouth corner."""
    scores: Floats

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Any) -> "Detections":
        return Detections(self.boxes[rows], self.landmarks[rows], self.scores[rows])

    @property
    def centres(self) -> Floats:
        return self.boxes[:, :2] + self.boxes[:, 2:] / 2

    def moved(self, scale: Any, shift: Any = 0.0) -> "Detections":
        """The same faces where each point (x, y) has become (x, y) * scale + shift."""
        corners, sizes = self.boxes[:, :2] * scale + shift, self.boxes[:, 2:] * scale
        boxes = np.concatenate([corners, sizes], axis=1)
        return Detections(boxes, self.landmarks * scale + shift, self.scores)

    def turned(self, quarters: int) -> "Detections":
        """The same faces after `np.rot90` has turned the picture anticlockwise so many times."""
        return Detections(*turned(self.boxes, self.landmarks, quarters), self.scores)

    def inside(self) -> "Detections":
        """With boxes cut to the picture. Landmarks may still lie beyond its edge."""
        near = self.boxes[:, :2].clip(0, 1)
        sizes = (self.boxes[:, :2] + self.boxes[:, 2:]).clip(0, 1) - near
        boxes = np.concatenate([near, sizes], axis=1)
        return Detections(boxes, self.landmarks, self.scores)[sizes.all(axis=1)]

    def distinct(self) -> "Detections":
        """The best box of each face, best first."""
        kept = cv2.dnn.NMSBoxes(self.boxes.tolist(), self.scores.tolist(), 0, SAME_FACE)
        return self[np.asarray(kept, int)]


NOBODY = Detections(*(np.zeros((0, *shape), np.float32) for shape in ([4], [5, 2], [])))


def joined(parts: Sequence[Detections]) -> Detections:
    return Detections(
        np.concatenate([part.boxes for part in parts]),
        np.concatenate([part.landmarks for part in parts]),
        np.concatenate([part.scores for part in parts]),
    )


def halve(pixels: Pixels) -> Pixels:
    """The mean of each block of two by two."""
    return np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def shrink(pixels: Pixels, side: int | None) -> Pixels:
    """No longer than `side` either way. Halving first is as smooth as averaging, and far faster."""
    height, width = pixels.shape[:2]
    if side is None or max(height, width) <= side:
        return pixels
    scale = side / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while pixels.shape[1] > 2 * size[0] + 1 and pixels.shape[0] > 2 * size[1] + 1:
        pixels = halve(pixels)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR))


def detect(
    models: Models, pixels: Pixels, side: int | None = None, threshold: float | None = None
) -> Detections:
    """The faces in a picture, best first, looked for with its longer side shrunk to `side`."""
    settings = models.preprocessing("face_detector", DetectorInput)
    threshold = settings.threshold if threshold is None else threshold
    if cv2.getNumThreads() != models.threads:
        cv2.setNumThreads(models.threads)
    pixels = shrink(pixels, side)
    height, width = pixels.shape[:2]
    step = max(settings.strides)
    planes = np.zeros((1, 3, height + -height % step, width + -width % step), np.float32)
    for plane, channel in zip("RGB", cv2.split(pixels), strict=True):
        planes[0, settings.channels.index(plane), :height, :width] = channel

    session = models.session("face_detector")
    names = [f"{head}_{s}" for s in settings.strides for head in ("cls", "obj", "bbox", "kps")]
    outputs = session.run(names, {session.get_inputs()[0].name: planes})
    kind, presence, boxes, points = (np.concatenate(outputs[n::4], axis=1)[0] for n in range(4))
    squares = (kind * presence)[:, 0]
    hits = np.flatnonzero(squares >= threshold**2)
    if not len(hits):
        return NOBODY
    cells, boxes = _cells(planes.shape[2:], settings.strides)[hits], boxes[hits]
    cell, unit = cells[:, :2], cells[:, 2:] / np.array([width, height], np.float32)
    sizes = np.exp(boxes[:, 2:]) * unit
    boxes = np.concatenate([(cell + boxes[:, :2]) * unit - sizes / 2, sizes], axis=1)
    landmarks = (cell[:, None] + points[hits].reshape(-1, 5, 2)) * unit[:, None]
    return Detections(boxes, landmarks, np.sqrt(squares[hits])).distinct().inside()


@lru_cache(maxsize=64)
def _cells(shape: tuple[int, int], strides: tuple[int, ...]) -> Floats:
    """The column, row and stride of each cell that the detector scores, in its order."""
    levels = []
    for stride in strides:
        rows, columns = np.indices([side // stride for side in shape]).reshape(2, -1)
        levels.append(np.stack([columns, rows, np.full_like(rows, stride)], axis=1))
    return np.concatenate(levels, dtype=np.float32)
