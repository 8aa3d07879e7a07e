"""Fitting a list of face tags to a picture's faces, however their writer measured them.

Each way to read the boxes is a layout. Its score is the summed intersection over union (IoU) of
the tags that it puts on faces, times a weight for how usual that way is. The best layout is taken
unless one that gives other names comes close. docs/tags.md has the measurements.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.box import Box
from castlist.media.regions import Region, Size

NO_FACE = "no face is there"

_LOOSE, _TIGHT = 0.3, 0.5
"""The least IoU under the schema's own layout, and under one that has to prove itself."""
_HALF, _NEARLY_ALL = 0.5, 0.8
"""The share of tags that must be on faces, likewise. People tag the backs of heads too."""
_CLEARLY = 1.5
"""A tag and a face must overlap this many times more than either does with any other."""
_CLOSE = 0.75
"""A layout with this share of the best one's score is a rival."""
_UNUSUAL, _UNLIKELY = 0.9, 0.65
_SAME_SHAPE = 0.03
"""A raw file's preview differs by about a hundredth from its sensor's aspect ratio."""
_SHRUNK = 0.8
"""A crop enlarges faces but not tags, which are otherwise at least this wide for their faces."""
_MOST_CROP_PAIRS = 10_000
"""Tags times faces. The search for a crop takes time in proportion to the square of this."""


class Fit(NamedTuple):
    """`faces` has each fitted tag's face. `cause` is why the others have none."""

    faces: dict[int, int]
    cause: str = NO_FACE
    cropped: bool = False
    """Whether the people of the other tags may be gone from the picture."""


class _Layout(NamedTuple):
    pairs: dict[int, int]
    score: float
    usable: bool


def fit(regions: Sequence[Region], orientation: int, size: Size, faces: Mapping[int, Box]) -> Fit:
    """`regions` are of one schema in one place. `size` is the upright picture's, in pixels."""
    applied = regions[0].applied
    before = applied and (applied[::-1] if orientation > 4 else applied)
    # Real files give the dimensions either way round.
    sides = [before, before[::-1]] if before else []
    same = [s for s in sides if abs(s[0] * size[1] / (s[1] * size[0]) - 1) < _SAME_SHAPE]
    before = same[0] if same else before
    larger = bool(before and max(size[0] / before[0], size[1] / before[1]) < 1 + _SAME_SHAPE)
    cropped = larger and not same
    cause = "the picture was cropped after it was tagged" if cropped else NO_FACE
    if not faces:
        return Fit({}, cause, cropped)
    places, tags = _array(list(faces.values())), _array([r.upright(orientation) for r in regions])
    shrunk = bool(before and larger and size[0] * size[1] < _SHRUNK**2 * before[0] * before[1])
    kept = before is not None and len(tags) == 1 and _in_any_crop(tags[0], before, size)

    def layout(boxes: Floats, weight: float, usual: bool = False, usable: bool = True) -> _Layout:
        lenient = usual and bool(same or not before)
        pairs, score = _pair(boxes, places, lenient)
        if shrunk:
            pairs = {t: f for t, f in pairs.items() if _ratio(boxes[t], places[f]) >= _SHRUNK}
        enough = len(pairs) >= (_HALF if lenient else _NEARLY_ALL) * len(boxes)
        # After a crop, one tag of several may lie on somebody else by chance. Two hardly will.
        proven = not cropped or len(pairs) > 1 or kept or (usual and len(boxes) == 1)
        return _Layout(pairs, weight * score, usable and enough and proven)

    layouts = [layout(tags, 1, usual=True)]
    turned = bool(same) and same[0] != sides[0] and orientation == 1
    layouts += [layout(*each) for each in _other_readings(regions, orientation, turned)]
    # A mirrored picture cannot be told from a wrong tag, so this layout only casts doubt.
    mirrored = _array([Box(*tag).upright(2) for tag in tags.tolist()])
    layouts.append(layout(mirrored, _UNLIKELY, usual=True, usable=False))
    whole = layouts[0].usable and len(layouts[0].pairs) == len(tags) and (same or len(tags) > 2)
    if before and (cropped or shrunk) and not whole and len(tags) * len(faces) <= _MOST_CROP_PAIRS:
        layouts += _crops(tags, places, before, size, kept)
    best = max((each for each in layouts if each.usable), key=lambda each: each.score, default=None)
    if best is None:
        return Fit({}, cause, cropped or shrunk)
    names = [region.name for region in regions]
    if any(o.score >= _CLOSE * best.score and _disagree(best, o, names) for o in layouts):
        return Fit({}, cause if cropped else "its box can be read in two ways", cropped)
    keys = list(faces)
    return Fit({tag: keys[face] for tag, face in best.pairs.items()}, cause, cropped or shrunk)


