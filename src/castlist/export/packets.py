"""Editing an XMP packet in place, so that all that castlist does not understand is kept."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from lxml import etree

from castlist.core.errors import UnreadableError
from castlist.export.lists import KEYWORDS, LISTS
from castlist.export.tags import Changes, FaceTag
from castlist.media.regions import Region
from castlist.media.xmp import NAMESPACES, Element, child, field, items, members, parse_xmp, tag

_EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    f'<x:xmpmeta xmlns:x="{NAMESPACES["x"]}"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">'
    '<rdf:Description rdf:about=""/></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
).encode()


def empty_packet() -> Element:
    return parse_xmp(_EMPTY)


def joined(parts: Sequence[Element]) -> Element:
    """One packet with the properties of all, as a JPEG's main and extended XMP are."""
    packet = empty_packet()
    for part in parts:
        for description in list(part.iterfind(f".//{tag('rdf:RDF')}/{tag('rdf:Description')}")):
            _holder(packet).addnext(description)
    return packet


def seed(packet: Element, embedded: Element, keywords: list[str]) -> None:
    """A sidecar's lists hide the file's own, so those that it lacks begin as copies."""
    for key in LISTS:
        if child(packet, key) is None and not items(packet, key):
            for text in dict.fromkeys(items(embedded, key) + keywords * (key == KEYWORDS)):
                _add(_array(_holder(packet), key), "rdf:li").text = text
    for key in ("mwg-rs:Regions", "MP:RegionInfo", "Iptc4xmpExt:ImageRegion"):
        if (regions := child(embedded, key)) is not None and child(packet, key) is None:
            _holder(packet).append(deepcopy(regions))


def claim_for(packet: Element, extension: str) -> None:
    """Say whose `a.xmp` is, as Adobe does, so that a later file called `a` cannot take it."""
    if not field(packet, "photoshop:SidecarForExtension"):
        _set(_holder(packet), "photoshop:SidecarForExtension", extension)


def apply(packet: Element, changes: Changes) -> None:
    holder = _holder(packet)
    for element, region, name in changes.renamed:
        _rename(element, region, name)
    for element, _ in changes.dropped:
        remove(element)
    regions = child(packet, "mwg-rs:Regions")
    size = None if regions is None else child(regions, "mwg-rs:AppliedToDimensions")
    if changes.added and changes.resized and size is not None:
        remove(size)
    for face in changes.added:
        if face.schema == "MWG":
            _add_region(packet, face, changes.size)
        else:
            _add_microsoft(packet, face)
    # digiKam stops reading at the first region that has no name.
    for member in members(child(packet, "mwg-rs:Regions"), "mwg-rs:RegionList"):
        if not field(member, "mwg-rs:Name"):
            next(member.iterancestors()).append(member)
    for key, text in changes.listed:
        _add(_array(_owner(packet, key, holder), key), "rdf:li").text = text
    for key, text in changes.unlisted:
        if field(packet, key) and not members(packet, key):
            _array(_owner(packet, key, holder), key)
        for member in members(packet, key):
            if (member.text or "").strip() == text:
                remove(member)


def serialise(packet: Element, fresh: bool) -> bytes:
    """Only a packet of our own is indented: in another's, white space may be part of a value."""
    if fresh:
        etree.indent(packet, " ")
    return etree.tostring(packet.getroottree(), encoding="UTF-8", xml_declaration=False) + b"\n"


def area(face: FaceTag) -> dict[str, str]:
    """MWG measures a region from its centre."""
    numbers = zip("xywh", (*face.box.centre, face.box.w, face.box.h), strict=True)
    return {key: f"{value:.6f}" for key, value in numbers} | {"unit": "normalized"}


def rectangle(face: FaceTag) -> str:
    """Microsoft measures from the corner."""
    return ", ".join(f"{value:.6f}" for value in face.box)


def _holder(packet: Element) -> Element:
    """The description to which new properties go."""
    rdf = packet if packet.tag == tag("rdf:RDF") else packet.find(tag("rdf:RDF"))
    if rdf is None:
        raise UnreadableError("its sidecar is XML, but not XMP")
    found = rdf.find(tag("rdf:Description"))
    return _add(rdf, "rdf:Description", {"rdf:about": ""}) if found is None else found


