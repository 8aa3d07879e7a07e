"""A photo of two people in a catalog, and what other programs do to its tags."""

import re
import shutil
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from albums import portraits
from PIL import Image

from castlist import Catalog
from castlist.core.box import Box
from castlist.media import xmp
from castlist.media.regions import region_elements

SIZE = 760, 300


def packet(body):
    spaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in xmp.NAMESPACES.items())
    inside = f'<rdf:RDF><rdf:Description rdf:about="">{body}</rdf:Description></rdf:RDF>'
    return f"<x:xmpmeta {spaces}>{inside}</x:xmpmeta>".encode()


def bag(name, *members):
    items = "".join(f"<rdf:li>{member}</rdf:li>" for member in members)
    return f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>"


def face(name, box=(0.1, 0.2, 0.3, 0.4), more='mwg-rs:Type="Face"'):
    x, y, w, h = box
    area = f'stArea:x="{x + w / 2}" stArea:y="{y + h / 2}" stArea:w="{w}" stArea:h="{h}"'
    return f'<rdf:Description mwg-rs:Name="{name}" {more}><mwg-rs:Area {area}/></rdf:Description>'


def mwg(*faces, size=None):
    applied = '<mwg-rs:AppliedToDimensions stDim:w="{}" stDim:h="{}"/>'.format(*size or (0, 0))
    inside = applied * bool(size) + bag("mwg-rs:RegionList", *faces)
    return f'<mwg-rs:Regions rdf:parseType="Resource">{inside}</mwg-rs:Regions>'


def microsoft(tags):
    member = '<rdf:Description MPReg:PersonDisplayName="{}" MPReg:Rectangle="{}, {}, {}, {}"/>'
    members = bag("MPRI:Regions", *(member.format(name, *box) for name, box in tags.items()))
    return f'<MP:RegionInfo rdf:parseType="Resource">{members}</MP:RegionInfo>'


def iptc_region(name, **boundary):
    fields = " ".join(f'Iptc4xmpExt:rb{key}="{value}"' for key, value in boundary.items())
    member = f"<Iptc4xmpExt:RegionBoundary {fields}/>{bag('Iptc4xmpExt:PersonInImage', name)}"
    return bag("Iptc4xmpExt:ImageRegion", f"<rdf:Description>{member}</rdf:Description>")


def as_digikam(tags, people=()):
    """Both lists of regions, in whole pixels and undescribed, and its trees of keywords."""
    sides = SIZE * 2
    tags = {
        name: [round(n * side) / side for n, side in zip(box, sides, strict=True)]
        for name, box in tags.items()
    }
    body = mwg(*(face(*tag) for tag in tags.items()), size=SIZE) + microsoft(tags) if tags else ""
    body += bag("dc:subject", *tags) + bag("Iptc4xmpExt:PersonInImage", *people)
    for key, bar in (("digiKam:TagsList", "/"), ("lr:hierarchicalSubject", "|")):
        body += bag(key, f"Places{bar}Lagos", *(f"Personen{bar}{name}" for name in tags))
    return body


def tags_in(sidecar, schema="MWG"):
    """By name, in the file's order."""
    found = region_elements(xmp.parse_xmp(sidecar.read_bytes()), None)
    return {region.name: region.box for _, region in found if region.schema == schema}


def listed_in(sidecar, key):
    return xmp.items(xmp.parse_xmp(sidecar.read_bytes()), key)


class ThisProcess:
    """A pool for tests of many tiny scans, whose time would go into starting workers."""

    def __init__(self, size):
        self.size = size

    def submit(self, call):
        (future := Future()).set_result(call())
        return future

    def stop(self):
        pass


@dataclass
class Couple:
    folder: Path
    catalog: Catalog

    @property
    def photo(self):
        return self.folder / "a.jpg"

    @property
    def sidecar(self):
        return self.folder / "a.jpg.xmp"

    def label(self, **options):
        """Returns what the user is told."""
        summary = self.catalog.label(self.folder, jobs=1, **options)
        assert not summary.problems
        return [note.cause for note in summary.notes]

    def export(self, output=None, **options):
        assert not self.catalog.export("xmp", output or self.folder, **options).problems

    def rows(self, name="a.jpg"):
        return sorted(self.catalog.rows(self.folder / name), key=lambda row: row.box)

    def confirmed(self, name="a.jpg"):
        """From left to right."""
        return [row.name if row.status == "confirmed" else None for row in self.rows(name)]

    def boxes(self):
        sides = SIZE * 2
        return [Box(*(n / s for n, s in zip(r.box, sides, strict=True))) for r in self.rows()]

    def name(self, *names):
        for row, name in zip(self.rows(), names, strict=False):
            self.catalog.name_rows(row.id, name)

    def write(self, body):
        self.sidecar.write_bytes(packet(body))

    def retype(self, old, new, sidecar=None):
        """Change a region's name, and nothing else."""
        sidecar = sidecar or self.sidecar
        text, count = re.subn(f'(mwg-rs:Name[^>"]*[>"]){old}', rf"\g<1>{new}", sidecar.read_text())
        assert count
        sidecar.write_text(text)

    def edit(self, change, **options):
        with Image.open(self.photo) as image:
            change(image.copy()).save(self.photo, quality=92, **options)

    def copy_catalog(self, name):
        copy = shutil.copyfile(self.catalog.path, self.catalog.path.with_name(name))
        return Couple(self.folder, Catalog(copy))


def make_couple(data, models, home):
    """The two stand off centre, so that no turn of the picture puts one in the other's place."""
    picture = Image.new("RGB", SIZE, (120, 130, 140))
    for left, person, number in ((0, "Hamid Karzai", 0), (280, "Tony Blair", 3)):
        with Image.open(portraits(data, person, 4)[number]) as image:
            image.thumbnail((280, 300))
            picture.paste(image, (left, 0))
    (home / "photos").mkdir(parents=True)
    couple = Couple(home / "photos", Catalog(home / "castlist.db", models))
    picture.save(couple.photo, quality=92)
    couple.label()
    assert len(couple.rows()) == 2
    return couple
