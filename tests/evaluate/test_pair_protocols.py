"""`castlist evaluate pairs` on features."""

import json
from dataclasses import replace

import numpy as np
import pytest
from face_voice import castlist, mavceleb, trained

from castlist.core.errors import CastlistError, UsageError
from castlist.evaluate.pairs import evaluate_pairs
from castlist.joint.columns import Columns


@pytest.fixture(scope="module")
def english(data):
    """A model that heard English alone, in half of the videos of its people."""
    training, test = mavceleb(data)
    used = training.columns.equal("language", "english") & (
        training.columns.codes("video") % 2 == 0
    )
    return trained(training.take(used), "default"), training.take(used), training.take(~used), test


def with_columns(features, **arrays):
    return replace(features, columns=Columns(len(features), arrays))


def test_the_figures_are_the_independent_scorers(english, score, tmp_path, capsys):
    model, _, _, test = english
    model.project(test).save(joint := tmp_path / "joint.npz")
    castlist("evaluate", "pairs", joint, "--json", "--against", joint)
    found = json.loads(capsys.readouterr().out)
    sections = {section["name"]: section["verification"] for section in found["sections"]}
    assert list(sections) == ["all", "same gender", "English, heard", "Urdu, unheard"]
    wanted = score("pairs", joint)
    assert sections["all"]["auc"]["value"] == pytest.approx(wanted["auc"], abs=0.011)
    assert sections["all"]["eer"]["value"] == pytest.approx(wanted["eer"], abs=0.1)
    assert sections["same gender"]["auc"]["value"] == pytest.approx(
        wanted["same_gender_auc"], abs=0.011
    )
    assert sections["all"]["auc_gain"] == {"value": 0, "low": 0, "high": 0}
    assert found["checked"] == ["people", "videos", "recordings"]


def test_a_test_that_overlaps_training_is_refused(english):
    model, used, rest, test = english
    with pytest.raises(CastlistError, match=r"no unseen-unheard test: training met .* people"):
        evaluate_pairs(model.project(rest))
    renamed = np.char.add("other ", used.columns.arrays["identity"])
    videos = with_columns(used, identity=renamed, video=used.columns.arrays["video"])
    with pytest.raises(CastlistError, match=r"training met .* videos"):
        evaluate_pairs(model.project(videos))
    other_faces = replace(used, vectors={**used.vectors, "face": used.vectors["face"][::-1]})
    with pytest.raises(CastlistError, match=f"met {len(set(used.clips()))} of its recordings"):
        evaluate_pairs(model.project(with_columns(other_faces, identity=renamed)))
    with pytest.raises(CastlistError, match="no seen-heard test: training never met"):
        evaluate_pairs(model.project(test), protocol="seen-heard")


def test_new_videos_of_known_people_are_seen_heard(english):
    model, used, rest, _ = english
    known = np.isin(rest.columns.cells("identity"), used.columns.values("identity")[:10])
    fresh = ~np.isin(rest.columns.cells("video"), used.columns.values("video"))
    found = evaluate_pairs(model.project(rest.take(known & fresh)), ["U"], "seen-heard")
    assert found.sections[0].verification.auc.value > 75


def test_what_cannot_be_scored_says_why(english):
    model, _, _, test = english
    with pytest.raises(UsageError, match="not in one space"):
        evaluate_pairs(test)
    with pytest.raises(UsageError, match="--match GNA needs the column `nationality`"):
        evaluate_pairs(model.project(test), ["GNA"])
    with pytest.raises(CastlistError, match="too few pairs"):
        evaluate_pairs(model.project(test.take(test.columns.codes("identity") == 0)))


@pytest.mark.parametrize(("people", "given"), [(2, False), (4, False), (5, True)])
def test_too_few_people_get_no_interval(english, people, given):
    model, _, _, test = english
    few = model.project(test.take(test.columns.codes("identity") < people))
    section = evaluate_pairs(few, ["U"], rival=few).sections[0]
    verified, ranked = section.verification, section.directions["face_to_voice"]
    for estimate in (verified.auc, verified.auc_gain, ranked.mean_average_precision):
        assert (estimate.low is not None) == given


def test_the_report_is_one_file_in_which_text_stays_text(english, tmp_path, capsys):
    _, used, _, test = english
    few = test.take(test.columns.codes("identity") < 4)
    odd = np.where(few.columns.equal("language", "urdu"), "<b>اردو $^$", "English")
    few = with_columns(few, **{**few.columns.arrays, "language": odd})
    model = trained(used, "pins", "start=random", "training.epochs=2", validation=few)
    model.project(few).save(tmp_path / "joint.npz")
    castlist("evaluate", "pairs", tmp_path / "joint.npz", "--report", tmp_path / "report.html")
    assert "1:2 voice to face" in capsys.readouterr().out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;اردو" in page and "<b>" not in page
    assert page.count("src=") == page.count('src="data:image/svg') == 6
    for title in ("ROC", "1:N matching", "Distances by epoch", "1:2 accuracy by epoch", "t-SNE"):
        assert title in page
