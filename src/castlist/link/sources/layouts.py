"""Every way to part a photo's faces into rows of given lengths, and how likely each is.

The faces are read from left to right. Each joins a row or is a bystander, so rows may interleave.
A row expects its next face at about the height, size and spacing of its last few, and learns how
tidy it is as it grows. Partial layouts that agree on every row's count and last face are merged,
and the sum over them all is a forward and a backward pass over the lattice that results.
"""

from collections.abc import Sequence
from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p

_HEIGHT, _SIZE, _SPACING = 0, 1, 2
_PEAK = lgamma((p.ROW_TAILS + 1) / 2) - lgamma(p.ROW_TAILS / 2) - log(pi * p.ROW_TAILS) / 2
"""The log density of Student's t at 0. Importing `scipy.stats` for it would take a second."""


class Row(NamedTuple):
    """A row has `places`. If it is not `closed`, any number of others may follow them."""

    places: int = 0
    closed: bool = False


class Layouts(NamedTuple):
    log_likelihood: float
    """Of the faces' boxes, given the rows."""
    probability: Floats
    """[place, face], with the rows' places end to end."""


class _Beam(NamedTuple):
    """Partial layouts. Each keeps the expectations of the likeliest that was merged into it."""

    weight: Floats
    """[layout] the log of its summed likelihood."""
    tilt: Ints
    filled: Ints
    """[layout, row] places passed."""
    first: Ints
    last: Ints
    """[layout, row] the faces at its two ends, or -1."""
    seen: Ints
    """[layout, row] faces so far."""
    mean: Floats
    """[layout, row, 3] height, log size and log spacing."""
    variance: Floats


class _Edges(NamedTuple):
    """What one face does to each partial layout. `place` is -1 where it takes none."""

    source: Ints
    target: Ints
    weight: Floats
    place: Ints


def fit(boxes: Floats, rows: Sequence[Row], subjects: int, known: Floats | None = None) -> Layouts:
    """Rows run from the top. The `subjects` largest faces show what size a subject is.

    `known` is [place, face], a log factor on each pairing for what else is known of it.
    """
    order = np.lexsort((boxes[:, 1], boxes[:, 0] + boxes[:, 2] / 2))
    lattice = _Lattice(boxes[order], rows, subjects)
    probability = np.zeros((sum(row.places for row in rows) + 1, len(boxes)))
    factors = probability.copy()
    if known is not None:
        factors[:-1] = known
    beam, steps = lattice.start(), []
    for at, face in enumerate(order):
        before = beam.weight
        beam, edges = lattice.step(beam, at, factors[:, face])
        steps.append((face, before, edges))
    after = lattice.finish(beam)
    whole = float(np.logaddexp.reduce(beam.weight + after))
    share = np.exp(beam.weight + after - whole)
    after = beam.weight
    for face, before, (source, target, weight, place) in reversed(steps):
        flow = share[target] * np.exp(before[source] + weight - after[target])
        np.add.at(probability[:, face], place, flow)
        share, after = np.bincount(source, flow, len(before)), before
    return Layouts(whole, probability[:-1])


def _tail(squares: Floats) -> Floats:
    """The log density of the t distribution, less that at its peak."""
    return -(p.ROW_TAILS + 1) / 2 * np.log1p(squares / p.ROW_TAILS)


