"""Every stored vector in memory, for finding who looks or sounds alike."""

import threading
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.proposals import Kind
from castlist.link.likeness import Likeness
from castlist.link.linker import Fit
from castlist.link.neighbours import nearest
from castlist.store import observations, settings
from castlist.store.database import Connection


class Points(NamedTuple):
    """One kind's vectors as the linker compares them. A voice's row is its longest turn."""

    rows: Ints
    points: Floats
    likeness: Likeness

    def near(self, vectors: Floats, count: int) -> tuple[Ints, Floats]:
        """For each vector as its embedder gives it, the nearest rows and their scores."""
        if not len(vectors) or not len(self.rows):
            return np.empty((len(vectors), 0), int), np.empty((len(vectors), 0))
        found, scores = nearest(
            self.likeness.project(vectors), self.points, min(count, len(self.rows))
        )
        return self.rows[found], scores


class Index:
    """A cache: it is built from the catalog when first needed, and again once that has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version: object = None
        self._points: dict[Kind, Points] = {}

    def points(self, db: Connection, kind: Kind) -> Points:
        stored = settings.get(db, "fit")
        with self._lock:
            if self._version != (version := (settings.get(db, "observed"), stored)):
                self._version, self._points = version, {}
            if kind not in self._points:
                fit = Fit.from_bytes(stored)
                likeness = fit.faces if kind == "face" else fit.voices
                rows, vectors = observations.vectors_of(db, kind)
                points = likeness.project(vectors) if len(rows) else vectors
                self._points[kind] = Points(rows, points, likeness)
            return self._points[kind]

    def clear(self) -> None:
        with self._lock:
            self._version, self._points = None, {}
