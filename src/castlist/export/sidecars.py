"""XMP sidecars: which file is a source's, and what it should hold."""

from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import UnreadableError
from castlist.export import packets
from castlist.export.formats import SidecarName
from castlist.export.labels import one_line
from castlist.export.places import Folder
from castlist.export.tags import Changes, Ledger, changes, named_rows
from castlist.media.image import open_image
from castlist.media.kinds import kind_by_name
from castlist.media.metadata import read_metadata, xmp_packets
from castlist.media.text_files import read_bytes
from castlist.media.xmp import MAX_XMP_BYTES, Element, field, parse_xmp
from castlist.media.xmp_description import describe_xmp
from castlist.people.show import Listing
from castlist.scan.owners import is_called, owner_of
from castlist.scan.sidecars import is_shared
from castlist.scan.tags.found import Holder, holder_in
from castlist.store.exports import path_key
from castlist.store.tags import MIRROR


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
    """`a.xmp` serves only its owner. Any other file called `a` gets the full name."""
    full, stem = f"{source.name}.xmp", f"{source.stem}.xmp"
    if style == "auto":
        places = [(place, name) for place in (folder, beside) for name in (full, stem)]
        there = next((name for place, name in places if place.find(name)), full)
        style = "stem" if there == stem else "full"
    name = stem if style == "stem" and _owns(source, beside, folder.find(stem)) else full
    return folder.find(name) or folder.path / name


def _owns(source: Path, beside: Folder, target: Path | None) -> bool:
    existing = target or beside.find(f"{source.stem}.xmp")
    stated = field(_read(existing), "photoshop:SidecarForExtension") if existing else ""
    rivals = [each for each in beside.media_called(source.stem) if kind_by_name(each)]
    return owner_of([*{source, *rivals}], stated) == source and is_called(source, stated)


def holder_name(source: Path, target: Path) -> str:
    if target.parent != source.parent:
        return f"{MIRROR} {path_key(target).hex()}"
    return "stem" if is_shared(target, source) else "sidecar"


def read_holder(source: Path, target: Path, orientation: int) -> Holder | None:
    """The tags in an exported sidecar, unless it is broken."""
    metadata = read_metadata(source)
    said = describe_xmp(read_bytes(target, MAX_XMP_BYTES), metadata.size, [])
    turn = metadata.rotated or orientation
    return holder_in(target, holder_name(source, target), said, turn) if said.holds_tags else None


def _read(sidecar: Path) -> Element:
    try:
        content = read_bytes(sidecar, MAX_XMP_BYTES)
        return parse_xmp(content) if content.strip() else packets.empty_packet()
    except UnreadableError as error:
        raise UnreadableError(f"{sidecar.name} is left as it is: {error}") from error


def sidecar(ledger: Ledger, target: Path, own: Path) -> tuple[bytes, Changes] | None:
    """What `target` should hold, or None if it needs no change. `own` lies beside the source."""
    listing = ledger.listing
    embedded = read_embedded(listing)
    start = next((path for path in (target, own) if path.exists()), None)
    packet = _read(start) if start else packets.empty_packet()
    packets.seed(packet, embedded.packet, embedded.keywords)
    wanted = changes(packet, ledger, holder_name(listing.path, target), embedded.orientation)
    named = named_rows(listing, ledger.suggested)
    if not wanted and (start == target or not named):
        return None
    packets.apply(packet, wanted)
    if is_shared(target, listing.path) and listing.path.suffix:
        packets.claim_for(packet, listing.path.suffix[1:].upper())
    return packets.serialise(packet, fresh=start is None), wanted
