"""The methods `default` and `cca`: closed forms, set by cross-validation on the training pairs.

`cca` is the baseline: linear, with every track counting alike. `default` may add second-order
terms, lets each recurring person count once, plays down what varies within such a person, and
blends the settings that the folds cannot tell apart. Both keep such a person within one fold.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from castlist.core.arrays import Floats, Ints, unit
from castlist.core.progress import Progress, silent
from castlist.core.roc import Roc
from castlist.joint.card import MODALITIES, Modality
from castlist.joint.cca import Cca, Spread
from castlist.joint.projection import Projection, lift
from castlist.joint.recurrence import recurring_people, steadying

FOLDS = 5
_FEW_PEOPLE, _DEALS = 200, 3
"""A fold of a few people chooses noisily, so these are dealt into folds several times."""
RIDGES = (0.001, 0.004, 0.01, 0.02, 0.04, 0.1, 0.3)
POWERS = (0.5, 0.75, 1.0, 1.5, 2.0)
CURVATURES = (0.0, 1.5)
_CURVED_AXES = 14
_HEIGHT = 1.0
"""A constant last coordinate. By it, a point near the mean stays unsure once it has unit length."""
_MOST_HELD_OUT = 300
_MOST_NEGATIVES = 20_000


class Choice(NamedTuple):
    curvature: float
    """The weight of the second-order terms."""
    ridge: float
    power: float


_WITHOUT_FOLDS = Choice(0.0, 0.1, 1.0)


@dataclass(frozen=True)
class ClosedForm:
    projections: dict[Modality, Projection]
    choices: list[Choice]
    """Those that were blended, best first."""
    auc: float | None
    """The best one's on held-out tracks, which may share a recording; None with too few."""


def fit_closed_form(
    vectors: dict[Modality, Floats],
    videos: Ints,
    *,
    width: int,
    seed: int = 0,
    baseline: bool = False,
    progress: Progress = silent,
) -> ClosedForm:
    """Fit on one unit face and voice vector for each track."""
    random = np.random.default_rng(seed)
    groups = recurring_people(vectors, videos, random)
    weights = np.ones(len(groups)) if baseline else 1 / np.bincount(groups)[groups]
    weights = (weights / weights.sum()).astype(np.float32)
    people = np.arange(len(groups)) if baseline else groups
    curvatures, height = (CURVATURES[:1], 0.0) if baseline else (CURVATURES, _HEIGHT)
    sides = {
        curvature: [_Side.of(vectors[side], people, weights, curvature) for side in MODALITIES]
        for curvature in curvatures
    }
    deals = range(_DEALS if groups.max() < _FEW_PEOPLE else 1)
    dealt = [_Folds(groups, videos, weights, random) for _ in deals]
    aucs = _cross_validate(sides, dealt, weights, height, progress)
    choices = _as_good_as_the_best(aucs)[: 1 if baseline else None]
    face, voice = sides[choices[0].curvature]
    cca = Cca(face.points(), voice.points(), weights)
    to_face, to_voice = cca.blend([(each.ridge, each.power) for each in choices], width - 1)
    projections: dict[Modality, Projection] = {
        "face": face.projection(to_face, cca.face.mean, height),
        "voice": voice.projection(to_voice, cca.voice.mean, height),
    }
    auc = float(np.mean(aucs[choices[0]], 0)[0]) if aucs else None
    return ClosedForm(projections, choices, auc)


@dataclass(frozen=True, eq=False)
class _Side:
    """One modality's vectors, and what is done to them before CCA: a lift, then `steady`."""

    vectors: Floats
    mean: Floats
    axes: Floats
    steady: Floats

    @classmethod
    def of(cls, vectors: Floats, people: Ints, weights: Floats, curvature: float) -> Self:
        mean = weights @ vectors
        axes: Floats = np.empty((len(mean), 0), mean.dtype)
        if curvature:
            principal = Spread.of(unit(vectors - mean), weights).axes
            axes = principal[:, :_CURVED_AXES] * math.sqrt(curvature)
        return cls(vectors, mean, axes, steadying(lift(vectors, mean, axes), people, weights))

    def points(self) -> Floats:
        """What CCA is given. They are made anew, so that one curvature's are held at a time."""
        return lift(self.vectors, self.mean, self.axes) @ self.steady

    def projection(self, matrix: Floats, centre: Floats, height: float) -> Projection:
        """All steps as one: to a point, less `centre`, times `matrix`, and raised to `height`."""
        offset: Floats = np.append(-centre @ matrix, np.float32(height))
        return Projection(
            self.mean, self.axes, np.pad(self.steady @ matrix, [(0, 0), (0, 1)]), offset
        )


