"""What only a large catalog uses gives what the plain way does."""

from dataclasses import replace

import numpy as np
import pytest

from castlist.align.fused import as_collection
from castlist.align.items import Items
from castlist.arrays import merging, neighbours, threads, vectors
from castlist.arrays.sparse import Sparse
from castlist.core.arrays import unit
from castlist.link.cluster.calibration import Likeness
from castlist.link.collection import Files
from castlist.link.linker import link


def scattered(random, *shape):
    return unit(random.normal(size=(*shape, 128))).astype(np.float32)


def test_pairs_are_found_among_strangers_who_have_nothing_in_common(monkeypatch):
    monkeypatch.setattr(neighbours, "CELL", 25)  # so that most cells are not probed
    random = np.random.default_rng(0)
    points = unit(1.75 * scattered(random, 4000, 1) + scattered(random, 4000, 2)).reshape(-1, 128)
    index, scores = neighbours.approximate(points, points, 5, least=0.5)
    rows = np.arange(len(points))
    assert (index[:, 0] == rows).all()
    assert (index[:, 1] == rows ^ 1).mean() > 0.98
    assert (index[:, 2:] == -1).all()
    assert (scores[:, 2:] == -1).all()


@pytest.mark.parametrize("least", [-1, 0.5])
@pytest.mark.parametrize("people", [1, 5, 500])
def test_a_search_of_every_cell_is_exact(people, least):
    random = np.random.default_rng(1)
    points = unit(scattered(random, people)[np.arange(2000) % people] + scattered(random, 2000))
    index, scores = neighbours.approximate(points, points, 8, least)
    best = -np.sort(-points @ points.T)[:, :8]
    assert scores == pytest.approx(np.where(best > least, best, -1), abs=1e-5)
    a, b = neighbours.found(index)
    assert scores[index >= 0] == pytest.approx((points[a] * points[b]).sum(axis=1), abs=1e-5)
    assert len(set(zip(a, b, strict=True))) == len(a)


def test_many_copies_of_one_vector_find_each_other():
    points = scattered(np.random.default_rng(2), 2)[np.arange(1500) % 2]
    points[:300] = 0
    index, scores = neighbours.approximate(points, points, 4, least=0.5)
    assert (index[:300] == -1).all()
    assert scores[300:] == pytest.approx(1)


def test_many_lookups_at_once_find_what_one_at_a_time_does():
    random = np.random.default_rng(3)
    dense = random.random((90, 70)) * (random.random((90, 70)) < random.random((90, 1)) ** 3)
    dense[-5:] = 0
    table, (rows, columns) = Sparse.of(*np.nonzero(dense), dense[dense > 0]), np.indices((90, 70))
    assert (table.get(rows, columns) == dense).all()
    assert (table.find(rows - 90, columns) == -1).all()


def test_patched_rows_leave_their_matrix_alone():
    random = np.random.default_rng(4)
    base = scattered(random, 30)
    before, rows = base.copy(), random.integers(30, size=50)
    patched, plain = vectors.Patched(base, rows), base[rows]
    for _ in range(20):
        some = random.permutation(50)[:9]
        patched[some] += 1
        plain[some] += 1
    assert (patched[:] == plain).all()
    assert (base == before).all()


def test_rows_projected_as_they_are_read_are_those_projected_at_once():
    halves = (np.random.default_rng(5).normal(size=(9, 40)) ** 5).astype(np.float16)
    halves[0], halves[1, 3], halves[2, 3], halves[3, 3] = 0, np.nan, np.inf, -6e-8
    assert vectors.Projected(halves)[:] == pytest.approx(vectors.project(halves), abs=1e-6)


@pytest.mark.parametrize("summed", [False, True])
def test_rows_merged_in_place_are_those_merged_anew(monkeypatch, summed):
    monkeypatch.setattr(merging, "_MANY", 1)
    random = np.random.default_rng(6)
    dense = 1.0 * (random.random((60, 30)) < 0.05)
    table, live = Sparse.of(*np.nonzero(dense)), np.arange(60)
    while len(live) > 5:
        a, b = random.permutation(live)[:4].reshape(2, 2)
        table, live = merging.merged(table, a, b, 60, summed), np.setdiff1d(live, b)
        dense[a], dense[b] = (np.add if summed else np.maximum)(dense[a], dense[b]), 0
        assert (table.get(*np.indices(dense.shape)) == dense).all()


def test_a_link_in_small_blocks_on_threads_is_the_same(data, monkeypatch):
    items = Items.read(data / "news/items.jsonl", data / "news/faces.npy")
    whole = as_collection(items)
    few = whole.faces.file < 500
    columns = {k: v[few] for k, v in vars(whole.faces).items() if isinstance(v, np.ndarray)}
    columns["vectors"] = columns["vectors"].astype(np.float16)
    collection = replace(whole, faces=replace(whole.faces, **columns))
    collection = replace(
        collection, files=Files(*(column[:500] for column in vars(whole.files).values()))
    )
    plain = link(collection)[1]
    for module in (vectors, merging):
        monkeypatch.setattr(module, "_MANY", 1)
    monkeypatch.setattr(threads.in_blocks, "__defaults__", (200,))
    monkeypatch.setattr(threads, "_FEW_BLOCKS", 2)
    blocked = link(collection)[1]
    assert (blocked.groups == plain.groups).all()
    assert blocked.names == plain.names
    assert blocked.confidence == pytest.approx(plain.confidence, abs=1e-4)


@pytest.mark.parametrize("count", [0, 3, 4, 8, 11])
def test_items_made_ahead_all_arrive_in_order(count):
    assert [n for some in threads.ahead(iter(range(count)), 4) for n in some] == list(range(count))


def test_a_million_faces_are_searched_down_to_far_below_even_odds():
    scale = Likeness(0.1, 0.13, people=1e6)
    assert scale.probability(scale.hopeless(10**6)) == pytest.approx(0.02 * np.exp(-5), rel=0.01)