def on_faces(boxes: Sequence[Box], faces: Mapping[int, Box]) -> dict[int, int]:
    """The face in each box, for boxes that are known to be right."""
    if not (boxes and faces):
        return {}
    keys, (pairs, _) = list(faces), _pair(_array(boxes), _array(list(faces.values())), True)
    return {tag: keys[face] for tag, face in pairs.items()}


def _other_readings(
    regions: Sequence[Region], orientation: int, turned: bool
) -> Iterator[tuple[Floats, float, bool]]:
    """Boxes, their weight, and whether they are as usual as the schema's own."""
    boxes = [region.box for region in regions if region.box]
    if orientation != 1 and regions[0].schema == "Microsoft":  # as digiKam writes them
        yield _array([box.upright(orientation) for box in boxes]), 1, True
    elif orientation != 1:  # as shown
        yield _array(boxes), _UNUSUAL, False
    for turn in (6, 8) if turned else ():  # the pixels were turned, and the tags were not
        yield _array([box.upright(turn) for box in boxes]), _UNUSUAL, False
    corners = [region.corner for region in regions if region.corner]
    for turn in {orientation, 1} if len(corners) == len(regions) else ():
        yield _array([box.upright(turn) for box in corners]), _UNLIKELY, False


def _crops(tags: Floats, faces: Floats, before: Size, size: Size, kept: bool) -> Iterator[_Layout]:
    """Each crop that puts some tag right on some face: at full size, or with a whole side kept."""
    shares = np.divide(size, before)
    for scale in {1.0, round(float(shares.max()), 2)}:
        stretch = scale / shares
        boxes = tags * np.tile(stretch, 2)
        shifts = (_centres(boxes)[:, None] - _centres(faces)).reshape(-1, 2)
        slack = np.median(faces[:, 2:], axis=0) / 4
        for shift in shifts[((shifts > -slack) & (shifts < stretch - 1 + slack)).all(axis=1)]:
            moved = boxes - [*shift, 0, 0]
            pairs, score = _pair(moved, faces, False)
            inside = (np.abs(_centres(moved) - 0.5) < 0.5).all(axis=1).sum()
            if len(pairs) >= max(_NEARLY_ALL * inside, 1):
                yield _Layout(pairs, _UNUSUAL * score, len(pairs) > 1 or kept)


def _in_any_crop(tag: Floats, before: Size, size: Size) -> bool:
    """Whether every window of this size on the earlier picture holds the tag's centre."""
    return bool((np.abs(tag[:2] + tag[2:] / 2 - 0.5) + 0.5 <= np.divide(size, before)).all())


def _pair(tags: Floats, faces: Floats, lenient: bool) -> tuple[dict[int, int], float]:
    """The tags and faces that clearly belong together, and the sum of their IoU."""
    near = np.maximum(tags[:, None, :2], faces[:, :2])
    far = np.minimum((tags[:, :2] + tags[:, 2:])[:, None], faces[:, :2] + faces[:, 2:])
    shared = (far - near).clip(0).prod(axis=2)
    areas = tags[:, 2:].prod(axis=1)[:, None], faces[:, 2:].prod(axis=1)
    iou = shared / (areas[0] + areas[1] - shared)
    fits = iou >= (_LOOSE if lenient else _TIGHT)
    if lenient:  # a box round the whole head, or round the eyes and the mouth
        fits |= (shared > 0.9 * np.minimum(*areas)) & (iou > _LOOSE / 3)
    pairs = {
        tag: face
        for tag, face in np.argwhere(fits).tolist()
        if (iou[tag] * _CLEARLY > iou[tag, face]).sum() == 1
        and (iou[:, face] * _CLEARLY > iou[tag, face]).sum() == 1
    }
    return pairs, float(sum(iou[pair] for pair in pairs.items()))


def _disagree(one: _Layout, other: _Layout, names: Sequence[str]) -> bool:
    """Whether the two give a face different names, or a tag different faces."""
    called = {face: names[tag] for tag, face in one.pairs.items()}
    return any(
        called[face] != names[tag] if face in called else tag in one.pairs
        for tag, face in other.pairs.items()
    )


def _array(boxes: Sequence[Box | None]) -> Floats:
    return np.array(boxes, np.float32)


def _centres(boxes: Floats) -> Floats:
    return boxes[:, :2] + boxes[:, 2:] / 2


def _ratio(tag: Floats, face: Floats) -> float:
    return float(np.sqrt(tag[2:].prod() / face[2:].prod()))
