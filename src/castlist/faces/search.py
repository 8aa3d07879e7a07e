"""Finds the faces in a still picture, at whatever sizes they need.

The detector's cost goes with the pixels that it is shown, and most of a photo is not a face. So
it first glances at a reduced copy, and then looks closely wherever it saw a hint of a face, or a
face too small or too large to place landmarks on. The glance loses faces under a hundredth of
the picture's side, so a crowd, and a large picture that shows nobody, are swept in more detail.

The detector knows only upright faces. On one that lies it gives a faint hint at best, and on one
that is upside down it places upright landmarks. So close-ups are also tried in the other three
quarter turns, and the turn with the best score is taken.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Bools, Floats, Pixels
from castlist.core.box import Box
from castlist.faces.align import cut
from castlist.faces.detect import Detections, DetectorInput, detect, joined, shrink
from castlist.models.folder import Models

PICTURE_SIDES = (450, 1280)
GLANCE_SIDES = (256, 960)
"""The longer side at which pictures of those sizes are glanced at; in between, in proportion."""
THOROUGH_SIDE = 900
"""From this size on, close-ups cost so little beside the glance that fainter hints get them too."""
NEAR, FAR = 0.7, 0.38
"""How much of a close-up a face fills. A blurred or half-hidden one may show only from afar."""
TILE = 1280
CROWD = 4
"""So many faces near the limit of what a pass can see suggest that more lie beyond it."""
MAX_ENLARGEMENT = 2.5
MAX_HINTS = 2000
CLOSE_UPS_AT_ONCE = 64
FAINT = 1 / 10
"""This share of a hint's score may be all that a glance gives a tiny or a lying face."""
TINY_LEADS, LYING_LEADS = 16, 4
"""How many of the faint hints are followed up, as the one and as the other."""
TURNS = (1, 2, 3)
ROUGH = 0.06
"""By so much a peek may score less than a close-up."""


class _View(NamedTuple):
    """A square of the picture around a hint. `corner` and `extent` are in the picture's pixels."""

    pixels: Pixels
    corner: Floats
    extent: float
    hint: Box


