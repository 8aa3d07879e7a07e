"""The wall, a person's rows, the queue's end and searches say all that there is."""

from albums import portraits
from PIL import Image
from playwright.sync_api import expect

from castlist import Catalog


def test_questions_will_come_during_the_first_scan(tab, site, album, model_folder):
    def meanwhile(what, done, total):
        if what == "linking" and not done:
            tab.page.reload()
            expect(tab.find(".empty")).to_contain_text("Questions will come")
            seen.append(what)

    site.catalog.path.write_bytes(b"")
    catalog, seen = Catalog(site.catalog.path, model_folder), []
    catalog.people()
    tab.press("q")
    expect(tab.find(".empty")).to_contain_text("Questions will come")
    catalog.label(album.folder / "b0.jpg", jobs=1, progress=meanwhile)
    assert seen
    tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(tab.find(".question")).to_be_visible()


def test_select_all_takes_the_rows_that_were_not_loaded(tab, site):
    def two_at_a_time(route):
        url = route.request.url
        route.continue_(url=url if "count=" in url else f"{url}&count=2")

    tab.page.route("**/rows?*", two_at_a_time)
    tab.page.set_viewport_size({"width": 300, "height": 200})
    tab.visit(f"person/{site.row('a0.jpg').person}")
    expect(tab.find(".tile")).to_have_count(2)
    tab.press("a")
    expect(tab.find(".selection strong")).to_have_text("5 faces")
    tab.page.evaluate("scrollTo(0, 400)")
    tab.press("y")
    expect(tab.find(".tile .confirmed")).to_have_count(5)
    assert tab.page.evaluate("scrollY") == 400


def test_a_search_outlasts_a_reload_and_is_not_stored(tab):
    typed = "Toni Blare"
    tab.press("/")
    tab.type(typed)
    expect(tab.find("h1")).to_contain_text(typed)
    tab.page.reload()
    expect(tab.find(".card")).to_contain_text("Tony Blair")
    expect(tab.find("#search")).to_have_value(typed)
    stored = "JSON.stringify([location.href, history.state, sessionStorage, localStorage])"
    assert typed.split()[0] not in tab.page.evaluate(stored)


def test_a_dropped_group_photo_is_answered_for_every_face(tab, album, data, tmp_path):
    photos = [
        album.folder / "b3.jpg",
        album.folder / "c2.jpg",
        *portraits(data, "Serena Williams", 1),
    ]
    group = Image.new("RGB", (450 * len(photos), 450))
    for number, photo in enumerate(photos):
        group.paste(Image.open(photo), (450 * number, 0))
    group.save(tmp_path / "group.jpg")
    tab.drop(tmp_path / "group.jpg")
    for words in ("Tony Blair", "Pete Sampras", "Nobody in the catalog"):
        expect(tab.find(".answered h2", has_text=words).first).to_be_visible()
