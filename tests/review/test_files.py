"""The Files view."""

import csv

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


@pytest.fixture
def dated(site):
    """Tony Blair in 1965, 1966 and 1971, and once without a date."""
    with site.catalog.database.write() as db:
        for name, day in (("b0", "1965-05-17"), ("b1", "1966-02-03"), ("b2", "1971-08-09")):
            db.execute(
                "UPDATE files SET taken = strftime('%s', ?) WHERE CAST(path AS TEXT) LIKE ?",
                (day, f"%/{name}.jpg"),
            )


def shows(tab, *names):
    expect(tab.find(".shelf .name")).to_have_text(list(names))


def test_filters_by_keyboard_live_in_an_address_without_names(tab, dated):
    tab.press("f", "w")
    tab.type("blair")
    tab.press("Enter")
    shows(tab, "b2.jpg", "b1.jpg", "b0.jpg", "b3.jpg")
    tab.press("t", "Tab")
    tab.type("1969")
    tab.press("Enter")
    shows(tab, "b1.jpg", "b0.jpg")
    expect(tab.find(".heading")).to_contain_text("2 files, leaving out 1 file with no date")
    tab.page.reload()
    expect(tab.find(".chip")).to_have_text(["With Tony Blair", "Until 1969"])
    assert "blair" not in tab.page.url.lower()
    tab.press("ArrowRight", "ArrowRight", "Enter")
    expect(tab.find("h1")).to_have_text("b0.jpg")
    tab.page.go_back()
    tab.click("Take off: Until 1969", "link")
    tab.click("1971: 1 file", "link")
    shows(tab, "b2.jpg")
    expect(tab.find(".picture img")).not_to_have_js_property("naturalWidth", 0)


def test_words_are_found_and_become_a_filter(tab):
    tab.find("#search").fill("an INTERVIEW")
    expect(tab.find(".reasons")).to_contain_text("<img src=x> an interview")
    tab.click("Show these files")
    shows(tab, "talk.mp4")
    assert "interview" not in tab.page.url.lower()
    tab.press("s")
    tab.type("*")
    tab.press("Enter")
    expect(tab.find("dialog [role=alert]")).to_contain_text("has no word")
    tab.press("Escape")


def test_a_folder_is_chosen_from_those_in_the_catalog(tab, site):
    tab.press("f", "o")
    tab.page.get_by_label(site.clips.parent.name).check()
    tab.press("Enter")
    expect(tab.find(".shelf .card")).to_have_count(len(site.catalog.files(site.clips)))


def test_a_persons_years_and_companions_lead_to_those_files(tab, site, dated):
    turns = site.rows("two.flac")
    for name, turn in (("Tony Blair", turns[0]), ("Cy Moreno", turns[1])):
        site.catalog.name_rows(turn.id, name)
    tab.visit(f"person/{site.catalog.person('Tony Blair').id}")
    expect(tab.find(".years a")).to_have_text(["1965", "1966", "1971"])
    tab.find(".companions a", has_text="Cy Moreno").click()
    shows(tab, "two.flac")


def test_a_table_is_downloaded_corrected_and_imported(tab, site, tmp_path):
    tab.visit(f"files?with={site.catalog.person('Pete Sampras').id}")
    site.catalog.export("table", tmp_path / "a.csv", with_="Pete Sampras")
    tab.press("d")
    tab.page.get_by_label("Rows, for a spreadsheet").check()
    with tab.page.expect_download() as saving:
        tab.press("Enter")
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [r.id for r in site.catalog.rows(with_="Pete Sampras")]
    edited = (tmp_path / "a.csv").read_text().replace("Pete Sampras", "Ada Okafor", 1)
    (tmp_path / "a.csv").write_text(edited)
    tab.find("main input[type=file]").set_input_files(tmp_path / "a.csv")
    expect(tab.find("dialog")).to_contain_text("Pete Sampras → Ada Okafor (a new name)")
    assert not site.confirmed()
    tab.press("Enter")
    expect(tab.find("#toast")).to_contain_text("Imported 1 change.")
    assert site.confirmed() == {site.row("c0.jpg").id: "Ada Okafor"}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 380)])
def test_it_is_accessible_and_fits(tab, site, dated, scheme, width):
    tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 900})
    tab.visit(f"files?with={site.catalog.person('Tony Blair').id}&since=1900")
    for key, ready in (("Tab", ".years"), ("t", "dialog")):
        tab.press(key)
        expect(tab.find(ready)).to_be_visible()
        found = Axe().run(tab.page).response["violations"]
        assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == []
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width
    tab.press("Escape")
