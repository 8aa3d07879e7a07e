"""Two ranks against one process. Run as a script, this file is what each rank does."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from castlist.learn import ranks
from castlist.learn.schedule import Training
from castlist.learn.secla.corpus import Captioned, Corpus
from castlist.learn.secla.model import SeclaModel
from castlist.learn.secla.settings import Secla
from castlist.learn.secla.tasks import Captions
from castlist.learn.trainer import train


def losses_and_gradients():
    """Two steps of SECLA, on 21 faces with NOFACE and 7 names, which no two ranks share evenly."""
    random = np.random.default_rng(0)
    items = [Captioned([2 * i, 2 * i + 1], [1 + i % 6, 1 + (i + 1) % 6]) for i in range(10)]
    corpus = Corpus(random.normal(size=(20, 8)), random.normal(size=(7, 5)), items)
    model = SeclaModel.untrained(corpus, Secla())
    task = Captions(model.network, *model.inputs(corpus), items, Secla())
    history = train(task, Training(epochs=2, optimiser="sgd", rate=0.1), device="cpu")
    gradients = {name: weight.grad for name, weight in task.named_parameters()}
    return {"losses": torch.tensor([epoch["loss"] for epoch in history]), **gradients}


def test_two_ranks_have_the_loss_and_gradients_of_the_joined_batch(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    done = subprocess.run([*torchrun, *local, __file__, tmp_path], capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    alone = losses_and_gradients()
    assert all(value.abs().max() > 1e-3 for value in alone.values())
    for rank in range(2):
        together = load_file(tmp_path / f"{rank} of 2")
        for name, value in alone.items():
            assert together[name].numpy() == pytest.approx(value.numpy(), abs=1e-5), name


if __name__ == "__main__":
    results = losses_and_gradients()
    save_file(results, f"{sys.argv[1]}/{ranks.rank()} of {ranks.world()}")
