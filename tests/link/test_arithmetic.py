"""The vectorised parts, against plain loops."""

from itertools import product

import numpy as np
import pytest
from scenes import Scene

from castlist.arrays import neighbours
from castlist.arrays.matching import Matching, propagate
from castlist.arrays.pairs import disjoint, overlapping
from castlist.arrays.sparse import Sparse, ranks, winners
from castlist.arrays.vectors import means, project
from castlist.core.arrays import unit
from castlist.core.calibration import Calibration
from castlist.core.errors import CastlistError
from castlist.link.cluster.calibration import Likeness, closeness, estimate
from castlist.link.cluster.centroids import Centroids, prior
from castlist.link.linker import Fit, fit


def enumerated(weights):
    """Each pair's probability, by trying every choice of a column or none for each row."""
    rows, columns = weights.shape
    chances, whole = np.zeros(weights.shape), 0.0
    for choice in product(range(-1, columns), repeat=rows):
        pairs = [(row, column) for row, column in enumerate(choice) if column >= 0]
        if len({column for _, column in pairs}) == len(pairs):
            weight = np.prod([weights[pair] for pair in pairs])
            whole += weight
            for pair in pairs:
                chances[pair] += weight
    return chances / whole


def test_matching_is_exact_for_small_files():
    random = np.random.default_rng(0)
    shapes = random.integers(1, 5, (30, 2))
    tables = [np.exp(random.normal(0, 3, s)) * (random.random(s) < 0.8) for s in shapes]
    pairs = [(file, *cell) for file, table in enumerate(tables) for cell in np.argwhere(table)]
    file, row, column = random.permutation(pairs).T
    cells = list(zip(file, row, column, strict=True))
    weights = np.log([tables[f][r, c] for f, r, c in cells])
    exact = [enumerated(table) for table in tables]
    found = Matching(file, 9 * file + row, 9 * file + column).solve(weights)
    assert found == pytest.approx([exact[f][r, c] for f, r, c in cells], abs=1e-9)


def test_propagation_is_close_for_large_ones():
    weights = np.exp(np.random.default_rng(1).normal(0, 1.5, (5, 6)))
    row, column = np.indices(weights.shape).reshape(2, -1)
    found = propagate(row, column, np.log(weights).ravel())
    assert found == pytest.approx(enumerated(weights).ravel(), abs=0.05)


def test_pairs_that_tie_at_any_height_are_merged_one_group_at_a_time():
    a, b = np.zeros(50, int), np.arange(1, 51)
    assert disjoint(a, b, np.full(50, 1e12)).sum() == 1


def test_however_often_somebody_appears_a_new_face_needs_some_likeness_to_be_theirs():
    points = Centroids.single(np.eye(2), np.zeros(2), np.ones(2))
    star, stray = points.summary(np.array([0])), points.summary(np.array([1]))
    assert prior(Likeness(0, 0.1), star._replace(size=np.array([5000])), stray) < 0


