"""The receiver operating characteristic: its curve, its area and its equal error rate."""

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints


class Roc:
    """Trials put in order once, so that their curve is cheap under any weights."""

    def __init__(self, scores: Floats, same: Bools) -> None:
        # Negatives between two positives share a step: the curve is level there.
        steps = np.unique(-scores[same])
        step = np.searchsorted(steps, -scores, "left") + np.searchsorted(steps, -scores, "right")
        self._cells: Ints = 2 * (step + 1) + same
        self._size = 4 * len(steps) + 4

    def curve(self, weights: Floats | None = None) -> Floats:
        """[2, n]: the rates of false and of true acceptance, from the strictest threshold."""
        accepted = np.bincount(self._cells, weights, self._size).reshape(-1, 2).cumsum(0)
        with np.errstate(invalid="ignore"):
            rates: Floats = (accepted / accepted[-1]).T
        return rates

    def auc_and_eer(self, weights: Floats | None = None) -> Floats:
        false, true = self.curve(weights)
        return np.array([np.trapezoid(true, false), np.interp(1, false + true, false)])
