"""A score is a sum of named terms, in log-odds. The terms are its explanation."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from castlist.core.arrays import Bools, Floats, Ints

Weights: TypeAlias = Mapping[str, float]


def read_table(name: str) -> dict[str, Any]:
    return dict(json.loads((files(__package__) / name).read_bytes()))


WEIGHTS: Weights = MappingProxyType(read_table("weights.json"))
"""As `benchmarks/link_weights.py` fitted them. A term that is not listed has a weight of 1."""


def sigmoid(log_odds: ArrayLike) -> Floats:
    probability: Floats = (1 + np.tanh(np.asarray(log_odds) / 2)) / 2
    return probability


def logit(probability: ArrayLike) -> Floats:
    inside = np.clip(probability, 1e-9, 1 - 1e-9)
    log_odds: Floats = np.log(inside / (1 - inside))
    return log_odds


@dataclass(frozen=True, eq=False)
class Terms:
    """The features of many scores: a row for each score, and a column for each name."""

    names: tuple[str, ...]
    features: Floats

    @classmethod
    def of(cls, count: int, columns: Mapping[str, ArrayLike]) -> "Terms":
        """A single number stands for every row."""
        features = np.empty((count, len(columns)), np.float32)
        for column, values in enumerate(columns.values()):
            features[:, column] = values
        return cls(tuple(columns), features)

    @classmethod
    def stacked(cls, parts: Sequence["Terms"]) -> "Terms":
        """The rows of all. A part has zeros for the terms that it lacks."""
        names = tuple(dict.fromkeys(name for part in parts for name in part.names))
        starts = np.cumsum([0, *(len(part.features) for part in parts)])
        features = np.zeros((starts[-1], len(names)), np.float32)
        for part, start, end in zip(parts, starts, starts[1:], strict=False):
            features[start:end, [names.index(name) for name in part.names]] = part.features
        return cls(names, features)

    def beside(self, columns: Mapping[str, ArrayLike]) -> "Terms":
        more = Terms.of(len(self.features), columns)
        return Terms(self.names + more.names, np.hstack([self.features, more.features]))

    def __getitem__(self, rows: Ints | Bools) -> "Terms":
        return Terms(self.names, self.features[rows])

    def weights(self, weights: Weights) -> Floats:
        return np.array([weights.get(name, 1) for name in self.names], np.float32)

    def log_odds(self, weights: Weights) -> Floats:
        return (self.features @ self.weights(weights)).astype(float)

    def row(self, row: int, weights: Weights) -> dict[str, float]:
        """What each term adds to one score."""
        features = zip(self.names, self.features[row].tolist(), strict=True)
        return {name: value * weights.get(name, 1) for name, value in features if value}
