"""Verification: is this face the person who speaks? AUC and equal error rate, with intervals."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.roc import Roc
from castlist.evaluate.resampling import Estimate, draws, estimate
from castlist.evaluate.trials import Trials

_RESAMPLED_TRIALS = 60_000
"""Of each kind. People, not trials, set an interval's width, so thinning hardly changes it."""


@dataclass(frozen=True)
class Verification:
    positives: int
    negatives: int
    auc: Estimate
    eer: Estimate
    auc_gain: Estimate | None
    """Over a rival's scores for the same trials, with both resampled alike."""
    roc: list[list[float]]
    """The false and the true acceptance rate at points along the curve."""


def verify(trials: Trials, scores: Floats, rival: Floats | None = None) -> Verification:
    """Higher scores mean one person. There must be trials of both kinds."""
    figures, resampled = _resampled(trials, scores)
    gain = None
    if rival is not None:
        rival_figures, rival_resampled = _resampled(trials, rival)
        gain = estimate(figures[0] - rival_figures[0], resampled[0] - rival_resampled[0])
    positives = int(trials.same.sum())
    auc, eer = map(estimate, figures, resampled)
    curve = Roc(scores, trials.same).curve()
    roc = [
        np.interp(np.linspace(0, 2, 101), curve.sum(0), rates).round(4).tolist() for rates in curve
    ]
    return Verification(positives, len(scores) - positives, auc, eer, gain, roc)


def _resampled(trials: Trials, scores: Floats) -> tuple[Floats, Floats]:
    """AUC and EER, [2], and their values when people are drawn anew, [2, resamples]."""
    figures = Roc(scores, trials.same).auc_and_eer()
    if trials.people is None:
        return figures, np.empty((2, 0))
    random = np.random.default_rng(0)
    kinds = (np.flatnonzero(trials.same), np.flatnonzero(~trials.same))
    kept = np.concatenate([random.permutation(rows)[:_RESAMPLED_TRIALS] for rows in kinds])
    roc = Roc(scores[kept], trials.same[kept])
    people, (first, second) = np.unique(trials.people[:, kept], return_inverse=True)
    # A trial counts as often as its person is drawn; one of two people, as often as both are.
    second = np.where(first == second, len(people), second)
    times = np.pad(draws(len(people)), [(0, 0), (0, 1)], constant_values=1)
    resampled = np.array([roc.auc_and_eer(drawn[first] * drawn[second]) for drawn in times])
    return figures, (resampled.reshape(-1, 2) + figures - roc.auc_and_eer()).T
