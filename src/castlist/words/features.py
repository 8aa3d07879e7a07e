"""Whisper's input: a log-mel spectrogram of up to 30 seconds."""

from functools import cache

import numpy as np

from castlist.core.arrays import Floats
from castlist.media.audio import RATE

SECONDS = 30
HOP = RATE // 100
_FRAME = RATE // 40
_RANGE = 8
"""In powers of ten, under the loudest bin."""


@cache
def _filters(bins: int) -> Floats:
    """Triangles of equal area on Slaney's scale, which is linear up to 15 mels, or 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bins + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    triangles = [
        np.interp(hertz, edges[at : at + 3], [0, 2 / (edges[at + 2] - edges[at]), 0])
        for at in range(bins)
    ]
    return np.array(triangles, np.float32)


def log_mel(samples: Floats, bins: int, seconds: int = SECONDS) -> Floats:
    """[bins, 100 * seconds], with silence after the samples."""
    padded = np.pad(np.pad(samples, (0, seconds * RATE - len(samples))), _FRAME // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FRAME)[:-1:HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME + 1)[:-1].astype(np.float32))) ** 2
    levels = np.log10(np.maximum(_filters(bins) @ power.T, 1e-10))
    scaled: Floats = (np.maximum(levels, levels.max() - _RANGE) / 4 + 1).astype(np.float32)
    return scaled
