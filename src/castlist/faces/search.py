"""Finds the faces in a still picture, at whatever sizes they need."""

from castlist.core.arrays import Pixels
from castlist.faces.detect import Detections, detect
from castlist.models.folder import Models

SIDE = 1500


def find_faces(models: Models, pixels: Pixels) -> Detections:
    return detect(models, pixels, SIDE)
