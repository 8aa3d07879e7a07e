"""Follow faces from step to step.

The whole picture is searched only now and then. In between, each face is looked for in a small
patch around where it was, scaled so that the face is the size that the detector does best at,
and it is embedded again only when it has come to look different.
"""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from castlist.core.arrays import Floats, Pixels, unit
from castlist.core.box import Box
from castlist.faces.align import align, sharpness, thumbnail
from castlist.faces.detect import detect
from castlist.faces.embed import embed
from castlist.faces.shots import Step, change
from castlist.faces.trails import (
    CLEAR,
    LONGEST_GAP,
    Sighting,
    Snapshot,
    Trail,
    best_snapshots,
    one_person,
)
from castlist.media.video import Frame, view_of
from castlist.models.folder import Models

_SEARCH_SIDE = 640
_SEARCH_EVERY, _SEARCH_SOON, _STIR = 1.6, 0.35, 0.22
"""Seconds between searches, and the fewer that do once the picture has changed by `_STIR`."""
_PATCH, _SURROUND = 96, 2.0
"""The patch's side in pixels, and in face heights."""
_PORTRAIT = 224
_FIND, _KEEP = 0.6, 0.5
"""The detector's score that starts a trail, and the lower one that carries it on."""
_SMALLEST = 16
_LEAP = 0.3
_SUDDEN, _CHANGED = 0.55, 0.8
"""A face is embedded when less alike than this to the last step, or to every earlier snapshot."""
_UNRELATED = 0.35
"""Where the embedder cannot tell, a face less alike than this to the last step is another's."""
_EMBED_SOON, _LONGEST_REST, _EMBED_EVERY = 0.55, 2.5, 8.0
_UNMOVED = 0.96
"""A face this alike to when it was last located is still there, and needs no detector."""


@dataclass(eq=False)
class _Followed:
    trail: Trail
    glimpse: Floats
    """The face, tiny and grey, when it was last located."""
    embedded: deque[Floats]
    """The same at the last few times that it was embedded."""
    embedded_at: float
    since: list[Floats] = field(default_factory=list)
    """And at each step since."""

    def give_up_to(self, successor: Floats) -> None:
        """A dissolve is noticed late, so drop the steps that already showed the next face."""
        while self.since:
            glimpse = self.since.pop()
            if _likeness(glimpse, self.embedded[-1]) > _likeness(glimpse, successor):
                break
            self.trail.sightings.pop()

    def wants_snapshot(self, time: float, glimpse: Floats, quality: float) -> bool:
        """Whether embedding the face now could give a better vector, or show another person."""
        best = self.trail.snapshots[0].quality
        if time - self.embedded_at < _EMBED_SOON or quality < min(CLEAR, 0.8 * best):
            return False
        waited = time - self.embedded_at
        # A lively face changes all the time, so each snapshot that found nobody new earns a rest.
        rested = waited >= min(_EMBED_SOON * len(self.embedded), _LONGEST_REST)
        alike = max(_likeness(known, glimpse) for known in self.embedded)
        changed = alike < (_CHANGED if rested else _SUDDEN)
        return changed or waited >= _EMBED_EVERY or quality > 1.25 * best


