"""The closed forms, and saving and using a joint model."""

import json

import numpy as np
import pytest
import scipy.linalg
from face_voice import mavceleb, trained
from sklearn.metrics import adjusted_rand_score

from castlist import CastlistError, JointModel
from castlist.core.arrays import unit
from castlist.joint.cca import Cca
from castlist.joint.features import Features
from castlist.joint.recurrence import recurring_people


def test_weighted_ridge_cca_solves_the_eigenproblem():
    random = np.random.default_rng(0)
    faces, counts = random.normal(size=(50, 5)), random.integers(1, 4, 50)
    voices = faces[:, :4] @ random.normal(size=(4, 4)) + random.normal(size=(50, 4))
    covariance = np.cov(np.hstack([faces, voices]).repeat(counts, 0).T, bias=True)
    ff, vv = (
        c + 0.1 * c.trace() * np.eye(len(c)) for c in (covariance[:5, :5], covariance[5:, 5:])
    )
    fv = covariance[:5, 5:]
    values, directions = scipy.linalg.eigh(fv.T @ np.linalg.solve(ff, fv), vv)
    found = Cca(faces, voices, counts).solve(0.1)
    assert found.strengths == pytest.approx((values[::-1] / values[-1]) ** 0.5, abs=1e-5)
    assert abs(found.voice) == pytest.approx(abs(directions[:, ::-1]), abs=1e-4)


def test_a_blend_has_the_mean_of_its_members_scores():
    faces, voices = np.random.default_rng(0).normal(size=(2, 40, 6))
    cca, settings = Cca(faces, voices, np.ones(40)), [(0.01, 1), (0.3, 0.5), (0.3, 2)]
    members = [cca.matrices(cca.solve(ridge), power) for ridge, power in settings]
    face, voice = cca.blend(settings, 12)
    assert face @ voice.T == pytest.approx(np.mean([f @ v.T for f, v in members], 0), abs=1e-5)
    assert (faces @ face).var(0).sum() == pytest.approx(1, abs=1e-5)


def test_recurring_people_are_found_without_labels(data):
    features = Features.load(data / "mavceleb/v1.npz")
    vectors = {side: unit(rows) for side, rows in features.vectors.items()}
    found = recurring_people(vectors, features.columns.codes("video"), np.random.default_rng(0))
    assert adjusted_rand_score(features.columns.codes("identity"), found) > 0.9


@pytest.fixture(scope="module")
def model(data):
    return trained(mavceleb(data)[0], "default")


def test_saved_and_stored_models_give_the_same_vectors(model, data, tmp_path):
    faces = mavceleb(data)[1].vectors["face"]
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert "id0002" not in (tmp_path / "model.json").read_text()
    for again in (JointModel.load(str(tmp_path)), JointModel.from_bytes(model.to_bytes())):
        assert again.fingerprint == model.fingerprint
        assert again.embed_faces(faces) == pytest.approx(model.embed_faces(faces), abs=1e-5)
    assert model.embed_faces(3 * faces[0]) == pytest.approx(model.embed_faces(faces)[0], abs=1e-5)
    assert len(model.embed_faces(faces[:0])) == 0


def test_another_embedders_vectors_are_refused(model, data):
    test = mavceleb(data)[1]
    with pytest.raises(CastlistError, match=r"fingerprint facenet, .* another model, sface"):
        model.embed_faces(test.vectors["face"], "sface")
    with pytest.raises(CastlistError, match="vectors of width 32"):
        model.embed_voices(test.vectors["face"])
    with pytest.raises(CastlistError, match="already"):
        model.project(model.project(test))


def test_a_damaged_or_newer_model_is_refused(model, tmp_path):
    with pytest.raises(CastlistError, match="is not a joint model"):
        JointModel.load(tmp_path)
    model.save(tmp_path)
    (tmp_path / "voice.safetensors").write_bytes((tmp_path / "face.safetensors").read_bytes())
    with pytest.raises(CastlistError, match=r"voice\.safetensors is damaged"):
        JointModel.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(CastlistError, match="format 2"):
        JointModel.load(tmp_path)
    with pytest.raises(CastlistError, match="cannot be used"):
        JointModel.from_bytes(b"not a model")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"voice": [[1, 1], [np.nan, 1], [1, 1]]}, "`voice` has NaN or infinity in 1 of 3 .*: 1"),
        ({"face": np.zeros((3, 2))}, "`face` has only zeros"),
        ({"face": np.ones(3)}, "rows of numbers"),
        ({"voice": np.ones((2, 2))}, "`voice` has 2 rows"),
        ({"video": ["a"]}, "`video` has 1 rows"),
        ({"video": np.array(["a", "b", None])}, "astype"),
        ({"format_version": 9}, "format 9"),
    ],
)
def test_bad_features_say_what_is_wrong(tmp_path, change, message):
    np.savez(tmp_path / "a.npz", **{"face": np.ones((3, 2)), "voice": np.ones((3, 2)), **change})
    with pytest.raises(CastlistError, match=message):
        Features.load(tmp_path / "a.npz")