def test_sparse_tables_are_matrices():
    random = np.random.default_rng(2)
    one, two = random.random((2, 12, 12)) * (random.random((2, 12, 12)) < 0.3)
    one[-2:] = 0
    first, second = (Sparse.of(*np.nonzero(m), m[m > 0]) for m in (one, two))
    a, b = np.indices((12, 12)).reshape(2, -1)
    assert first.dot(a, second, b) == pytest.approx((one @ two.T).ravel())
    assert first.times(second).get(a, b) == pytest.approx((one @ two).ravel())
    halves = first.regroup(np.arange(12) // 6).get(a[:24], b[:24])
    assert halves == pytest.approx(one.reshape(2, 6, 12).sum(axis=1).ravel())


def test_sums_ranks_and_winners_by_index():
    random = np.random.default_rng(3)
    index, values = random.integers(4, size=5000), random.random((5000, 3)).astype("f")
    for number in range(4):
        own = np.flatnonzero(index == number)
        assert means(index, values)[number] == pytest.approx(values[own].mean(axis=0), abs=1e-4)
        assert winners(index, values[:, 0], 5)[number] == own[values[own, 0].argmax()]
        assert (np.diff(values[own, 0][ranks(index, values[:, 0])[own].argsort()]) >= 0).all()
    assert winners(index, values[:, 0], 5)[4] == -1


def test_tracks_on_screen_together():
    random = np.random.default_rng(4)
    file, spans = random.integers(3, size=60), np.sort(random.random((60, 2)) * 8, axis=1)
    expected = {
        (a, b)
        for a in range(60)
        for b in range(a)
        if file[a] == file[b] and spans[[a, b], 1].min() - spans[[a, b], 0].max() > 0.25
    }
    found = [(max(pair), min(pair)) for pair in zip(*overlapping(file, spans, 0.25), strict=True)]
    assert sorted(found) == sorted(expected)


def test_approximate_neighbours_find_the_same_person(data, monkeypatch):
    monkeypatch.setattr(neighbours, "PROBES", 8)  # of 24 cells
    points = project(np.load(data / "news/faces.npy")[:6000])
    index, scores = neighbours.exact(points[:500], points, 5)
    assert scores == pytest.approx(-np.sort(-points[:500] @ points.T)[:, :5], abs=1e-6)
    found, _ = neighbours.approximate(points[:500], points, 5)
    recalled = (found[:, None, :] == index[:, :, None]).any(axis=2)
    assert recalled[scores > 0.94].mean() > 0.98


def test_approximate_neighbours_are_the_same_in_any_order(data, monkeypatch):
    monkeypatch.setattr(neighbours, "PROBES", 2)
    points = np.unique(project(np.load(data / "news/faces.npy")[:8000]), axis=0)
    order = np.random.default_rng(0).permutation(len(points))
    shuffled = points[order]
    scores, again = (neighbours.approximate(each, each, 5)[1] for each in (points, shuffled))
    assert np.isclose(scores[order], again, atol=1e-5).all(axis=1).mean() > 0.999


@pytest.mark.parametrize("people", [1, 3, 300])
def test_the_score_scale_is_found_however_many_people_there_are(people):
    random = np.random.default_rng(5)
    who = random.integers(people, size=600)
    # Vectors in a narrow cone, of length 2, as some embedders give them.
    centres = 3 * unit(np.ones(40)) + unit(random.normal(size=(people + 1, 40)))
    vectors = 2 * unit(centres[who] + 0.5 * unit(random.normal(size=(600, 40))))
    likeness = estimate(vectors, np.arange(600), Calibration("euclidean", 0.7))
    points = project(vectors)
    same = points[who == who[0]]
    assert likeness.probability(same[0] @ same[1:].T).mean() > 0.95
    assert (
        likeness.probability(points @ unit(centres[-1] + 0.08 * random.normal(size=40))).mean()
        < 0.05
    )


@pytest.mark.parametrize("broken", [0, np.nan])
def test_broken_vectors_leave_the_score_scale_as_it_is(broken):
    random = np.random.default_rng(6)
    vectors = unit(3 * unit(np.ones(40)) + unit(random.normal(size=(400, 40))))
    expected = estimate(vectors[:200], np.arange(200), None)
    vectors[200:] = broken
    assert estimate(vectors, np.arange(400), None) == expected


def test_a_fit_is_saved_whole_and_a_damaged_one_is_refused():
    scene = Scene()
    scene.photo("ab")
    fitted = fit(scene.collection())
    saved = fitted.to_bytes()
    assert Fit.from_bytes(saved) == fitted and len(saved) < 2000
    for damaged in saved[:-5], b"[]", saved.replace(b'"format": 2', b'"format": 3'):
        with pytest.raises(CastlistError):
            Fit.from_bytes(damaged)


def test_matching_takes_claims_with_very_large_numbers():
    file, presence, claim = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 3 << 32, 1, 5 << 32]])
    chances = Matching(file, presence, claim).solve(np.log([1.0, 2, 3, 4]))
    assert chances == pytest.approx([1 / 4, 2 / 4, 3 / 8, 4 / 8])


def test_one_persons_poor_samples_do_not_pass_for_impostors():
    random = np.random.default_rng(0)
    who = np.maximum(np.arange(130) - 75, 0)
    centres, noise = (unit(random.normal(size=(130, 64))) for _ in range(2))
    vectors = unit(centres[who] + random.uniform(0.8, 1.6, (130, 1)) * noise)
    impostors = closeness(vectors @ vectors.T)[who[:, None] != who]
    likeness = estimate(vectors, np.arange(130), Calibration("cosine", 0.35))
    assert likeness.deviation == pytest.approx(impostors.std(), abs=0.005)


def test_a_loose_crowd_of_photos_draws_a_stranger_no_more_than_its_members_do():
    random, likeness = np.random.default_rng(0), Likeness(0.1, 0.125, people=80_000)
    faces = unit(0.7 * unit(np.ones(128)) + unit(random.normal(size=(201, 128))))
    points = Centroids.single(faces, np.zeros(201), np.ones(201))
    crowd = points.grouped(np.minimum(np.arange(201), 1))
    ratio, before = crowd.compare(np.array([0]), np.array([1]), likeness)
    assert ratio == pytest.approx(likeness.log_ratio(faces[1:] @ faces[0]).mean(), abs=0.3)
    assert ratio + before < 0
