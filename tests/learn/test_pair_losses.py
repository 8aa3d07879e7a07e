"""Each face-voice loss and miner against a plain loop."""

import math
from statistics import mean

import pytest
import torch
from sklearn.metrics import log_loss

from castlist.learn import losses, miners
from castlist.learn.distances import distances
from castlist.learn.heads import shared_head
from castlist.learn.joint_tasks import one_of_two
from castlist.learn.recipe import Pins


@pytest.fixture(params=range(4))
def batch(request):
    torch.manual_seed(request.param)
    faces = torch.randn(12, 3, dtype=torch.float64)
    distance = distances(faces, faces + torch.randn_like(faces) * request.param)
    videos = torch.randint(7, (12,))
    return distance, videos[:, None] != videos


def negatives(distance, allowed):
    """For each face: its positive's distance, and its (distance, column)s from the easiest."""
    for row, (line, mask) in enumerate(zip(distance.tolist(), allowed.tolist(), strict=True)):
        yield line[row], sorted(((d, k) for k, d in enumerate(line) if mask[k]), reverse=True)


def semi_hard(positive, ordered):
    return min((pair for pair in ordered if pair[0] > positive), default=ordered[0])[1]


def test_distances_are_euclidean_and_have_a_gradient_at_zero():
    points = torch.randn(5, 4, dtype=torch.float64, requires_grad=True)
    found = distances(points, points)
    wanted = [[math.dist(a, b) for b in points.tolist()] for a in points.tolist()]
    torch.testing.assert_close(found, torch.tensor(wanted).double(), atol=2e-6, rtol=0)
    found.sum().backward()
    assert points.grad.isfinite().all()


def test_hardest_and_semi_hard(batch):
    rows = list(negatives(*batch))
    assert miners.hardest(*batch).tolist() == [ordered[-1][1] for _, ordered in rows]
    assert miners.semi_hard(*batch).tolist() == [semi_hard(*row) for row in rows]


@pytest.mark.parametrize("tau", [0, 0.3, 0.8, 1])
def test_curriculum_takes_the_negative_at_a_rank_not_at_an_index(batch, tau):
    wanted = []
    for positive, ordered in negatives(*batch):
        distance, column = ordered[round(tau * (len(ordered) - 1))]
        wanted.append(column if distance > positive else semi_hard(positive, ordered))
    assert miners.at_difficulty(*batch, tau).tolist() == wanted


def test_random_mining_draws_evenly_among_the_allowed(batch):
    _, allowed = batch
    chance = torch.rand(len(allowed))
    options = [[k for k, ok in enumerate(row) if ok] for row in allowed.tolist()]
    wanted = [own[int(u * len(own))] for own, u in zip(options, chance, strict=True)]
    assert miners.at_random(allowed, chance).tolist() == wanted


def test_the_curriculum_rises_every_two_epochs():
    taus = [Pins().tau_at(epoch) for epoch in (0, 1, 2, 3, 9, 10, 49)]
    assert taus == [0.3, 0.3, 0.4, 0.4, 0.7, 0.8, 0.8]
    assert Pins(mining="fixed", tau=0.5).tau_at(20) == 0.5


def test_contrastive_and_softmax(batch):
    positive, negative = batch[0].diagonal(), batch[0][0, 1:]
    terms = [d * d for d in positive.tolist()] + [max(0, 2 - d) ** 2 for d in negative.tolist()]
    assert losses.contrastive(positive, negative, 2).item() == pytest.approx(mean(terms))
    same = [1 / (1 + math.exp(1.5 * (d - 0.5))) for d in torch.cat([positive, negative]).tolist()]
    found = losses.binary_softmax(positive, negative, torch.tensor(1.5), torch.tensor(0.5))
    assert found.item() == pytest.approx(log_loss([1] * 12 + [0] * 11, same))


@pytest.mark.parametrize("samples", [1, 3])
def test_bi_quintuple(samples):
    torch.manual_seed(samples)
    identity = torch.arange(4).repeat_interleave(samples).repeat(2)
    is_face = torch.arange(len(identity)) < len(identity) / 2
    points = torch.randn(len(identity), 3).double() + 2 * torch.randn(4, 3)[identity]
    rows = list(zip(points.tolist(), identity.tolist(), is_face.tolist(), strict=True))
    total = 0
    for anchor in rows:
        mixed = [row for row in rows if row is not anchor]
        for candidates in (mixed, [row for row in mixed if row[2] != anchor[2]]):
            apart = [(math.dist(anchor[0], point), who) for point, who, _ in candidates]
            positive = max(d for d, who in apart if who == anchor[1])
            negative = min(d for d, who in apart if who != anchor[1])
            total += max(0, positive - negative + 0.6)
    found = losses.bi_quintuple(distances(points, points), identity, is_face, 0.6)
    assert total > 0 and found.item() == pytest.approx(total / len(rows))


def test_one_of_two(batch):
    wanted = [mean(positive < d for d, _ in ordered) for positive, ordered in negatives(*batch)]
    found = one_of_two(batch[0], torch.eye(12, dtype=torch.bool), batch[1])
    assert found.tolist() == pytest.approx(wanted, abs=1e-6)


def test_mwrn_starts_as_the_identity_and_learns_its_weight():
    x, mwrn, plain = torch.randn(3, 8), shared_head("mwrn", 8), shared_head("dfc-r", 8)
    assert torch.equal(mwrn(x), x)
    mwrn(x).square().sum().backward()
    assert mwrn.eta.grad != 0
    torch.testing.assert_close(plain(x), x + plain.branch(x))