class Tracker:
    """Give `follow` each step in turn. `trails` and `cuts` hold what has been found."""

    def __init__(self, models: Models) -> None:
        self.trails: list[Trail] = []
        self.cuts: list[float] = []
        self._models = models
        self._followed: list[_Followed] = []
        self._lost: list[Sighting] = []
        self._searched: tuple[float, Pixels] | None = None

    def follow(self, step: Step) -> list[Trail]:
        """The trails that reach the step's last frame."""
        frame = step.frames[-1]
        if step.opens_shot:
            if self._searched:
                self.cuts.append(frame.time)
            self._followed, self._lost, self._searched = [], [], None
        moves = [(one, self._relocate(one, frame)) for one in self._followed]
        present = [sighting for _, sighting in moves if sighting]
        self._followed, missed = [], False
        for one, sighting in moves:
            if sighting is None or not _follows(one.trail.sightings, sighting):
                self._lost.append(one.trail.sightings[-1])
                missed |= one.trail.sightings[-1].quality >= CLEAR
            elif any(other is not sighting and _collide(other, sighting) for other in present):
                if self._is_new(sighting.box):  # two trails met, and either may be this face
                    self._start(frame, sighting, sudden=True)
            else:
                self._extend(one, frame, sighting)
        self._lost = [s for s in self._lost if frame.time - s.span.start <= LONGEST_GAP]
        for box in [sighting.box for sighting in self._lost] + self._search(step, missed):
            sighting = self._locate(frame, box) if self._is_new(box) else None
            if sighting and sighting.score >= _FIND and self._is_new(sighting.box):
                self._start(frame, sighting)
        self._lost = [sighting for sighting in self._lost if self._is_new(sighting.box)]
        return [one.trail for one in self._followed]

    def _is_new(self, box: Box) -> bool:
        known = (one.trail.sightings[-1].box for one in self._followed)
        return all(box.intersection(other) < 0.4 * min(box.area, other.area) for other in known)

    def _search(self, step: Step, missed: bool) -> list[Box]:
        frame = step.frames[-1]
        if self._searched and not missed:
            time, sketch = self._searched
            wait = _SEARCH_SOON if change(sketch, step.sketch) > _STIR else _SEARCH_EVERY
            if frame.time - time < wait:
                return []
        self._searched = frame.time, step.sketch
        found = detect(self._models, frame.picture(_SEARCH_SIDE), threshold=_FIND)
        if not len(found):  # a face that fills the frame shows only from further away
            found = detect(self._models, frame.picture(_SEARCH_SIDE // 5), threshold=_FIND)
        return [Box(*box) for box in found.boxes.tolist()]

    def _relocate(self, one: _Followed, frame: Frame) -> Sighting | None:
        last = one.trail.sightings[-1]
        if _likeness(one.glimpse, _glimpse(frame, last)) >= _UNMOVED:
            return last._replace(span=frame.span)
        return self._locate(frame, _expected(one.trail.sightings, frame.time))

    def _locate(self, frame: Frame, near: Box) -> Sighting | None:
        view, around = _around(frame, near, _SURROUND)
        patch = frame.colour(view, (_PATCH, _PATCH))
        found = detect(self._models, patch, threshold=_KEEP).moved(around[2:], around[:2])
        overlaps = [near.iou(Box(*box)) for box in found.boxes.tolist()]
        if max(overlaps, default=0) < 0.2:
            return None
        best = int(np.argmax(overlaps))
        box, landmarks = Box(*found.boxes[best].tolist()), found.landmarks[best]
        if box.h * frame.height < _SMALLEST or not all(0 < along < 1 for along in box.centre):
            return None
        score = float(found.scores[best])
        return Sighting(frame.span, box, landmarks, score, _quality(frame, box, landmarks, score))

    def _start(
        self,
        frame: Frame,
        sighting: Sighting,
        sudden: bool = False,
        snapshot: Snapshot | None = None,
    ) -> None:
        trail = Trail([sighting], [snapshot or self._snapshot(frame, sighting)], sudden)
        glimpse = _glimpse(frame, sighting)
        self.trails.append(trail)
        self._followed.append(_Followed(trail, glimpse, deque([glimpse], 12), frame.time))

    def _extend(self, one: _Followed, frame: Frame, sighting: Sighting) -> None:
        trail, glimpse = one.trail, _glimpse(frame, sighting)
        likeness = _likeness(one.glimpse, glimpse)
        if likeness < _SUDDEN or one.wants_snapshot(frame.time, glimpse, sighting.quality):
            snapshot = self._snapshot(frame, sighting)
            same = one_person(
                trail.snapshots, [snapshot], self._models.calibration("face_embedder")
            )
            if same is False or (same is None and likeness < _UNRELATED):
                one.give_up_to(glimpse)
                self._start(frame, sighting, sudden=True, snapshot=snapshot)
                return
            trail.snapshots = best_snapshots([*trail.snapshots, snapshot])
            one.embedded.append(glimpse)
            one.embedded_at, one.since = frame.time, []
        else:
            one.since.append(glimpse)
        if sighting.box != trail.sightings[-1].box:
            one.glimpse = glimpse
        trail.sightings.append(sighting)
        self._followed.append(one)

    def _snapshot(self, frame: Frame, sighting: Sighting) -> Snapshot:
        view, around = _around(frame, sighting.box, _SURROUND)
        side = round(min(_PORTRAIT, around.h * frame.height))
        pixels = frame.colour(view, (side, side))
        corner, size = np.array(around[:2]), np.array(around[2:])
        box = Box(*((sighting.box[:2] - corner) / size), *(sighting.box[2:] / size))
        landmarks = (sighting.landmarks - corner) / size
        crop = align(self._models, pixels, landmarks)
        (vector,), (inner,) = embed(self._models, [crop])
        return Snapshot(sighting, vector, sharpness(crop), thumbnail(pixels, box, landmarks), inner)


def _around(frame: Frame, box: Box, heights: float) -> tuple[Floats, Box]:
    """A square about a face, as a view and as a box."""
    side = heights * box.h * frame.height
    x, y = box.centre[0] * frame.width - side / 2, box.centre[1] * frame.height - side / 2
    square = Box(x / frame.width, y / frame.height, side / frame.width, side / frame.height)
    return view_of(x, y, side, side), square


def _collide(first: Sighting, second: Sighting) -> bool:
    return first.box.iou(second.box) > 0.4


def _glimpse(frame: Frame, sighting: Sighting) -> Floats:
    """Without its brightness and contrast, so that the product of two is their correlation."""
    grey = frame.grey(_around(frame, sighting.box, 0.9)[0], (16, 16)).ravel()
    return unit(grey - grey.mean())


def _likeness(first: Floats, second: Floats) -> float:
    return float(first @ second)


def _quality(frame: Frame, box: Box, landmarks: Floats, score: float) -> float:
    right_eye, left_eye, nose, *corners = landmarks * [frame.width, frame.height]
    across = left_eye - right_eye
    middle = (right_eye + left_eye + sum(corners)) / 4
    turned = float((nose - middle) @ across / max(across @ across, 1e-6))
    size = min(1.0, math.sqrt(box.h * frame.height / 80))
    return min(1.0, 2 * score - 0.9) * size / (1 + (2 * turned) ** 2)


def _expected(sightings: list[Sighting], time: float) -> Box:
    """Where a face will be if it keeps moving, though less so, as it did."""
    *_, before, last = sightings[:1] + sightings[-2:]
    if before is last:
        return last.box
    share = 0.6 * min(1.0, (time - last.span.start) / (last.span.start - before.span.start))
    dx, dy = (share * np.subtract(last.box.centre, before.box.centre)).tolist()
    return last.box._replace(x=last.box.x + dx, y=last.box.y + dy)


def _follows(sightings: list[Sighting], sighting: Sighting) -> bool:
    """False where a trail has jumped to a face further off, or slid onto what is no face."""
    grown = abs(math.log(sighting.box.h / sightings[-1].box.h))
    return grown < _LEAP and max(s.score for s in (*sightings[-2:], sighting)) >= _FIND
