"""The fitted scorer: which mixtures of a mouth's changes and of a sound's bands go together.

The mixtures are canonical correlates. Their product, the *agreement*, averages `mean` where the
mouth makes the sound and zero where it does not, however busily it moves. Sums of it are close to
normal, which makes the log-likelihood ratio linear in it.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from castlist.core.arrays import Floats
from castlist.speaking.signals import SOUND_TICKS, TICKS, Mouth, Signal, evened

COEFFICIENTS = Path(__file__).with_name("scorer.json")
FORMAT = 1

_STILL_COST = 0.1
"""The log-odds that each tick of speech costs a mouth that does not move at all."""


@dataclass(frozen=True, eq=False)
class Scorer:
    mouth: Floats
    """[a mouth's changes, k]"""
    sound: Floats
    """[bands in context, k]"""
    weights: Floats
    """[k] how much each pair of mixtures counts."""
    mean: float
    variance: float
    """Of a long sum of agreement with another's sound, for each tick in it."""
    still: float
    """Speaking mouths seldom move less than this."""

    def see(self, mouth: Mouth) -> Signal:
        """Rows whose product with those of `hear` is each tick's log-likelihood ratio."""
        moving = np.minimum(1, mouth.movement / self.still)
        mean = self.mean * mouth.clarity
        gain = mean / self.variance
        mixtures = evened(mouth.signal.rows @ self.mouth, TICKS) * self.weights
        cost = gain * mean / 2 + _STILL_COST * mouth.clarity * (1 - moving)
        rows = np.column_stack([mixtures * (gain * moving)[:, None], -cost])
        return Signal(mouth.signal.first, rows.astype(np.float32))

    def hear(self, sound: Signal) -> Signal:
        mixtures = evened(sound.rows @ self.sound, SOUND_TICKS)
        rows = np.column_stack([mixtures, np.ones(len(mixtures))])
        return Signal(sound.first, rows.astype(np.float32))


@cache
def shipped_scorer() -> Scorer:
    fitted = json.loads(COEFFICIENTS.read_text(encoding="utf-8"))["coefficients"]
    arrays = {name: np.array(fitted[name]) for name in ("mouth", "sound", "weights")}
    return Scorer(**fitted | arrays)
