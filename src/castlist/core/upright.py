"""Which way up faces are, in pictures that lie on their side or stand on their head."""

import numpy as np

from castlist.core.arrays import Floats, Ints


def quarters_to_upright(landmarks: Floats) -> Ints:
    """The quarter turns anticlockwise that put each mouth below its eyes. Unknown is none.

    `landmarks` is [..., 5, 2], with the same unit both ways.
    """
    drop = np.nan_to_num(landmarks[..., 3:, :].sum(axis=-2) - landmarks[..., :2, :].sum(axis=-2))
    quarters: Ints = -np.rint(np.arctan2(drop[..., 0], drop[..., 1]) / (np.pi / 2)).astype(int) % 4
    return quarters


def turned(boxes: Floats, landmarks: Floats, quarters: int) -> tuple[Floats, Floats]:
    """Where faces lie after `np.rot90` has turned their picture anticlockwise so many times."""
    for _ in range(quarters % 4):
        x, y, w, h = boxes.T
        boxes = np.stack([y, 1 - x - w, h, w], axis=1)
        landmarks = np.stack([landmarks[..., 1], 1 - landmarks[..., 0]], axis=2)
    return boxes, landmarks


def stood_up(boxes: Floats, landmarks: Floats, file: Ints, sizes: Floats) -> Floats:
    """The boxes, with each file turned the way that most of its faces ask for.

    A caption's left and right are those of the picture held upright. `sizes` is [files, 2].
    """
    asked = quarters_to_upright(landmarks * sizes[file, None])
    votes = np.bincount(4 * file + asked, minlength=4 * len(sizes)).reshape(-1, 4)
    chosen = votes.argmax(axis=1)[file]
    boxes = boxes.copy()
    for quarters in (1, 2, 3):
        rows = chosen == quarters
        boxes[rows] = turned(boxes[rows], landmarks[rows], quarters)[0]
    return boxes
