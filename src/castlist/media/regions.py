"""Face tags in XMP, in the three schemas that tools write."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from castlist.core.box import Box
from castlist.media.marks import SUGGESTED, Mark, read_mark
from castlist.media.xmp import Element, child, field, items, members

Size = tuple[float, float]
Schema: TypeAlias = Literal["MWG", "IPTC", "Microsoft", "Picasa"]


class Region(NamedTuple):
    """A name on a box, as its schema says to read it, and before any rotation.

    An MWG region also has the size of the picture that it was `applied` to, and the box that its
    numbers give if its writer measured from the `corner`.
    """

    name: str
    box: Box | None
    schema: Schema = "MWG"
    face: bool = True
    suggested: bool = False
    applied: Size | None = None
    corner: Box | None = None
    mark: Mark | None = None

    def upright(self, orientation: int) -> Box | None:
        """Microsoft does not say which way up its boxes are. Most are on the picture as shown."""
        return self.box and self.box.upright(1 if self.schema == "Microsoft" else orientation)


def read_regions(root: Element, size: Size | None = None) -> list[Region]:
    """Every named region, MWG's first. `size` is the stored picture's, for boxes in pixels.

    Tools write the same tag in several schemas, and MWG alone can say that it is a pet's.
    """
    regions = [region for _, region in region_elements(root, size) if region.name]
    pets = {region.name for region in regions if not region.face}
    return [region for region in regions if region.schema == "MWG" or region.name not in pets]


def region_elements(root: Element, size: Size | None) -> Iterator[tuple[Element, Region]]:
    """Each region, named or not, with the member of its list that holds it."""
    yield from _mwg(root, size)
    yield from _iptc(root, size)
    yield from _microsoft(root)


def _mwg(root: Element, size: Size | None) -> Iterator[tuple[Element, Region]]:
    regions = child(root, "mwg-rs:Regions")
    dimensions = None if regions is None else child(regions, "mwg-rs:AppliedToDimensions")
    width, height = (_number(field(dimensions, f"stDim:{key}")) for key in "wh")
    applied = (width, height) if 0 < width < math.inf and 0 < height < math.inf else None
    for member in members(regions, "mwg-rs:RegionList"):
        area = child(member, "mwg-rs:Area")
        x, y, w, h, diameter = (_number(field(area, f"stArea:{key}")) for key in "xywhd")
        if math.isnan(w):
            w = h = diameter
        scale = applied or size if field(area, "stArea:unit").lower() == "pixel" else (1, 1)
        name, description = field(member, "mwg-rs:Name"), field(member, "mwg-rs:Description")
        mark = read_mark(description)
        region = Region(
            name,
            _box(x - w / 2, y - h / 2, w, h, scale),
            face=field(member, "mwg-rs:Type").lower() in ("face", ""),
            # A suggestion to which somebody has given a name of their own is theirs.
            suggested=description.startswith(SUGGESTED) and (not mark or name in ("", mark.name)),
            applied=applied,
            corner=_box(x, y, w, h, scale),
            mark=mark,
        )
        yield member, region


def _microsoft(root: Element) -> Iterator[tuple[Element, Region]]:
    for member in members(child(root, "MP:RegionInfo"), "MPRI:Regions"):
        numbers = [_number(part) for part in field(member, "MPReg:Rectangle").split(",")]
        x, y, w, h = numbers if len(numbers) == 4 else [math.nan] * 4
        name = field(member, "MPReg:PersonDisplayName")
        yield member, Region(name, _box(x, y, w, h), "Microsoft")


def _iptc(root: Element, size: Size | None) -> Iterator[tuple[Element, Region]]:
    for member in members(root, "Iptc4xmpExt:ImageRegion"):
        names = items(member, "Iptc4xmpExt:PersonInImage") + people_with_details(member)
        kinds = members(member, "Iptc4xmpExt:rCtype")
        if not names and any(_is_human(kind) for kind in kinds):
            names = [field(member, "Iptc4xmpExt:Name")]
        boundary = child(member, "Iptc4xmpExt:RegionBoundary")
        box = _boundary(boundary, size) if boundary is not None and len(names) == 1 else None
        yield from ((member, Region(name, box, "IPTC")) for name in names)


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
