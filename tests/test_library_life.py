"""A property: whatever befalls a library, a confirmed name stays on its face or is reported.

Each photo has a map of who is where, which goes through the same edits. LIVES=200 tries more seeds.
"""

import logging
import os
import random
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from tagging import ThisProcess

from castlist import Catalog

TILE = 220
GIVEN = {"a": "Ada", "b": "Ben", "c": "Cy"}
SURNAMES = ["Okafor", "Varga", "Moreno", "Lindqvist", "Tanaka"]
EDITS = [
    lambda p: p,
    lambda p: p.resize((p.width * 5 // 6, p.height * 5 // 6), Image.Resampling.NEAREST),
    lambda p: p.crop((p.width // 12, p.height // 12, p.width, p.height)),
    lambda p: p.crop((p.width // 2, 0, p.width, p.height)) if p.width > 1.5 * p.height else p,
    lambda p: p.transpose(Image.Transpose.ROTATE_90),
    lambda p: p.transpose(Image.Transpose.ROTATE_180),
    ImageOps.mirror,
]


@dataclass(eq=False)
class Photo:
    path: Path
    who: Image.Image
    """At each pixel, the code of the letter of the person there."""
    confirmed: dict = field(default_factory=dict)
    """The name that each letter should have."""
    paths: set = field(default_factory=set)
    """Where it has been since the last scan."""
    fresh: bool = False
    """Whether the catalog has it as it now is."""

    @property
    def sidecar(self):
        return Path(f"{self.path}.xmp")

    def letter(self, row):
        x, y, w, h = row.box
        return chr(self.who.getpixel((x + w // 2, y + h // 2)))


class Life:
    def __init__(self, seed, tiles, home, models, exiftool, log):
        self.random, self.exiftool, self.log = random.Random(seed), exiftool, log
        self.tiles, self.folder, self.count = dict(tiles), home / "library", 0
        self.catalog, self.story = Catalog(home / "castlist.db", models), []
        self.folder.mkdir()
        self.photos = [self.paint(self.new_path()) for _ in range(3)]
        self.scan()
        for photo in self.photos * 2:
            self.name(photo)

    def new_path(self):
        self.count += 1
        return self.folder / f"{self.count}.jpg"

    def paint(self, path):
        letters = self.random.sample(sorted(GIVEN), 2)
        picture, who = (Image.new(mode, (2 * TILE, TILE)) for mode in ("RGB", "L"))
        for i, letter in enumerate(letters):
            own = [key for key in self.tiles if key[0] == letter]
            picture.paste(self.tiles[self.random.choice(own)], (i * TILE, 0))
            who.paste(ord(letter), (i * TILE, 0, (i + 1) * TILE, TILE))
        picture.putpixel((0, 0), tuple(self.random.randbytes(3)))
        picture.save(path, quality=self.random.randrange(85, 96))
        return Photo(path, who, paths={path})

    def rows(self, photo):
        return [row for row in self.catalog.rows() if row.file == photo.path]

    def a_name(self, letter):
        return f"{GIVEN[letter]} {self.random.choice(SURNAMES)}"

    def name(self, photo):
        if photo.fresh and (rows := self.rows(photo)):
            row = self.random.choice(rows)
            name = photo.confirmed[photo.letter(row)] = self.a_name(photo.letter(row))
            self.catalog.name_rows(row.id, name)

    def edit(self, photo):
        change, picture = self.random.choice(EDITS), Image.open(photo.path)
        self.story.append(EDITS.index(change))
        if min(change(photo.who).size) > 140:
            kept = {"xmp": picture.info.get("xmp", b"")} if self.random.random() < 0.5 else {}
            change(picture).copy().save(photo.path, quality=self.random.randrange(80, 96), **kept)
            photo.who, photo.fresh = change(photo.who), False

    def replace(self, photo):
        photo.who, photo.fresh = self.paint(photo.path).who, False

    def move(self, photo, to=None):
        old, photo.path = (photo.path, photo.sidecar), to or self.new_path()
        for source, target in zip(old, (photo.path, photo.sidecar), strict=True):
            if source.exists():
                source.rename(target)
        photo.paths.add(photo.path)
        photo.fresh = False

    def swap(self, photo):
        other = self.random.choice(self.photos)
        if other is not photo and photo.fresh and other.fresh:
            first, second = photo.path, other.path
            for each, to in ((photo, self.new_path()), (other, first), (photo, second)):
                self.move(each, to)

    def move_library(self, _):
        if all(photo.fresh for photo in self.photos):
            self.count += 1
            self.folder = self.folder.rename(self.folder.with_name(f"library {self.count}"))
            for photo in self.photos:
                photo.path = self.folder / photo.path.name
                photo.paths.add(photo.path)
            self.scan()

    def tag(self, photo):
        """Another program tags a face in the photo itself, on which there is no name yet."""
        rows = self.rows(photo) if photo.fresh else []
        if free := [row for row in rows if photo.letter(row) not in photo.confirmed]:
            (x, y, w, h), (width, height) = free[0].box, photo.who.size
            area = f"X={(x + w / 2) / width},Y={(y + h / 2) / height},W={w / width},H={h / height}"
            name = self.a_name(photo.letter(free[0]))
            region = f"{{Name={name},Type=Face,Area={{{area},Unit=normalized}}}}"
            tag = f"-XMP-mwg-rs:RegionList+={region}"
            subprocess.run(
                [self.exiftool, "-q", "-overwrite_original", tag, photo.path], check=True
            )
            photo.fresh = False

    def retag(self, photo):
        """Another program renames somebody in the sidecar."""
        text = photo.sidecar.read_text() if photo.sidecar.exists() else ""
        if tagged := [each for each in photo.confirmed.items() if each[1] in text]:
            letter, old = self.random.choice(tagged)
            photo.confirmed[letter] = self.a_name(letter)
            photo.sidecar.write_text(text.replace(old, photo.confirmed[letter]))
            photo.fresh = False

    def export(self, _):
        self.catalog.export("xmp", self.folder)

    def remove(self, photo):
        if photo.fresh and len(self.photos) > 2:
            self.catalog.remove(photo.path)
            self.photos.remove(photo)
            self.check()

    def scan(self, _=None):
        assert self.catalog.label(self.folder, jobs=1).problems == ()
        for photo in self.photos:
            photo.fresh = True
        self.check()
        self.log.clear()
        for photo in self.photos:
            photo.paths = {photo.path}

    def check(self):
        for photo in (photo for photo in self.photos if photo.fresh):
            rows = [row for row in self.rows(photo) if row.status == "confirmed"]
            now = {photo.letter(row): row.name for row in rows}
            for letter, name in now.items():
                assert name.split()[0] == GIVEN[letter], f"{photo.path.name}: {self.story}"
            said = [m for m in self.log.messages if any(str(path) in m for path in photo.paths)]
            if not said:
                # What was both renamed and replaced is listed as missing, with its names.
                kept = {r.name for r in self.catalog.rows() if r.missing and r.file in photo.paths}
                lost = {name for _, name in photo.confirmed.items() - now.items()} - kept
                assert not lost, f"{photo.path.name}: {self.story}"
            photo.confirmed = now
        listed = {row.file for row in self.catalog.rows() if not row.missing}
        if all(photo.fresh for photo in self.photos):
            assert listed <= {photo.path for photo in self.photos}, self.story

    def live(self, steps):
        often = [self.edit, self.export, self.scan, self.name, self.retag]
        seldom = [self.replace, self.move, self.swap, self.move_library, self.tag, self.remove]
        for _ in range(steps):
            step, photo = self.random.choice(3 * often + seldom), self.random.choice(self.photos)
            self.story.append(f"{step.__name__} {photo.path.name}")
            step(photo)
        self.scan()


@pytest.fixture(scope="module")
def tiles(scanned_album):
    """A square with one face, for each of the album's photos that has no other near it."""
    album, kept = scanned_album
    found = {}
    for row in Catalog(kept / "catalog/castlist.db").rows():
        if row.kind == "face" and row.name:
            x, y, w, h = row.box
            picture = Image.open(kept / album.folder.name / row.file.name).convert("RGB")
            part = picture.crop((x - w // 4, y - h // 6, x + 5 * w // 4, y + 7 * h // 6))
            found[row.file.name] = ImageOps.expand(ImageOps.pad(part, (TILE - 60,) * 2), 30)
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIVES", 4))))
def test_no_confirmed_name_strays_or_goes_in_silence(
    seed, tiles, tmp_path, model_folder, program, caplog, monkeypatch
):
    monkeypatch.setattr("castlist.scan.run.LocalPool", ThisProcess)
    caplog.set_level(logging.WARNING, "castlist")
    Life(seed, tiles, tmp_path, model_folder, program("exiftool"), caplog).live(30)
