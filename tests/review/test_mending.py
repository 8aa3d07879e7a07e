"""Turns and tracks are mended at the playhead."""

import pytest
from playwright.sync_api import expect


def seek(tab, seconds):
    tab.find(".controls input").fill(f"{round(seconds, 2):g}")


def spans(site, file, kind):
    return [(row.start, row.end) for row in site.rows(file) if row.kind == kind]


@pytest.mark.parametrize(("file", "kind"), [("two.flac", "voice"), ("talk.mp4", "face")])
def test_a_row_is_cut_and_its_second_part_named(tab, site, file, kind):
    row = next(each for each in site.rows(file) if each.kind == kind)
    before, middle = spans(site, file, kind), (row.start + row.end) / 2
    tab.open(file, row)
    seek(tab, middle)
    tab.press("c", "e")
    tab.give_name("Ada Okafor")
    (part,) = (each for each in site.rows(file) if each.status == "confirmed")
    assert (part.kind, part.start, part.end) == pytest.approx((kind, middle, row.end), abs=0.25)
    assert tab.time() == pytest.approx(middle, abs=0.05)
    tab.press("u", "u")
    assert spans(site, file, kind) == before


def test_the_ends_of_a_turn_move(tab, site):
    turn = site.rows("two.flac")[1]
    tab.open("two.flac", turn)
    for key, seconds in (("[", turn.start + 0.5), ("]", turn.end - 0.5)):
        seek(tab, seconds)
        tab.press(key)
    moved = pytest.approx((turn.start + 0.5, turn.end - 0.5), abs=0.05)
    assert any(span == moved for span in spans(site, "two.flac", "voice"))
    seek(tab, 0)
    tab.press("c")
    expect(tab.find(".toast.failed")).to_be_visible()


def test_the_number_of_speakers_is_given(tab):
    tab.open("two.flac")
    expect(tab.find(".lane")).to_have_count(2)
    tab.click("Number of speakers…")
    tab.type("1")
    tab.press("Enter")
    expect(tab.find(".lane")).to_have_count(1)
