import json

import numpy as np
import pytest

from castlist.align.fused import as_collection
from castlist.align.items import Items
from castlist.core.errors import CastlistError
from castlist.media import records

GOOD = '{"id": "a", "names": ["Zoë"], "faces": [{"box": [10, 20, 30, 40]}]}'


def read(tmp_path, text, vectors=None):
    path = tmp_path / "items.jsonl"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Items.read(path, np.ones((1, 4)) if vectors is None else vectors)


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{GOOD}\r\n",
        f"\n  \n{GOOD}\r\r",
        GOOD.replace("names", "Names"),
        GOOD[:-1] + ',"x":1}',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text).items == read(tmp_path, GOOD).items


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "b", "names": [', "not JSON"),
        ("[1]", "should be an object"),
        ('{"names": []}', "id: should be there"),
        ('{"id": "a"}', "the id a is also on line 1"),
        ('{"id": "b", "names": "Ada"}', "names: should be a list"),
        ('{"id": "b", "names": [3]}', r"names\[0\]: should be a valid string"),
        ('{"id": "b", "faces": [{"box": [1, 2, 3]}]}', r"faces\[0\].box\[3\]: missing"),
        ('{"id": "b", "faces": [{"box": [NaN, 2, 3, 4]}]}', r"faces\[0\].box\[0\]: .* finite"),
        ('{"id": "b", "faces": [{"score": 93}]}', r"faces\[0\].score"),
        ('{"id": "b", "width": 0}', "width"),
        ('{"id": "é"}', "not UTF-8"),
        ('{"id": "b", "x": ' + "[" * 900, "not JSON .recursion"),
        (" " * 1001, "longer than 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_line_is_named(tmp_path, monkeypatch, line, message):
    monkeypatch.setattr(records, "LONGEST_LINE", 1000)
    with pytest.raises(CastlistError, match=f"items.jsonl, line 3: {message}"):
        read(tmp_path, f"{GOOD}\n\n".encode() + line.encode("latin-1"))


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.ones((2, 4)), "3 faces but .* 2 vectors: they run out at line 2"),
        (np.ones((4, 4)), "3 faces but .* 4 vectors: some are left after line 2"),
        (np.array([[1], [1], [np.nan]]), r"line 2: the vector of face 2 \(row 2 of"),
        (np.array([[1e300], [1], [1]]), "line 1: .* NaN or infinity"),
        (np.ones(3), r"a row of numbers for each face, but has shape \(3,\)"),
        (np.array([[{}]] * 3), "not one whole array of numbers"),
    ],
)
def test_vectors_that_do_not_fit(tmp_path, vectors, message):
    np.save(tmp_path / "faces.npy", vectors)
    with pytest.raises(CastlistError, match=message):
        read(tmp_path, GOOD + '\n{"id": 2, "faces": [{}, {}]}', tmp_path / "faces.npy")


def test_names_under_another_key_are_not_taken_for_no_names(tmp_path):
    with pytest.raises(CastlistError, match='no line has the key "names"'):
        read(tmp_path, GOOD.replace("names", "people"))


def test_pixels_become_fractions_and_unknowns_nan(tmp_path):
    full = {"box": [20, 10, 40, 50], "score": 0.5, "landmarks": [[100, 25]] * 5}
    item = {
        "id": 1,
        "width": 200,
        "height": 100,
        "names": ["B", " ", "A", "B"],
        "faces": [full, {}],
    }
    found = as_collection(read(tmp_path, f"{json.dumps(item)}\n{GOOD}", np.ones((3, 4))))
    boxes = [[0.1, 0.1, 0.2, 0.5], [np.nan] * 4, [0.2, 0.25, 0.6, 0.5]]
    np.testing.assert_allclose(found.faces.boxes, boxes)
    np.testing.assert_allclose(found.faces.scores, [0.5, np.nan, np.nan])
    assert [(m.name, m.order) for m in found.files.mentions[0]] == [("B", 0), ("A", 1)]


def test_a_picture_that_stands_on_its_head_is_read_upright(tmp_path):
    mouth_above_eyes = [[50, 50], [30, 50], [40, 40], [48, 25], [32, 25]]
    face = {"box": [20, 10, 40, 50], "landmarks": mouth_above_eyes}
    item = {"id": 1, "width": 200, "height": 100, "names": ["Ada"], "faces": [face]}
    found = as_collection(read(tmp_path, json.dumps(item), np.ones((1, 4))))
    np.testing.assert_allclose(found.faces.boxes, [[0.7, 0.4, 0.2, 0.5]])


def test_keys_are_read_in_any_case_at_every_depth(tmp_path):
    path = tmp_path / "items.jsonl"
    path.write_text('{"ID": 1, "Names": ["Ada"], "Faces": [{"Box": [1, 2, 3, 4], "Score": 0.5}]}')
    (face,) = Items.read(path, np.ones((1, 2))).items[0].faces
    assert (face.box, face.score) == ((1, 2, 3, 4), 0.5)
