"""The page in a real Chromium, served by the real command."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import find_chromium, reviewing
from playwright.sync_api import expect, sync_playwright

from castlist import Catalog

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(scanned_album, data, model_folder, program, tmp_path_factory):
    """The album, and a clip of a man who talks, in a format that browsers play and in another."""
    home = tmp_path_factory.mktemp("site")
    (home / "clips").mkdir()
    call = [program("ffmpeg"), "-v", "error", "-threads", "1", "-t", "4"]
    call += ["-i", data / "broadcast/split-screen-interview.mp4"]
    for name in ("talk.mp4", "tape.avi"):
        call += ["-vf", "crop=480:360:680:0,scale=320:240", "-r", "15", home / "clips" / name]
    subprocess.run(call, check=True)
    (home / "clips/talk.txt").write_text("<img src=x> an interview")
    path = shutil.copy(scanned_album[1] / "catalog/castlist.db", home)
    catalog = Catalog(path, model_folder)
    catalog.label(home / "clips", jobs=1)
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright) or pytest.skip("needs Chromium")
        with (
            reviewing(path) as address,
            playwright.chromium.launch(executable_path=chromium) as browser,
        ):
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(60_000)
            yield SimpleNamespace(
                catalog=catalog, address=address, page=page, kept=catalog.path.read_bytes()
            )


@pytest.fixture
def page(site, album):
    """At the wall, with nothing decided. It must log no error, and ask no other server."""
    faults, page = [], site.page
    site.catalog.path.write_bytes(site.kept)
    listeners = {
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "pageerror": lambda error: faults.append(error.message),
        "request": lambda r: r.url.startswith((site.address, "blob:")) or faults.append(r.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    visit(site, "people?shelf=all")
    yield page
    visit(site, "search")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert not faults


def settle(page):
    page.wait_for_selector("main[aria-busy=false]")


def visit(site, place):
    if site.page.url == "about:blank":
        site.page.goto(site.address)
    site.page.evaluate("async (place) => (await import('./app.js')).go(`#/${place}`)", place)


def visit_file(site, name):
    with site.catalog.database.read() as db:
        found = db.execute(
            "SELECT media FROM files WHERE CAST(path AS TEXT) LIKE ?", (f"%/{name}",)
        )
        (number,) = found.fetchone()
    visit(site, f"file/{number}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
    settle(page)


def person_of(site, album, file):
    return site.catalog.row(album.row(file).id).person


def test_naming_splitting_merging_and_undo_by_mouse(page, site, album):
    click(page, "Tony Blair", "link")
    click(page, "Rename…")
    page.get_by_label("Name", exact=True).fill("<b>x</b>")
    click(page, "Save")
    expect(page.locator("h1")).to_have_text("<b>x</b>")
    assert site.catalog.person("<b>x</b>").status == "confirmed"

    click(page, "The face in b3.jpg")
    click(page, "Split off")
    expect(page.locator(".tile")).to_have_count(1)
    assert person_of(site, album, "b3.jpg") != person_of(site, album, "b0.jpg")

    click(page, "Merge…")
    page.get_by_label("Name or id").fill(person_of(site, album, "b0.jpg"))
    page.locator(".choices button", has_text="<b>x</b>").click()
    expect(page.locator(".tile")).to_have_count(4)
    assert not page.locator("b").count()

    for _ in range(3):
        click(page, "Undo")
    expect(page.locator("h1")).to_have_text("Tony Blair")
    expect(page.locator("#undo")).to_be_disabled()


def test_the_same_by_keyboard(page, site, album):
    press(page, "/")
    page.keyboard.type("sampars")
    press(page, "Enter")
    expect(page.get_by_role("link", name="Pete Sampras")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text("Pete Sampras")
    for name in ("=1+1", "O'Neil; --", "李 明"):
        press(page, "r")
        page.keyboard.insert_text(name)
        press(page, "Enter")
        expect(page.locator("h1")).to_have_text(name)
    whole = person_of(site, album, "c0.jpg")
    press(page, "ArrowRight", "ArrowRight", "Space", "s")
    expect(page.locator(".tile")).to_have_count(1)
    press(page, "m")
    expect(page.get_by_label("Name or id")).to_be_focused()
    page.keyboard.insert_text(whole)
    expect(page.locator(".choices button").first).to_contain_text("李 明")
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".tile")).to_have_count(3)
    press(page, "u")
    expect(page.locator(".tile")).not_to_have_count(3)


def test_the_queue_by_keyboard(page, site):
    def confirmed():
        return {row.id: row.name for row in site.catalog.rows() if row.status == "confirmed"}

    press(page, "q", "v")
    expect(page.locator(".selection")).to_be_visible()
    shown = page.locator(".tile").count()
    press(page, "ArrowRight", "ArrowRight", "Space", "y")
    assert len(confirmed()) == shown - 1
    press(page, "Control+z", "q")
    assert not confirmed()

    (first,) = site.catalog.questions()
    press(page, "e")
    page.keyboard.insert_text("Ada Okafor")
    press(page, "Enter")
    assert confirmed() == {row.id: "Ada Okafor" for row in first.rows}
    while found := site.catalog.questions():
        press(page, "y" if found[0].person.name else "i" if found[0].person.faces else "s")
        assert site.catalog.questions() != found
    expect(page.get_by_text("Nothing left to ask")).to_be_visible()
    click(page, "Ask about those again")
    expect(page.locator(".question")).to_be_visible()


def test_no_face_is_confirmed_unseen(page, site):
    for question in site.catalog.questions(20):
        if question.person.name != "Tony Blair":
            site.catalog.skip([row.id for row in question.rows])
    (question,), size = site.catalog.questions(), page.viewport_size
    page.set_viewport_size({"width": 200, "height": 300})
    visit(site, "review")
    page.set_viewport_size(size)
    expect(page.locator(".tile")).to_have_count(1)
    press(page, "y")
    assert sum(row.status == "confirmed" for row in site.catalog.rows()) == 1 < len(question.rows)


def test_bulk_confirming_listening_and_a_dropped_photo(page, site, album):
    play = page.get_by_role("button", name=re.compile("Play the voice")).first
    with page.expect_response("**/sound") as sound:
        play.click()
    assert sound.value.headers["content-type"] == "audio/wav"
    expect(play).to_have_attribute("aria-pressed", "true")

    drop = """(bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "who.jpg"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, list((album.folder / "b3.jpg").read_bytes()))
    expect(page.locator("h1")).to_have_text("Who is in who.jpg?")
    expect(page.locator(".card").first).to_contain_text("Tony Blair")
    page.evaluate(
        "async (body) => (await import('./app.js')).decide('name', body, '')",
        {"person": "Tony Blair", "name": "Ada Okafor"},
    )
    expect(page.locator(".card").first).to_contain_text("Ada Okafor")

    sure = {row.id for row in site.catalog.rows(min_confidence=0.8) if row.name}
    press(page, "q", "b")
    page.get_by_label("Suggestions that are").select_option("0.8")
    click(page, "Confirm")
    assert {row.id for row in site.catalog.rows() if row.status == "confirmed"} == sure != set()


