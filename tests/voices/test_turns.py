"""Diarisation: on real recordings, and on made-up voices to vary the size and the embedder."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from conversations import conversation, phone_in, read_readers, telephone
from speakers import annotation, measure, read_meetings

from castlist.core.arrays import unit
from castlist.core.calibration import Calibration
from castlist.core.observations import Speech
from castlist.core.span import Span
from castlist.media.audio import read_clip
from castlist.voices.diarise.speakers import best_path
from castlist.voices.diarise.turns import diarise, voice_vector, without
from castlist.voices.diarise.voiceprints import voiceprints
from castlist.voices.speech import find_speech, join_speech


def made_up(labels, width=192, offset=0.0, fade=1.0, alike=0.0):
    """A window of 1.5 s for each label, from an embedder whose vectors share `offset`."""
    rng = np.random.default_rng(0)

    def directions(count):
        return unit(rng.normal(size=(count, width)))

    centre, family = directions(2)
    voices = unit(directions(max(labels) + 1) + alike * family)
    noise = np.sqrt(fade / 1.5)
    vectors = voices[labels] + noise * directions(len(labels)) + offset * centre
    decoys = unit(directions(6) + noise * directions(6) + offset * centre)
    windows = 1.5 * (np.arange(len(labels))[:, None] + [0, 1])
    return Speech(windows, windows, vectors.astype("f2"), decoys @ unit(vectors).mean(axis=0))


def speakers_of(speech, count=None, calibration=None):
    turns = diarise(speech, calibration, count)
    starts = [turn.span.start for turn in turns]
    return [turns[i - 1].speaker for i in np.searchsorted(starts, speech.windows.mean(axis=1))]


def test_meetings(models, data):
    result = measure(models, read_meetings(data / "meetings"))
    assert result["files"] == 10
    assert result["der"] <= 27
    assert result["der_with_collar_without_overlap"] <= 9.4


def test_a_spliced_conversation(models, data):
    from pyannote.core import Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate

    made = conversation(read_readers(data / "readers", each=1), 6, seed=1)
    speech = find_speech(models, made.samples)
    for count in (None, 6):
        found = annotation((turn.span, turn.speaker) for turn in diarise(speech, None, count))
        assert len(found.labels()) == 6
        everything = Timeline([Segment(0, 999)])
        assert DiarizationErrorRate()(annotation(made.turns), found, uem=everything) <= 0.05


def test_short_clips_of_one_person_have_one_speaker(models, data):
    clips = sorted(data.glob("talking/*/*"))[::6]
    found = [diarise(find_speech(models, read_clip(clip)), None) for clip in clips]
    assert [{turn.speaker for turn in turns} for turns in found] == [{0}] * 8


@pytest.mark.parametrize("clip", ["S01E03_069", "S03E10_030", "S04E14_036"])
def test_a_few_seconds_of_two_people_are_not_one_in_noise(models, data, clip):
    speech = find_speech(models, read_clip(data / f"drama/clips/context-{clip}_c.mp4"))
    assert [turn.speaker for turn in diarise(speech, None)] == [0, 1]


def test_each_turn_of_a_call_is_one_persons(models, data):
    truth = (data / "conversations/truth/harper-0002f70f.rttm").read_text().splitlines()
    said = [(float(r[3]), float(r[4]), r[7]) for r in map(str.split, truth)]
    speech = find_speech(models, read_clip(data / "conversations/harper-0002f70f.flac"))
    assert {
        (turn.speaker, who)
        for turn in diarise(speech, None)
        for start, length, who in said
        if turn.span.overlap(Span(start, start + length)) > 0.2
    } == {(0, "agent"), (1, "caller")}


def test_one_phrase_of_a_caller_makes_no_speaker(models, data):
    made, _ = phone_in(read_readers(data / "readers"), 7000, line=lambda x: telephone(x, 1))
    assert len({turn.speaker for turn in diarise(find_speech(models, made.samples), None)}) == 5


@pytest.mark.parametrize(
    "embedder", [{}, {"width": 512}, {"offset": 1.0}, {"offset": 4.0}, {"fade": 3.0}, {"fade": 0.2}]
)
@pytest.mark.parametrize("people", [1, 2, 7])
def test_no_setting_depends_on_the_embedder(embedder, people):
    labels = np.tile(np.repeat(range(people), 4), 3).tolist()
    assert speakers_of(made_up(labels, **embedder)) == labels


def test_the_makers_threshold_bounds_the_decoys():
    labels = [0] * 6 + [1] * 6
    speech = replace(made_up(labels, offset=0.5), decoys=np.array([0.9]))
    assert speakers_of(speech) != labels
    assert speakers_of(speech, calibration=Calibration("cosine", 0.25)) == labels


def test_a_given_number_of_speakers_is_kept_to():
    labels = np.tile(np.repeat(range(3), 5), 3).tolist()
    twins = made_up(labels, alike=1.7, fade=0.5)
    assert set(speakers_of(twins)) == {0}
    assert speakers_of(twins, 3) == labels
    for count in (1, 2, 5):
        assert set(speakers_of(made_up(labels), count)) == set(range(count))
    assert speakers_of(made_up([0, 0]), 5) == [0, 1]


def test_ten_hours_in_bounded_memory():
    rng = np.random.default_rng(0)
    guests = np.arange(4000) // 200 + 1
    labels = np.repeat(np.where(rng.random(4000) < 0.3, 0, guests), 6)
    speech = made_up(labels)
    tracemalloc.start()
    found = speakers_of(speech)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert speech.windows[-1, 1] == 36_000
    assert len(set(found)) == len(set(zip(found, labels, strict=True))) == 21
    assert peak < 100e6


def test_no_speech_and_one_window():
    assert diarise(join_speech([]), None) == []
    assert [turn.span for turn in diarise(made_up([0]), None, 2)] == [Span(0, 1.5)]


def test_turns_close_short_pauses():
    speech = made_up([0, 0, 0, 0, 1, 1, 1, 1])
    speech.windows[:] += np.array([0, 1, 1, 5, 4.5, 4.5, 4.5, 4.5])[:, None]
    assert [(*turn.span, turn.speaker) for turn in diarise(speech, None)] == [
        (0, 5.5, 0),
        (9.5, 10.5, 0),
        (10.5, 16.5, 1),
    ]


def with_segments(labels, *segments):
    return replace(made_up(labels), segments=np.array(segments, float))


def test_a_second_voice_is_the_speaker_that_it_is_when_alone():
    speech = with_segments(
        [0] * 4 + [1] * 4 + [2] * 4,
        *[(0.2, 6, 0, -1), (6, 12, 1, -1), (12, 14, 2, -1), (14, 15, 0, 2), (15, 18.5, 2, -1)],
    )
    assert [(*turn.span, turn.speaker) for turn in diarise(speech, None)] == [
        (0.2, 6, 0),
        (6, 12, 1),
        (12, 18.5, 2),
        (14, 15, 0),
    ]


def test_a_second_voice_that_is_never_alone_makes_no_speaker():
    speech = with_segments([0] * 6, (0, 4, 0, -1), (4, 5, 0, 1), (5, 9, 0, -1))
    assert [(*turn.span, turn.speaker) for turn in diarise(speech, None)] == [(0, 9, 0)]


@pytest.mark.parametrize(("host", "guest", "end"), [(1, (0, 2), 6), (0, (3, 4), 10)])
def test_a_second_voice_is_not_one_that_the_segmenter_hears_to_be_silent(host, guest, end):
    """In the first case all three are of one passage, and so are three people."""
    segments = (0, 6, host, -1), (6, 10, *guest), (10, 12, guest[0], -1)
    turns = diarise(with_segments([0] * 4 + [1] * 4, *segments), None)
    assert [(*turn.span, turn.speaker) for turn in turns] == [(0, end, 0), (6, 12, 1)]


def test_speech_that_the_segmenter_misses_is_kept():
    speech = with_segments([0] * 4 + [1] * 4, (0, 6, 0, -1))
    assert [turn.span for turn in diarise(speech, None)] == [(0, 6), (6, 12)]


def test_a_voice_vector_all_but_leaves_out_overlap():
    speech = with_segments([0, 1], (0, 1.5, 0, -1), (1.5, 3, 0, 1))
    assert voice_vector(speech, [Span(0, 3)]) @ unit(speech.vectors[0].astype(float)) > 0.99
    assert without(speech, [Span(1, 2)]).segments[:, :2].tolist() == [[0, 1], [2, 3]]


def test_likeness_is_the_mean_over_pairs_of_windows():
    speech, floor = made_up([0, 0, 0, 1, 1], offset=1.0), 0.3
    speech.windows[:, 1] -= [0, 0.3, 0.6, 0.2, 0]
    prints = voiceprints(speech.windows, speech.vectors, floor)
    points, weights = unit(speech.vectors.astype(float)), prints.weights
    voice = weights / (weights + 1)

    def pair(i, j):
        return (points[i] @ points[j] - floor) / (1 - floor) / np.sqrt(voice[i] * voice[j])

    pairs = list(itertools.product([0, 1, 2], [3, 4]))
    mean = np.average([pair(*p) for p in pairs], weights=[weights[list(p)].prod() for p in pairs])
    pooled = prints.pooled(np.array([0, 0, 0, 1, 1]))
    assert pooled.likeness(pooled)[0, 1] * np.sqrt(pooled.coherence().prod()) == pytest.approx(mean)
    assert prints.selves == pytest.approx([pair(i, i) * weights[i] ** 2 for i in range(5)])


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_is_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    odds, costs = rng.normal(size=(5, 3)), rng.random(4) * 2

    def total(path):
        return odds[range(5), path].sum() - costs @ (np.diff(path) != 0)

    assert tuple(best_path(odds, costs)) == max(itertools.product(range(3), repeat=5), key=total)


def test_a_voice_vector_weighs_windows_by_their_time_in_the_spans():
    speech = made_up([0, 1, 2, 3])
    points = unit(speech.vectors.astype(float))
    expected = unit(0.5 * points[0] + 1.5 * points[1] + 0.25 * points[3])
    assert voice_vector(speech, [Span(5, 5.25), Span(1, 3)]) == pytest.approx(expected, abs=1e-5)
    assert not voice_vector(speech, [Span(50, 60)]).any()


def test_without_leaves_no_window_that_touches_the_spans():
    speech = made_up([0, 1, 2, 3])
    left = without(speech, [Span(1.5, 3.5)])
    assert left.windows.tolist() == [[0, 1.5], [4.5, 6]]
    assert left.regions.tolist() == [[0, 1.5], [3.5, 4.5], [4.5, 6]]
    assert (left.vectors == speech.vectors[[0, 3]]).all()
