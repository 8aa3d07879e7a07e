"""What a scan finds in photos."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from castlist.core.arrays import Floats, Pixels
from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.core.observations import Face, Observations, Shape
from castlist.faces.align import align, centred_landmarks, sharpness, thumbnail
from castlist.faces.embed import embed
from castlist.faces.search import SIDE, find_faces
from castlist.media.image import read_photo
from castlist.models.folder import Models


def _face(models: Models, pixels: Pixels, box: Box, score: float, landmarks: Floats):
    crop = align(models, pixels, landmarks)
    return Face(box, score, landmarks, sharpness(crop), np.empty(0), thumbnail(pixels, box)), crop


def observe_photos(
    models: Models, photos: Sequence[tuple[Path, int]]
) -> list[Observations | UnreadableError]:
    results: list[Observations | UnreadableError] = []
    for path, orientation in photos:
        try:
            photo = read_photo(path, orientation, SIDE)
        except UnreadableError as error:
            results.append(error)
            continue
        found = find_faces(models, photo.pixels)
        pairs = [
            _face(models, photo.pixels, Box(*b), s, l)
            for b, s, l in zip(found.boxes.tolist(), found.scores.tolist(), found.landmarks)
        ]
        vectors = embed(models, [crop for _, crop in pairs])
        faces = tuple(replace(face, vectors=v[None]) for (face, _), v in zip(pairs, vectors))
        results.append(Observations(Shape("photo", photo.width, photo.height), faces))
    return results
