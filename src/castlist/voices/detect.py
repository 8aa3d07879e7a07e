"""When somebody is speaking."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from castlist.core.arrays import Floats, Ints
from castlist.models.folder import Models

_LANE = 12.0  # seconds. The detector is recurrent, so it is batched across stretches of this length
_WARM_UP = 1.0  # seconds that each lane hears before its answers count
_LEVEL = 0.08  # the RMS to which the loudest sound nearby is raised
_NEARBY = 10.0  # seconds either side
_MAX_GAIN = 100.0
_PAUSE = 0.15  # a shorter silence does not end a region
_SHORTEST = 0.12
_PAD = 0.06
_SURE = 0.9  # a probability that talk reaches every few seconds, and an instrument seldom does
_WORD = 1.5  # seconds. A longer region outlasts the detector's surprise at a new sound
_SEQUEL = 2.0


@dataclass(frozen=True)
class Detector:
    """The speech detector's `preprocessing` table. Speech starts at `on`, ends below `off`."""

    rate: Literal[16000]
    frame: int
    context: int
    on: float
    off: float

    def frames(self, seconds: float) -> int:
        return round(seconds * self.rate / self.frame)


def loudness(samples: Floats, detector: Detector) -> Floats:
    """The RMS of each of the detector's frames."""
    whole = np.pad(samples, (0, -len(samples) % detector.frame), mode="edge")
    levels: Floats = whole.reshape(-1, detector.frame).std(axis=1)
    return levels


def levelled(samples: Floats, levels: Floats, detector: Detector) -> Floats:
    """Raise quiet passages, in which the detector would miss distant speech."""
    reach = detector.frames(_NEARBY)

    def around(values: Floats) -> Floats:
        return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)

    peaks = around(around(levels).max(axis=1)).mean(axis=1)
    gains = np.clip(_LEVEL / np.maximum(peaks, 1e-9), 1, _MAX_GAIN).astype(np.float32)
    raised: Floats = (samples - samples.mean()) * np.repeat(gains, detector.frame)[: len(samples)]
    return raised


def speech_probabilities(models: Models, samples: Floats) -> Floats:
    """The probability of speech in each of the detector's frames."""
    detector = models.preprocessing("speech_detector", Detector)
    session = models.session("speech_detector")
    count = -(-len(samples) // detector.frame)
    lanes = -(-count // detector.frames(_LANE))
    length, warm_up = -(-count // lanes), detector.frames(_WARM_UP) if lanes > 1 else 0
    lead = warm_up * detector.frame + detector.context
    padded = np.pad(samples, (lead, lanes * length * detector.frame - len(samples)))
    frames = sliding_window_view(padded, detector.context + detector.frame)[:: detector.frame]
    layers, _, width = next(port.shape for port in session.get_inputs() if port.name == "state")
    state = np.zeros((int(layers or 0), lanes, int(width or 0)), np.float32)
    rate = np.array(detector.rate, np.int64)
    probabilities = np.empty((lanes, warm_up + length), np.float32)
    for step in range(warm_up + length):
        heard = np.ascontiguousarray(frames[step::length][:lanes], np.float32)
        output, state = session.run(None, {"input": heard, "state": state, "sr": rate})
        probabilities[:, step] = output[:, 0]
    return probabilities[:, warm_up:].ravel()[:count]


def speech_regions(probabilities: Floats, detector: Detector) -> Ints:
    """[n, 2] the first frame of each stretch of speech, and the one after its last."""
    edges = np.flatnonzero(np.diff(probabilities >= detector.off, prepend=False, append=False))
    pad, regions = detector.frames(_PAD), list[list[int]]()
    for start, end in edges.reshape(-1, 2):
        if probabilities[start:end].max() < detector.on:
            continue
        if regions and start - regions[-1][1] <= detector.frames(_PAUSE):
            regions[-1][1] = end
        else:
            regions.append([start, end])
    kept = np.array(regions, np.int64).reshape(-1, 2)
    kept = kept[kept[:, 1] - kept[:, 0] >= detector.frames(_SHORTEST)]
    padded: Ints = np.clip(kept + np.array([-pad, pad]), 0, len(probabilities))
    return padded


def without_music(models: Models, samples: Floats, probabilities: Floats, regions: Ints) -> Ints:
    """The regions that are surely speech, and the doubtful ones near those.

    The detector takes the first notes of an instrument for a word, until it has heard more of it.
    So a short region is sure only if it still is when the sound that follows it is played first.
    """
    detector = models.preprocessing("speech_detector", Detector)
    reach, kept = detector.frames(_NEARBY), np.zeros(len(regions), bool)

    def heard_again(start: int, end: int) -> float:
        word, sequel = np.split(samples[start * detector.frame :], [(end - start) * detector.frame])
        frames = min(len(sequel) // detector.frame, detector.frames(_SEQUEL))
        again = np.concatenate([sequel[: frames * detector.frame], word])
        return float(speech_probabilities(models, again)[frames:].max())

    for start, end in sorted(regions.tolist(), key=lambda region: region[0] - region[1]):
        near = (regions[:, 1] > start - reach) & (regions[:, 0] < end + reach)
        if kept[near].all() or probabilities[start:end].max() < _SURE:
            continue
        if end - start >= detector.frames(_WORD) or heard_again(start, end) >= _SURE:
            kept |= near
    return regions[kept]
