"""How likely two vectors are to be one person."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, unit


@dataclass(frozen=True, eq=False)
class Likeness:
    centre: Floats

    def project(self, vectors: Floats) -> Floats:
        """Move an embedder's vectors to where a dot product is a score."""
        vectors = unit(np.asarray(vectors, np.float32))
        return unit(vectors - self.centre) if len(self.centre) else vectors

    def probability(self, scores: Floats) -> Floats:
        """The probability that two vectors with this score are one person."""
        chance: Floats = 1 / (1 + np.exp(-20 * (scores - 0.48)))
        return chance
