"""The papers' towers, and training them from pixels and sound."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from face_voice import trained
from safetensors.torch import save_file
from sklearn.metrics import roc_auc_score

from castlist.core.errors import CastlistError
from castlist.joint.card import Input
from castlist.joint.columns import Columns
from castlist.joint.inputs import as_features
from castlist.joint.model import JointModel
from castlist.joint.pair_list import PairList
from castlist.joint.signals import bands
from castlist.joint.tracks import Tracks
from castlist.learn import recipe
from castlist.learn.examples import Examples
from castlist.learn.feeding import Plan, feed
from castlist.learn.media_source import Media
from castlist.learn.towers import pair
from castlist.learn.towers.dimnet import DimNetVoice
from castlist.learn.towers.inception import inception_resnet_v1
from castlist.learn.towers.vgg import VggM, VggVox
from castlist.training.recipe_files import read_recipe


@pytest.mark.parametrize(
    ("network", "shape", "millions"),
    [
        (VggM, (3, 224, 224), 99.9),
        (VggVox, (512, 300), 16.9),
        (VggVox, (512, 100), 16.9),
        (inception_resnet_v1, (3, 160, 160), 23.6),
        (DimNetVoice, (64, 300), 3.2),
    ],
)
def test_towers_take_the_papers_inputs(network, shape, millions):
    with torch.device("meta"):
        tower = network(256).eval()
        assert tower(torch.zeros(2, *shape)).shape == (2, 256)
    assert sum(w.numel() for w in tower.parameters()) / 1e6 == pytest.approx(millions, abs=0.06)


def test_inception_names_its_weights_as_the_published_ones():
    with torch.device("meta"):
        weights = inception_resnet_v1(256).state_dict()
    assert weights["repeat_2.9.branch1.2.conv.weight"].shape == (128, 128, 7, 1)
    assert weights["mixed_6a.branch0.bn.running_var"].shape == (384,)
    assert weights["block8.conv2d.bias"].shape == (1792,)


def test_three_seconds_give_512_by_300_with_a_tone_in_its_band():
    time = np.arange(48_000) / 16_000
    sound = np.sin(2 * np.pi * 1000 * time) * (time > 1.5)
    picture = bands(sound, Input("spectrogram", 512))
    assert picture.shape == (512, 300)
    assert picture[64, [50, 250]] == pytest.approx([-1, 1], abs=0.02)
    assert bands(sound[:800], Input("log-mel", 64)).shape == (64, 100)


@pytest.fixture
def pairs(data):
    listed = PairList.read(data / "pairs/train.csv").take(np.arange(750) < 8)
    return PairList(listed.files, Columns(8, {"identity": np.arange(8)}))


def test_each_draw_is_another_view_and_a_share_is_part_of_the_whole(pairs, models):
    for side, form in (("face", Input("pixels", 32)), ("voice", Input("log-mel", 64))):
        source = Media(pairs.files[side], form, models)
        whole, part = (
            source.load(np.array([0, 0]), share, recipe.Augment(), np.random.default_rng(0))
            for share in (range(2), range(1, 2))
        )
        assert not np.allclose(whole[0], whole[1], atol=0.01)
        assert np.array_equal(whole[1:], part)


def test_workers_load_the_batches_that_this_process_would(pairs, models):
    paper = read_recipe(None, "biq-paper")
    sources = {
        side: Media(pairs.files[side], recipe.TOWER_INPUTS[tower.network], models)
        for side, tower in paper.towers.items()
    }
    examples = Examples(Tracks.from_columns(pairs.columns, labelled=True), sources)
    plans = [Plan(dict.fromkeys(sources, rows), rows) for rows in np.split(np.arange(4), 2)]
    here, there = (
        [
            batch.inputs
            for batch in feed(examples, plans, replace(paper, workers=n), np.random.default_rng(0))
        ]
        for n in (0, 1)
    )
    torch.testing.assert_close(here, there)


def test_other_faces_with_the_same_voices_are_other_examples(pairs, models):
    def digest(faces):
        files = {**pairs.files, "face": faces}
        sources = {side: Media(files[side], Input("pixels", 32), models) for side in files}
        return Examples(Tracks.from_columns(pairs.columns, labelled=True), sources).digest

    faces = pairs.files["face"]
    assert digest(faces) == digest(list(faces)) != digest(faces[::-1])


class TinyFaceTower(torch.nn.Sequential):
    def __init__(self, width):
        super().__init__(torch.nn.Conv2d(3, 16, 8, 8), torch.nn.BatchNorm2d(16), torch.nn.Flatten())
        self.embedding = torch.nn.Linear(16 * 16, width)


def test_end_to_end_overfits_and_runs_from_onnx(pairs, models, tmp_path, monkeypatch):
    """With a tiny face tower. benchmarks/face_voice_towers.py does it with the real ones."""
    monkeypatch.setitem(pair._NETWORKS, "vgg-m", TinyFaceTower)
    monkeypatch.setitem(recipe.TOWER_INPUTS, "vgg-m", Input("pixels", 32))
    torch.manual_seed(0)
    save_file(TinyFaceTower(16).state_dict(), tmp_path / "face.safetensors")
    settings = [
        *("face.network=vgg-m", f"face.weights={tmp_path / 'face.safetensors'}", "width=16"),
        *("voice.network=dimnet", "voice.pretrain=true", "pretraining.epochs=1", "start=random"),
        *("biq.samples=1", "training.epochs=20", "training.rate=2e-3", "augment.flip=false"),
    ]
    run = recipe.Run(tmp_path)
    trained(pairs, "biq", *settings, models=models, run=run).save(tmp_path / "model")
    model = JointModel.load(tmp_path / "model")
    vectors = as_features(pairs, models, model, jobs=1).vectors
    assert roc_auc_score(np.eye(8).ravel(), (vectors["face"] @ vectors["voice"].T).ravel()) > 0.85
    with pytest.raises(CastlistError, match=r"RGB crops of shape \(n, 32, 32, 3\)"):
        model.embed_faces(np.ones((2, 128)))
    wrong = f"face.weights={tmp_path / 'pretrained-voice.safetensors'}"
    with pytest.raises(CastlistError, match="does not fit vgg-m"):
        trained(pairs, "biq", *settings, wrong, models=models)
