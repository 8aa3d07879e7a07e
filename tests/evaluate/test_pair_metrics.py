"""Each face-voice metric against scikit-learn or a plain loop, with and without ties."""

from itertools import combinations, permutations, product
from statistics import mean

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from castlist.evaluate import trials as trials_module
from castlist.evaluate.ranking import rank
from castlist.evaluate.resampling import draws
from castlist.evaluate.trials import Labels, all_trials
from castlist.evaluate.verification import Roc, verify


@pytest.fixture(params=["distinct", "tied", "constant"])
def case(request):
    random = np.random.default_rng(1)
    people = np.arange(16) % 6
    labels = Labels(people, people * 2 + random.integers(2, size=16), people % 2)
    faces, voices = random.normal(size=(6, 3))[people] + random.normal(size=(2, 16, 3))
    shape = {"distinct": np.asarray, "tied": np.sign, "constant": np.ones_like}[request.param]
    return shape(faces), shape(voices), labels


def test_trials_are_across_videos_and_within_groups(case, monkeypatch):
    labels = case[2]
    wanted = {
        (face, voice)
        for face, voice in product(range(16), repeat=2)
        if labels.videos[face] != labels.videos[voice]
        and labels.groups[face] == labels.groups[voice]
    }
    trials = all_trials(labels)
    assert sorted(zip(trials.faces, trials.voices, strict=True)) == sorted(wanted)
    monkeypatch.setattr(trials_module, "MOST_TRIALS", 60)
    sample = all_trials(labels)
    assert set(zip(sample.faces, sample.voices, strict=True)) < wanted


def test_auc_and_eer_equal_scikit_learn(case):
    trials = all_trials(case[2])
    scores, same = trials.scores(*case[:2]), trials.same
    for weights in (None, np.random.default_rng(0).integers(3, size=len(same)).astype(float)):
        auc, eer = Roc(scores, same).auc_and_eer(weights)
        assert auc == pytest.approx(roc_auc_score(same, scores, sample_weight=weights))
        false, true, _ = roc_curve(same, scores, sample_weight=weights)
        k = np.argmax(false >= 1 - true)
        before, after = 1 - true[k - 1] - false[k - 1], false[k] - 1 + true[k]
        assert eer == pytest.approx((false[k - 1] * after + false[k] * before) / (before + after))


def test_the_interval_resamples_people_and_the_gain_is_paired(case):
    trials = all_trials(case[2])
    scores = trials.scores(*case[:2])
    rows = list(zip(scores, *trials.people, strict=True))
    aucs = []
    for drawn in draws(len(people := np.unique(trials.people).tolist())):
        times = dict(zip(people, drawn.astype(int), strict=True))
        right = [s for s, a, b in rows if a == b for _ in range(times[a])]
        wrong = [s for s, a, b in rows if a != b for _ in range(times[a] * times[b])]
        if right and wrong:
            aucs.append(50 + 50 * np.sign(np.subtract.outer(right, wrong)).mean())
    found = verify(trials, scores, rival=2 * scores)
    assert [found.auc.low, found.auc.high] == pytest.approx(
        np.percentile(aucs, [2.5, 97.5]), abs=0.01
    )
    assert (found.auc_gain.value, found.auc_gain.low, found.auc_gain.high) == (0, 0, 0)


def test_matching_and_retrieval_equal_loops(case):
    faces, voices, labels = case
    ranking = rank(faces, voices, labels)
    assert len(ranking.queries) > 8
    for place, query in enumerate(ranking.queries):
        scores, elsewhere = voices @ faces[query], labels.videos != labels.videos[query]
        own = labels.people == labels.people[query]
        right = scores[own & elsewhere].tolist()
        wrong = scores[~own & (labels.groups == labels.groups[query])].tolist()
        truth = [1] * len(right) + [0] * len(wrong)
        assert ranking.average_precision[place] == pytest.approx(
            average_precision_score(truth, right + wrong)
        )
        chance = mean(
            mean((found + 1) / (spot + 1) for found, spot in enumerate(sorted(spots)))
            for spots in permutations(range(len(truth)), len(right))
        )
        assert ranking.chance[place] == pytest.approx(chance)
        for size, accuracy in enumerate(ranking.matching[place], 2):
            wins = [
                (score >= max(others)) / (1 + others.count(score))
                for score, others in product(right, combinations(wrong, size - 1))
            ]
            assert accuracy == pytest.approx(mean(wins) if wins else np.nan, nan_ok=True)