def _owner(element: Element, name: str, otherwise: Element) -> Element:
    """The element that has this property already, as a child or as an attribute."""
    if (found := child(element, name)) is not None:
        return next(found.iterancestors())
    holders = (*element.iterfind(f"*/{tag('rdf:Description')}"), *element, element)
    return next((each for each in holders if each.get(tag(name)) is not None), otherwise)


def _add(parent: Element, name: str, attributes: Mapping[str, str] = {}) -> Element:
    prefixes = {each.partition(":")[0] for each in (name, *attributes)}
    return etree.SubElement(
        parent,
        tag(name),
        {tag(key): value for key, value in attributes.items()},
        {prefix: NAMESPACES[prefix] for prefix in sorted(prefixes)},
    )


def _structure(parent: Element, name: str) -> Element:
    return _add(parent, name, {"rdf:parseType": "Resource"})


def _array(owner: Element, name: str) -> Element:
    """The container of a list's members. A lone value, as some tools write, becomes the first."""
    lone = owner.attrib.pop(tag(name), "")
    found = owner.find(tag(name))
    found = _add(owner, name) if found is None else found
    if (container := found.find("*")) is None:
        lone, found.text = lone or (found.text or "").strip(), None
        container = _add(found, "rdf:Bag")
    if lone:
        _add(container, "rdf:li").text = lone
    return container


def _fields(structure: Element) -> Element:
    """Where a structure's fields are: in itself, or in a description of its own."""
    nested = structure.find(tag("rdf:Description"))
    if nested is not None:
        return nested
    # RDF lets fields be attributes, or elements under `parseType`, but not both.
    for key in [key for key in structure.attrib if NAMESPACES["rdf"] not in key]:
        etree.SubElement(structure, key).text = structure.attrib.pop(key)
    structure.set(tag("rdf:parseType"), "Resource")
    return structure


def _add_region(packet: Element, face: FaceTag, size: tuple[int, int]) -> None:
    regions = child(packet, "mwg-rs:Regions")
    regions = _fields(_structure(_holder(packet), "mwg-rs:Regions") if regions is None else regions)
    if child(regions, "mwg-rs:AppliedToDimensions") is None:
        dimensions = {"stDim:w": str(size[0]), "stDim:h": str(size[1]), "stDim:unit": "pixel"}
        _add(regions, "mwg-rs:AppliedToDimensions", dimensions)
    region = _structure(_array(regions, "mwg-rs:RegionList"), "rdf:li")
    for key, text in (("Name", face.name), ("Type", "Face"), ("Description", face.mark)):
        _add(region, f"mwg-rs:{key}").text = text
    _add(region, "mwg-rs:Area", {f"stArea:{key}": value for key, value in area(face).items()})


def _add_microsoft(packet: Element, face: FaceTag) -> None:
    info = child(packet, "MP:RegionInfo")
    info = _fields(_structure(_holder(packet), "MP:RegionInfo") if info is None else info)
    region = _structure(_array(info, "MPRI:Regions"), "rdf:li")
    _add(region, "MPReg:PersonDisplayName").text = face.name
    _add(region, "MPReg:Rectangle").text = rectangle(face)


def _rename(member: Element, region: Region, name: str) -> None:
    if region.schema != "IPTC":
        key = "mwg-rs:Name" if region.schema == "MWG" else "MPReg:PersonDisplayName"
        _set(_fields(member), key, name)
        return
    # IPTC has several places for a region's name, and a list in each.
    for element in member.iter():
        if (element.text or "").strip() == region.name:
            element.text = name
        for key, value in element.attrib.items():
            if value == region.name:
                element.set(key, name)


def _set(fields: Element, name: str, text: str) -> None:
    fields.attrib.pop(tag(name), "")
    found = fields.find(tag(name))
    (_add(fields, name) if found is None else found).text = text


def remove(element: Element) -> None:
    """exiftool reads the white space in an emptied list as a member."""
    parent = next(element.iterancestors())
    parent.remove(element)
    if not len(parent):
        parent.text = None
