"""Face tags in XMP, in the three schemas that tools write."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from castlist.core.box import Box
from castlist.media.xmp import SUGGESTED_REGION, Element, child, field, items, members

Size = tuple[float, float]


class Region(NamedTuple):
    """A name on a box. `stored` says that the box is on the picture as stored, before rotation."""

    name: str
    box: Box | None
    stored: bool = True
    face: bool = True
    suggested: bool = False

    def upright(self, orientation: int) -> Box | None:
        return self.box.upright(orientation) if self.box and self.stored else self.box


def read_regions(root: Element, size: Size | None = None) -> list[Region]:
    """Every named region. `size` is the stored picture's, for boxes given in pixels.

    Tools write the same tag in several schemas. Only the first counts: MWG alone can say that a
    region is a pet, and it is the only one whose rotation is specified.
    """
    regions: list[Region] = []
    for schema in (mwg_regions(root, size), _iptc(root, size), _microsoft(root)):
        known = {region.name for region in regions}
        regions += [region for region in schema if region.name and region.name not in known]
    return regions


def mwg_regions(root: Element, size: Size | None) -> Iterator[Region]:
    for member in members(child(root, "mwg-rs:Regions"), "mwg-rs:RegionList"):
        area = child(member, "mwg-rs:Area")
        x, y, w, h, diameter = (_number(field(area, f"stArea:{key}")) for key in "xywhd")
        if math.isnan(w):
            w = h = diameter
        scale = size if field(area, "stArea:unit").lower() == "pixel" else (1, 1)
        yield Region(
            field(member, "mwg-rs:Name"),
            _box(x - w / 2, y - h / 2, w, h, scale),
            face=field(member, "mwg-rs:Type").lower() in ("face", ""),
            suggested=field(member, "mwg-rs:Description").startswith(SUGGESTED_REGION),
        )


def _microsoft(root: Element) -> Iterator[Region]:
    for member in members(child(root, "MP:RegionInfo"), "MPRI:Regions"):
        numbers = [_number(part) for part in field(member, "MPReg:Rectangle").split(",")]
        x, y, w, h = numbers if len(numbers) == 4 else [math.nan] * 4
        # digiKam, which writes most of these, measures them on the picture as it is shown.
        yield Region(field(member, "MPReg:PersonDisplayName"), _box(x, y, w, h), stored=False)


def _iptc(root: Element, size: Size | None) -> Iterator[Region]:
    for member in members(root, "Iptc4xmpExt:ImageRegion"):
        names = items(member, "Iptc4xmpExt:PersonInImage") + people_with_details(member)
        kinds = members(member, "Iptc4xmpExt:rCtype")
        if not names and any(_is_human(kind) for kind in kinds):
            names = [field(member, "Iptc4xmpExt:Name")]
        boundary = child(member, "Iptc4xmpExt:RegionBoundary")
        box = _boundary(boundary, size) if boundary is not None and len(names) == 1 else None
        yield from (Region(name, box) for name in names)


def people_with_details(element: Element) -> list[str]:
    """The names in IPTC's structured form of PersonInImage."""
    people = members(element, "Iptc4xmpExt:PersonInImageWDetails")
    return [name for person in people if (name := field(person, "Iptc4xmpExt:PersonName"))]


def _is_human(kind: Element) -> bool:
    return any(uri.endswith("/human") for uri in items(kind, "xmp:Identifier"))


def _boundary(boundary: Element, size: Size | None) -> Box | None:
    def numbers(element: Element, *keys: str) -> list[float]:
        return [_number(field(element, f"Iptc4xmpExt:rb{key}")) for key in keys]

    scale = size if field(boundary, "Iptc4xmpExt:rbUnit").lower() == "pixel" else (1, 1)
    shape = field(boundary, "Iptc4xmpExt:rbShape").lower()
    x, y, w, h, radius = numbers(boundary, "X", "Y", "W", "H", "Rx")
    if shape == "circle":
        # A relative radius is a fraction of the width.
        tall = radius * size[0] / size[1] if size and scale == (1, 1) else radius
        return _box(x - radius, y - tall, 2 * radius, 2 * tall, scale)
    if shape == "polygon" and (vertices := members(boundary, "Iptc4xmpExt:rbVertices")):
        xs, ys = zip(*(numbers(vertex, "X", "Y") for vertex in vertices), strict=True)
        return _box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), scale)
    return _box(x, y, w, h, scale)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _box(x: float, y: float, w: float, h: float, scale: Size | None = (1, 1)) -> Box | None:
    """The part of a rectangle that is in the picture, or None where that is nothing."""
    if scale is None or not math.isfinite(x + y + w + h):
        return None
    left, right = max(x / scale[0], 0.0), min((x + w) / scale[0], 1.0)
    top, bottom = max(y / scale[1], 0.0), min((y + h) / scale[1], 1.0)
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None
