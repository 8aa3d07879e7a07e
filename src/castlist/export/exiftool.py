"""An argument file for `exiftool -@`, which embeds in the originals what a sidecar would hold."""

import re
from collections.abc import Iterable, Iterator

from castlist.export.lists import HIERARCHY, KEYWORDS, PEOPLE
from castlist.export.packets import area, rectangle
from castlist.export.sidecars import read_embedded
from castlist.export.tags import Changes, FaceTag, Ledger, changes, named_rows
from castlist.media import xmp
from castlist.media.regions import Region
from castlist.people.show import Listing

_HEADER = """\
# Run: exiftool -@ THIS_FILE
# exiftool changes the originals, and keeps a copy of each with _original added to its name.
"""
_UNWRITABLE = (".bmp", ".j2k", ".pgm", ".pnm", ".ppm")
_TAGS = {
    PEOPLE: "XMP-iptcExt:PersonInImage",
    KEYWORDS: "XMP-dc:Subject",
    HIERARCHY: "XMP-lr:HierarchicalSubject",
    "digiKam:TagsList": "XMP-digiKam:TagsList",
    "MicrosoftPhoto:LastKeywordXMP": "XMP-microsoft:LastKeywordXMP",
    "microsoft:LastKeywordXMP": "XMP-microsoft:LastKeywordXMP",
    "mediapro:CatalogSets": "XMP-mediapro:CatalogSets",
}
_REGIONS = {
    "MWG": "XMP-mwg-rs:RegionList",
    "Microsoft": "XMP-MP:RegionInfoRegions",
    "IPTC": "XMP-iptcExt:ImageRegion",
}


def is_writable(listing: Listing) -> bool:
    return listing.path.suffix.lower() not in _UNWRITABLE


def argument_file(commands: Iterable[str]) -> Iterator[str]:
    """With no command at all, exiftool would show its manual."""
    yield _HEADER
    some = iter(commands)
    yield next(some, "-echo\nThere is no name to embed.\n")
    yield from (f"-execute\n{command}" for command in some)


def arguments(ledger: Ledger) -> tuple[str, Changes]:
    """One file's command, or nothing. Each item is removed and added, so it can be run twice."""
    listing = ledger.listing
    embedded = read_embedded(listing)
    wanted = changes(embedded.packet, ledger, "embedded", embedded.orientation)
    if not wanted:
        return "", wanted
    lines = [f"-{_TAGS[key]}-={text}" for key, text in sorted({*wanted.unlisted, *wanted.listed})]
    gone = sorted(wanted.gone)
    lines += [f"-IPTC:Keywords-={word}" for word in gone if word in embedded.keywords]
    # Readers that find XMP keywords pass over IPTC's, so those come along.
    first = named_rows(listing, ledger.suggested) and not xmp.items(embedded.packet, KEYWORDS)
    carried = [w for w in embedded.keywords if first and (KEYWORDS, w) not in wanted.listed]
    for word in dict.fromkeys(word for word in carried if word not in gone):
        lines += [f"-{_TAGS[KEYWORDS]}{sign}={word}" for sign in "-+"]
    lines += [f"-{_TAGS[key]}+={text}" for key, text in wanted.listed]
    for element, region in wanted.dropped:
        lines += [f"-{_REGIONS[region.schema]}-={_found(element, region)}"]
    for element, region, name in wanted.renamed:
        lines += [f"-{_REGIONS[region.schema]}-={_found(element, region)}"]
        lines += [f"-{_REGIONS[region.schema]}{s}={_found(element, region, name)}" for s in "-+"]
    for face in wanted.added:
        lines += [f"-{_REGIONS[face.schema]}{sign}={_region(face)}" for sign in "-+"]
    regions = xmp.child(embedded.packet, "mwg-rs:Regions")
    sized = regions is not None and xmp.child(regions, "mwg-rs:AppliedToDimensions") is not None
    if wanted.added and (wanted.resized or not sized):
        width, height = wanted.size
        lines += [f"-XMP-mwg-rs:RegionAppliedToDimensions={{W={width},H={height},Unit=pixel}}"]
    lines += ["-preserve", "-charset", "filename=utf8", _path_line(str(listing.path))]
    return "\n" + "\n".join(lines) + "\n", wanted


def _path_line(path: str) -> str:
    """A line holds one argument as it is, but for a line's end, which needs a C string."""
    if not re.search("[\r\n]", path):
        return path
    return "#[CSTR]" + path.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")


def _structure(fields: Iterable[tuple[str, str]]) -> str:
    return "{" + ",".join(f"{key}={value}" for key, value in fields if value) + "}"


def _text(text: str) -> str:
    return re.sub(r"[|,\]}]|^[\[{]", r"|\g<0>", " ".join(text.splitlines()))


def _region(face: FaceTag) -> str:
    if face.schema == "Microsoft":
        return _microsoft(face.name, rectangle(face))
    fields = {"Name": _text(face.name), "Type": "Face", "Description": _text(face.mark)}
    return _structure([*fields.items(), ("Area", _structure(area(face).items()))])


def _microsoft(name: str, place: str) -> str:
    return _structure([("PersonDisplayName", _text(name)), ("Rectangle", _text(place))])


def _iptc(member: xmp.Element, name: str) -> str:
    """It is found by its boundary. A new one has that, its id and its person."""
    boundary = xmp.child(member, "Iptc4xmpExt:RegionBoundary")
    keys = ("Shape", "Unit", "X", "Y", "W", "H", "Rx")
    fields = [(f"Rb{key}", _text(xmp.field(boundary, f"Iptc4xmpExt:rb{key}"))) for key in keys]
    corners = [
        _structure((f"Rb{key}", _text(xmp.field(each, f"Iptc4xmpExt:rb{key}"))) for key in "XY")
        for each in xmp.members(boundary, "Iptc4xmpExt:rbVertices")
    ]
    fields += [("RbVertices", f"[{','.join(corners)}]")] * bool(corners)
    person = [("XMP-iptcExt:PersonInImage", f"[{_text(name)}]")] * bool(name)
    own = [("RId", _text(xmp.field(member, "Iptc4xmpExt:rId")))]
    return _structure([("RegionBoundary", _structure(fields)), *own, *person])


def _found(member: xmp.Element, region: Region, name: str = "") -> str:
    """A region of the file's own, as it is or under a new name."""
    if region.schema == "Microsoft":
        return _microsoft(name or region.name, xmp.field(member, "MPReg:Rectangle"))
    if region.schema == "IPTC":
        return _iptc(member, name)
    keys = ("Name", "Type", "Description", "Rotation")
    fields = {key: xmp.field(member, f"mwg-rs:{key}") for key in keys}
    place = xmp.child(member, "mwg-rs:Area")
    numbers = ((key, _text(xmp.field(place, f"stArea:{key}"))) for key in (*"xywhd", "unit"))
    fields["Name"] = name or fields["Name"]
    texts = [(key, _text(value)) for key, value in fields.items()]
    return _structure([*texts, ("Area", _structure(numbers))])
