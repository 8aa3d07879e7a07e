"""Which face has which place, where a caption lists the people of a row or of several."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from castlist.arrays.odds import logit, softmax
from castlist.arrays.sparse import by_index, largest, ranks, total
from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.text import Place
from castlist.link import parameters as p
from castlist.link.sources.candidates import Context
from castlist.link.sources.layouts import Row, fit

NO_LAYOUT = "the caption's counts fit no layout of the faces"

# Where a caption lists one row only: the rows that may be behind it and in front of it.
_AROUND = {"back": (0, 2), "top": (0, 2), "middle": (1, 1), "front": (2, 0), "bottom": (2, 0)}


class Seating(NamedTuple):
    probability: Floats
    """[place, face] that this is the face meant, if the caption's counts are right."""
    fits: Floats
    """[place] the probability that they are, against any other counts."""


def is_counted(place: Place | None) -> bool:
    """Whether a place is one of a list, and not a cue by itself such as "second from left"."""
    if place is None or place.side not in ("left", "right"):
        return False
    return place.among is not None or place.tier is not None


def row_terms(
    context: Context, identity: Ints, mention: Ints, boxes: Floats
) -> tuple[Bools, dict[str, Floats]]:
    """Which candidates have a counted place, and terms that sum to the log-odds that it is theirs.

    Each mention comes with every face of its photo, in the same order. A face that is confirmed
    under one of the names, or rejected for it, also settles those beside it.
    """
    roster, rules = context.roster, context.identities.rules
    counted = np.array([is_counted(each.place) for each in roster.mentions], bool)[mention]
    probability, fits = np.zeros(len(mention)), np.ones(len(mention))
    own, best = np.flatnonzero(counted), np.zeros(len(mention), bool)
    for at in by_index(roster.file[mention[own]], own).values():
        places = [place for m in np.unique(mention[at]) if (place := roster.mentions[m].place)]
        name, faces = roster.name[mention[at]], len(at) // len(places)
        decided = 1.0 * roster.compatible(name, rules.name[identity[at]])
        decided -= rules.rejected.get(identity[at], name) > 0
        seating = seat(places, boxes[at[:faces]], decided.reshape(-1, faces))
        probability[at] = seating.probability.ravel()
        best[at] = (seating.probability == seating.probability.max(axis=0)).ravel()
        fits[at] = np.repeat(seating.fits, faces)
    placed = (1 - p.MISPLACED) * probability**p.WARINESS
    # A face's best guess stays on offer, with its evidence, however badly the counts fit.
    odds = logit(np.maximum(placed * fits, p.MISCOUNTED * best) + p.MISPLACED**2)
    doubt = (odds - logit(placed + p.MISPLACED**2)).clip(None, 0) * counted
    return counted, {
        "its place in the caption's rows": (odds - doubt) * counted,
        "the rows may be counted otherwise": doubt * (fits > 0.5),
        NO_LAYOUT: doubt * (fits <= 0.5),
    }


def listed_in_order(context: Context, mention: Ints, face: Ints) -> Floats:
    """Where a list has as many names as there are equal faces in a row, it runs from the left.

    For each candidate in such a photo: log(1 + faces) if it has that rank, or 0. In others: NaN.
    """
    faces, roster = context.collection.faces, context.roster
    files, (x, y, width, height) = len(context.collection.files.labels), faces.boxes.T

    def spread(values: Floats) -> Floats:
        most, least = (largest(faces.file, way * values, files, -np.inf) for way in (1, -1))
        return most + least

    count = np.bincount(faces.file, minlength=files)
    usual = total(faces.file, height, files) / count.clip(1)
    in_row = spread(np.log((width * height).clip(1e-9)) / 2) < -np.log(p.ALIKE_IN_A_ROW)
    in_row &= (spread(y + height / 2) < p.IN_LINE * usual) & (count > 1)

    listed = (m.order if m.source == "names" and not m.place else None for m in roster.mentions)
    order = np.array([-1 if rank is None else rank for rank in listed], int)
    length = np.maximum(order + 1.0, [m.listed for m in roster.mentions])
    in_row &= largest(roster.file, length, files) == count
    rank = ranks(faces.file, x + width / 2)[face]
    file = faces.file[face]
    gain = (order[mention] == rank) * np.log1p(count[file])
    return np.where(in_row[file] & (order[mention] >= 0), gain, np.nan)


def seat(places: Sequence[Place], boxes: Floats, decided: Floats | None = None) -> Seating:
    """For one photo's counted places. `decided` is [place, face]: 1 if right, -1 if wrong, or 0."""
    known = np.zeros((len(places), len(boxes)))
    if decided is not None:
        known += decided * np.log(len(boxes) / p.MISPLACED)
    groups = defaultdict(list)
    for index, place in enumerate(places):
        alone = place.row, place.pose, place.among
        groups[place.tiers if place.tier is not None else alone].append(index)
    seating = Seating(np.zeros(known.shape), np.zeros(len(places)))
    for own in groups.values():
        seating.probability[own], seating.fits[own] = _group(
            tuple(places[index] for index in own),
            boxes.astype(float).tobytes(),
            known[own].tobytes(),
        )
    return seating


@lru_cache(p.REMEMBERED_GROUPS)
def _group(places: tuple[Place, ...], packed: bytes, weighed: bytes) -> tuple[Floats, float]:
    """Places whose rows are in a known order. The arrays come as bytes, which can be a key."""
    boxes = np.frombuffer(packed).reshape(-1, 4)
    known = np.frombuffer(weighed).reshape(len(places), -1)
    # An open-ended list can be counted only from the side where it starts.
    side = next((place.side for place in places if place.among is None), "left")
    if side == "right":
        boxes = boxes * [-1, 1, 1, 1] - boxes[:, 2:3] * [1, 0, 0, 0]
    behind, ahead = _AROUND[places[0].row] if places[0].row else (0, 0)
    rows = [Row()] * (places[0].tiers or behind + 1 + ahead)
    tier = np.array([behind if place.tier is None else place.tier for place in places])
    rank = np.array([e.rank if e.side == side else (e.among or 0) - 1 - e.rank for e in places])
    for place, number, at in zip(places, tier, rank, strict=True):
        rows[number] = Row(max(rows[number].places, place.among or at + 1), bool(place.among))
    subjects = sum(row.places for row in rows)
    usable = (rank >= 0) & (rank < np.array([row.places for row in rows])[tier])
    if max(subjects, len(boxes)) > p.LARGEST_GROUP or len(rows) > p.MOST_ROWS:
        return np.full(known.shape, 1 / len(boxes)), 0

    likelihoods, tables = [], []
    for way in (1, -1)[: 1 + places[0].either_way]:
        lengths = [row.places for row in rows[::way]]
        slot = ((np.cumsum(lengths) - lengths)[::way][tier] + rank) * usable
        factors = np.zeros((subjects, len(boxes)))
        factors[slot[usable]] = known[usable]
        likelihood, table = fit(boxes, rows[::way], subjects, factors)
        likelihoods.append(likelihood - factors.max(axis=1).clip(0).sum())
        tables.append(table[slot] * usable[:, None])
    otherwise = fit(boxes, [Row()] * (len(rows) + 1), subjects).log_likelihood
    miscounted = softmax([*likelihoods, otherwise + np.log(p.MISCOUNTED)])[-1]
    return np.tensordot(softmax(likelihoods), tables, 1), float(1 - miscounted)
