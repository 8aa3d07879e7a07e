from itertools import product

import numpy as np
import pytest

from castlist.core.observations import Track
from castlist.core.span import Span
from castlist.speaking.attribution import (
    OFFSET_PRIOR,
    OFFSETS,
    attribute,
    find_offset,
    smoothed_states,
)
from castlist.speaking.odds import speaking_log_odds
from castlist.speaking.signals import Signal


def test_smoothing_is_the_sum_over_every_path():
    prior, turn, likelihood = np.random.default_rng(0).uniform(0.1, 1, (3, 5, 3))
    prior /= prior.sum(axis=1, keepdims=True)
    expected = np.zeros((5, 3))
    for before, *path in product(range(3), repeat=6):
        chance = prior[0, before]
        for row, state in enumerate(path):
            left = turn[row, before]
            chance *= ((1 - left) * (state == before) + left * prior[row, state]) * likelihood[
                row, state
            ]
            before = state
        expected[range(5), path] += chance
    expected /= expected.sum(axis=1, keepdims=True)
    assert smoothed_states(prior, turn, likelihood) == pytest.approx(expected)


def test_log_odds_count_the_covered_share_of_each_row():
    rows = np.array([[0, 1, 0.9], [1, 2, 0.9], [2, 3, 0.1]])
    track = Track(np.zeros(0), np.zeros((0, 4)), rows, np.array([2.0, 4.0, -8.0]))
    assert speaking_log_odds(track, [Span(0.5, 1.5), Span(1, 2), Span(2.75, 9)]) == pytest.approx(3)
    assert speaking_log_odds(track, [Span(5, 6)]) == speaking_log_odds(track, []) == 0


def sound_of(rng, ticks):
    return Signal(0, np.column_stack([rng.normal(size=2 * ticks), np.ones(2 * ticks)]))


def mouth_of(rng, sound, first, last, offset=0, agreement=0.5):
    """Unit noise about `agreement` times the sound, scored for an agreement of a half."""
    seen = agreement * sound.at(2 * np.arange(first, last) + offset)[:, 0]
    seen += rng.normal(size=last - first)
    return Signal(first, np.column_stack([0.5 * seen, np.full(last - first, -0.125)]))


@pytest.mark.parametrize("offset", [-25, -3, 0, 18])
def test_the_offset_is_found_beside_a_face_that_does_not_speak(offset):
    rng = np.random.default_rng(1)
    sound = sound_of(rng, 300)
    mouths = [mouth_of(rng, sound, 0, 300, offset), mouth_of(rng, sound, 0, 300, agreement=0)]
    assert find_offset(mouths, sound)[0] == offset


@pytest.mark.parametrize("agreement", [0, 0.5])
def test_choosing_the_offset_is_worth_no_more_than_averaging_over_all(agreement):
    rng = np.random.default_rng(2)
    sound = sound_of(rng, 120)
    mouth = mouth_of(rng, sound, 25, 95, agreement=agreement)
    ratios = [
        sum(row @ sound.rows[2 * (25 + tick) + offset] for tick, row in enumerate(mouth.rows))
        for offset in OFFSETS
    ]
    (scores,) = attribute([[mouth]], sound, np.array([[0, 9.0]]))
    expected = np.log(np.exp(ratios) @ np.exp(OFFSET_PRIOR))
    assert scores.synchrony.sum() == pytest.approx(expected, abs=1e-4)


def test_faces_take_turns_and_nobody_speaks_in_a_pause_or_a_voice_over():
    rng = np.random.default_rng(3)
    sound = sound_of(rng, 750)
    first = [mouth_of(rng, sound, 0, 250, 0, 0.8), mouth_of(rng, sound, 250, 750, 0, 0)]
    second = [mouth_of(rng, sound, 0, 250, 0, 0), mouth_of(rng, sound, 250, 500, 0, 0.8)]
    a, unseen, b = attribute([first, [], second], sound, np.array([[0, 4.0], [5, 30.0]]))
    assert len(unseen.speaking) == 0
    a, b = a.speaking[:, 2], b.speaking[:, 2]
    assert a[:20].mean() > 0.9 and b[55:95].mean() > 0.9
    assert a[55:].mean() < 0.1 and b[:45].mean() < 0.1
    assert not a[20:25].any()
    assert (a[:100] + b <= 1 + 1e-9).all()
