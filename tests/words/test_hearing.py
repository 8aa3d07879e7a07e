"""Listening and transcribing, with the real Whisper on a real call to a bank."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conversations import Conversation, music, noise
from fastapi.testclient import TestClient
from tagging import ThisProcess

from castlist import CastlistError, Catalog
from castlist.core.span import Span
from castlist.core.text import Word
from castlist.media.audio import RATE, read_audio
from castlist.review.server import application
from castlist.scan import hearing
from castlist.words.features import log_mel
from castlist.words.recognise import Manner, Stretch, recognise


@pytest.fixture(scope="module", autouse=True)
def heard():
    """Each call of the recogniser. What it has heard once comes from memory."""
    calls, known = [], {}

    def remembering(models, stretches, manner):
        calls.append(stretches)
        if (key := repr(([each.speech for each in stretches], manner))) not in known:
            known[key] = recognise(models, stretches, manner)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        for module in ("run", "transcribing"):
            patch.setattr(f"castlist.scan.{module}.LocalPool", ThisProcess)
        patch.setattr(hearing, "recognise", remembering)
        yield calls


@pytest.fixture(scope="module")
def scanned(data, model_folder, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("call") / "live/tapes").mkdir(parents=True)
    shutil.copyfile(data / "conversations/harper-0002f70f.flac", folder / "0001.flac")
    Catalog(folder.parent / "castlist.db", model_folder).label(folder)
    return folder, shutil.copytree(folder.parent, folder.parents[1] / "kept")


@pytest.fixture
def call(scanned, model_folder, heard, monkeypatch):
    """The catalog and its folder, before any listening."""
    folder, kept = scanned
    shutil.rmtree(folder.parent)
    shutil.copytree(kept, folder.parent)
    catalog = Catalog(folder.parent / "castlist.db", model_folder)
    catalog.label(folder)
    monkeypatch.delenv("CASTLIST_LISTEN")
    heard.clear()
    return catalog, folder


def at(catalog, second):
    return next(row for row in catalog.rows() if row.start < second < row.end)


def said(catalog, folder):
    return " ".join(line.text for line in catalog.transcript(next(folder.glob("*.flac"))))


def test_label_names_both_by_ear_once_but_not_surely(call, heard, tmp_path):
    catalog, folder = call
    catalog.label(folder)
    assert (at(catalog, 39).name, at(catalog, 43).name) == ("Elizabeth", "Patricia Brown")
    assert max(row.confidence for row in catalog.rows()) < 0.9
    catalog.export("txt", tmp_path)
    assert not [path for path in tmp_path.rglob("*.txt") if "debit" in path.read_text()]
    (folder / "0001.flac").rename(folder / "0002.flac")
    catalog.label(folder, rescan=True)
    assert at(catalog, 43).name == "Patricia Brown" and len(heard) == 1


def test_the_evidence_plays_the_moment(call):
    catalog, folder = call
    catalog.label(folder)
    page = TestClient(application(catalog, "token"), "http://127.0.0.1")
    address = f"/token/api/rows/{at(catalog, 39).id}/evidence/%d/sound"
    played = np.frombuffer(page.get(address % 0).content[44:], "<i2")
    assert 2.5 < len(played) / RATE < 3.5 and page.get(address % 1).status_code == 409


def test_a_spelling_that_comes_later_is_taken(call, data):
    catalog, folder = call
    catalog.label(folder)
    shutil.copy(next((data / "readers").glob("2033-*")), folder / "0002.opus")
    (folder / "0002.txt").write_text("A story. Recorded by Patricia Browne.")
    catalog.label(folder, listen=False)
    assert at(catalog, 43).name == "Patricia Browne"


@pytest.mark.parametrize("why", ["off", "subtitles", "named", "no model"])
def test_label_does_not_listen(call, heard, why, model_folder, caplog):
    catalog, folder = call
    if why == "off":
        catalog.label(folder, listen=False)
    elif why == "subtitles":
        (folder / "0001.vtt").write_text("WEBVTT\n\n00:04.000 --> 00:06.000\nHello.\n")
    elif why == "named":
        for number, person in enumerate(catalog.people()):
            catalog.name(person.id, "Ada " + "OU"[number] + "ki")
    else:
        catalog = Catalog(
            catalog.path,
            shutil.copytree(
                model_folder,
                folder.parent / "released",
                ignore=lambda *_: ["openai", "dlib", "bert"],
                copy_function=lambda a, b: Path(b).symlink_to(a),
            ),
        )
    assert not catalog.label(folder).problems and not heard
    assert caplog.text.count("Not listening for names") == (why == "no model")


def test_transcribe_gives_timed_words_in_place_of_fragments(call, heard):
    catalog, folder = call
    catalog.label(folder)
    assert catalog.transcribe().languages == {folder / "0001.flac": "en"}
    assert said(catalog, folder).count("I lost my debit card") == 1
    words = [w for line in catalog.transcript(folder / "0001.flac") for w in line.words]
    assert next(w for w in words if w.text == "Which").span.start == pytest.approx(23.6, abs=0.3)
    assert catalog.transcribe(said="debit card", language="EN-gb").already and len(heard) == 2
    with pytest.raises(CastlistError, match="no language 'english'"):
        catalog.transcribe(language="english")


def test_transcribe_resumes_where_it_was_stopped(call, heard, monkeypatch, tmp_path):
    catalog, folder = call
    monkeypatch.setattr("castlist.scan.transcribing._A_CALL", 14.0)

    working = hearing.recognise

    def failing(models, stretches, manner):
        if stretches[0].speech[0].start > 20:
            raise OSError("the disk was pulled out")
        return working(models, stretches, manner)

    with monkeypatch.context() as patch:
        patch.setattr(hearing, "recognise", failing)
        stopped = catalog.transcribe()
    assert stopped.problems and not stopped.languages
    catalog.export("txt", tmp_path)
    assert not [path for path in tmp_path.rglob("*.txt") if "debit" in path.read_text()]
    heard.clear()
    assert catalog.transcribe().languages
    assert all(stretch.speech[0].start > 20 for (stretch,) in heard)
    assert said(catalog, folder).count("Elizabeth") == said(catalog, folder).count("great day") == 1


def test_a_file_that_is_not_as_it_was_scanned_is_not_transcribed(call, data, heard):
    catalog, folder = call
    shutil.copyfile(data / "conversations/ami-ES2004a.flac", folder / "0001.flac")
    done = catalog.transcribe()
    assert len(done.problems) == 1 and not done.languages and not heard


def test_forget_and_remove_reach_the_words(call):
    catalog, folder = call
    catalog.transcribe()
    assert b"Patricia" in catalog.path.read_bytes()
    catalog.forget("Patricia Brown")
    for _ in range(2):
        stored = catalog.path.read_bytes().lower()
        assert [word for word in (b"patricia", b"brown", b"debit") if word in stored] == []
        assert "How can I help you" in said(catalog, folder)
        catalog.label(folder, rescan=True)
        assert catalog.transcribe().already
    catalog.remove(folder)
    assert b"elizabeth" not in catalog.path.read_bytes().lower()


@pytest.mark.parametrize("sound", [noise, music])
def test_what_is_taken_for_speech_but_is_none_gives_no_words(models, sound, tmp_path):
    made = Conversation(0.1 * sound(np.random.default_rng(0), 10 * RATE), [])
    stretch = Stretch(made.save(tmp_path / "a.wav"), [Span(0, 10)])
    assert recognise(models, [stretch], Manner(1, "en", ["Ada Okafor"]))[0].words == []


def test_speech_that_is_skipped_twice_is_heard_alone(models, monkeypatch, tmp_path):
    def last_clip(whisper, windows, languages, manner):
        ends = (window.frames / 100 - 0.6 for window in windows)
        return [[Word(" so", Span(end - n - 1, end - n), 1) for n in (3, 2, 1, 0)] for end in ends]

    monkeypatch.setattr("castlist.words.recognise._decoded", last_clip)
    path = Conversation(0.1 * noise(np.random.default_rng(0), 20 * RATE), []).save(tmp_path / "a")
    speech = [Span(1, 5), Span(8, 12), Span(15, 19)]
    (found,) = recognise(models, [Stretch(path, speech)], Manner(1, "en", seconds=20))
    assert [sum(bool(w.span.overlap(s)) for w in found.words) for s in speech] == [4, 4, 4]


def test_the_spectrogram_is_that_of_transformers(data):
    from transformers import WhisperFeatureExtractor

    samples = read_audio(data / "conversations/gecko.mp3", Span(0, 5)).samples
    theirs = WhisperFeatureExtractor()(samples, sampling_rate=RATE).input_features[0]
    assert np.allclose(log_mel(samples, 80), theirs, atol=2e-3)
