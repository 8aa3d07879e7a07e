import json
import os
import random
import shutil
import subprocess

import pytest
from albums import Album

from castlist import CastlistError, Catalog
from castlist.core.errors import UsageError
from castlist.people import relink, scope


@pytest.fixture(params=["whole catalog", "neighbourhood", "samples", "crowd"])
def album(album, request, monkeypatch):
    if request.param != "whole catalog":
        monkeypatch.setattr(relink, "_TINY_CATALOG", 0)
    if request.param == "samples":
        monkeypatch.setattr(scope, "_LARGE_PERSON", 2)
        monkeypatch.setattr(scope, "_SAMPLES", 2)
    if request.param == "crowd":
        monkeypatch.setattr(scope, "_CROWD", 2)
    return album


def test_naming_confirms_one_row_and_suggests_the_rest(album):
    person = album.row("r0.opus").person
    outcome = album.catalog.name(person, "  Ada   Okafor ")
    rows = list(album.catalog.rows(person="ada okafor"))
    assert [row.id for row in rows if row.status == "confirmed"] == list(outcome.rows)
    assert len(outcome.rows) == 1
    assert {(row.name, row.person) for row in rows} == {("Ada Okafor", person)}
    assert {row.file.name for row in rows} == {"r0.opus", "r1.opus"}
    assert all(row.confidence < 1 for row in rows if row.status == "suggested")


def test_a_new_name_replaces_the_captions_and_earlier_confirmations(album):
    album.catalog.confirm([album.row("a0.jpg").id, album.row("a1.jpg").id])
    album.catalog.name("Hamid Karzai", "Uncle")
    assert {album.row(f"a{i}.jpg").name for i in range(5)} == {"Uncle"}


def test_a_new_name_goes_to_a_voice_that_only_the_old_name_joined_to_the_face(album):
    (album.folder / "r0.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:30.000\n<v Hamid Karzai>Hello")
    album.label()
    assert album.row("r0.opus").person == album.row("a0.jpg").person
    album.catalog.name("Hamid Karzai", "Uncle")
    assert {(row.name, row.person) for row in map(album.row, ("a0.jpg", "r0.opus"))} == {
        ("Uncle", album.row("a0.jpg").person)
    }


def test_confirming_in_bulk(album):
    assert len(album.catalog.confirm(person="Tony Blair").rows) == 4
    assert {album.row(f"b{i}.jpg").status for i in range(4)} == {"confirmed"}
    assert album.row("a0.jpg").status == "suggested"
    assert album.catalog.confirm(person="Tony Blair").rows == ()
    assert album.catalog.confirm([]).rows == ()
    assert album.catalog.undo().changed == 4


def test_rejecting(album):
    karzai = album.row("a0.jpg").person
    album.catalog.reject(album.row("a1.jpg").id)
    assert (album.row("a1.jpg").name, album.row("a0.jpg").person) == (None, karzai)
    assert album.row("a1.jpg").person != karzai
    wrong = album.row("a2.jpg").id
    album.catalog.reject(wrong, not_a_face=True)
    assert wrong not in {row.id for row in album.catalog.rows()}


def test_merging_keeps_the_old_id_usable_and_splitting_parts_again(album):
    face, voice = album.row("a0.jpg").person, album.row("r0.opus").person
    album.catalog.merge(face, voice)
    assert album.catalog.person(voice) == album.catalog.person(face)
    assert album.row("r1.opus").name == "Hamid Karzai"
    album.catalog.split([row.id for row in album.rows("r1.opus")])
    assert album.row("r1.opus").person != album.row("r0.opus").person == album.row("a0.jpg").person
    album.catalog.merge(face, album.row("r1.opus").person)
    assert album.row("r1.opus").person == album.row("a0.jpg").person


def test_naming_a_row_takes_it_from_somebody_confirmed(album):
    album.catalog.confirm(album.row("b0.jpg").id)
    album.catalog.name(album.row("b1.jpg").id, "A Double")
    assert [album.row(f"b{i}.jpg").name for i in range(2)] == ["Tony Blair", "A Double"]


