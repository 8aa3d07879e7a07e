import json
import random

import pytest
from PIL import Image

from castlist.core.errors import CastlistError
from castlist.evaluate.links import evaluate_links

TRUTH = [
    {"id": "a", "faces": [{"name": "Ada"}], "absent": ["Bo"], "not_people": ["Calif"]},
    {"id": "b", "faces": [{"name": "Cy"}, {"name": None}, {"name": None, "face": False}]},
]
LINKS = [
    {"id": "b", "names": ["Cy", None, None], "confidence": [0.9, None, None]},
    {"id": "a", "names": ["Bo"], "confidence": [0.3]},
]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_small_case_counted_out(tmp_path):
    scores = evaluate_links(write(tmp_path / "l", LINKS), write(tmp_path / "t", TRUTH))
    everything = scores["all"]
    assert everything.paper == pytest.approx((100 * 3 / 6, 100 * 3 / 4, 60))
    assert everything.strict == pytest.approx((100 * 2 / 6, 100 * 2 / 4, 40))
    assert everything.curve.tolist() == [[0.9, 50, 100], [0.3, 50, 50]]
    assert everything.calibration_error == pytest.approx(20)
    assert scores["two_or_more_faces"].accuracy == 100


def test_no_names_given(tmp_path):
    links = write(tmp_path / "l", [{"id": "a", "names": [None]}])
    scores = evaluate_links(links, write(tmp_path / "t", TRUTH), prefix="a")
    assert list(scores) == ["all"] and scores["all"].coverage_at_95 == scores["all"].precision == 0


def test_agrees_with_the_independent_scorer(data, score, tmp_path):
    chance, rows = random.Random(0), []
    for line in (data / "news/items.jsonl").read_text("utf-8").splitlines():
        item = json.loads(line)
        names = [chance.choice([*item["names"] * 3, None]) for _ in item["faces"]]
        sure = 1 / len(item["names"]) / len(names) * min(f["score"] or 0.1 for f in item["faces"])
        rows.append({"id": item["id"], "names": names, "confidence": [round(sure, 2)] * len(names)})
    links = write(tmp_path / "links", rows)
    expected = score("news", links, "2003")
    expected["accuracy"] = expected.pop("face_accuracy")
    found = evaluate_links(links, data / "news/truth.jsonl", "2003")["all"].figures()
    assert expected["coverage_at_95"] > 0
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (LINKS[:1], "t, line 1: .*l has no item a"),
        ([LINKS[1], {"id": "b", "names": []}], "l, line 2: names has 0 entries, .* has 3 faces"),
        ([{"id": "a", "names": ["Ada"], "confidence": [90]}], r"line 1: confidence\[0\]"),
    ],
)
def test_links_that_do_not_fit(tmp_path, links, message):
    with pytest.raises(CastlistError, match=message):
        evaluate_links(write(tmp_path / "l", links), write(tmp_path / "t", TRUTH))


def test_the_command(command, tmp_path):
    call = "evaluate", "links", write(tmp_path / "l", LINKS), write(tmp_path / "t", TRUTH)
    assert json.loads(command(*call, "--json").stdout)["all"]["paper_f1"] == 60
    table = command(*call, "--plot", tmp_path / "plot.PNG").stdout
    assert ["strict", "f1", "40.0", "80.0"] in [line.split() for line in table.splitlines()]
    with Image.open(tmp_path / "plot.PNG") as plot:
        assert (31, 119, 180) in {colour for _, colour in plot.convert("RGB").getcolors(10**6)}
