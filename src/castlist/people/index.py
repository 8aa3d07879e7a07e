"""Every stored vector and name in memory, for finding who looks, sounds or is spelt alike."""

import json
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from castlist.arrays.neighbours import nearest
from castlist.arrays.vectors import project
from castlist.core.arrays import Floats, Ints, unit
from castlist.core.errors import CastlistError
from castlist.core.proposals import Kind
from castlist.link.cluster.normalisation import centroids_of, crowding, find_cohort
from castlist.link.linker import Fit
from castlist.people.lookup import NamesInUse
from castlist.people.resemblance import joint_points
from castlist.store import observations, settings
from castlist.store.database import Connection

if TYPE_CHECKING:
    from castlist.joint.model import JointModel


class Index:
    """A cache: it is built from the catalog when first needed, and again once that has changed.

    Queries are vectors as their embedder gives them. A voice's row is its longest turn.
    """

    def __init__(self) -> None:
        self.names = NamesInUse()
        self._lock = threading.Lock()
        self._points: dict[tuple[Kind, settings.Key], tuple[object, Ints, Floats]] = {}
        self._cohorts: dict[Kind, tuple[object, Floats]] = {}

    def alike(
        self, db: Connection, kind: Kind, vectors: Floats, count: int, normalised: bool = True
    ) -> tuple[Ints, Floats]:
        """For each vector, the nearest rows and the probability that each is the same person.

        Unless `normalised` by their crowding, as the linker's scores are, all infants are alike.
        """
        fit = stored_fit(db)
        likeness = fit.faces if kind == "face" else fit.voices
        rows, points = self._cached(db, kind, "fit", lambda: _projected(db, kind))
        if not len(rows):
            return np.empty((len(vectors), 0), int), np.empty((len(vectors), 0))
        found, scores = nearest(asked := project(vectors), points, count)
        crowded = np.zeros(found.shape)
        if normalised:
            cohort, (each, at) = self.cohort(db, kind), np.unique(found, return_inverse=True)
            theirs = crowding(points[each], cohort, likeness)[at].reshape(found.shape)
            crowded = (crowding(asked, cohort, likeness)[:, None] + theirs) / 2
        return rows[found], np.where(found < 0, 0, likeness.probability(scores, crowded))

    def cohort(self, db: Connection, kind: Kind) -> Floats:
        """Whom a part of the catalog is compared with, to tell how crowded a neighbourhood is.

        It is what remains of the last full link's. To cluster it again would move every score.
        """
        stored = settings.get(db, "cohort")
        version = settings.get(db, "salt"), settings.get(db, "observed"), stored
        with self._lock:
            if self._cohorts.get(kind, (None,))[0] != version:
                cluster = dict(json.loads(stored or "[]"))
                rows, vectors = observations.vectors_of(db, kind, cluster or None)
                if cluster:
                    clusters = np.array([cluster[row] for row in rows.tolist()], int)
                else:  # last linked before format 4
                    fit, photos = stored_fit(db), np.isin(rows, observations.rows_in_photos(db))
                    clusters = find_cohort(vectors, photos, getattr(fit, f"{kind}s"))
                self._cohorts[kind] = version, centroids_of(vectors, clusters)
            return self._cohorts[kind][1]

    def resembling(
        self, db: Connection, joint: "JointModel", kind: Kind, asked: Floats, count: int
    ) -> dict[int, float]:
        """The rows of this kind nearest to the mean of some points of the catalog's model."""
        rows, points = self._cached(db, kind, "joint model", lambda: joint_points(db, joint, kind))
        if not len(rows):
            return {}
        (found,), (scores,) = nearest(unit(asked.mean(axis=0))[None], points, count)
        return dict(zip(rows[found].tolist(), scores.tolist(), strict=True))

    def clear(self) -> None:
        with self._lock:
            self._points.clear()
            self._cohorts.clear()
            self.names = NamesInUse()

    def _cached(
        self, db: Connection, kind: Kind, by: settings.Key, make: Callable[[], tuple[Ints, Floats]]
    ) -> tuple[Ints, Floats]:
        version = settings.get(db, "salt"), settings.get(db, "observed"), settings.get(db, by)
        with self._lock:
            if self._points.get((kind, by), (None,))[0] != version:
                self._points.pop((kind, by), None)
                self._points[kind, by] = version, *make()
            return self._points[kind, by][1:]


def _projected(db: Connection, kind: Kind) -> tuple[Ints, Floats]:
    rows, vectors = observations.vectors_of(db, kind)
    return rows, project(vectors) if len(rows) else vectors


def stored_fit(db: Connection) -> Fit:
    if (stored := settings.get(db, "fit")) is None:
        raise CastlistError("the catalog is not linked yet: let `castlist label` finish first")
    return Fit.from_bytes(stored)
