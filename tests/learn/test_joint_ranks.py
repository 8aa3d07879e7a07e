"""Two `torchrun` ranks learn what one process does. This file is also the ranks' program."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from castlist.joint.card import Input
from castlist.joint.tracks import Tracks
from castlist.learn import ranks
from castlist.learn.device import seeded
from castlist.learn.examples import Examples, Vectors
from castlist.learn.joint_tasks import BiqTask, PinsTask
from castlist.learn.recipe import Augment, Biq, Pins, Recipe, Tower
from castlist.learn.schedule import Training
from castlist.learn.towers.pair import TowerPair
from castlist.learn.trainer import train


class Bands:
    form = Input("log-mel", 64)

    def load(self, rows, share, augment, random):
        return random.standard_normal((len(rows), 64, 40), "f")[share]


def losses_and_gradients():
    """One step of each method, on an odd batch; one with a tower that has batch norm."""
    random, rows = np.random.default_rng(0), np.arange(15)
    tracks = Tracks({"face": rows, "voice": rows}, rows // 2, rows % 5)
    faces, voices = (Vectors(random.standard_normal((15, 6))) for _ in range(2))
    base = Recipe("pins", width=8, augment=Augment(noise=0.1), pins=Pins(15), biq=Biq(5, 3))
    towers = replace(base, face=Tower("vgg-m"), voice=Tower("dimnet"))
    found = {}
    for name, kind, recipe, source in (
        ("curriculum", PinsTask, base, voices),
        ("random", PinsTask, replace(base, pins=Pins(15, "softmax", "random")), voices),
        ("biq", BiqTask, replace(base, head="dfc-r"), voices),
        ("batch norm", PinsTask, towers, Bands()),
    ):
        examples = Examples(tracks, {"face": faces, "voice": source})
        with seeded(0):
            task = kind(TowerPair(recipe, examples.sources), recipe, examples, None)
        history = train(task, Training(epochs=1, optimiser="sgd"), device="cpu")
        found[f"{name} loss"] = torch.tensor(history[0]["loss"])
        found |= {f"{name} {key}": weight.grad for key, weight in task.named_parameters()}
    return found


def test_two_ranks_have_the_loss_and_gradients_of_one_process(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    options = ["--local-addr=127.0.0.1", "--nproc-per-node=2"]
    subprocess.run([*torchrun, *options, __file__, tmp_path], check=True, capture_output=True)
    alone = losses_and_gradients()
    assert all(value.abs().max() > 0 for key, value in alone.items() if key.endswith("weight"))
    for rank in "01":
        torch.testing.assert_close(load_file(tmp_path / rank), alone, rtol=1e-3, atol=2e-5)


if __name__ == "__main__":
    results = losses_and_gradients()
    save_file(results, Path(sys.argv[1], str(ranks.rank())))
