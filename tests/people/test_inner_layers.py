"""The embedders' inner layers, from the graph through the catalog to a joint model."""

import os
import re
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from portraits import hopper

from castlist import CastlistError, Catalog
from castlist.core.arrays import unit
from castlist.faces.align import align
from castlist.faces.detect import detect
from castlist.faces.embed import embed
from castlist.joint.inputs import as_features, read_pairs
from castlist.learn.recipe import Recipe, Run
from castlist.models.folder import Models
from castlist.models.runtime import CPU, Session
from castlist.people.pairs import speaking_pairs
from castlist.people.resemblance import joint_points
from castlist.scan.photo import observe_photos
from castlist.store import inner, observations, settings
from castlist.training import speaking
from castlist.training.pairs import train_on_pairs


@pytest.fixture(scope="module")
def features(data, models):
    pairs = read_pairs(data / "pairs/train.csv")
    return as_features(pairs.take(np.arange(len(pairs)) < 12), models, jobs=1)


def outputs_alone(features, models):
    """What `embed` wrote before any table named inner layers."""
    return replace(
        features,
        vectors={
            side: features.vectors[side][:, :d] for side, d in (("face", 128), ("voice", 192))
        },
        fingerprints={side: models.fingerprint(f"{side}_embedder") for side in ("face", "voice")},
    )


def keep(catalog, features):
    model = train_on_pairs(features, Recipe(), Run())
    with catalog.database.write() as db:
        settings.put(db, "joint model", model.to_bytes())
    return model


def folder_with(model_folder, folder, change):
    shutil.copytree(model_folder, folder, copy_function=os.symlink)
    (listing := folder / "models.toml").unlink()
    listing.write_text(change((model_folder / "models.toml").read_text()))
    return folder


def test_a_layer_is_averaged_as_a_plain_mean_has_it(model_folder, tmp_path):
    exact = folder_with(model_folder, tmp_path / "m", lambda t: t.replace('int8 = "pictures"', ""))
    models = Models(exact)
    pixels, spec = np.asarray(hopper()), models.spec("face_embedder")
    crop, (layer,) = align(models, pixels, detect(models, pixels).landmarks[0]), spec.inner_layers
    graph = onnx.load(models.fetch("face_embedder"))
    graph.graph.output.append(onnx.helper.make_tensor_value_info(layer, 1, None))
    onnx.save(graph, tmp_path / "a.onnx")
    feed = {"data": crop.transpose(2, 0, 1)[None].astype("f")}
    (tensor,) = Session(tmp_path / "a.onnx", "", CPU, 1).run([layer], feed)
    expected = spec.inner_weight * unit(tensor.mean((2, 3)))
    assert embed(models, [crop]).inner == pytest.approx(expected, abs=1e-4)


def test_a_layer_that_the_graph_lacks_is_named(model_folder, tmp_path, caplog):
    folder = folder_with(model_folder, tmp_path / "m", lambda t: t.replace("conv_14_dw", "conv_41"))
    vectors, layers = embed(Models(folder), [np.zeros((112, 112, 3), np.uint8)])
    assert (vectors.shape, layers.shape) == ((1, 128), (1, 0))
    assert "no layer conv_41_relu" in caplog.text


def test_a_model_of_the_outputs_alone_still_works(features, models, talks, data):
    plain = outputs_alone(features, models)
    model = keep(talks.catalog, plain)
    for side, points in model.project(features).vectors.items():
        assert points == pytest.approx(model.project(plain).vectors[side], abs=1e-5)
    hits = talks.catalog.find(data / "pairs/train/0000.opus", within="faces")
    assert hits and {hit.match for hit in hits} == {"resemblance"}
    with pytest.raises(CastlistError, match="lack the inner layers"):
        train_on_pairs(features, Recipe(), Run()).project(plain)


def test_the_catalog_gives_the_points_that_the_files_would(features, models, talks, data):
    model, still = keep(talks.catalog, features), talks.row("still.jpg")
    (face,) = observe_photos(models, [(still.file, 1)])[0].faces
    expected = model.embed_faces(np.append(unit(face.vectors[0]), face.inner))
    with talks.catalog.database.read() as db:
        (n,) = observations.rows_in_photos(db)
        assert joint_points(db, model, "face", [n])[1][0] @ expected > 0.999
        pairs = list(speaking_pairs(db, ["face", "voice"]))
    assert {(p.faces.shape[1], p.voices.shape[1]) for p in pairs} == {(128 + 1024, 192 + 512)}
    for sample, within in (("0000.opus", "faces"), ("0000.jpg", "voices")):
        hits = talks.catalog.find(data / "pairs/train" / sample, within=within)
        assert hits and {hit.match for hit in hits} == {"resemblance"}


def test_they_stay_through_mends_and_go_with_a_forgotten_person(talks):
    def stored():
        with talks.catalog.database.read() as db:
            assert not inner.lacking(db, "face") and not inner.lacking(db, "voice")
            found = "SELECT vector FROM inner_faces UNION SELECT vector FROM inner_voices"
            return {blob for (blob,) in db.execute(found)}

    track = talks.tracks("talk.mp4")[0]
    talks.catalog.cut(track.id, (track.start + track.end) / 2)
    talks.catalog.set_speakers(talks.folder / "call.flac", 2)
    before, turn = stored(), talks.turn_at("call.flac", 7)
    with talks.catalog.database.read() as db:
        (media,) = db.execute("SELECT media FROM rows WHERE id = ?", (turn.id,)).fetchone()
        speech = observations.speech_of(db, media)
    theirs = speech.inner[(speech.windows[:, 0] < 7.5) & (speech.windows[:, 1] > 6.5)]
    talks.catalog.forget(turn.person)
    talks.catalog.forget(talks.row("still.jpg").person)
    gone = [*before - stored(), *(row.astype("<f2").tobytes() for row in theirs)]
    left = talks.catalog.path.read_bytes()
    assert len(gone) > len(theirs) + 1 and not any(blob[:64] in left for blob in gone)


def test_other_layers_are_never_mixed_in(features, talks, model_folder, tmp_path, caplog):
    model = keep(talks.catalog, features)
    folder = folder_with(
        model_folder, tmp_path / "m", lambda t: re.sub("weight = .", "weight = 9", t)
    )
    catalog = Catalog(talks.catalog.path, folder)
    assert catalog.label(talks.folder, jobs=1).decoded == 0
    catalog.set_speakers(talks.folder / "call.flac", 2)
    with catalog.database.read() as db:
        assert settings.get(db, "joint model") is None
        for kind, count in observations.counts(db).items():
            assert inner.lacking(db, kind) == count
            assert "+" not in speaking._fingerprint(db, kind)
            with pytest.raises(CastlistError, match="label --rescan"):
                joint_points(db, model, kind)
    assert "is weaker" in caplog.text


@pytest.mark.parametrize("windows", [0, 1])
def test_a_voice_with_no_windows_of_its_own_resembles_nobody(features, talks, windows):
    model, turn = keep(talks.catalog, features), talks.turn_at("call.flac", 19)
    with talks.catalog.database.write() as db:
        n, media = db.execute("SELECT n, media FROM rows WHERE id = ?", (turn.id,)).fetchone()
        speech = observations.speech_of(db, media)
        few = replace(speech, windows=speech.windows[:windows], inner=speech.inner[:windows])
        db.execute("DELETE FROM inner_voices WHERE media = ?", (media,))
        inner.put_voices(db, media, few)
        assert not inner.lacking(db, "voice")
        assert not joint_points(db, model, "voice", [n])[1].any()
        assert joint_points(db, model, "voice")[1].any()
