"""Arithmetic on probabilities, without SciPy, which is slow to import."""

import math

import numpy as np
from numpy.typing import ArrayLike

from castlist.core.arrays import Floats

ROUNDS_TO_ZERO = 0.05
"""Log-odds are shown with one decimal, and anything smaller than this would be 0.0."""
_LEAST = 1e-9


def sigmoid(log_odds: ArrayLike) -> Floats:
    probability: Floats = (1 + np.tanh(np.asarray(log_odds) / 2)) / 2
    return probability


def logit(probability: ArrayLike) -> Floats:
    inside = np.clip(probability, _LEAST, 1 - _LEAST)
    log_odds: Floats = np.log(inside / (1 - inside))
    return log_odds


def softmax(logs: ArrayLike) -> Floats:
    shares: Floats = np.exp(np.subtract(logs, np.logaddexp.reduce(logs)))
    return shares


def logit_of(probability: float) -> float:
    """`logit` of one number, for which NumPy takes twenty times as long."""
    inside = min(max(probability, _LEAST), 1 - _LEAST)
    return math.log(inside / (1 - inside))


def counts_before(chances: Floats) -> Floats:
    """[event, n] the probability that `n` of the independent events before this one happen."""
    table = np.zeros((len(chances), len(chances)))
    table[0, 0] = 1
    for event, probability in enumerate(chances[:-1]):
        table[event + 1] = (1 - probability) * table[event]
        table[event + 1, 1:] += probability * table[event, :-1]
    return table
