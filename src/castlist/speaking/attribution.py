"""Which face, if any, makes the sound at each moment of a file."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.speaking.signals import SOUND_TICKS, TICKS, Signal

ROW = 5
"""The mouth's ticks in one row of a track's scores."""
OFFSETS = np.arange(-SOUND_TICKS // 2, SOUND_TICKS // 2 + 1)
"""How late the sound may be, in its own ticks: half a second either way."""

_USUAL = np.exp(-(((OFFSETS / SOUND_TICKS - 0.03) / 0.08) ** 2) / 2)
"""Sound tends to be a little late, as viewers forgive that more than its being early."""
OFFSET_PRIOR = np.log(0.85 * _USUAL / _USUAL.sum() + 0.15 / len(OFFSETS))

_PIECE = 4 * TICKS
LIPS_LEAD = 0.12
"""Lips part a little before a word is heard, and close a little after."""
_TURN, _TURN_IN_PAUSE, _TURN_AT_CUT = 0.02, 0.15, 0.5
"""The chance, in one row, that who is speaking is decided afresh."""


class Scores(NamedTuple):
    """The fields of a `Track` that say when it speaks."""

    speaking: Floats
    synchrony: Floats


UNSCORED = Scores(np.zeros((0, 3)), np.zeros(0, np.float32))


def attribute(mouths: Sequence[Sequence[Signal]], sound: Signal, regions: Floats) -> list[Scores]:
    """Score each track, given its pieces from `Scorer.see` and the sound from `Scorer.hear`.

    `regions` is when anybody speaks.
    """
    if not len(sound.rows) or not any(mouths):
        return [UNSCORED] * len(mouths)
    near = speech_mask(sound.ticks / SOUND_TICKS, regions, LIPS_LEAD)
    sound = Signal(sound.first, sound.rows * near[:, None])
    offset, doubt = find_offset([piece for pieces in mouths for piece in pieces], sound)
    tracks = [_rows(pieces, sound, offset) for pieces in mouths if pieces]
    heard = np.zeros(max(track.first + len(track.rows) for track in tracks))
    for track in tracks:
        heard[track.ticks] = np.maximum(heard[track.ticks], track.rows[:, 1])
    # The offset was chosen to flatter these very scores, so they share the cost of choosing it.
    fair = np.array([1, -doubt / max(heard.sum(), 1)])
    evidence = [Signal(track.first, track.rows @ fair) for track in tracks]
    edges = np.arange(len(heard) + 1) * ROW / TICKS
    speech = speech_mask((edges[:-1] + edges[1:]) / 2, regions)
    scored = (
        Scores(
            np.column_stack([edges[one.ticks], edges[one.ticks + 1], chance * speech[one.ticks]]),
            one.rows.astype(np.float32),
        )
        for one, chance in zip(evidence, _compete(evidence, speech), strict=True)
    )
    return [next(scored) if pieces else UNSCORED for pieces in mouths]


def find_offset(mouths: Sequence[Signal], sound: Signal) -> tuple[int, float]:
    """The likeliest offset, and the log of how much likelier it has become than it was.

    Every few seconds of every mouth may or may not be speaking, but for some offset to be right
    at least one must be.
    """
    total = np.zeros(len(OFFSETS))
    for mouth in mouths:
        for part in np.array_split(np.arange(len(mouth.rows)), math.ceil(len(mouth.rows) / _PIECE)):
            heard = sound.at(2 * (mouth.first + part[:, None]) + OFFSETS)
            if heard.any():
                total += np.logaddexp(0, np.einsum("tk,tok->o", mouth.rows[part], heard))
    belief = total + np.log(-np.expm1(-np.maximum(total, 1e-300))) + OFFSET_PRIOR
    best = int(belief.argmax())
    gained = belief[best] - np.logaddexp.reduce(belief) - OFFSET_PRIOR[best]
    return int(OFFSETS[best]), float(gained)


def speech_mask(times: Floats, regions: Floats, margin: float = 0.0) -> Bools:
    """Which times are within `margin` of one of these sorted regions."""
    begun = np.searchsorted(regions[:, 0] - margin, times, side="right")
    return begun > np.searchsorted(regions[:, 1] + margin, times, side="right")


def _rows(pieces: Sequence[Signal], sound: Signal, offset: int) -> Signal:
    """A track's log-likelihood ratio in each row, and how many ticks of speech it rests on."""
    ticks, unique = np.unique(np.concatenate([piece.ticks for piece in pieces]), return_index=True)
    mouth = np.vstack([piece.rows for piece in pieces])[unique]
    heard = sound.at(2 * ticks + offset)
    rows = np.maximum(ticks, 0) // ROW
    columns = (mouth * heard).sum(axis=1), heard[:, -1] * mouth.any(axis=1)
    return Signal(int(rows[0]), np.column_stack([np.bincount(rows - rows[0], c) for c in columns]))


def _compete(evidence: Sequence[Signal], speech: Bools) -> Iterator[Floats]:
    """Each track's chance of being the one heard, row by row, in a hidden Markov model.

    Its states are lanes. Lane 0 is nobody on screen, and tracks that never meet share the others.
    """
    lanes = _lanes(evidence)
    present = np.zeros((len(speech), lanes.max() + 1))
    present[:, 0] = 1
    ratios = np.zeros_like(present)
    turn = np.where(speech, _TURN, _TURN_IN_PAUSE)[:, None] + ratios
    for track, lane in zip(evidence, lanes, strict=True):
        present[track.ticks, lane], ratios[track.ticks, lane] = 1, track.rows
        turn[track.first, 0], turn[track.first, lane] = _TURN_AT_CUT, 1
    turn[present == 0] = 1
    prior = present / present.sum(axis=1, keepdims=True)
    chances = smoothed_states(prior, turn, np.exp(ratios))
    return (chances[track.ticks, lane] for track, lane in zip(evidence, lanes, strict=True))


def smoothed_states(prior: Floats, turn: Floats, likelihood: Floats) -> Floats:
    """Forward-backward, where each state is left with chance `turn` for one drawn from `prior`."""
    chances = np.empty_like(prior)
    belief = prior[0]
    for row in range(len(prior)):
        belief = (belief * (1 - turn[row]) + belief @ turn[row] * prior[row]) * likelihood[row]
        chances[row] = belief = belief / belief.sum()
    ahead = np.ones(prior.shape[1])
    for row in range(len(prior) - 1, 0, -1):
        ahead = ahead * likelihood[row]
        ahead = ahead * (1 - turn[row]) + ahead @ prior[row] * turn[row]
        ahead /= ahead.sum()
        chances[row - 1] *= ahead
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def _lanes(tracks: Sequence[Signal]) -> Ints:
    lanes = np.zeros(len(tracks), np.int64)
    ends: dict[int, int] = {}
    for index in np.argsort([track.first for track in tracks], kind="stable"):
        first, rows = tracks[index]
        lanes[index] = lane = next((k for k, end in ends.items() if end <= first), len(ends) + 1)
        ends[lane] = first + len(rows)
    return lanes
