import numpy as np
import pytest

from castlist.core.errors import CastlistError
from castlist.evaluate.pairs import evaluate_pairs
from castlist.joint.card import Card, Seen
from castlist.joint.columns import Columns
from castlist.joint.features import Features
from castlist.joint.tracks import Tracks


def columns(**cells):
    arrays = {name: np.array(values) for name, values in cells.items()}
    return Columns(len(next(iter(arrays.values()))), arrays)


def features(given, card=None):
    vectors = np.random.default_rng(0).normal(size=(2, given.rows, 4)).astype("f")
    return Features({"face": vectors[0], "voice": vectors[1]}, given, card=card)


def test_what_other_programs_write_for_a_blank_is_nobody():
    cells = ["nan", "None", "<NA>", "NA", "#N/A", "Nan"]
    given = columns(identity=cells, language=cells, nationality=cells)
    assert given.values("identity") == ["Nan"]
    assert given.cells("language")[0] == "nan"
    assert given.values("nationality") == ["NA", "Nan"]


def test_one_name_in_two_unicode_forms_is_one_person():
    given = columns(identity=["Zo\u00eb 1", "Zoe\u0308 \uff11", "Zoe 1"])
    assert given.codes("identity").tolist() == [0, 0, 1]


def test_columns_saved_as_bytes_or_upright_are_read(tmp_path):
    np.savez(
        tmp_path / "f.npz",
        face=np.eye(2),
        voice=np.eye(2),
        identity=np.array(["Zoë".encode(), b"Bo"]),
        video=np.array([["a"], ["b"]]),
    )
    given = Features.load(tmp_path / "f.npz").columns
    assert (given.cells("identity"), given.cells("video")) == (["Zoë", "Bo"], ["a", "b"])


def test_without_videos_a_track_is_one():
    given = columns(identity=list("aaaabbbb"), track=list("ppqqrrss"))
    assert Tracks.from_columns(given, labelled=False).videos.tolist() == [0, 1, 2, 3]
    assert evaluate_pairs(features(given)).sections[0].verification.positives == 16


def test_a_training_list_does_not_hide_whom_the_model_met():
    card = Card("cca", {}, 8, seen=Seen.of(columns(identity=["a"]), ()))
    test = features(columns(identity=list("aabb")), card)
    with pytest.raises(CastlistError, match="met 1 of its 2 people"):
        evaluate_pairs(test, training=Seen.of(columns(identity=["z"]), ()))
