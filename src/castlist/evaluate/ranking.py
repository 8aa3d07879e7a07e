"""1:N matching and retrieval, from where each query's own person ranks among the others.

Matching is the exact mean over every way to draw the N - 1 wrong candidates, not a sample of them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import comb

from castlist.core.arrays import Floats, Ints
from castlist.evaluate.trials import Labels

GALLERY_SIZES = np.arange(2, 11)
_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Ranking:
    """Shares from 0 to 1 for each query that has both a right and a wrong candidate."""

    queries: Ints
    """Their rows."""
    matching: Floats
    """[queries, GALLERY_SIZES]; NaN where there are too few wrong candidates."""
    average_precision: Floats
    chance: Floats
    """The average precision that a random order has on average."""


def rank(queries: Floats, gallery: Floats, labels: Labels) -> Ranking:
    """Rank the row-aligned `gallery` for each query by dot product, without the query's video."""
    choose = comb(np.arange(len(gallery) + 2)[:, None], np.arange(GALLERY_SIZES[-1] + 1))
    rows, matching, precision, counts = [], [], [], []
    for start in range(0, len(queries), _BLOCK):
        for row, scores in enumerate(queries[start : start + _BLOCK] @ gallery.T, start):
            elsewhere = labels.videos != labels.videos[row]
            own = labels.people == labels.people[row]
            right = np.sort(scores[own & elsewhere])
            wrong = scores[~own & elsewhere & (labels.groups == labels.groups[row])]
            if len(right) and len(wrong):
                wrong.sort()
                beaten = wrong.searchsorted(right, "left")
                not_better = wrong.searchsorted(right, "right")
                rows.append(row)
                matching.append(_matching(beaten, not_better, len(wrong), choose))
                found = len(right) - right.searchsorted(right, "left")
                precision.append((found / (found + len(wrong) - beaten)).mean())
                counts.append((len(right), len(right) + len(wrong)))
    return Ranking(
        np.array(rows, int),
        np.reshape(matching, (-1, len(GALLERY_SIZES))),
        np.array(precision),
        _chance(*np.array(counts, int).reshape(-1, 2).T),
    )


def _matching(beaten: Ints, not_better: Ints, wrong: int, choose: Floats) -> Floats:
    """A right candidate wins when all N - 1 are drawn from those it beats. Ties go by lot."""
    # The sum of C(b, N - 1) over each place b that the lot can give is a difference of C(·, N).
    wins = (1 / (not_better + 1 - beaten)) @ (choose[not_better + 1, 2:] - choose[beaten, 2:])
    ways = choose[wrong, 1:-1]
    accuracy: Floats = wins / len(beaten) / np.where(ways > 0, ways, np.nan)
    return accuracy


def _chance(right: Ints, candidates: Ints) -> Floats:
    harmonic = np.cumsum(1 / np.arange(1, candidates.max(initial=0) + 1))[candidates - 1]
    chance: Floats = harmonic + (right - 1) / (candidates - 1) * (candidates - harmonic)
    return chance / candidates
