"""Kaldi's log-mel filter banks, computed for many frames at once."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import kaldi_native_fbank as kaldi
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from castlist.core.arrays import Floats

_PRE_EMPHASIS = np.float32(0.97)
_BATCH = 256  # frames at a time, so that their spectra stay in the processor's cache


@dataclass(frozen=True)
class FilterBank:
    """The voice embedder's `preprocessing` table."""

    rate: Literal[16000]
    scale: float
    bins: int
    frame_ms: float
    shift_ms: float
    window: Literal["povey", "hamming", "hanning", "blackman", "rectangular"]

    @property
    def frame(self) -> int:
        return int(self.rate * self.frame_ms / 1000)

    @property
    def shift(self) -> int:
        return int(self.rate * self.shift_ms / 1000)

    def options(self) -> kaldi.FbankOptions:
        options = kaldi.FbankOptions()
        options.mel_opts.num_bins = self.bins
        framing = options.frame_opts
        framing.samp_freq, framing.window_type, framing.dither = self.rate, self.window, 0.0
        framing.frame_length_ms, framing.frame_shift_ms = self.frame_ms, self.shift_ms
        return options


@cache
def _tables(bank: FilterBank) -> tuple[Floats, Floats]:
    options = bank.options()
    window = np.array(kaldi.FeatureWindowFunction(options.frame_opts).window, np.float32)
    filters = kaldi.MelBanks(options.mel_opts, options.frame_opts).get_matrix()
    return window * np.float32(bank.scale), np.ascontiguousarray(filters.T)


def log_mel(samples: Floats, bank: FilterBank) -> Floats:
    """[frames, bins] for at least one frame of samples, as `kaldi.OnlineFbank` would give them."""
    window, filters = _tables(bank)
    frames = sliding_window_view(np.asarray(samples, np.float32), bank.frame)[:: bank.shift]
    energies = np.empty((len(frames), bank.bins), np.float32)
    for first in range(0, len(frames), _BATCH):
        batch = frames[first : first + _BATCH]
        batch = batch - batch.mean(axis=1, keepdims=True)
        batch[:, 1:] -= _PRE_EMPHASIS * batch[:, :-1]
        batch[:, 0] *= 1 - _PRE_EMPHASIS
        spectra = np.fft.rfft(batch * window, 2 * (len(filters) - 1))
        energies[first : first + _BATCH] = (spectra.real**2 + spectra.imag**2) @ filters
    logs: Floats = np.log(np.maximum(energies, np.finfo(np.float32).eps))
    return logs
