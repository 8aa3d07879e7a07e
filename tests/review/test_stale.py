"""A view that is out of date decides nothing that it did not show."""

import pytest
from playwright.sync_api import expect

AFRESH = "nothing was done"


def test_a_question_answered_elsewhere_is_refreshed(tab, other_tab, site):
    stranger = site.row("r0.opus")
    site.ask_only_about(stranger)
    for each in (tab, other_tab):
        each.press("q")
    tab.press("e")
    tab.give_name("Tony Blair")
    tab.press("Enter")
    before = site.names(), site.catalog.people()
    other_tab.press("i")
    expect(other_tab.find(".toast")).to_contain_text(AFRESH)
    expect(other_tab.find("main")).not_to_contain_text("Who is this?")
    assert (site.names(), site.catalog.people()) == before


@pytest.mark.parametrize("key", ["n", "y"])
def test_a_scan_changes_the_suggestion_under_a_question(tab, site, album, key):
    def caption(name):
        manifest = album.write_manifest({f"b{number}.jpg": name for number in range(3)})
        site.catalog.label(album.folder, manifest=manifest, jobs=1)
        return site.row("b0.jpg")

    site.ask_only_about(site.row("b0.jpg"))
    tab.press("q")
    expect(tab.find(".question h2")).to_contain_text("Tony Blair")
    assert caption("Jack Straw").name == "Jack Straw"
    tab.press(key)
    expect(tab.find(".question h2")).to_contain_text("Jack Straw")
    assert (site.row("b0.jpg").name, site.confirmed()) == ("Jack Straw", {})
    assert (caption("Tony Blair").name == "Tony Blair") == (key == "y")


def test_forgetting_a_merged_id_says_who_will_go(tab, site):
    kept, gone = site.row("a0.jpg").person, site.row("b0.jpg").person
    tab.visit(f"person/{gone}")
    site.catalog.merge(kept, gone)
    tab.click("Forget…")
    expect(tab.find("dialog h2")).to_have_text("Forget Hamid Karzai?")
    expect(tab.find("dialog .warning")).to_contain_text("Tony Blair, with 4 faces in 4 files")
    expect(tab.find("dialog .who")).to_contain_text("9 faces in 9 files")

    site.catalog.merge(kept, site.row("c0.jpg").person)
    tab.click("Forget for good")
    expect(tab.find(".toast")).to_contain_text(AFRESH)
    expect(tab.find(".tile")).to_have_count(12)


@pytest.mark.parametrize("file", ["a0.jpg", "b0.jpg"])
def test_a_forgotten_id_opens_nobody_else(tab, site, file):
    people = [site.row(each).person for each in ("a0.jpg", "b0.jpg")]
    forgotten = site.row(file).person
    site.catalog.merge(*people)
    tab.visit(f"person/{people[0]}")
    tab.press("u")
    tab.visit(f"person/{forgotten}")
    tab.click("Forget…")
    tab.click("Forget for good")
    tab.click("Close")
    tab.visit(f"person/{forgotten}")
    expect(tab.find(".empty")).to_contain_text("This cannot be shown")


def test_each_undo_takes_back_its_own_decision(tab, site):
    first, second, third = (site.row(file) for file in ("a0.jpg", "b0.jpg", "c0.jpg"))
    site.catalog.confirm(first.id)
    tab.open("b0.jpg", second)
    tab.press("y")
    site.catalog.confirm(third.id)
    tab.click("Undo", within="#toast")
    assert site.confirmed().keys() == {first.id, third.id}

    tab.press("h")
    expect(tab.find(".history li")).to_contain_text(["Pete Sampras", "Hamid Karzai"])
    tab.find(".history li button").last.click()
    expect(tab.find(".history li")).to_have_count(1)
    assert site.confirmed().keys() == {third.id}
