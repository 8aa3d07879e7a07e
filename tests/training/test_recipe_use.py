import numpy as np
import pytest
import torch

from castlist.core.errors import CastlistError, UsageError
from castlist.joint.tracks import Tracks
from castlist.learn.examples import Examples, Vectors
from castlist.learn.joint_tasks import PretrainingTask
from castlist.learn.schedule import Training
from castlist.learn.towers.pair import TowerPair
from castlist.learn.trainer import train
from castlist.training.recipe_files import read_recipe

VECTORS = Vectors(np.random.default_rng(0).normal(size=(16, 6)))
SOURCES = {"face": VECTORS, "voice": VECTORS}


@pytest.mark.parametrize(
    ("method", "setting", "message"),
    [
        ("biq", "pins.mining=random", r"does not read \[pins\]"),
        ("pins", "biq.samples=2", r"does not read \[biq\]"),
        ("pins", "pins.tau=0.9", "above tau_end"),
        ("pins", "augment.flip=false", "needs networks that read media"),
        ("biq", "pretraining.epochs=9", "needs face.pretrain"),
        ("pins", "pins.mining=random pins.tau=0.5", "needs curriculum or fixed"),
        ("pins", "pins.mining=fixed pins.tau_end=0.5", "needs curriculum mining"),
        ("biq", "biq.quintuple_weight=0 margin=0.2", "needs a biq.quintuple_weight"),
    ],
)
def test_a_setting_that_would_change_nothing_is_refused(method, setting, message):
    with pytest.raises(UsageError, match=message):
        read_recipe(method, settings=setting.split())


def test_the_method_may_be_in_capitals():
    assert read_recipe("pins", settings=["method=PINs"]).method == "pins"


def test_pretraining_leaves_the_shared_head_as_it_began():
    recipe, rows = read_recipe(config="biq-scratch", settings=["width=4"]), np.arange(16)
    examples = Examples(Tracks({"face": rows, "voice": rows}, rows, rows % 4), SOURCES)
    towers = TowerPair(recipe, SOURCES)
    before = {key: value.clone() for key, value in towers.state_dict().items()}
    train(PretrainingTask(towers, recipe, examples, "face"), Training(epochs=1), device="cpu")
    changed = {key for key, now in towers.state_dict().items() if not now.equal(before[key])}
    assert changed == {"towers.face.embedding.weight", "towers.face.embedding.bias"}


@pytest.mark.parametrize("content", [b"hello\n", b"error: not found", b"G", torch.zeros(3, 3)])
def test_a_file_that_holds_no_weights_is_named(tmp_path, content):
    path = tmp_path / "weights.pt"
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        torch.save(content, path)
    recipe = read_recipe(config="pins-scratch", settings=[f"face.weights={path}"])
    with pytest.raises(CastlistError, match="neither safetensors nor a plain state dict"):
        TowerPair(recipe, SOURCES)
