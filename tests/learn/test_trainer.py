from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors import safe_open
from torch import nn

from castlist.core.errors import CastlistError
from castlist.core.extras import require_extra
from castlist.learn.device import pick_device, seeded
from castlist.learn.schedule import Training
from castlist.learn.trainer import DivergedError, Task, train

SHORT = Training(epochs=4, rate=0.05, schedule="cosine", warmup=0.5, clip=5.0)


class Line(Task):
    """A regression with every source of state and chance: dropout, batch norm and shuffling."""

    def __init__(self, stop_at=None, poison_at=None):
        super().__init__()
        with seeded(0):
            self.net = nn.Sequential(
                nn.Linear(3, 16), nn.BatchNorm1d(16), nn.Dropout(0.1), nn.Linear(16, 1)
            )
            self.register_buffer("x", torch.randn(64, 3), persistent=False)
        self.stop_at, self.poison_at = stop_at, poison_at

    def batches(self, epoch, random):
        if epoch == self.stop_at:
            raise KeyboardInterrupt
        self.scale = float("nan") if epoch == self.poison_at else 1.0
        return np.split(random.permutation(64), 4)

    def loss(self, batch):
        x = self.x[batch]
        return self.scale * (self.net(x)[:, 0] - x.sum(1)).square().mean()

    def measure(self, epoch):
        assert not self.training and not torch.is_grad_enabled()
        return {"error": self.loss(slice(None))}


def same(first, second):
    other = second.state_dict()
    return all(torch.equal(value, other[key]) for key, value in first.state_dict().items())


def test_learns_measures_and_reports():
    reports = []
    history = train(Line(), SHORT, progress=lambda *report: reports.append(report))
    assert history[-1]["loss"] < history[0]["loss"] / 3
    assert history[-1]["error"] < 0.3
    assert reports[0] == ("epochs", 0.25, 4) and reports[-1] == ("epochs", 4, 4)


def test_the_seed_alone_decides_and_the_callers_random_numbers_are_left_alone():
    tasks = [Line(), Line(), Line()]
    for task, seed in zip(tasks, (1, 1, 2), strict=True):
        torch.rand(1)
        before = torch.get_rng_state()
        train(task, SHORT, seed=seed)
        assert torch.equal(before, torch.get_rng_state())
    assert same(tasks[0], tasks[1]) and not same(tasks[0], tasks[2])


@pytest.mark.parametrize("optimiser", ["adam", "adamw", "sgd"])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, optimiser):
    settings, path = replace(SHORT, optimiser=optimiser, weight_decay=0.01), tmp_path / "a/run"
    unbroken, resumed = Line(), Line(stop_at=0)
    history = train(unbroken, settings)
    with pytest.raises(KeyboardInterrupt):
        train(Line(stop_at=2), settings, checkpoint=path)
    assert train(resumed, settings, checkpoint=path) == history
    assert same(unbroken, resumed)


def test_a_diverging_loss_keeps_the_last_good_checkpoint(tmp_path):
    path = tmp_path / "run"
    with pytest.raises(DivergedError, match=r"diverged in epoch 3; .*run keeps epoch 2"):
        train(Line(poison_at=2), SHORT, checkpoint=path)
    with safe_open(path, "pt") as file:
        assert all(tensor.isfinite().all() for tensor in file.get_tensors().values())
    assert train(Line(), SHORT, checkpoint=path) == train(Line(), SHORT)


def test_another_runs_checkpoint_and_a_damaged_one_are_refused(tmp_path):
    path = tmp_path / "run"
    train(Line(), SHORT, checkpoint=path, about={"data": "a"})
    with pytest.raises(CastlistError, match="differs in rate, data"):
        train(Line(), replace(SHORT, rate=0.1), checkpoint=path, about={"data": "b"})
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(CastlistError, match="damaged"):
        train(Line(), SHORT, checkpoint=path, about={"data": "a"})


def test_schedules():
    falling = Training(epochs=50, rate=1e-3, schedule="exponential", final_rate=1e-8)
    assert [falling.rate_at(at) for at in (0, 10, 50)] == pytest.approx([1e-3, 1e-4, 1e-8])
    cosine = Training(epochs=10, rate=1.0, schedule="cosine", final_rate=0.2)
    assert [cosine.rate_at(at) for at in (0, 5, 10)] == pytest.approx([1, 0.6, 0.2])
    assert [Training(rate=1.0, warmup=2).rate_at(at) for at in (0.5, 2, 9)] == [0.25, 1, 1]


def test_a_missing_gpu_is_an_error_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto").type == "cpu"
    with pytest.raises(CastlistError, match="CUDA was asked for"):
        train(Line(), SHORT, device="cuda")


def test_a_missing_package_names_the_extra():
    with pytest.raises(CastlistError, match=r"SECLA needs not_there.*castlist\[train\]"):
        require_extra("train", "SECLA", "torch", "not_there")
