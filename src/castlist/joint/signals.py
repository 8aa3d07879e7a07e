"""Face crops and sound, in the form that the papers' towers read."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from castlist.core.arrays import Floats, Pixels
from castlist.joint.card import Input
from castlist.voices.features import FilterBank, log_mel

_SHORTEST_SECONDS = 1
"""VGGVox's strides leave nothing of much less."""


def planes(crops: Pixels | Floats) -> Floats:
    """[..., 3, side, side] within ±1, from RGB [..., side, side, 3] within 0 to 255."""
    return (np.moveaxis(crops, -1, -3).astype(np.float32) - 127.5) / 128


def bands(samples: Floats, form: Input) -> Floats:
    """[bands, frames] of 16 kHz sound, each band at mean 0 and variance 1: 100 frames a second."""
    bank = FilterBank(16000, 32768, form.size, frame_ms=25, shift_ms=10, window="hamming")
    looped = np.resize(samples, max(len(samples), _SHORTEST_SECONDS * bank.rate))
    padded = np.pad(looped, (bank.frame - bank.shift) // 2, mode="reflect")
    if form.kind == "log-mel":
        values = log_mel(padded, bank)
    else:
        frames = sliding_window_view(padded * bank.scale, bank.frame)[:: bank.shift]
        values = abs(np.fft.rfft(frames * np.hamming(bank.frame), 2 * form.size))[:, : form.size]
    normalised = (values - values.mean(0)) / (values.std(0) + 1e-5)
    return np.ascontiguousarray(normalised.T, np.float32)