def _cross_validate(
    sides: dict[float, list[_Side]],
    dealt: list["_Folds"],
    weights: Floats,
    height: float,
    progress: Progress,
) -> dict[Choice, list[tuple[float, float]]]:
    """Each choice's two AUCs in every fold. `sides` has the faces and voices for each curvature."""
    trials = list(product(dealt, range(FOLDS)))
    aucs = defaultdict(list)
    for done, (curvature, both_sides) in enumerate(sides.items()):
        points = (side.points() for side in both_sides)
        faces, voices = (Spread.of(side, weights).reduce(side) for side in points)
        for tried, (folds, fold) in enumerate(trials, done * len(trials) + 1):
            for (ridge, power), both in folds.score(faces, voices, fold, height).items():
                aucs[Choice(curvature, ridge, power)].append(both)
            progress("folds", tried, len(sides) * len(trials))
    return aucs


def _as_good_as_the_best(aucs: dict[Choice, list[tuple[float, float]]]) -> list[Choice]:
    """Those of the best one's curvature that are within its standard error, best first."""
    if not aucs:
        return [_WITHOUT_FOLDS]
    by_fold = {choice: np.mean(folds, axis=1) for choice, folds in aucs.items()}
    ordered = sorted(by_fold, key=lambda choice: -by_fold[choice].mean())
    best = by_fold[ordered[0]]
    least = best.mean() - best.std() / math.sqrt(max(len(best) - 1, 1))
    alike = [choice for choice in ordered if choice.curvature == ordered[0].curvature]
    return [choice for choice in alike if by_fold[choice].mean() >= least]


class _Folds:
    """Held-out groups of tracks, on which every ridge and power is tried."""

    def __init__(
        self, groups: Ints, videos: Ints, weights: Floats, random: np.random.Generator
    ) -> None:
        self.groups, self.videos, self.weights = groups, videos, weights
        self.fold_of = random.permutation(int(groups.max()) + 1)[groups] % FOLDS
        self.order = random.permutation(len(groups))

    def score(
        self, faces: Floats, voices: Floats, fold: int, height: float
    ) -> dict[tuple[float, float], tuple[float, float]]:
        """For each ridge and power, the AUC against all strangers and against near ones.

        One trait tells most strangers apart, and would hide how well the others are used. Near
        strangers lie on the same side of it. Nothing is returned if the fold has no two people.
        """
        held = self.order[self.fold_of[self.order] == fold][:_MOST_HELD_OUT]
        rest = self.fold_of != fold
        groups, videos, weights = self.groups[held], self.videos[held], self.weights[held]
        same, elsewhere = groups[:, None] == groups, videos[:, None] != videos
        negatives = np.flatnonzero(~same & elsewhere)
        if not len(negatives):
            return {}
        negatives = np.random.default_rng(0).permutation(negatives)[:_MOST_NEGATIVES]
        # A person's other videos are the better test; one who has none is tried on their own.
        positive = same & (elsewhere | ~(same & elsewhere).any(1, keepdims=True))
        positive_weights = (positive * (weights / positive.sum(1))[:, None])[positive]
        cca = Cca(faces[rest], voices[rest], self.weights[rest])
        face, voice = faces[held] - cca.face.mean, voices[held] - cca.voice.mean
        solutions = {ridge: cca.solve(ridge) for ridge in RIDGES}
        leading = solutions[_WITHOUT_FOLDS.ridge]
        side = face @ leading.face[:, 0] + voice @ leading.voice[:, 0] > 0
        first, second = np.divmod(negatives, len(held))
        every = weights[first] * weights[second]
        near = every * (side[first] == side[second])
        trial_weights = [
            np.append(positive_weights, w) for w in (every, near if near.any() else every)
        ]
        is_positive = np.arange(len(trial_weights[0])) < len(positive_weights)
        aucs = {}
        for ridge, power in product(RIDGES, POWERS):
            to_face, to_voice = cca.matrices(solutions[ridge], power)
            scores = _raised(face @ to_face, height) @ _raised(voice @ to_voice, height).T
            roc = Roc(np.append(scores[positive], scores.flat[negatives]), is_positive)
            aucs[ridge, power] = tuple(roc.auc_and_eer(each)[0] for each in trial_weights)
        return aucs


def _raised(points: Floats, height: float) -> Floats:
    return unit(np.pad(points, [(0, 0), (0, 1)], constant_values=height))