class _Lattice:
    """Lengths are in subjects' face widths across, and in their face heights down."""

    def __init__(self, boxes: Floats, rows: Sequence[Row], subjects: int) -> None:
        sides = boxes[:, 2:].clip(1e-6)
        usual = np.median(sides[np.argsort(-sides.prod(axis=1))[:subjects]], axis=0)
        self.x, y = ((boxes[:, :2] + sides / 2) / usual).T
        self.tilts = np.linspace(-p.TILT, p.TILT, p.TILTS)
        self.y = y - self.tilts[:, None] * self.x
        self.size = np.log(sides / usual).mean(axis=1)
        self.anywhere = float(np.log(usual.prod()))
        stray = np.log(p.BYSTANDER) + self.anywhere
        self.bystander = stray * (1 - self.size / np.log(p.BACKGROUND)).clip(0, 1)
        self.places = np.array([row.places for row in rows])
        self.closed = np.array([row.closed for row in rows])
        self.offset = np.cumsum(self.places) - self.places
        # A face joins a row after one missed face or none, and takes a place or is not in the list.
        moves = [
            (number, missed, listed)
            for number, row in enumerate(rows)
            for missed in range(1 + (row.places > 1))
            for listed in (1, 0)[: 1 + (row.places > 0 and not missed)]
        ]
        self.moves = np.array(moves).T
        self.hashes = np.random.default_rng(0).integers(2**62, size=(2, len(rows)))

    def start(self) -> _Beam:
        shape = len(self.tilts), len(self.places)
        prior = -p.LEVEL * abs(self.tilts)
        return _Beam(
            prior - np.logaddexp.reduce(prior),
            np.arange(len(self.tilts)),
            np.zeros(shape, int),
            np.full(shape, -1),
            np.full(shape, -1),
            np.zeros(shape, int),
            np.tile([0, 0, np.log(p.SPACING)], (*shape, 1)),
            np.tile(np.square(p.ROW_DEVIATIONS), (*shape, 1)),
        )

    def finish(self, beam: _Beam) -> Floats:
        """Places that are left over were missed. Rows stand behind one another, not end to end."""
        left, right, begun = self.x[beam.first], self.x[beam.last], beam.seen > 0
        middle = (left + right) / 2
        centre = (middle * beam.seen).sum(axis=1) / beam.seen.sum(axis=1).clip(1)
        width = (right - left).max(axis=1) + p.SPACING
        aside = begun * (middle - centre[:, None]) / (p.OFF_CENTRE * width[:, None])
        missed = (self.places - beam.filled) * np.log(p.MISSED)
        weight: Floats = (missed + _tail(aside**2)).sum(axis=1)
        return weight

    def step(self, beam: _Beam, face: int, known: Floats) -> tuple[_Beam, _Edges]:
        count = len(beam.weight)
        row, missed, listed = self.moves
        rank = beam.filled[:, row] + missed
        placed = rank < self.places[row]
        possible = np.where(listed, placed | ~(self.closed[row] | (missed > 0)), True)
        possible &= (listed > 0) | placed | self.closed[row]
        source, move = np.nonzero(possible)
        row, missed, listed = self.moves[:, move]
        rank, placed = rank[source, move], placed[source, move] & (listed > 0)
        place = np.where(placed, self.offset[row] + rank, -1)
        weight, mean, variance = self._joining(beam, face, source, row, missed)
        weight += missed * np.log(p.MISSED) + (1 - listed) * np.log(p.UNLISTED) + known[place]
        passed = missed + placed

        # The bystander's edges come last, and change no row.
        joins, source = len(source), np.append(source, np.arange(count))
        weight = np.append(weight, np.full(count, self.bystander[face]))
        total = beam.weight[source] + weight
        empty = (self.places - beam.filled).sum(axis=1)[source]
        empty[:joins] -= passed
        owed = self._owed(beam, face)
        promise = total + self._ahead(face)[empty] + owed.sum(axis=1)[source]
        promise[:joins] -= owed[source[:joins], row]
        kept = np.flatnonzero(promise > promise.max() - p.LAYOUT_MARGIN)
        kept = kept[np.argsort(-promise[kept], kind="stable")[: p.LAYOUTS]]

        new = _Beam(total[kept], *(column[source[kept]] for column in beam[1:]))  # type: ignore[arg-type]
        edge = kept[kept < joins]
        at = np.flatnonzero(kept < joins), row[edge]
        new.filled[at] += passed[edge]
        new.first[at] = np.where(new.seen[at], new.first[at], face)
        new.seen[at] += 1
        new.last[at], new.mean[at], new.variance[at] = face, mean[edge], variance[edge]
        key = new.filled @ self.hashes[0] + new.last @ self.hashes[1] + new.tilt
        _, best, target = np.unique(key, return_index=True, return_inverse=True)
        summed = np.log(np.bincount(target, np.exp(new.weight - new.weight[best][target])))
        merged = _Beam(new.weight[best] + summed, *(column[best] for column in new[1:]))  # type: ignore[arg-type]
        place = np.append(place, np.full(count, -1))
        return merged, _Edges(source[kept], target, weight[kept], place[kept])

    def _ahead(self, face: int) -> Floats:
        """By the number of empty places, the least that the faces still to come will cost."""
        spare = len(self.x) - 1 - face - np.arange(self.places.sum() + 1)
        costs = np.maximum(np.sort(self.bystander[face + 1 :])[::-1], np.log(p.UNLISTED))
        surplus = np.append(0, np.cumsum(costs))[spare.clip(0)] * self.closed.all()
        ahead: Floats = surplus - spare.clip(None, 0) * np.log(p.MISSED)
        return ahead

    def _owed(self, beam: _Beam, face: int) -> Floats:
        """[layout, row] what a row with empty places has yet to pay: to open, or for a wide gap.

        Without this, layouts that put off such costs would crowd out the right one.
        """
        gap = (self.x[face] - self.x[beam.last]).clip(p.NEGLIGIBLE)
        late = (np.log(gap) - beam.mean[..., _SPACING]).clip(0)
        overdue = _tail(late**2 / beam.variance[..., _SPACING]) - late
        return np.where(beam.seen, overdue, self.anywhere) * (beam.filled < self.places)

    def _joining(
        self, beam: _Beam, face: int, source: Ints, row: Ints, missed: Ints
    ) -> tuple[Floats, Floats, Floats]:
        """The log density of the face as the next in a row, and what the row then expects."""
        at = source, row
        seen, mean, variance = beam.seen[at], beam.mean[at], beam.variance[at]
        begun = seen > 0
        gap = (self.x[face] - self.x[beam.last[at]]).clip(p.NEGLIGIBLE)
        error = -mean
        error[:, _HEIGHT] += self.y[beam.tilt[source], face]
        error[:, _SIZE] += self.size[face]
        error[:, _SPACING] += np.log(gap / (1 + missed))
        density = _PEAK + _tail(error**2 / variance) - np.log(variance) / 2
        weight = density.sum(axis=1) - np.log(gap)
        # Faces of a listed row are side by side. One over another shows that two rows were mixed.
        weight += (1 - gap).clip(0) * p.STACKED * (self.places[row] > 0)
        # A row whose length is not given may have any, which makes each less likely.
        opening = self.anywhere - ~self.closed[row] * np.log(len(self.x))
        weight = np.where(begun, weight, opening)

        # A row's first face gives no spacing, and its second no error in spacing.
        samples = seen[:, None] + [1, 1, 0]
        mean = mean + error * (samples > 0) / samples.clip(1, p.ROW_MEMORY)
        surprise = error**2 * (p.ROW_TAILS + 1) / (p.ROW_TAILS + error**2 / variance) - variance
        variance = variance + surprise * (samples > 1) / samples.clip(1, p.ROW_MEMORY + 1).clip(2)

        # It is below the rows behind it, and above those in front.
        way = np.sign(row[:, None] - np.arange(len(self.places))) * (beam.seen[source] > 0)
        lower = mean[:, _HEIGHT, None] - beam.mean[source, :, _HEIGHT]
        weight -= np.logaddexp(0, -np.where(way, way * lower, np.inf).min(axis=1) / p.ROW_ORDER)
        return weight, mean, variance
