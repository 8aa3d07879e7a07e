"""A mouth and a sound as signals on one clock, with only the rhythm of syllables left in them.

Tick k of a mouth is at k / TICKS seconds. The sound has two ticks to each of those, so that an
offset can be found to half a frame.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.span import Span
from castlist.media.audio import RATE
from castlist.speaking.mouth import GROUPS, opening
from castlist.voices.features import FilterBank, log_mel

TICKS = 25
SOUND_TICKS = 2 * TICKS

_BANK = FilterBank(16000, 32768, bins=8, frame_ms=60, shift_ms=1000 / SOUND_TICKS, window="hanning")
_CONTEXT = range(-6, 7, 2)
"""The sound's ticks that are compared with one of the mouth's."""
_SLOW, _LEVEL = 0.2, 0.5
"""The seconds over which a drift is removed, and over which a signal's size is evened out."""
_CARRIED = 0.6
"""The share of a mouth's position that the tick before foretells, and which is no new evidence."""
_SLOWEST_FRAME = 0.13
"""Frames further apart than these seconds miss whole syllables, and count for nothing."""
_SHORTEST = 3
"""The fewest frames, and ticks, that make a signal."""


class Signal(NamedTuple):
    """A row for each tick from `first` on."""

    first: int
    rows: Floats

    @property
    def ticks(self) -> Ints:
        return np.arange(self.first, self.first + len(self.rows))

    def at(self, ticks: Ints) -> Floats:
        """The rows at these ticks, and zeros where there are none."""
        index = ticks - self.first
        inside = (index >= 0) & (index < len(self.rows))
        found = np.zeros((*ticks.shape, self.rows.shape[1]), self.rows.dtype)
        found[inside] = self.rows[index[inside]]
        return found


class Mouth(NamedTuple):
    """A mouth's signal and, for each tick, how much it moves and how well it can be seen."""

    signal: Signal
    movement: Floats
    clarity: Floats


def mouth_signal(measures: Floats) -> Mouth | None:
    """From the rows of `mouth.measure`, or None where they are too few."""
    times, clarity = measures[:, 0], measures[:, 1]
    if len(times) < _SHORTEST or (times[-1] - times[0]) * TICKS < _SHORTEST:
        return None
    ticks = np.arange(math.ceil(times[0] * TICKS - 0.01), math.floor(times[-1] * TICKS + 0.01) + 1)
    # Summed changes are positions, and those can be resampled from any frame rate.
    columns = *np.cumsum(measures[:, 2:], axis=0).T, clarity, np.gradient(times)
    *positions, clarity, spacing = (np.interp(ticks / TICKS, times, column) for column in columns)
    rows = np.column_stack(positions)
    rows -= _smooth(rows, _SLOW * TICKS)
    rows[1:] -= _CARRIED * rows[:-1]
    movement = np.sqrt(_smooth(opening(rows)[:, None] ** 2, _SLOW * TICKS))[:, 0]
    for group in GROUPS:
        rows[:, group] /= _size(rows[:, group], _LEVEL * TICKS)
    clarity *= spacing <= _SLOWEST_FRAME
    return Mouth(Signal(int(ticks[0]), rows), movement, clarity)


def sound_signal(samples: Floats, start: float, keep: Span) -> Signal:
    """The rise and fall of each band about each tick in `keep`. The samples begin at `start`."""
    first = math.ceil(start * SOUND_TICKS)
    late = round((first / SOUND_TICKS - start) * RATE)
    padded = np.pad(samples[late:], (_BANK.frame // 2, _BANK.frame // 2))
    energy = np.exp(log_mel(padded, _BANK).astype(np.float64))
    # The floor keeps the noise in pauses from counting as much as the syllables do.
    rows = np.log(energy / _smooth(energy, SOUND_TICKS) + 0.01)
    rows -= _smooth(rows, _SLOW * SOUND_TICKS)
    bands = Signal(first, (rows / _size(rows, SOUND_TICKS)).astype(np.float32))
    ticks = bands.ticks
    ticks = ticks[(ticks >= keep.start * SOUND_TICKS) & (ticks < keep.end * SOUND_TICKS)]
    context = np.hstack([bands.at(ticks + tick) for tick in _CONTEXT])
    return Signal(int(ticks[0]) if len(ticks) else first, context)


def evened(rows: Floats, rate: int) -> Floats:
    """Each column at about unit size throughout, so that no loud moment outweighs the rest."""
    if not len(rows):
        return rows
    return np.asarray(rows / np.sqrt(_smooth(rows**2, _SLOW * rate) + 0.05), np.float32)


def _smooth(rows: Floats, ticks: float) -> Floats:
    """A Gaussian mean down each column."""
    kernel = cv2.getGaussianKernel(2 * round(3 * ticks) + 1, ticks)
    return np.asarray(cv2.sepFilter2D(rows, -1, np.ones(1), kernel, borderType=cv2.BORDER_REFLECT))


def _size(rows: Floats, ticks: float) -> Floats:
    return np.sqrt(_smooth((rows**2).mean(axis=1, keepdims=True), ticks)) + 1e-6
