"""Finding the stretches of a recording again in an edit of it, by the times of its pauses.

This is local alignment, as in audio fingerprinting: cross-correlation proposes a shift, and the
best run of pauses under that shift is kept if chance cannot explain it. No voice vector is needed.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.span import Span

_NEAR = 0.05
"""Seconds. Speech is cut on a grid of 32 ms, which a trim moves."""
_STEP = 0.01
_KEPT = 0.7
"""The share of pauses that are found again after transcoding."""
_LEAST_DENSITY = 1.0
"""Pauses a second in running speech."""
_MARGIN = 6.0
"""The log-likelihood ratio that a run needs, beyond the log of the number of shifts tried. Of
5,060 pairs of unrelated recordings, 22 pass at 3 and none at 6."""
FEW_PAUSES = 8
"""Fewer cannot reach that."""
_REACH = 2.0
"""Seconds by which a stretch outlasts its run: the longest time between two pauses."""
_TRIES = 8


class Stretch(NamedTuple):
    """A span of the old recording, which starts `shift` seconds later in the new one."""

    span: Span
    shift: float


def pause_times(spans: Iterable[Floats]) -> Floats:
    """The distinct starts and ends of some windows of speech."""
    times: Floats = np.unique(np.concatenate([[], *map(np.ravel, spans)]).round(3))
    return times


def pauses_in(windows: Floats, span: Span) -> bytes:
    """The trace that a forgotten turn leaves: little-endian doubles."""
    times = pause_times([windows])
    return times[abs(times - span.middle) < span.duration / 2 + _NEAR].astype("<f8").tobytes()


def find_stretches(old: Floats, new: Floats, lengths: tuple[float, float]) -> list[Stretch]:
    """`old` and `new` are pause times, and `lengths` the two recordings' durations."""
    # A recording's own ends are cuts in the speech, and not pauses.
    old, new = (t[(t > _NEAR) & (t < n - _NEAR)] for t, n in zip((old, new), lengths, strict=True))
    found: list[Stretch] = []
    needed = np.log(max(sum(lengths), 1) / (2 * _NEAR)) + _MARGIN
    while len(old) and len(new):
        runs = ((*_best_run(old, new, shift), shift) for shift in _likely_shifts(old, new))
        ratio, (first, last), shift = max(runs)
        if ratio < needed:
            break
        found.append(Stretch(Span(first, last), shift))
        old = old[(old < first) | (old > last)]
        new = new[(new < first + shift - _NEAR) | (new > last + shift + _NEAR)]
    return _widened(found, lengths[1])


def moved(span: Span, stretches: Sequence[Stretch]) -> list[Span]:
    """Where the parts of an old span are now."""
    return [
        Span(max(span.start, own.start) + shift, min(span.end, own.end) + shift)
        for own, shift in stretches
        if span.overlap(own) > 0
    ]


def _likely_shifts(old: Floats, new: Floats) -> list[float]:
    """The highest peaks of the cross-correlation of the two trains of pauses."""
    size = 2 ** int(np.log2((old[-1] + new[-1] + 1) / _STEP) + 1)
    old_train, new_train = (np.bincount((t / _STEP).round().astype(int)) for t in (old, new))
    reach = round(_NEAR / _STEP)
    smooth = np.convolve(new_train, np.bartlett(2 * reach + 3))
    spectrum = np.fft.rfft(smooth, size) * np.fft.rfft(old_train, size).conj()
    votes, shifts = np.roll(np.fft.irfft(spectrum, size), len(old_train)), []
    for _ in range(_TRIES):
        peak = int(votes.argmax())
        shifts.append((peak - len(old_train) - reach - 1) * _STEP)
        votes[max(peak - reach, 0) : peak + reach + 1] = 0
    return shifts


def _best_run(old: Floats, new: Floats, shift: float) -> tuple[float, Span]:
    """The run of old pauses with the highest log-likelihood ratio of being the new ones."""
    times = old + shift

    def within(seconds: float) -> Ints:
        return np.searchsorted(new, times + seconds) - np.searchsorted(new, times - seconds)

    chance = 2 * _NEAR * np.maximum(within(_REACH) / (2 * _REACH), _LEAST_DENSITY)
    gains = np.log(np.where(within(_NEAR), _KEPT / chance, (1 - _KEPT) / (1 - chance)))
    totals = np.concatenate([[0], gains.cumsum()])
    last = max(int((totals - np.minimum.accumulate(totals)).argmax()), 1)
    first = int(totals[:last].argmin())
    return float(totals[last] - totals[first]), Span(float(old[first]), float(old[last - 1]))


def _widened(found: Sequence[Stretch], length: float) -> list[Stretch]:
    """Each reaches on a little, but no more than halfway to the next in the new recording."""
    order = sorted(found, key=lambda each: each.span.start + each.shift)
    now = [Span(span.start + shift, span.end + shift) for span, shift in order]
    borders = [0, *((a.end + b.start) / 2 for a, b in pairwise(now)), length]
    return [
        Stretch(
            Span(max(span.start - _REACH, low - shift), min(span.end + _REACH, high - shift)), shift
        )
        for (span, shift), low, high in zip(order, borders, borders[1:], strict=False)
    ]
