"""XMP sidecars: which file is a source's, and what it should hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import UnreadableError
from castlist.export import packets
from castlist.export.formats import SidecarName
from castlist.export.labels import one_line
from castlist.export.places import Folder
from castlist.export.tags import Tagging, changes, named_rows
from castlist.media.image import open_image
from castlist.media.kinds import RAW, kind_of
from castlist.media.metadata import read_metadata, xmp_packets
from castlist.media.text_files import read_bytes
from castlist.media.xmp import MAX_XMP_BYTES, Element, field, parse_xmp
from castlist.people.show import Listing


class Embedded(NamedTuple):
    """A file's own XMP, its keywords from any schema, and what turns its picture upright."""

    packet: Element
    keywords: list[str]
    orientation: int


def read_embedded(listing: Listing) -> Embedded:
    if listing.shape.kind != "photo":
        return Embedded(packets.empty_packet(), [], 1)
    metadata = read_metadata(listing.path)
    with open_image(listing.path) as image:
        found = [parse_xmp(packet, recover=True) for packet in xmp_packets(listing.path, image)]
    packet = packets.joined(found)
    keywords = [one_line(word) for each in metadata.descriptions for word in each.keywords]
    return Embedded(packet, list(filter(None, keywords)), metadata.rotated or listing.orientation)


def sidecar_of(source: Path, folder: Folder, beside: Folder, style: SidecarName) -> Path:
    """`a.xmp` serves only one of `a.cr2` and `a.jpg`. The other gets the full name."""
    full, stem = f"{source.name}.xmp", f"{source.stem}.xmp"
    if style == "auto":
        places = [(place, name) for place in (folder, beside) for name in (full, stem)]
        there = next((name for place, name in places if place.find(name)), full)
        style = "stem" if there == stem else "full"
    name = stem if style == "stem" and _owner(beside, stem, source) == source else full
    return folder.find(name) or folder.path / name


def _owner(beside: Folder, name: str, source: Path) -> Path:
    """The file that a sidecar says it is for, or else the raw one, or else a photo."""
    rivals: Sequence[Path] = beside.media_called(source.stem) or [source]
    existing = beside.find(name) if len(rivals) > 1 else None
    stated = field(_read(existing), "photoshop:SidecarForExtension") if existing else ""
    return min(
        rivals,
        key=lambda path: (
            path.suffix.lower() != f".{stated.lower()}",
            path.suffix.lower() not in RAW,
            kind_of(path) != "photo",
            path.name,
        ),
    )


def _read(sidecar: Path) -> Element:
    try:
        content = read_bytes(sidecar, MAX_XMP_BYTES)
        return parse_xmp(content) if content.strip() else packets.empty_packet()
    except UnreadableError as error:
        raise UnreadableError(f"{sidecar.name} is left as it is: {error}") from error


def sidecar(listing: Listing, target: Path, own: Path, tagging: Tagging) -> bytes | None:
    """What `target` should hold, or None if it needs no change. `own` lies beside the source."""
    embedded = read_embedded(listing)
    start = next((path for path in (target, own) if path.exists()), None)
    packet = _read(start) if start else packets.empty_packet()
    packets.seed(packet, embedded.packet, embedded.keywords)
    wanted = changes(packet, listing, embedded.orientation, tagging)
    if not wanted and (start == target or not named_rows(listing, tagging.suggested)):
        return None
    packets.apply(packet, wanted)
    return packets.serialise(packet, fresh=start is None)
