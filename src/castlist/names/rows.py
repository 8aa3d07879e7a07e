"""The rows of a group photo: which of a caption's lists stands behind which."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from castlist.core.text import Place
from castlist.names.cues import Cue, Row, Side

_DEPTH = {
    "back": 0,
    "top": 0,
    "standing": 1,
    "middle": 2,
    "seated": 3,
    "kneeling": 4,
    "front": 5,
    "bottom": 5,
}


class Listed(NamedTuple):
    """One list: the rank of each name in it, and its length if that is known."""

    cue: Cue
    runs: Side
    ranks: dict[int, int]
    among: int | None


def row_of(cue: Cue) -> Row | None:
    """Roughly, for a cue that is read without the other rows."""
    if cue.row or not cue.has_row:
        return cue.row
    if cue.number:
        return "front" if cue.number == 1 else "middle" if cue.number == 2 else "back"
    return "back" if cue.pose == "standing" else "front"


def in_rows(lists: Sequence[Listed]) -> dict[int, Place]:
    rows = [each for each in lists if each.ranks or each.cue.has_row]
    tiers = _tiers([each.cue for each in rows])
    either_way = all(each.cue.number and not (each.cue.row or each.cue.pose) for each in rows)
    places: dict[int, Place] = {}
    for index, (cue, runs, ranks, among) in enumerate(rows):
        if tiers:
            row = cue.row or _rough(tiers[index], len(rows))
            place = Place(runs, 0, row, among, tiers[index], len(rows), cue.pose, either_way)
        else:
            place = Place(runs, 0, row_of(cue), among, pose=cue.pose)
        # One name after "Standing:" or "In the background" may have anybody beside it.
        if not (tiers or cue.runs or len(ranks) > 1):
            place = Place(row=place.row, pose=place.pose)
        places |= {
            name: replace(place, rank=rank * bool(place.side)) for name, rank in ranks.items()
        }
    return places


def _tiers(cues: Sequence[Cue]) -> list[int] | None:
    """Each row's number from the top, where the lists are several rows of one group."""
    if len(cues) < 2 or sum(not cue.has_row for cue in cues) > 1:
        return None
    depths = [_DEPTH.get(cue.row or cue.pose or "") for cue in cues]
    known = [(index, depth) for index, depth in enumerate(depths) if depth is not None]
    order = list(range(len(cues)))
    if len(known) == len(cues):
        poses = [_DEPTH.get(cue.pose or "", 0) for cue in cues]
        if len(set(zip(depths, poses, strict=True))) < len(cues) and not any(
            c.number for c in cues
        ):
            return None
        downwards = known[0][1] <= known[-1][1]
        order.sort(key=lambda i: (known[i][1], poses[i], i if downwards else -i))
    elif len({depth for _, depth in known}) > 1:
        order = order if known[0][1] < known[-1][1] else order[::-1]
    elif known:
        # One row is named. The others run away from it.
        index, depth = known[0]
        order = order if (depth < _DEPTH["middle"]) == (index < len(cues) / 2) else order[::-1]
    else:
        order.sort(key=lambda i: -(cues[i].number or 1))
    return [order.index(index) for index in range(len(cues))]


def _rough(tier: int, tiers: int) -> Row:
    return "back" if tier == 0 else "front" if tier == tiers - 1 else "middle"
