"""People are records, so two may share a name."""

from playwright.sync_api import expect


def test_two_people_with_one_name_stay_two(tab, site, album):
    headings = {"a": "Meier, Karl (1901-1980)", "b": "Meier, Karl (1930-2001)"}
    names = {f"{letter}{n}.jpg": name for letter, name in headings.items() for n in range(3)}
    site.catalog.label(album.folder, manifest=album.write_manifest(names), jobs=1)
    for file in ("a0.jpg", "b0.jpg"):
        tab.visit(f"person/{site.row(file).person}")
        tab.press("c")
    one, other = site.row("a0.jpg"), site.row("b0.jpg")
    assert (one.status, other.status) == ("confirmed", "confirmed")
    assert one.person != other.person
    tab.press("/")
    tab.type("karl meier")
    expect(tab.find(".card")).to_have_count(2)


def test_a_name_in_use_may_be_a_new_person(tab, site):
    tab.visit(f"person/{site.row('r0.opus').person}")
    tab.press("r")
    tab.give_name("Tony Blair")
    tab.find("dialog").get_by_label("Another person with this name").check()
    tab.press("Enter")
    assert len(site.catalog.namesakes("Tony Blair")) == 2
    expect(tab.find(".duplicates li").first).to_contain_text("The same name")


def test_a_merge_shows_both_warns_and_keeps_the_chosen_name(tab, site):
    turns = site.rows("two.flac")
    one, other = dict.fromkeys(turn.person for turn in turns)
    site.catalog.name(one, "Ada Okafor")
    site.catalog.name(other, "Grace <i>Hopper</i>")
    tab.visit(f"person/{one}")
    tab.press("m")
    tab.type("grace")
    tab.press("Enter")
    expect(tab.find("dialog .warning")).to_contain_text(["confirmed", "two.flac"])
    tab.page.get_by_role("radio", name="Grace <i>Hopper</i>").check()
    tab.press("Enter")
    expect(tab.find("h1")).to_have_text("Grace <i>Hopper</i>")
    assert {turn.name for turn in site.rows("two.flac")} == {"Grace <i>Hopper</i>"}


def test_a_record_is_edited_and_a_bad_date_loses_nothing(tab, site):
    tab.visit(f"person/{site.row('b0.jpg').person}")
    tab.press("d")
    fields = {
        "Other names": "Anthony <u>Blair</u>\nBlair, T.",
        "Born": "6 May",
        "Wikidata": "q9545",
    }
    for label, text in fields.items():
        tab.page.get_by_label(label).fill(text)
    tab.press("Enter")
    expect(tab.find("dialog .warning")).to_contain_text("is no date")
    tab.page.get_by_label("Born").fill("1953-05-06")
    tab.press("Enter")
    expect(tab.find(".record")).to_contain_text("Anthony <u>Blair</u>")
    expect(tab.find(".hero")).to_contain_text("born 1953")

    tab.press("d")
    tab.page.get_by_label("Other names").fill("Blair, T.")
    tab.click("Save")
    record = site.catalog.record("Tony Blair")
    assert (record.aliases, record.born, record.ids) == (
        ("Blair, T.",),
        "1953-05-06",
        ("wikidata:Q9545",),
    )