def test_drawing_a_missed_face_and_forgetting_it(page, site, album):
    visit_file(site, "b0.jpg")
    expect(page.locator("mark")).to_have_text("Tony Blair")
    row, frame = album.row("b0.jpg"), page.locator(".frame").bounding_box()
    scale = frame["width"] / page.locator(".frame img").evaluate(
        "i => i.decode().then(() => i.naturalWidth)"
    )
    drawn = page.get_by_role("button", name="Tony Blair?").bounding_box()
    assert (drawn["x"] - frame["x"]) / scale == pytest.approx(row.box[0], abs=1)
    assert (drawn["y"] - frame["y"]) / scale == pytest.approx(row.box[1], abs=1)

    click(page, "Add a missed face")
    page.mouse.move(frame["x"] + 40 * scale, frame["y"] + 50 * scale)
    page.mouse.down()
    page.mouse.move(frame["x"] + 10 * scale, frame["y"] + 10 * scale)
    page.mouse.up()
    page.get_by_label("Name, if you know it").fill("Ada Okafor")
    click(page, "Save")
    (added,) = site.catalog.rows(person="Ada Okafor")
    assert added.box == pytest.approx((10, 10, 30, 40), abs=1)

    boxes = page.locator("button.box").count()
    press(page, "a", *["ArrowDown"] * 40, "Shift+ArrowLeft", "Enter", "Enter")
    expect(page.locator("button.box")).to_have_count(boxes + 1)

    visit(site, f"person/{added.person}")
    click(page, "Forget…")
    click(page, "Forget for good")
    expect(page.get_by_role("dialog")).to_contain_text("b0.jpg")
    click(page, "Close")
    assert b"Okafor" not in site.catalog.path.read_bytes()


@pytest.mark.parametrize(("name", "source"), [("talk.mp4", "http:"), ("tape.avi", "blob:")])
def test_seeking(page, site, name, source):
    def arrives(seconds):
        expect(video).to_have_js_property("seeking", False)
        expect(video).to_have_js_property("readyState", 4)
        assert video.evaluate("v => v.currentTime") == pytest.approx(seconds, abs=0.15)

    visit_file(site, name)
    video, strip = page.locator("video"), page.locator(".strip").first
    arrives(0)
    assert video.evaluate("v => [v.src.slice(0, 5), v.videoWidth]") == [source, 320]
    strip.click(position={"x": 0.75 * strip.bounding_box()["width"], "y": 10})
    arrives(3)
    expect(page.locator(".chosen")).to_contain_text("Seen")
    expect(page.locator("button.box")).to_have_count(1)
    press(page, "ArrowLeft")
    arrives(0)
    click(page, "Play")
    expect(page.locator(".time")).not_to_have_text("0:00 / 0:04")
    assert video.evaluate("v => v.webkitAudioDecodedByteCount") > 0


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 380)])
def test_every_view_is_accessible_and_fits(page, site, album, scheme, width):
    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        found = Axe().run(page).response["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    site.catalog.name_rows(album.row("a0.jpg").id, "Hubert Blaine " + "Wolfeschlegelstein" * 3)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    for place, ready in (
        ("people", ".card"),
        ("review", ".context a"),
        ("review/sheet", ".context a"),
    ):
        visit(site, place)
        check(ready)
    for name in ("a0.jpg", "talk.mp4"):
        visit_file(site, name)
        check("button.box")
    expect(page.locator(".captions")).to_contain_text("<img src=x> an interview")
    visit(site, f"person/{album.row('a0.jpg').person}")
    page.locator(".pick").first.click()
    check(".selection")
    press(page, "e")
    check("dialog")
    press(page, "Escape")
