"""A decision reaches as far as its dialog says, and no further."""

import pytest
from playwright.sync_api import expect


def changed(site, before):
    return {row: name for row, name in site.names().items() if before.get(row) != name}


def speakers(site):
    """The turns of the first voice in the conversation, and of the second."""
    turns = site.rows("two.flac")
    first = [turn for turn in turns if turn.person == turns[0].person]
    second = [turn for turn in turns if turn not in first]
    assert min(len(first), len(second)) > 1
    return first, second


@pytest.mark.parametrize("file", ["b0.jpg", "b1.jpg"])
def test_someone_else_changes_only_that_face(tab, site, file):
    row = site.row(file)
    tab.open(file, row)
    tab.press("y")
    before = site.names()
    tab.press("e")
    tab.give_name("Ada Okafor")
    others = changed(site, before)
    assert others.pop(row.id) == "Ada Okafor"
    # The one face without a caption may have had its name from this one.
    assert others in ({}, {site.row("b3.jpg").id: None})
    expect(tab.find(".toast li")).to_have_count(len(others))


def test_one_turn_moves_to_a_named_person(tab, site):
    first, second = speakers(site)
    site.catalog.name(first[0].person, "Ada Okafor")
    before, own = site.names(), site.of(first[0])
    tab.open("two.flac", second[0])
    tab.press("e")
    tab.give_name("ada okafor")
    expect(tab.find("dialog h2")).to_have_text("Is this the same Ada Okafor?")
    tab.press("Enter")
    assert changed(site, before) == {second[0].id: "Ada Okafor"}
    assert {row.id for row in site.of(first[0])} == {row.id for row in (*own, second[0])}


def test_a_voice_is_named_and_refused_in_its_file_and_others_are_told(tab, site):
    first, _ = speakers(site)
    before = site.names()
    tab.open("two.flac", first[1])
    tab.press("e")
    tab.give_name("Ada Okafor", "This voice in this file")
    elsewhere = [row for row in site.of(first[0]) if row.file.name != "two.flac"]
    assert changed(site, before) == {turn.id: "Ada Okafor" for turn in (*first, *elsewhere)}
    others = f"{len(elsewhere)} other appearances are now suggested as Ada Okafor."
    expect(tab.find(".toast li")).to_have_text(others)
    expect(tab.find(".toast a")).to_have_attribute(
        "href", f"#/person/{site.of(first[0])[0].person}"
    )
    tab.press("n", "ArrowDown", "Enter")
    assert {turn.name for turn in site.rows("two.flac")} == {None}


def test_a_track_is_renamed_with_its_whole_person(tab, site):
    track = next(row for row in site.rows("talk.mp4") if row.kind == "face")
    for row in (*site.rows("talk.mp4"), *site.rows("tape.avi")):
        if (person := site.catalog.row(row.id).person) != site.catalog.row(track.id).person:
            site.catalog.merge(site.catalog.row(track.id).person, person)
    site.catalog.name(site.catalog.row(track.id).person, "Ada Okafor")
    rows = site.of(track)
    assert len({(row.file, row.kind) for row in rows}) == 4
    tab.open("talk.mp4", track)
    tab.press("e")
    tab.give_name("Grace Hopper", "This person")
    assert {row.id: row.name for row in site.of(track)} == {r.id: "Grace Hopper" for r in rows}


@pytest.mark.parametrize("keys", [["n"], ["v", "ArrowRight", "Space", "y"]])
def test_a_refused_turn_stands_for_its_voice(tab, site, keys):
    site.catalog.name_rows([t.id for n in (0, 1) for t in site.rows(f"r{n}.opus")], "Ada Okafor")
    first, _ = speakers(site)
    assert {turn.name for turn in first} == {"Ada Okafor"}
    site.ask_only_about(first[0])
    tab.press("q", *keys)
    assert {turn.name for turn in site.rows("two.flac")} == {None}
    assert not site.catalog.questions(named=True)


def test_faces_that_are_split_off_lose_the_name(tab, site):
    tab.visit(f"person/{site.row('a0.jpg').person}")
    tab.select("a0.jpg", "a1.jpg")
    tab.press("s")
    expect(tab.find("h1")).to_contain_text("Unnamed")
    assert [row.name for row in site.of(site.row("a0.jpg"))] == [None, None]
    assert site.catalog.person("Hamid Karzai").faces == 3


@pytest.mark.parametrize("confirmed", [False, True])
def test_ignoring_a_named_person_asks_first(tab, site, confirmed):
    row = site.row("a0.jpg")
    if confirmed:
        site.catalog.confirm(person=row.person)
    tab.visit(f"person/{row.person}")
    tab.press("i")
    expect(tab.find("dialog h2")).to_have_text("Ignore Hamid Karzai?")
    tab.press("Escape")
    assert site.row("a0.jpg").name == "Hamid Karzai"
    tab.press("i", "Enter")
    tab.visit("people?shelf=ignored")
    expect(tab.find(".card")).to_have_count(1)
    tab.find(".card a").click()
    tab.click("Stop ignoring")
    expect(tab.find("h1")).to_have_text("Hamid Karzai")
    expect(tab.find(".tile")).to_have_count(5)


def test_a_face_drawn_inside_a_larger_one_is_new(tab, site):
    large = site.row("b0.jpg")
    tab.open("b0.jpg")
    x, y, w, h = (
        tab.find(".box", has_text="Blair").bounding_box()[k] for k in ("x", "y", "width", "height")
    )
    tab.press("a")
    tab.page.mouse.move(x + 0.05 * w, y + 0.05 * h)
    tab.page.mouse.down()
    tab.page.mouse.move(x + 0.45 * w, y + 0.45 * h)
    tab.page.mouse.up()
    tab.type("Ada Okafor")
    tab.press("Enter")
    assert site.catalog.row(large.id).name == "Tony Blair"
    assert [row.id != large.id for row in site.catalog.rows(person="Ada Okafor")] == [True]


def test_rows_too_doubtful_for_the_name_are_shown_apart(tab, site):
    row = site.row("r0.opus")
    tab.visit(f"person/{row.person}")
    tab.press("r")
    tab.give_name("Ada Okafor")
    rows = site.of(row)
    assert {each.name for each in rows} == {"Ada Okafor"}

    doubted = next(each for each in rows if each.status == "suggested")
    with site.catalog.database.write() as db:
        db.execute("UPDATE rows SET confidence = 0.3 WHERE id = ?", (doubted.id,))
    tab.page.reload()
    expect(tab.find("[aria-label=Appearances] .tile")).to_have_count(len(rows) - 1)
    tab.click("Select all", within="[aria-label=Doubtful]")
    tab.click("Confirm as Ada Okafor")
    assert site.confirmed()[doubted.id] == "Ada Okafor"
    expect(tab.find("[aria-label=Doubtful]")).to_have_count(0)