def test_naming_one_row_otherwise_leaves_the_rest_and_naming_it_back_returns_it(album):
    blair, row = album.row("b0.jpg").person, album.row("b3.jpg").id
    album.catalog.name(row, "A Double")
    assert [album.row(f"b{i}.jpg").name for i in range(4)] == [*["Tony Blair"] * 3, "A Double"]
    album.catalog.name(row, "Tony Blair")
    assert album.catalog.row(row).person == album.catalog.person("Tony Blair").id == blair
    album.catalog.reject(row)
    album.catalog.name(row, "Tony Blair")
    assert album.catalog.row(row).person == album.catalog.person("Tony Blair").id == blair


def test_rows_rejected_together_can_go_to_each_others_people(album):
    one, two = album.row("a4.jpg"), album.row("b3.jpg")
    album.catalog.reject([one.id, two.id])
    album.catalog.confirm([album.row("a0.jpg").id, album.row("b0.jpg").id])
    album.catalog.answer({one.id: two.name, two.id: one.name})
    assert [album.catalog.row(row.id).person for row in (one, two)] == [two.person, one.person]


def test_a_title_tells_two_people_apart(album):
    album.catalog.name("Tony Blair", "Mr Smith")
    album.catalog.name("Hamid Karzai", "Mrs Smith")
    assert album.catalog.forget("mrs smith").faces == 5
    assert album.row("b0.jpg").name == "Mr Smith"


def test_an_ignored_person_is_unlisted_until_named(album):
    person = album.row("c0.jpg").person
    album.catalog.ignore(person)
    assert person not in {each.id for each in album.catalog.people()}
    assert album.row("c0.jpg").name is None
    album.catalog.name(person, "Pete")
    assert person in {each.id for each in album.catalog.people()}


def test_names_reach_stdout_in_any_locale(scanned_album, command, tmp_path):
    path = shutil.copyfile(scanned_album[1] / "catalog/castlist.db", tmp_path / "copy.db")
    Catalog(path).name("Tony Blair", "李 明\x9b")
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    listed = command("people", "--json", "--catalog", path, env=latin, encoding="utf-8").stdout
    assert "李 明\x9b" in [person["name"] for person in json.loads(listed)]


def test_a_stranger_who_is_later_taken_for_somebody_does_not_hide_them(scanned_album, tmp_path):
    folder = scanned_album[1] / "media"
    few = Album(folder, Catalog(tmp_path / "few.db"))
    few.catalog.label(folder / "a4.jpg", jobs=1)
    few.catalog.ignore(few.row("a4.jpg").person)
    few.catalog.label(folder.glob("a?.jpg"), manifest=folder / "names.csv", jobs=1)
    assert [few.row(f"a{i}.jpg").name for i in range(5)] == [*["Hamid Karzai"] * 4, None]
    assert few.catalog.people()[0].name == "Hamid Karzai"
    assert few.row("a4.jpg").person != few.row("a0.jpg").person


@pytest.mark.parametrize("name", ["Hamid Karzai", "Uncle"])
def test_a_stranger_stays_ignored_when_a_look_alike_is_named(scanned_album, tmp_path, name):
    folder = scanned_album[1] / "media"
    few = Album(folder, Catalog(tmp_path / "few.db"))
    few.catalog.label(folder / "a4.jpg", jobs=1)
    few.catalog.ignore(stranger := few.row("a4.jpg").person)
    few.catalog.label(folder.glob("a?.jpg"), manifest=folder / "names.csv", jobs=1)
    few.catalog.name("Hamid Karzai", name)
    few.catalog.confirm(person=name)
    assert (few.row("a4.jpg").person, few.row("a4.jpg").name) == (stranger, None)
    assert stranger not in {question.person.id for question in few.catalog.questions(9)}
    few.catalog.unignore(stranger)
    assert few.row("a4.jpg").name == name


@pytest.mark.parametrize(
    ("name", "others"), [("Pete Sampras", "Pete Sampras"), ("Tony Blair", None), ("Ada", None)]
)
def test_an_ignored_person_follows_one_face_only_to_the_name_that_they_had(album, name, others):
    album.catalog.ignore("Pete Sampras")
    album.catalog.name_rows(album.row("c2.jpg").id, name)
    assert [album.row(f"c{i}.jpg").name for i in range(3)] == [others, others, name]


