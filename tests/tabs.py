"""A browser's tab on the review page, worked as a user works it."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import BrowserContext

from castlist import Catalog


@dataclass
class Site:
    catalog: Catalog
    clips: Path
    address: str
    browser: BrowserContext

    def rows(self, name):
        """A file's rows, the largest face or the first turn first."""
        rows = [row for row in self.catalog.rows() if row.file.name == name]
        return sorted(rows, key=lambda row: -row.box[2] if row.start is None else row.start)

    def row(self, name):
        return self.rows(name)[0]

    def confirmed(self):
        return {row.id: row.name for row in self.catalog.rows() if row.status == "confirmed"}

    def names(self):
        return {row.id: row.name for row in self.catalog.rows()}

    def of(self, row):
        """All the rows of the person that this row is now with."""
        return list(self.catalog.rows(person=self.catalog.row(row.id).person))

    def ask_only_about(self, row):
        """Skip every other question."""
        person = self.catalog.row(row.id).person
        self.catalog.skip([each.id for each in self.catalog.rows() if each.person != person])


class Tab:
    def __init__(self, site):
        self.site, self.page, self.faults = site, site.browser.new_page(), []
        self.page.set_default_timeout(30_000)
        self.page.on("console", self._note_message)
        self.page.on("pageerror", lambda error: self.faults.append(error.message))
        self.page.on("request", self._note_request)
        self.find, self.keyboard = self.page.locator, self.page.keyboard

    def _note_message(self, message):
        """A refusal is the page's to explain, though the browser logs it too."""
        if message.type == "error" and not re.search("status of 40[09]", message.text):
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith((self.site.address, "blob:")):
            self.faults.append(request.url)

    @contextmanager
    def watched(self):
        self.faults.clear()
        self.page.set_viewport_size({"width": 1280, "height": 900})
        self.page.goto(self.site.address)
        self.settle()
        yield self
        self.page.unroute_all(behavior="ignoreErrors")
        self.visit("search")
        assert not self.faults, self.faults

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]", state="attached")

    def visit(self, place):
        self.page.evaluate("async (place) => (await import('./app.js')).go(`#/${place}`)", place)

    def open(self, name, row=None):
        with self.site.catalog.database.read() as db:
            query = "SELECT media FROM files WHERE CAST(path AS TEXT) LIKE ?"
            (number,) = db.execute(query, (f"%/{name}",)).fetchone()
        self.visit(f"file/{number}?row={row.id if row else ''}")

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)
            self.settle()

    def type(self, text):
        self.keyboard.insert_text(text)

    def click(self, name, role="button", within="body"):
        self.find(within).get_by_role(role, name=name, exact=True).first.click()
        self.settle()

    def give_name(self, name, scope=None):
        """Answer the dialog that asks for a name."""
        if scope:
            self.find("dialog").get_by_label(scope).check()
        self.page.get_by_label("Name", exact=True).fill(name)
        self.press("Enter")

    def select(self, *files):
        for file in files:
            self.click(f"The face in {file}")

    def drop(self, path):
        script = """([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
        self.page.evaluate(script, [path.name, list(path.read_bytes())])

    def time(self):
        return self.find(".controls input").evaluate("slider => slider.valueAsNumber")