class Search:
    """One picture, and the detector that searches it."""

    def __init__(self, models: Models, pixels: Pixels) -> None:
        self.models, self.pixels = models, pixels
        self.detector = models.preprocessing("face_detector", DetectorInput)
        self.size = np.array(pixels.shape[1::-1])
        self.side = int(self.size.max())
        self.thorough = self.side >= THOROUGH_SIDE
        self.hint = self.detector.hint / 2 if self.thorough else self.detector.hint
        self.glance_side = min(int(np.interp(self.side, PICTURE_SIDES, GLANCE_SIDES)), self.side)
        step = max(self.detector.strides)
        self.close_side = round(2.4 * self.detector.face_sizes[0] / step + 0.49) * step

    def _detect(self, pixels: Pixels) -> Detections:
        return detect(self.models, pixels, threshold=self.hint)

    def certain(self, faces: Detections) -> Detections:
        return faces[faces.scores >= self.detector.certain]

    def turned(self, quarters: int, side: int | None = None) -> "Search":
        pixels = np.rot90(shrink(self.pixels, side), quarters)
        return Search(self.models, np.ascontiguousarray(pixels))

    def widths(self, faces: Detections, side: float) -> Floats:
        """In pixels of the picture at a longer side of `side`."""
        widths: Floats = faces.boxes[:, 2] * self.size[0] * side / self.side
        return widths

    def sweep(self, side: int) -> Detections:
        """Hints of faces with the picture's longer side at `side`, found tile by tile."""
        pixels = shrink(self.pixels, side)
        size, overlap = np.array(pixels.shape[1::-1]), 2 * self.detector.face_sizes[0]
        counts = np.maximum(np.ceil((size - overlap) / TILE), 1).astype(int)
        if counts.max() == 1:
            return self._detect(pixels)
        parts = []
        for place in product(*map(range, counts)):
            own = np.array([place, np.add(place, 1)]) / counts
            near, far = (own * size + [[-overlap], [overlap]]).astype(int).clip(0, size)
            found = self._detect(pixels[near[1] : far[1], near[0] : far[0]])
            found = found.moved((far - near) / size, near / size)
            parts.append(found[((found.centres >= own[0]) & (found.centres < own[1])).all(axis=1)])
        return joined(parts).distinct()

    def from_afar(self) -> Detections:
        """Hints of faces that fill the frame: the picture small, with a border round it."""
        side = self.detector.face_sizes[1] * 2 // 3
        extent = self.side * 1.3
        corner = (self.size - extent) / 2
        found = self._detect(cut(self.pixels, extent / side, complex(*corner), side))
        return found.moved(extent / self.size, corner / self.size).inside()

    def _views(self, hints: Detections, fill: float, side: int) -> list["_View"]:
        """A square of this side around each hint, which fills this share of it."""
        spans = (hints.boxes[:, 2:] * self.size).max(axis=1)
        extents = np.maximum(spans / fill, self.close_side / MAX_ENLARGEMENT)
        corners = hints.centres * self.size - extents[:, None] / 2
        return [
            _View(
                cut(self.pixels, extent / side, complex(*corner), side), corner, extent, Box(*box)
            )
            for box, corner, extent in zip(hints.boxes.tolist(), corners, extents, strict=True)
        ]

    def _seen(self, views: Sequence[tuple["_View", int]]) -> dict[int, Detections]:
        """By number, the views that show their hint's face when given so many quarter turns.

        They are stacked into one picture, since a pass has a fixed cost as well.
        """
        seen: dict[int, Detections] = {}
        for start in range(0, len(views), CLOSE_UPS_AT_ONCE):
            part = views[start : start + CLOSE_UPS_AT_ONCE]
            stack = np.concatenate([np.rot90(view.pixels, quarters) for view, quarters in part])
            found = self._detect(stack).moved(np.array([1, len(part)]))
            for n, owner in enumerate(found.centres[:, 1].astype(int).clip(max=len(part) - 1)):
                if start + owner in seen:  # the best comes first
                    continue
                view, quarters = part[owner]
                face = found[n : n + 1].moved(1, np.array([0, -owner])).turned(-quarters)
                face = face.moved(view.extent / self.size, view.corner / self.size)
                if Box(*face.boxes[0].tolist()).iou(view.hint) > 0.25:
                    seen[start + owner] = face
        return seen

    def close_up(self, hints: Detections, fill: float = NEAR, quarters: int = 0) -> Detections:
        """Each hint seen again at the size that suits the detector. If it is gone, it scores 0."""
        close = Detections(hints.boxes.copy(), hints.landmarks.copy(), np.zeros(len(hints)))
        views = self._views(hints, fill, self.close_side)
        for row, face in self._seen([(view, quarters) for view in views]).items():
            close.boxes[row], close.landmarks[row] = face.boxes[0], face.landmarks[0]
            close.scores[row] = face.scores[0]
        return close

    def peek(self, hints: Detections, turns: Bools) -> Floats:
        """[hint, quarters] rough scores in the turns asked for, at under half a close-up's cost."""
        views = self._views(hints, NEAR, self.close_side * 2 // 3)
        asked, scores = np.argwhere(turns), np.zeros(turns.shape)
        for n, face in self._seen([(views[row], quarters) for row, quarters in asked]).items():
            scores[tuple(asked[n])] = face.scores[0]
        return scores

    def confirm(self, hints: Detections, side: float) -> Detections:
        """The faces among the hints that a pass at `side` gave."""
        hints = hints[:MAX_HINTS]
        smallest, largest = self.detector.face_sizes
        widths = self.widths(hints, side)
        plain = (hints.scores >= self.detector.certain) & (widths >= smallest) & (widths <= largest)
        faces = self._look_again(hints, ~plain, NEAR)
        if self.thorough:
            unsure = (faces.scores >= self.detector.hint) & (faces.scores < self.detector.threshold)
            faces = self._look_again(faces, unsure, FAR)
        return faces[faces.scores >= self.detector.threshold].inside()

    def _look_again(self, faces: Detections, chosen: Bools, fill: float) -> Detections:
        """A close-up's box and landmarks are the better ones, unless it doubts the face."""
        if not chosen.any():
            return faces
        first, close = faces[chosen], self.close_up(faces[chosen], fill)
        better = close.scores >= np.minimum(first.scores, self.detector.threshold)
        return joined([faces[~chosen], close[better], first[~better]])

    def crowded(self, faces: Detections, side: int) -> bool:
        return bool((self.widths(faces, side) < 1.25 * self.detector.smallest_face).sum() >= CROWD)


def _within(hints: Detections, faces: Detections) -> Bools:
    """Which hints have their centre on a face, and so are that face or a part of it."""
    offsets = np.abs(hints.centres[:, None] - faces.centres)
    return np.asarray(np.any(np.all(offsets < faces.boxes[:, 2:] * 0.4, axis=2), axis=1))


def _upright(search: Search) -> tuple[Detections, Detections]:
    """The faces that stand upright, and the hints that came to nothing. Both are best first."""
    side, detector = search.glance_side, search.detector
    hints = detect(search.models, search.pixels, side, detector.hint * FAINT)
    faint = hints.scores < search.hint
    faces = search.confirm(hints[~faint], side)
    if search.thorough:
        tiny = hints[faint & (search.widths(hints, side) < 2 * detector.smallest_face)]
        faces = joined([faces, search.certain(search.close_up(tiny[:TINY_LEADS])).inside()])
    largest = detector.face_sizes[1]
    if side > 2 * largest or not len(search.certain(faces)):
        afar = search.from_afar()
        large = search.widths(afar, side) > min(largest, side) / 2
        faces = joined([faces, search.confirm(afar[large], 0)])
    empty = search.thorough and not len(search.certain(faces))
    while side < search.side and (empty or search.crowded(faces, side)):
        least = detector.threshold if search.crowded(faces, side) else detector.likely
        side, empty = min(2 * side, search.side), False
        finer = search.sweep(side)
        more = search.confirm(finer[~_within(finer, faces)], side)
        faces = joined([faces, more[more.scores >= least]])
    return faces.distinct(), hints[~_within(hints, faces)]


def _turned_glance(search: Search, quarters: int) -> Detections:
    """The likeliest faces in a small copy of the picture, turned."""
    side = min(search.glance_side, GLANCE_SIDES[1] // 2)
    small = search.turned(quarters, side)
    hints = joined([small.sweep(side), small.from_afar()]).distinct()[:LYING_LEADS]
    return search.close_up(hints.turned(-quarters), NEAR, quarters)


def _by_turn(search: Search, faces: Detections, hints: Detections) -> list[Detections]:
    """For each quarter turn from none to three, the faces that look best in it."""
    detector = search.detector
    doubtful = faces[faces.scores < detector.upright][:CLOSE_UPS_AT_ONCE]
    leads = joined([doubtful, hints[:LYING_LEADS]])
    turns = np.zeros((len(leads), 4), bool)
    turns[:, 1::2] = True  # one portrait in twenty scores as certain while it lies on its side
    turns[:, 2] = leads.scores >= search.hint
    to_beat = np.maximum(leads.scores, detector.threshold)
    promising = search.peek(leads, turns) >= to_beat[:, None] - ROUGH
    seen = [faces, *(search.close_up(leads[promising[:, n]], NEAR, n) for n in TURNS)]
    if not len(search.certain(joined(seen))):
        seen[1:] = [joined([seen[n], _turned_glance(search, n)]) for n in TURNS]
    seen = [each[each.scores >= search.detector.threshold].inside() for each in seen]
    best = joined(seen).distinct().scores
    return [each[np.isin(each.scores, best)] for each in seen]


def find_faces(models: Models, pixels: Pixels) -> Detections:
    """Every face in a still picture, whichever way up, best first."""
    search = Search(models, pixels)
    upright, hints = _upright(search)
    seen = _by_turn(search, upright, hints)
    sure = [search.certain(each) for each in seen]
    quarters = max(range(4), key=lambda n: (len(sure[n]), seen[n].scores.max(initial=0)))
    if quarters and seen[quarters].scores.max() >= search.detector.likely:  # all of it is turned
        upright = _upright(search.turned(quarters))[0].turned(-quarters)
    else:
        quarters = 0
    return joined([upright, *(sure[n] for n in range(4) if n != quarters)]).distinct()


def is_crowd(models: Models, pixels: Pixels, faces: Detections) -> bool:
    """Whether a larger copy of the picture is likely to show faces that this one does not."""
    search = Search(models, pixels)
    return search.crowded(faces, search.side)


def look_in(models: Models, pixels: Pixels, box: Box) -> Detections:
    """One row: the face in a box that somebody drew, or else the box with guessed landmarks."""
    # Where landmarks lie in the box of a face that looks at the camera.
    usual = np.array([[0.28, 0.37], [0.72, 0.37], [0.5, 0.57], [0.31, 0.73], [0.69, 0.73]])
    drawn = Detections(np.array([box]), (usual * box[2:] + box[:2])[None], np.zeros(1))
    search = Search(models, pixels)
    turned = [search.certain(search.close_up(drawn, NEAR, quarters)) for quarters in TURNS]
    seen = joined([search.close_up(drawn), *turned])
    return seen[[seen.scores.argmax()]]