def test_each_undo_restores_all_that_was_there(album):
    catalog, states = album.catalog, []
    for decide in (
        lambda: catalog.name(album.row("s0.opus").person, "Bo Chen"),
        lambda: catalog.merge("Tony Blair", "Bo Chen"),
        lambda: catalog.split(album.row("b2.jpg").id),
        lambda: catalog.reject(album.row("a0.jpg").id, not_a_face=True),
        lambda: catalog.add_face(album.folder / "c0.jpg", (0, 0, 40, 40), "A Fan"),
        lambda: catalog.ignore("Pete Sampras"),
    ):
        states.append((album.state(), catalog.people()))
        decide()
        assert (album.state(), catalog.people()) != states[-1]
    while states:
        catalog.undo()
        assert (album.state(), catalog.people()) == states.pop()
    with pytest.raises(CastlistError, match="no decision"):
        catalog.undo()


def test_mistakes_are_refused_and_recorded_nowhere(album):
    catalog = album.catalog
    with pytest.raises(CastlistError, match="did you mean 'Tony Blair'"):
        catalog.name("Toni Blair", "X")
    with pytest.raises(CastlistError, match="no face or turn"):
        catalog.reject([album.row("a0.jpg").id, "nonsense"])
    with pytest.raises(CastlistError, match="no name"):
        catalog.confirm(album.row("r0.opus").id)
    with pytest.raises(UsageError, match="characters"):
        catalog.name("Tony Blair", " ")
    with pytest.raises(UsageError, match="already one"):
        catalog.merge("Tony Blair", "tony blair")
    with pytest.raises(UsageError, match="outside"):
        catalog.add_face(album.folder / "a0.jpg", (5000, 0, 50, 50))
    with pytest.raises(CastlistError, match="no decision"):
        catalog.undo()


def test_decisions_outlive_a_move_a_turned_photo_and_a_rescan(album, program):
    album.catalog.name(album.row("a0.jpg").id, "Uncle")
    album.catalog.add_face(album.folder / "c0.jpg", (0, 0, 40, 40), "A Fan")
    turn = [program("exiftool"), "-q", "-overwrite_original", "-n", "-Orientation=2"]
    subprocess.run([*turn, album.folder / "a0.jpg"], check=True)
    (album.folder / "c0.jpg").rename(album.folder / "moved.jpg")
    album.label(rescan=True)
    assert (album.row("a0.jpg").name, album.row("a0.jpg").status) == ("Uncle", "confirmed")
    assert [row.box for row in album.catalog.rows(person="A Fan")] == [(0, 0, 40, 40)]


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_keeps_every_standing_decision(album, seed):
    chance, catalog = random.Random(seed), album.catalog
    history = [({}, set(), set())]
    for step in range(25):
        named, refused, gone = (part.copy() for part in history[-1])
        rows = list(catalog.rows(min_confidence=0))
        row, action = chance.choice(rows), chance.choice("nnnrrsguul")
        if action == "u" and len(history) > 1:
            catalog.undo()
            history.pop()
        elif action in "ul":
            shutil.copyfile(row.file, album.folder / f"{step}{row.file.suffix}")
            if step % 3 == 0:
                album.label()
        else:
            if action == "n":
                named[row.id] = chance.choice(["Ada", "Bo", "Tony Blair"])
                refused.discard((row.id, named[row.id]))
                catalog.name_rows(row.id, named[row.id])
            elif action == "s":
                catalog.split(row.id)
            else:
                catalog.reject(row.id, not_a_face=action == "g")
                named.pop(row.id, None)
                gone.update([row.id] if action == "g" else [])
                refused.update([(row.id, row.name)] if action == "r" and row.name else [])
            history.append((named, refused, gone))
        named, refused, gone = history[-1]
        now = {row.id: row for row in catalog.rows(min_confidence=0)}
        assert {n: row.name for n, row in now.items() if row.status == "confirmed"} == named
        assert not refused & {(n, row.name) for n, row in now.items()}
        assert not gone & now.keys()


def test_a_decision_made_while_a_scan_links_is_kept(album, monkeypatch):
    link, row = relink.link, album.row("b0.jpg")

    def link_slowly(collection):
        album.catalog.name(row.person, "Ada Okafor")
        return link(collection)

    monkeypatch.setattr(relink, "link", link_slowly)
    relink.relink_all(album.catalog.database)
    assert album.catalog.person("Ada Okafor").status == "confirmed"
    assert album.row("b1.jpg").name == "Ada Okafor"
