"""The PINs and FAME benchmarks' files, and VoxCeleb's layouts."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from face_voice import castlist, trained
from sklearn.metrics import roc_auc_score

from castlist.core.errors import CastlistError, UsageError
from castlist.evaluate.listed import Benchmark
from castlist.evaluate.trial_lists import read_numbers, read_splits, read_trial_list, write_scores
from castlist.joint.card import Seen, token
from castlist.joint.columns import Columns
from castlist.joint.corpora import Corpus, person_and_video
from castlist.joint.features import Features
from castlist.joint.inputs import as_features
from castlist.joint.pair_list import PairList

MEDIA = {"voices": "00001.wav", "faces": "0007400.jpg"}


@pytest.fixture
def lists(data):
    return data / "voxceleb-lists"


def test_a_real_list_whose_labels_do_not_alternate(lists, tmp_path, capsys):
    path = lists / "veriflist_test_GNA_unseenunheard.txt.gz"
    trials = read_trial_list(path)
    faces, voices = (
        [person_and_video(f)[0] for f in side] for side in (trials.faces, trials.voices)
    )
    assert len(trials.keys) == 27_280 and not trials.same[::2].all()
    assert np.array_equal(trials.same, np.array(faces) == voices)
    splits = read_splits(lists / "identity_splits.txt")
    assert {splits[person] for person in faces + voices} == {"test"}
    distances = np.random.default_rng(0).normal(1 - trials.same).round(3)
    write_scores(tmp_path / "scores.txt", trials.keys[::-1], distances[::-1])
    castlist("evaluate", "pairs", path, "--scores", tmp_path / "scores.txt", "--json")
    auc = json.loads(capsys.readouterr().out)["sections"][0]["verification"]["auc"]
    assert auc["value"] == pytest.approx(100 * roc_auc_score(trials.same, -distances), abs=0.01)
    assert auc["low"] < auc["value"] < auc["high"]
    benchmark = Benchmark(trials, Corpus([tmp_path], tmp_path, lists / "vox1_meta.csv"))
    with pytest.raises(CastlistError, match=r"training met 1 of .* such as A\.R\._Rahman"):
        benchmark.check("unseen-unheard", Seen(people=[token("id10002")]))


def touch(root, *files):
    for file in files:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()
    return [root / file for file in files]


@pytest.mark.parametrize(
    ("sound", "frames"),
    [
        ("A.J._Buckley/{}_0000012.wav", "A.J._Buckley/{}/0007400.jpg"),
        ("id10001/{}/00012.wav", "A.J._Buckley/1.6/{}/0007400.jpg"),
    ],
)
def test_both_voxceleb_layouts(lists, tmp_path, sound, frames):
    videos = ["Y8hIVOBuels", "a_b-c_d"]
    voices = touch(tmp_path / "wav", *map(sound.format, videos))
    faces = touch(tmp_path / "faces", *map(frames.format, videos))
    corpus = Corpus([tmp_path / "wav"], tmp_path / "faces", lists / "vox1_meta.csv")
    assert corpus.voice("A.J._Buckley/a_b-c_d_0000012.wav") == voices[1]
    assert corpus.face("A.J._Buckley/a_b-c_d/0007400.jpg") == faces[1]
    castlist(
        *("list-pairs", "--voices", tmp_path / "wav", "--faces", tmp_path / "faces"),
        *("--meta", corpus.meta, "--splits", lists / "identity_splits.txt"),
        *("--hold-out", lists / "veriflist_test_random_seenheard.txt.gz"),
        *("--output", tmp_path / "pairs.csv"),
    )
    pairs = PairList.read(tmp_path / "pairs.csv")
    assert pairs.files == {"face": [face.parent for face in faces], "voice": voices}
    assert pairs.columns.cells("video") == videos
    assert pairs.columns.cells("split") == ["seen-heard", "train"]
    assert pairs.columns.values("nationality") == ["Ireland"]


def test_a_video_that_also_shows_a_test_person_is_not_trained_on(lists, tmp_path):
    folders = ["A.J._Buckley/own", "A.J._Buckley/shared", "A.R._Rahman/shared"]
    touch(tmp_path, *(f"{side}/{f}/{name}" for f in folders for side, name in MEDIA.items()))
    castlist(
        *("list-pairs", "--voices", tmp_path / "voices", "--faces", tmp_path / "faces"),
        *("--splits", lists / "identity_splits.txt", "--output", tmp_path / "pairs.csv"),
    )
    splits = PairList.read(tmp_path / "pairs.csv").columns.cells("split")
    assert splits == ["train", "seen-heard", "test"]


def test_mavceleb_has_a_folder_for_each_language(tmp_path):
    touch(tmp_path, "voices/id0001/Urdu/abc/00001.wav", "faces/id0001/Urdu/abc/000000100.jpg")
    (row,) = Corpus([tmp_path / "voices"], tmp_path / "faces").pairs()
    assert (row["identity"], row["language"], row["video"]) == ("id0001", "Urdu", "abc")
    assert Path(row["face"]) == tmp_path / "faces/id0001/Urdu/abc"


def test_fame_scores_every_trial(data, model_folder, tmp_path, capsys):
    random = np.random.default_rng(0)
    vectors = {"face": random.normal(size=(9, 128)), "voice": random.normal(size=(9, 192))}
    trained(Features(vectors, Columns(9, {})), "cca").save(tmp_path / "model")
    for name in ("0000.jpg", "0000.opus", "0100.jpg"):
        shutil.copy(data / "pairs/test" / name, tmp_path)
    touch(tmp_path, "empty.jpg")
    trials, scores = tmp_path / "English_test.txt", tmp_path / "sub_score_English_heard.txt"
    trials.write_text("a 0000.opus 0000.jpg\r\nb 0000.opus empty.jpg\r\nc 0000.opus 0100.jpg\r\n")
    call = ["evaluate", "pairs", trials, "--joint", tmp_path / "model", "--models", model_folder]
    with pytest.raises(UsageError, match="no labels"):
        castlist(*call)
    castlist(*call, "--write-scores", scores)
    a, b, c = read_numbers(scores, "abc")
    assert b == pytest.approx(2**0.5) and a != c
    (truth := tmp_path / "truth.txt").write_text(
        f"a {int(a < c)}\nc {int(c < a)}\nb {int(b < max(a, c))}"
    )
    castlist("evaluate", "pairs", trials, "--scores", scores, "--truth", truth, "--json")
    auc = json.loads(capsys.readouterr().out)["sections"][0]["verification"]["auc"]
    assert auc == {"value": 100, "low": None, "high": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a 1\nb nan", "line 2 should"), ("a 1\na 2", "second value"), ("a 1", "such as b")],
)
def test_a_bad_score_file_says_where(tmp_path, text, message):
    (tmp_path / "scores.txt").write_text(text)
    with pytest.raises(CastlistError, match=message):
        read_numbers(tmp_path / "scores.txt", "ab")


@pytest.mark.parametrize(
    ("folder", "seen", "outcome"),
    [
        ("id0001/Urdu/abc", Seen(people=[token("id0001")]), "met 1 of its 1 people"),
        ("id0002/Urdu/abc", Seen(videos=[token("abc")]), "met 1 of its 1 videos"),
        ("id0002/Urdu/new", Seen([token("id0001")], [token("abc")]), ["people", "videos"]),
        ("test/Urdu", Seen([token("test")], [token("Urdu")]), []),
    ],
)
def test_a_fame_list_is_checked_by_whatever_its_paths_tell(tmp_path, folder, seen, outcome):
    (path := tmp_path / "list.txt").write_text(f"a v1/voices/{folder}/1.wav faces/{folder}/1.jpg")
    benchmark = Benchmark(read_trial_list(path), Corpus([tmp_path], tmp_path))
    if isinstance(outcome, str):
        with pytest.raises(CastlistError, match=outcome):
            benchmark.check("unseen-unheard", seen)
    else:
        assert benchmark.check("unseen-unheard", seen) == outcome


def test_a_renamed_copy_of_a_training_recording_is_known(data, models, model_folder, tmp_path):
    source = data / "pairs/train"
    files = {"face": [source / "0000.jpg"], "voice": [source / "0000.opus"]}
    pair, random = PairList(files, Columns(1, {})), np.random.default_rng(0)
    vectors = {
        side: np.vstack([rows, random.normal(size=(8, rows.shape[1]))])
        for side, rows in as_features(pair, models).vectors.items()
    }
    trained(Features(vectors, Columns(9, {})), "cca").save(tmp_path / "model")
    copy = shutil.copy(source / "0000.opus", tmp_path / "a.opus")
    shutil.copy(source / "0100.jpg", tmp_path / "a.jpg")
    (trials := tmp_path / "list.txt").write_text("key a.opus a.jpg")
    with pytest.raises(CastlistError, match="training met 1 of its recordings"):
        castlist(
            *("evaluate", "pairs", trials, "--joint", tmp_path / "model"),
            *("--models", model_folder, "--write-scores", tmp_path / "scores.txt"),
        )
    assert not (tmp_path / "scores.txt").exists()
    # Towers have no vectors before training, and know a recording by its sound data.
    copied, other = replace(pair, files={"voice": [copy, source / "0100.opus"]}).clips()
    assert pair.clips() == [copied] != [other]
