"""An argument file for `exiftool -@`, which embeds in the originals what a sidecar would hold."""

import re
from collections.abc import Iterable, Iterator

from castlist.export.packets import area, remove
from castlist.export.sidecars import read_embedded
from castlist.export.tags import (
    HIERARCHY,
    KEYWORDS,
    PEOPLE,
    FaceTag,
    Tagging,
    changes,
    named_rows,
    region_elements,
)
from castlist.media import xmp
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
}
_REGIONS = "XMP-mwg-rs:RegionList"


def is_writable(listing: Listing) -> bool:
    return listing.path.suffix.lower() not in _UNWRITABLE


def argument_file(commands: Iterable[str]) -> Iterator[str]:
    """With no command at all, exiftool would show its manual."""
    yield _HEADER
    some = iter(commands)
    yield next(some, "-echo\nThere is no name to embed.\n")
    yield from (f"-execute\n{command}" for command in some)


def arguments(listing: Listing, tagging: Tagging) -> str:
    """One file's command, or nothing. Each item is removed and added, so it can be run twice."""
    embedded = read_embedded(listing)
    # exiftool renames a region by writing it anew. A camera's, which has no name but holds its own
    # measurements, is passed over, so that the name goes on a region beside it.
    for region in region_elements(embedded.packet):
        if (
            not xmp.field(region, "mwg-rs:Name")
            and xmp.child(region, "mwg-rs:Extensions") is not None
        ):
            remove(region)
    wanted = changes(embedded.packet, listing, embedded.orientation, tagging)
    if not wanted:
        return ""
    lines = [f"-{_TAGS[key]}-={text}" for key, text in sorted({*wanted.unlisted, *wanted.listed})]
    # Readers that find XMP keywords pass over IPTC's, so those come along.
    first = named_rows(listing, tagging.suggested) and not xmp.items(embedded.packet, KEYWORDS)
    carried = [
        word for word in embedded.keywords if first and (KEYWORDS, word) not in wanted.listed
    ]
    for word in dict.fromkeys(carried):
        lines += [f"-{_TAGS[KEYWORDS]}{sign}={word}" for sign in "-+"]
    lines += [f"-{_TAGS[key]}+={text}" for key, text in wanted.listed]
    lines += [f"-{_REGIONS}-={_found(each)}" for each in wanted.dropped]
    for element, name in wanted.renamed:
        lines += [f"-{_REGIONS}-={_found(element)}"]
        lines += [f"-{_REGIONS}{sign}={_found(element, name)}" for sign in "-+"]
    lines += [f"-{_REGIONS}{sign}={_region(face)}" for face in wanted.added for sign in "-+"]
    regions = xmp.child(embedded.packet, "mwg-rs:Regions")
    if wanted.added and (
        regions is None or xmp.child(regions, "mwg-rs:AppliedToDimensions") is None
    ):
        width, height = wanted.size
        lines += [f"-XMP-mwg-rs:RegionAppliedToDimensions={{W={width},H={height},Unit=pixel}}"]
    lines += ["-preserve", "-charset", "filename=utf8", _path_line(str(listing.path))]
    return "\n" + "\n".join(lines) + "\n"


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
    fields = {"Name": _text(face.name), "Type": "Face", "Description": _text(face.mark)}
    return _structure([*fields.items(), ("Area", _structure(area(face).items()))])


def _found(region: xmp.Element, name: str | None = None) -> str:
    """A region of the file's own, as it is or under a new name."""
    keys = ("Name", "Type", "Description", "Rotation")
    fields = {key: xmp.field(region, f"mwg-rs:{key}") for key in keys}
    place = xmp.child(region, "mwg-rs:Area")
    numbers = ((key, _text(xmp.field(place, f"stArea:{key}"))) for key in (*"xywhd", "unit"))
    fields["Name"] = name or fields["Name"]
    texts = [(key, _text(value)) for key, value in fields.items()]
    return _structure([*texts, ("Area", _structure(numbers))])
