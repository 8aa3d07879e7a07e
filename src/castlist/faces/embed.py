"""From aligned crops to vectors."""

from collections.abc import Sequence

import cv2
import numpy as np

from castlist.core.arrays import Floats, Pixels
from castlist.faces.align import EmbedderInput
from castlist.models.folder import Models

BATCH = 16


def embed(models: Models, crops: Sequence[Pixels]) -> Floats:
    """[n, d]: each crop's vector, as the embedder gives it."""
    settings = models.preprocessing("face_embedder", EmbedderInput)
    session = models.session("face_embedder")
    port = session.get_inputs()[0]
    fixed = port.shape[0] if isinstance(port.shape[0], int) else None
    size = fixed or BATCH
    planes = np.zeros(
        (fixed or min(size, len(crops)) or 1, 3, settings.size, settings.size), np.float32
    )
    mean = np.array(settings.mean, np.float32)[:, None, None]
    vectors = []
    # With no crop the graph still runs once, since only its output tells the vectors' width.
    for start in range(0, len(crops) or 1, size):
        batch = crops[start : start + size]
        for row, crop in zip(planes, batch, strict=False):
            for plane, channel in zip("RGB", cv2.split(crop), strict=True):
                row[settings.channels.index(plane)] = channel
            row -= mean
            row *= 1 / settings.deviation
        output = session.run(None, {port.name: planes[: fixed or len(batch) or 1]})[0]
        vectors.append(output.reshape(len(output), -1)[: len(batch)])
    return np.concatenate(vectors)
