"""Each vectorised loss against the paper's equations, written as plain loops."""

import math
from statistics import fmean

import numpy as np
import pytest
import torch

from castlist.learn.secla.losses import (
    Sets,
    caption_loss,
    dot_products,
    face_name_loss,
    face_prototype_loss,
)
from castlist.learn.secla.settings import Loss

ITEMS = range(5)
FACES, NAMES = torch.randn(2, 30, 6, generator=torch.Generator().manual_seed(0))


def ragged(table, seed):
    """A list of sets of 1 to 4 vectors, and the same as `Sets`."""
    random = np.random.default_rng(seed)
    members = [random.choice(30, random.integers(1, 5), replace=False).tolist() for _ in ITEMS]
    return [list(table[rows].numpy()) for rows in members], Sets.of(table, members)


def sim(left, right, top=None):
    return fmean(sorted((max(a @ b for b in right) for a in left), reverse=True)[:top])


def loss_of(faces, names, settings):
    return caption_loss(dot_products(FACES, NAMES, settings), faces, names, settings)


def surprise(own, everything):
    return -math.log(math.exp(own) / sum(map(math.exp, everything)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("agreement", [0, 0.15])
@pytest.mark.parametrize("directions", ["both", "face-to-name", "name-to-face"])
def test_softmax_contrast_and_agreement(seed, directions, agreement):
    (F, faces), (N, names) = ragged(FACES, seed), ragged(NAMES, seed + 9)
    expected = 0
    for i in ITEMS:
        if directions != "name-to-face":
            expected += surprise(sim(F[i], N[i]), [sim(F[k], N[i]) for k in ITEMS])
        if directions != "face-to-name":
            expected += surprise(sim(N[i], F[i]), [sim(N[k], F[i]) for k in ITEMS])
        expected += agreement * (sim(F[i], N[i]) - sim(N[i], F[i])) ** 2
    found = loss_of(faces, names, Loss(directions=directions, agreement=agreement))
    assert found.item() == pytest.approx(expected / len(ITEMS), rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["hinge", "hinge-top-k"])
def test_hinge(seed, kind):
    (F, faces), (N, names) = ragged(FACES, seed), ragged(NAMES, seed + 9)
    F, N = ([[v / np.linalg.norm(v) for v in vectors] for vectors in side] for side in (F, N))

    def both(i, j):
        top = min(len(F[i]), len(N[j])) if kind == "hinge-top-k" else None
        return sim(F[i], N[j], top) + sim(N[j], F[i], top)

    expected = 0
    for i in ITEMS:
        expected += max(0, 0.2 - both(i, i) + max(both(k, i) for k in ITEMS if k != i))
        expected += max(0, 0.2 - both(i, i) + max(both(i, k) for k in ITEMS if k != i))
    found = loss_of(faces, names, Loss(kind=kind))
    assert found.item() == pytest.approx(expected / len(ITEMS), rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_second_stage(seed):
    (F, faces), (N, names), (P, prototypes) = (
        ragged(FACES, seed),
        ragged(NAMES, seed + 9),
        ragged(FACES, seed + 99),
    )
    with_names = with_prototypes = 0
    for i in ITEMS:
        rivals = [F[k] if k == i else P[k] for k in ITEMS]
        with_names += surprise(sim(F[i], N[i]), [sim(rival, N[i]) for rival in rivals])
        with_names += surprise(sim(N[i], F[i]), [sim(N[i], rival) for rival in rivals])
        with_prototypes += surprise(sim(F[i], P[i]), [sim(F[i], P[k]) for k in ITEMS])
        with_prototypes += surprise(sim(P[i], F[i]), [sim(P[k], F[i]) for k in ITEMS])
    found = (
        face_name_loss(FACES @ NAMES.T, faces, names, prototypes),
        face_prototype_loss(FACES @ FACES.T, faces, prototypes),
    )
    expected = with_names / len(ITEMS), with_prototypes / len(ITEMS)
    assert [loss.item() for loss in found] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("kind", ["softmax", "hinge", "hinge-top-k"])
def test_a_last_batch_of_one_item_has_finite_gradients(kind):
    table = torch.randn(4, 6, requires_grad=True)
    loss = caption_loss(
        table @ table.T, Sets.of(table, [[0]]), Sets.of(table, [[1, 2, 3]]), Loss(kind=kind)
    )
    loss.backward()
    assert loss.isfinite() and table.grad.isfinite().all()
