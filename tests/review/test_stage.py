"""What is shown of a file is the file as it was scanned, or else the reason why not."""

import shutil
from itertools import combinations

import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from castlist.core.box import Box


def boxes(elements):
    found = (each.bounding_box() for each in elements.all())
    return [Box(each["x"], each["y"], each["width"], each["height"]) for each in found]


def test_an_edited_photo_gets_no_old_boxes(tab, site, album):
    photo = album.folder / "b0.jpg"
    photo.write_bytes(photo.read_bytes().replace(b"\xff\xd8", b"\xff\xd8\xff\xfe\x00\x04hi", 1))
    tab.open("b0.jpg")
    expect(tab.find(".frame img")).to_be_visible()

    ImageOps.mirror(Image.open(photo)).save(photo)
    site.ask_only_about(site.row("b0.jpg"))
    tab.page.reload()
    expect(tab.find(".stage")).to_contain_text("This file has changed")
    expect(tab.find(".box")).to_have_count(0)
    tab.press("q")
    tab.page.get_by_label("The face in b0.jpg").focus()
    expect(tab.find(".stage")).to_contain_text("This file has changed")
    expect(tab.find(".box")).to_have_count(0)

    shutil.copyfile(site.clips / "short.mp4", site.clips / "talk.mp4")
    tab.open("talk.mp4")
    expect(tab.find(".stage")).to_contain_text("This file has changed")
    expect(tab.find(".box:visible")).to_have_count(0)


def test_the_other_copy_is_shown(tab, site, album):
    shutil.copy(album.folder / "b0.jpg", album.folder / "copy.jpg")
    site.catalog.label(album.folder / "copy.jpg", jobs=1)
    (album.folder / "b0.jpg").unlink()
    tab.open("b0.jpg")
    expect(tab.find("h1")).to_have_text("copy.jpg")
    assert tab.find(".frame img").evaluate("i => i.decode().then(() => i.naturalWidth)")
    (album.folder / "copy.jpg").unlink()
    tab.page.reload()
    expect(tab.find(".stage")).to_contain_text("This file is missing")


def test_a_preview_that_fails_says_why(tab, site):
    tab.open("short.avi")
    expect(tab.find("video")).to_have_js_property("readyState", 4)
    (site.clips / "short.avi").unlink()
    tab.find(".controls input").fill("12")
    expect(tab.find(".stage")).to_contain_text("Short.avi: this file is missing", ignore_case=True)
    expect(tab.find(".controls")).not_to_contain_text("Making")


@pytest.mark.parametrize("name", ["short.avi", "short.mp4"])
def test_the_sound_goes_on_after_the_picture(tab, name):
    tab.open(name)
    expect(tab.find(".lost")).to_be_hidden()
    tab.find(".controls input").fill("11")
    expect(tab.find(".lost")).to_contain_text("The picture ends at 0:02")
    tab.press("Space")
    expect(tab.find(".time")).to_contain_text("0:12 /")


def test_no_label_is_covered_or_clipped(tab, site, album):
    with site.catalog.database.write() as db:
        db.execute(
            "UPDATE rows SET x = 0.01, y = 0.85, w = 0.1, h = 0.14 WHERE id = ?",
            (album.row("b0.jpg").id,),
        )
    width, height = Image.open(album.folder / "b0.jpg").size
    for number in range(5):
        box = (number * 0.15 + 0.27) * width, 0.01 * height, 0.12 * width, 0.1 * height
        site.catalog.add_face(album.folder / "b0.jpg", box, f"Wolfgang Amadeus the {number + 4}th")
    tab.open("b0.jpg")
    expect(tab.find(".present li")).to_have_count(len(site.rows("b0.jpg")))
    expect(tab.find(".crowded").first).to_be_hidden()
    (frame,), labels = boxes(tab.find(".frame")), boxes(tab.find(".label:visible"))
    assert len(labels) >= 3
    assert [each for each in labels if frame.intersection(each) < 0.98 * each.area] == []
    assert not any(one.intersection(other) > 1 for one, other in combinations(labels, 2))
    crowded = tab.find(".box:has(.crowded)").first
    crowded.hover()
    expect(crowded.locator(".label")).to_be_visible()


def test_a_decision_leaves_playback_zoom_and_scrolling(tab, site):
    turn = site.rows("two.flac")[1]
    tab.page.set_viewport_size({"width": 1000, "height": 400})
    tab.open("two.flac", turn)
    whole = tab.find("path.picked").bounding_box()["width"]
    tab.press("+")
    zoomed = tab.find("path.picked").bounding_box()["width"]
    assert zoomed == pytest.approx(2 * whole, rel=0.1)
    audio = tab.find("audio").element_handle()
    tab.press("Space")
    tab.page.evaluate("scrollTo(0, 90)")
    tab.press("x")
    assert turn.id not in [row.id for row in site.rows("two.flac")]
    assert audio.evaluate("each => [each.isConnected, each.paused]") == [True, False]
    assert tab.time() >= turn.start
    assert tab.page.evaluate("scrollY") == 90
    expect(tab.find(".pan")).to_be_visible()
