"""Each view of the page, used as it is meant to be."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_naming_splitting_merging_and_undo_by_mouse(tab, site, album):
    tab.click("Tony Blair", "link")
    tab.click("Rename…")
    tab.page.get_by_label("Name", exact=True).fill("<b>x</b>")
    tab.click("Save")
    expect(tab.find("h1")).to_have_text("<b>x</b>")
    assert site.catalog.person("<b>x</b>").status == "confirmed"

    tab.click("The face in b3.jpg")
    tab.click("Split off")
    expect(tab.find(".tile")).to_have_count(1)
    assert site.row("b3.jpg").person != site.row("b0.jpg").person

    tab.click("Merge…")
    tab.page.get_by_label("Name or id").fill(site.row("b0.jpg").person)
    tab.find(".choices button", has_text="<b>x</b>").click()
    tab.click("Merge", within="dialog")
    expect(tab.find(".tile")).to_have_count(4)
    assert not tab.find("b").count()

    for _ in range(3):
        tab.click("Undo", within="header")
    expect(tab.find("h1")).to_have_text("Tony Blair")
    expect(tab.find("#undo")).to_be_disabled()


def test_the_same_by_keyboard(tab, site, album):
    tab.press("/")
    tab.keyboard.type("sampars")
    tab.press("Enter")
    expect(tab.page.get_by_role("link", name="Pete Sampras")).to_be_focused()
    tab.press("Enter")
    expect(tab.find("h1")).to_have_text("Pete Sampras")
    for name in ("=1+1", "O'Neil; --", "李 明"):
        tab.press("r")
        tab.type(name)
        tab.press("Enter")
        expect(tab.find("h1")).to_have_text(name)
    whole = site.row("c0.jpg").person
    tab.press("ArrowRight", "ArrowRight", "Space", "s")
    expect(tab.find(".tile")).to_have_count(1)
    tab.press("m")
    expect(tab.page.get_by_label("Name or id")).to_be_focused()
    tab.type(whole)
    tab.press("Enter")
    expect(tab.find("dialog .who.large")).to_have_count(2)
    tab.press("Enter")
    expect(tab.find(".tile")).to_have_count(3)
    tab.press("u")
    expect(tab.find(".tile")).not_to_have_count(3)


def test_the_queue_by_keyboard(tab, site):
    tab.press("q", "v")
    expect(tab.find(".selection")).to_be_visible()
    shown = tab.find(".tile").count()
    tab.press("ArrowRight", "ArrowRight", "Space", "y")
    assert len(site.confirmed()) == shown - 1
    tab.press("Control+z", "q")
    assert not site.confirmed()

    (first,) = site.catalog.questions()
    tab.press("e")
    tab.type("Ada Okafor")
    tab.press("Enter")
    assert site.confirmed() == {row.id: "Ada Okafor" for row in first.rows}
    while found := site.catalog.questions():
        tab.press("y" if found[0].person.name else "i" if found[0].person.faces else "s")
        assert site.catalog.questions() != found
    expect(tab.page.get_by_text("Nothing left to ask")).to_be_visible()
    tab.click("Ask about those again")
    expect(tab.find(".question")).to_be_visible()


def test_bulk_confirming_listening_and_a_dropped_photo(tab, site, album):
    play = tab.page.get_by_role("button", name=re.compile("Play the voice")).first
    with tab.page.expect_response("**/sound") as sound:
        play.click()
    assert sound.value.headers["content-type"] == "audio/wav"
    expect(play).to_have_attribute("aria-pressed", "true")

    tab.drop(album.folder / "b3.jpg")
    expect(tab.find("h1")).to_have_text("Who is in b3.jpg?")
    expect(tab.find(".card").first).to_contain_text("Tony Blair")
    site.catalog.name("Tony Blair", "Ada Okafor")
    tab.page.reload()
    expect(tab.find(".card").first).to_contain_text("Ada Okafor")

    sure = {row.id for row in site.catalog.rows(min_confidence=0.8) if row.name}
    tab.press("q", "b")
    tab.page.get_by_label("Suggestions that are").select_option("0.8")
    tab.click("Confirm")
    assert {row.id for row in site.catalog.rows() if row.status == "confirmed"} == sure != set()


def test_drawing_a_missed_face_and_forgetting_it(tab, site, album):
    tab.open("b0.jpg")
    expect(tab.find("mark")).to_have_text("Tony Blair")
    row, frame = album.row("b0.jpg"), tab.find(".frame").bounding_box()
    scale = frame["width"] / tab.find(".frame img").evaluate(
        "i => i.decode().then(() => i.naturalWidth)"
    )
    drawn = tab.find(".box", has_text="Tony Blair?").bounding_box()
    assert (drawn["x"] - frame["x"]) / scale == pytest.approx(row.box[0], abs=1)
    assert (drawn["y"] - frame["y"]) / scale == pytest.approx(row.box[1], abs=1)

    tab.click("Add a missed face")
    tab.page.mouse.move(frame["x"] + 40 * scale, frame["y"] + 50 * scale)
    tab.page.mouse.down()
    tab.page.mouse.move(frame["x"] + 10 * scale, frame["y"] + 10 * scale)
    tab.page.mouse.up()
    tab.page.get_by_label("Name, if you know it").fill("Ada Okafor")
    tab.click("Save")
    (added,) = site.catalog.rows(person="Ada Okafor")
    assert added.box == pytest.approx((10, 10, 30, 40), abs=1)

    boxes = tab.find("button.box").count()
    tab.press("a", *["ArrowDown"] * 40, "Shift+ArrowLeft", "Enter", "Enter")
    expect(tab.find("button.box")).to_have_count(boxes + 1)

    tab.visit(f"person/{added.person}")
    tab.click("Forget…")
    tab.click("Forget for good")
    expect(tab.page.get_by_role("dialog")).to_contain_text("b0.jpg")
    tab.click("Close")
    assert b"Okafor" not in site.catalog.path.read_bytes()


@pytest.mark.parametrize(("name", "source"), [("talk.mp4", "http:"), ("tape.avi", "blob:")])
def test_seeking(tab, site, name, source):
    def arrives(seconds):
        expect(video).to_have_js_property("seeking", False)
        expect(video).to_have_js_property("readyState", 4)
        assert video.evaluate("v => v.currentTime") == pytest.approx(seconds, abs=0.15)

    tab.open(name)
    video, strip = tab.find("video"), tab.find(".strip").first
    arrives(0)
    assert video.evaluate("v => [v.src.slice(0, 5), v.videoWidth]") == [source, 320]
    strip.click(position={"x": 0.75 * strip.bounding_box()["width"], "y": 10})
    arrives(3)
    expect(tab.find(".chosen")).to_contain_text("Seen")
    expect(tab.find("button.box")).to_have_count(1)
    tab.press("ArrowLeft")
    arrives(0)
    tab.click("Play")
    expect(tab.find(".time")).not_to_have_text("0:00 / 0:04")
    assert video.evaluate("v => v.webkitAudioDecodedByteCount") > 0


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 380)])
def test_every_view_is_accessible_and_fits(tab, site, album, scheme, width):
    def check(ready):
        expect(tab.find(ready).first).to_be_visible()
        found = Axe().run(tab.page).response["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width

    site.catalog.name_rows(album.row("a0.jpg").id, "Hubert Blaine " + "Wolfeschlegelstein" * 3)
    tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 900})
    for place, ready in (
        ("people", ".card"),
        ("history", ".history"),
        ("review", ".context a"),
        ("review/sheet", ".context a"),
    ):
        tab.visit(place)
        check(ready)
    for name in ("a0.jpg", "talk.mp4"):
        tab.open(name)
        check("button.box")
    expect(tab.find(".captions")).to_contain_text("<img src=x> an interview")
    tab.visit(f"person/{album.row('a0.jpg').person}")
    tab.find(".pick").first.click()
    check(".selection")
    tab.press("e")
    check("dialog")
    tab.press("Escape")
