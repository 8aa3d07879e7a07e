"""Finding and embedding speech, with real models."""

from dataclasses import replace
from itertools import product

import kaldi_native_fbank as kaldi
import numpy as np
import pytest
from conversations import music, noise, read_readers, sounding

from castlist.core.arrays import unit
from castlist.core.errors import UnreadableError
from castlist.core.span import Span
from castlist.media.audio import RATE
from castlist.voices import detect, embed
from castlist.voices.embed import embed_clips
from castlist.voices.features import FilterBank, log_mel
from castlist.voices.speech import MARGIN, find_speech, join_speech

BANK = FilterBank(rate=16000, scale=32768, bins=80, frame_ms=25, shift_ms=10, window="povey")


@pytest.fixture(scope="module")
def readers(data):
    return read_readers(data / "readers", each=2)


@pytest.fixture(scope="module")
def utterance(readers):
    return readers["1688"][0]


@pytest.mark.parametrize("window", ["povey", "hamming"])
def test_filter_banks_are_kaldis(window):
    bank, samples = replace(BANK, window=window), 0.1 * noise(np.random.default_rng(0), 3 * RATE)
    samples[:RATE] = 0
    online = kaldi.OnlineFbank(bank.options())
    online.accept_waveform(RATE, samples * 32768)
    online.input_finished()
    expected = np.stack([online.get_frame(frame) for frame in range(online.num_frames_ready)])
    np.testing.assert_allclose(log_mel(samples, bank), expected, atol=5e-3)


def test_the_detector_in_lanes_agrees_with_a_plain_loop(models, utterance):
    session, state, expected = models.session("speech_detector"), np.zeros((2, 1, 128), "f4"), []
    padded = np.pad(utterance, (64, 511))
    for first in range(0, len(utterance), 512):
        feed = {"input": padded[None, first : first + 576], "state": state, "sr": np.array(RATE)}
        output, state = session.run(None, feed)
        expected.append(output[0, 0])
    assert len(utterance) > 12 * RATE  # so that there is more than one lane
    found = detect.speech_probabilities(models, utterance)
    assert np.mean((found > 0.5) == (np.array(expected) > 0.5)) > 0.97


def test_regions_need_a_peak_and_survive_a_dip():
    detector = detect.Detector(rate=16000, frame=512, context=64, on=0.5, off=0.35)
    weak, strong, quiet = [0.4] * 10, [0.9] * 10, [0.0] * 20
    probabilities = np.array([*weak, *quiet, *strong, 0.1, *strong, *weak, *quiet, 0.9, *quiet])
    assert detect.speech_regions(probabilities, detector).tolist() == [[28, 63]]


@pytest.mark.parametrize("gain", [1, 0.003])
def test_speech_is_found_however_quiet(models, readers, gain):
    spoken = readers["2414"][0]
    speech = find_speech(models, gain * np.pad(spoken, 2 * RATE), start=100)
    edges = speech.regions[0, 0], speech.regions[-1, 1]
    assert edges == pytest.approx(np.add(sounding(spoken), 102), abs=0.35)
    assert np.diff(speech.windows).sum() == pytest.approx(np.diff(speech.regions).sum())


@pytest.mark.parametrize("sound", [music, noise, lambda rng, count: np.zeros(count, np.float32)])
@pytest.mark.parametrize("count", [0, 100, 6 * RATE])
def test_music_noise_and_silence_are_not_speech(models, sound, count):
    speech = find_speech(models, 0.1 * sound(np.random.default_rng(0), 6 * RATE)[:count])
    assert speech.regions.shape == speech.windows.shape == (0, 2)


def tune(pitch, drone, seconds=6):
    """Struck notes of a pentatonic scale, whose first the detector takes for a word."""
    times = np.arange(seconds * RATE) / RATE
    beat, since = np.divmod(times, 0.4)
    notes = pitch * 2 ** (np.array([0, 4, 9, 2, 7])[beat.astype(int) % 5] / 12)
    struck = np.sin(2 * np.pi * notes * since) * np.exp(-11 * since)
    return np.float32(0.2 * struck + 0.1 * np.sin(2 * np.pi * drone * times))


def test_the_first_notes_of_a_tune_are_not_speech(models):
    detector = models.preprocessing("speech_detector", detect.Detector)
    fooled = 0
    for pitch, drone, silence in product([196, 247, 330], [0, 98, 123], [0, RATE]):
        samples = np.pad(tune(pitch, drone), (silence, 0))
        fooled += detect.speech_probabilities(models, samples).max() > detector.on
        assert not len(find_speech(models, samples).regions), (pitch, drone, silence)
    assert fooled >= 3


@pytest.mark.parametrize("seconds", [0.6, 3])
def test_a_word_or_a_sentence_over_music_is_speech(models, readers, seconds):
    utterance = readers["2414"][0]
    start = round(sounding(utterance)[0] * RATE)
    words, samples = utterance[start : start + round(seconds * RATE)], tune(247, 123)
    samples *= utterance.std() / samples.std() / 3
    samples[2 * RATE : 2 * RATE + len(words)] += words
    heard = np.clip(find_speech(models, samples).regions, 2, 2 + seconds)
    assert np.diff(heard).sum() > 0.7 * seconds


def test_chunks_join_into_the_speech_of_the_whole(models, utterance):
    whole = find_speech(models, utterance)
    first = find_speech(models, utterance[: int((6 + MARGIN) * RATE)], 0, Span(0, 6))
    last = find_speech(models, utterance[int((6 - MARGIN) * RATE) :], 6 - MARGIN, Span(6, 99))
    joined = join_speech([first, join_speech([]), last])
    assert np.diff(joined.regions).sum() == pytest.approx(np.diff(whole.regions).sum(), abs=0.5)
    assert np.diff(joined.windows).sum() == pytest.approx(np.diff(whole.windows).sum(), abs=1.5)
    assert len(joined.vectors) == len(joined.windows)
    assert np.diff(whole.windows).max() < 2.01

    cosines = unit(whole.vectors) @ unit(whole.vectors).T
    assert whole.decoys.mean() < np.diag(cosines, 1).mean() - 0.2


def test_each_readers_nearest_clip_is_their_own(models, readers):
    clips = [clip[: 2 * RATE] for own in readers.values() for clip in own]
    vectors = unit(embed_clips(models, clips))
    nearest = (vectors @ vectors.T - 2 * np.eye(len(clips))).argmax(axis=1)
    assert np.mean(nearest == np.arange(len(clips)) ^ 1) >= 0.9
    assert unit(embed_clips(models, clips[3:4]))[0] == pytest.approx(vectors[3], abs=1e-4)


def test_clips_of_any_length(models, utterance, monkeypatch):
    monkeypatch.setattr(embed, "_LONGEST", 2 * RATE)
    halves = np.split(utterance[: 3 * RATE], 2)
    tiny, long, *parts = embed_clips(models, [utterance[:50], utterance[: 3 * RATE], *halves])
    assert np.isfinite(tiny).all()
    assert long == pytest.approx(np.mean(parts, axis=0), abs=1e-4)
    with pytest.raises(UnreadableError, match="no sound"):
        embed_clips(models, [utterance[:0]])
