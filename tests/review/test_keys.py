"""A key acts on what the user sees, and on nothing else."""

import re

import pytest
from playwright.sync_api import expect

IN_VIEW = """(tiles) => tiles.filter((tile) => {
    const bar = document.querySelector(".selection, .answers").getBoundingClientRect();
    const { height, bottom } = tile.getBoundingClientRect();
    return height && bottom <= Math.min(innerHeight, bar.top);
}).length"""


@pytest.mark.parametrize("place", ["review", "review/sheet", "person/Ada Okafor"])
def test_l_plays_the_turn_that_is_selected(tab, site, place):
    site.catalog.name(site.row("r0.opus").person, "Ada Okafor")
    site.ask_only_about(site.row("r0.opus"))
    tab.visit(place)
    second = tab.find(".tile").nth(1)
    second.locator(".pick").click()
    tab.find(".tile").first.hover()
    with tab.page.expect_request("**/sound"):
        tab.press("l")
    expect(second.locator(".play")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("place", ["review", "review/sheet"])
def test_only_tiles_that_fit_the_window_are_confirmed(tab, site, place):
    site.ask_only_about(site.row("a0.jpg"))
    tab.page.set_viewport_size({"width": 1280, "height": 900})
    tab.visit(place)
    before = tab.find(".tile:visible").count()
    tab.page.set_viewport_size({"width": 200, "height": 620})
    expect(tab.find(".tile:visible")).not_to_have_count(before)
    visible = tab.find(".tile").evaluate_all(IN_VIEW)
    tab.press("y")
    assert 0 < len(site.confirmed()) == visible < before


def test_a_face_stays_crossed_out(tab, site):
    site.ask_only_about(site.row("a0.jpg"))
    tab.press("q", "ArrowRight", "ArrowRight", "Space")
    file = tab.find(".pick").nth(1).get_attribute("aria-label").removeprefix("The face in ")
    tab.press("o")
    expect(tab.find("h1")).to_have_text(file)
    tab.page.go_back()
    expect(tab.find(".pick").nth(1)).to_have_attribute("aria-pressed", "false")
    expect(tab.find(".pick[aria-pressed=false]")).to_have_count(1)
    tab.press("v")
    expect(tab.find(".sheet .pick[aria-pressed=false]")).to_have_count(1)
    expect(tab.find(".sheet .tile").first).to_contain_text(re.compile(r"\d+% sure"))


def test_a_name_typed_ahead_is_text(tab, site):
    site.catalog.skip([row.id for row in site.catalog.rows() if not row.name])
    (question,), held = site.catalog.questions(), []
    tab.press("q")
    tab.page.route("**/api/answer", lambda route: held.append(route))
    with tab.page.expect_request("**/api/answer"):
        tab.keyboard.type("yeNany")
    tab.keyboard.press("Backspace")
    tab.keyboard.press("Enter")
    held[0].continue_()
    tab.settle()
    tab.keyboard.type("cy Sixy")
    expect(tab.page.get_by_label("Name", exact=True)).to_have_value("Nancy Sixy")
    assert site.confirmed().keys() == {row.id for row in question.rows}


def test_a_name_typed_with_no_box_for_it_answers_nothing(tab, site):
    tab.press("q", "v")
    tab.keyboard.type("eTony Sixy")
    tab.settle()
    assert not site.confirmed()
    tab.press("Escape", "y")
    assert site.confirmed()


def test_space_plays_from_where_a_lane_was_clicked(tab, site):
    turn = site.rows("two.flac")[-1]
    tab.open("two.flac")
    lane = tab.find(".lane", has=tab.find(f"[href$='/{turn.person}']")).locator(".strip")
    middle, whole = (
        (turn.start + turn.end) / 2,
        float(tab.find(".controls input").get_attribute("max")),
    )
    lane.click(position={"x": middle / whole * lane.bounding_box()["width"], "y": 20})
    picked = tab.find(".chosen").inner_text()
    expect(lane.locator("path.picked")).to_be_visible()
    tab.press("Space")
    expect(tab.find("audio")).to_have_js_property("paused", False)
    assert tab.time() >= middle - 0.1
    assert tab.find(".chosen").inner_text() == picked
