"""How a mouth moves from each frame to the next.

Landmarks jitter by more than lips move, so they only say where to look. Every measure is a
difference between two patches of the same size and tilt, and movement is taken against the upper
face, so that neither the detector nor a nodding head shows in it.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from castlist.core.arrays import Floats
from castlist.faces.trails import Sighting
from castlist.media.video import Frame, view_of

GROUPS = (slice(0, 15), slice(15, 18), slice(18, 21), slice(21, 23))
"""The changes that share a unit: flow, brightness, dark and light area, and edges."""
SMALLEST = 24
"""The height in pixels below which a face has no lips to read."""

_CLEAR = 64
"""The height from which a face's lips are as clear as they get."""
_SIDE, _EXTENT = 36, 1.6
"""The patch's side in pixels, and in the distance from eyes to mouth."""
_EYES_TO_MOUTH = 0.36
"""That distance as a share of a detector's box."""
_AXIS = (np.arange(_SIDE) + 0.5) / _SIDE * _EXTENT - _EXTENT / 2


def _spots(ys: Sequence[float], xs: Sequence[float], high: float, wide: float) -> Floats:
    """[pixels, spots] soft weights, alike left and right, so a mirrored face measures the same."""
    spots = np.array(
        [
            np.exp(-(((_AXIS[:, None] - y) / high) ** 2 + ((abs(_AXIS) - x) / wide) ** 2) / 2)
            for y in ys
            for x in xs
        ],
        np.float32,
    ).reshape(-1, _SIDE**2)
    weights: Floats = (spots / spots.sum(axis=1, keepdims=True)).T
    return weights


# Where flow is read, as it drops against the nose and spreads from the middle; then shading.
_GRID = _spots([-0.5, -0.25, -0.1, 0.1, 0.25, 0.5], [0, 0.3], 0.09, 0.13)
_DROP = _GRID[:, 1:] - _GRID[:, :4].mean(axis=1, keepdims=True)
_SPREAD = _spots([-0.15, 0.15], [0.2, 0.42], 0.13, 0.1) * np.tile(np.sign(_AXIS), _SIDE)[:, None]
_LIPS = _spots([-0.2, 0, 0.2], [0], 0.1, 0.2)
_MOUTH = _spots([0.03], [0], 0.2, 0.25)
_SKIN = _spots([-0.15], [0], 0.35, 0.3)[:, 0]


def measure(frames: Sequence[Frame], before: Sighting, after: Sighting) -> Floats:
    """A row for each frame but the first: its time, how clear the lips are, and what has changed.

    The face was sighted in the first frame and in the last.
    """
    start, end = _pose(frames[0], before), _pose(frames[-1], after)
    _, _, side, tilt = (start + end) / 2
    patches = []
    for frame in frames:
        share = (frame.time - frames[0].time) / (frames[-1].time - frames[0].time)
        x, y = (start + share * (end - start))[:2] - side / 2
        patches.append(frame.grey(view_of(x, y, side, side, tilt), (_SIDE, _SIDE)))
    times = [frame.time for frame in frames[1:]]
    size = min(1.0, after.box.h * frames[-1].height / _CLEAR)
    clarity = [math.sqrt(size * (before.quality + after.quality) / 2)] * len(times)
    return np.column_stack([times, clarity, _changes(np.array(patches, np.float32))])


def opening(changes: Floats) -> Floats:
    """How far the lower lip drops from the upper, in the distance from eyes to mouth."""
    return (changes[:, 5] + changes[:, 7] - changes[:, 1] - changes[:, 3]) / 2


def _pose(frame: Frame, sighting: Sighting) -> Floats:
    """The patch's centre, side and tilt."""
    points = sighting.landmarks * [frame.width, frame.height]
    mouth, across = points[3:].mean(axis=0), points[1] - points[0]
    drop = math.dist(mouth, points[:2].mean(axis=0))
    drop = (drop + _EYES_TO_MOUTH * sighting.box.h * frame.height) / 2
    # In profile the eyes are too close together to give the tilt.
    return np.array([*mouth, _EXTENT * drop, math.atan2(across[1], max(across[0], 0.7 * drop))])


def _changes(patches: Floats) -> Floats:
    """The columns of `GROUPS` from each patch to the next, whatever the light on the skin."""
    flat = patches.reshape(len(patches), -1)
    flat = flat - (flat @ _SKIN).mean()
    flat /= np.sqrt((flat**2 @ _SKIN).mean()) + 2
    patches = flat.reshape(patches.shape)
    flows = np.array([_flow(*pair) for pair in pairwise(patches * 50)])
    flows = flows.reshape(len(flows), -1, 2) * (_EXTENT / _SIDE)
    edges = (
        abs(cv2.Sobel(np.vstack(list(patches)), -1, *way)).reshape(flat.shape) / 8
        for way in ((0, 1), (1, 0))
    )
    shades = (np.maximum(excess, 0) for excess in (-flat - 0.5, -flat - 1.5, flat - 0.3))
    shading = np.hstack([flat @ _LIPS, *(image @ _MOUTH for image in (*shades, *edges))])
    return np.hstack([flows[..., 1] @ _DROP, flows[..., 0] @ _SPREAD, np.diff(shading, axis=0)])


def _flow(before: Floats, after: Floats) -> Floats:
    flow = np.zeros((_SIDE, _SIDE, 2), np.float32)
    cv2.calcOpticalFlowFarneback(before, after, flow, 0.5, 0, 5, 2, 5, 1.1, 0)
    return flow
