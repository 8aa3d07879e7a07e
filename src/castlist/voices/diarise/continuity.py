"""Whether one speaker goes on from each window into the next, by the pause and the segmenter."""

import numpy as np

from castlist.core.arrays import Bools, Floats
from castlist.voices.diarise.overlap import holding
from castlist.voices.diarise.voiceprints import JOINED

_CHANGE = 2.5
"""The log-odds against a change of speaker where there is no pause."""
_BREATH = 0.15
"""Each so many seconds of pause divide them by e. A caller's "no, that" sounded like neither
voice, and went to the other's though she went on 0.2 s later."""
_INSIDE = 0.3
"""Seconds. A window's very edge may be silent."""
_ONE_BREATH = 1.0
"""Seconds. Across a longer pause the segmenter often takes two people for one."""


def _across(windows: Floats, segments: Floats) -> tuple[Floats, Bools, Bools]:
    """[n - 1] each pause, and whether the segmenter hears one speaker on its two sides, or two."""
    alone = np.append(np.where(segments[:, 3] < 0, segments[:, 2], -1), -1)
    before = alone[holding(segments, windows[:-1, 1] - _INSIDE)]
    after = alone[holding(segments, windows[1:, 0] + _INSIDE)]
    known = (before >= 0) & (after >= 0)
    return windows[1:, 0] - windows[:-1, 1], known & (before == after), known & (before != after)


def change_costs(windows: Floats, segments: Floats) -> Floats:
    """[n - 1] the log-odds against a change of speaker after each window."""
    pause, _, two = _across(windows, segments)
    costs = _CHANGE * np.exp(-np.maximum(pause - JOINED, 0) / _BREATH)
    return np.where(two & (pause < JOINED), 0, costs)


def goes_on(windows: Floats, segments: Floats) -> Bools:
    """[n - 1] whether the segmenter hears a window's speaker go on into the next."""
    pause, one, _ = _across(windows, segments)
    return one & (pause < _ONE_BREATH)
