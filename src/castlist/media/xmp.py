"""XMP packets: parsing them safely, and reading a property however it was serialised."""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from castlist.core.errors import UnreadableError
from castlist.media.text_files import MEGABYTE

Element: TypeAlias = etree._Element

MAX_XMP_BYTES = 64 * MEGABYTE
"""Depth maps and edit histories make packets of several megabytes. libxml2 limits depth to 256."""

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "GettyImagesGIFT": "http://xmp.gettyimages.com/gift/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "microsoft": "http://ns.microsoft.com/photo/1.0",  # as exiftool writes it
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "castlist": "urn:castlist:xmp:1.0/",
}

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def tag(name: str) -> str:
    """`dc:subject` as lxml spells it."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def parse_xmp(packet: bytes, recover: bool = False) -> Element:
    """The packet's root. With `recover`, as much of a broken packet as can be read."""
    if len(packet) > MAX_XMP_BYTES:
        raise UnreadableError(f"its XMP is past the limit of {MAX_XMP_BYTES // MEGABYTE} MB")
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, recover=recover
    )
    try:
        # Writers pad a packet with zeros, which in UTF-16 are half of the last character.
        wide = b"\0" in packet[:4]
        root: Element | None = etree.fromstring(
            packet if wide else packet.strip(b"\0 \r\n"), parser
        )
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"its XMP is broken: {error.msg}") from error
    if root is None:
        raise UnreadableError("its XMP is not XML")
    if root.getroottree().docinfo.doctype:
        raise UnreadableError("its XMP declares a document type, which XMP does not allow")
    return root


def _holders(element: Element) -> Iterator[Element]:
    """The elements that may carry a structure's fields, or the whole packet's properties."""
    yield element
    for parent in (element, *element.iterchildren(tag("rdf:RDF"))):
        yield from parent.iterchildren(tag("rdf:Description"))


def child(element: Element, name: str) -> Element | None:
    """A property of the packet or a field of a structure, where it is written as an element."""
    found = (each for holder in _holders(element) for each in holder.iterchildren(tag(name)))
    return next(found, None)


def members(element: Element | None, name: str) -> list[Element]:
    """The members of an array."""
    array = None if element is None else child(element, name)
    return [] if array is None else array.findall(f"*/{tag('rdf:li')}")


def items(element: Element, name: str) -> list[str]:
    """The texts of a property, be it an attribute, an element or an array; `x-default` first."""
    key = tag(name)
    values: list[str | None] = []
    for holder in _holders(element):
        values.append(holder.get(key))
        for found in holder.iterchildren(key):
            entries = found.findall(f"*/{tag('rdf:li')}") or [found]
            entries.sort(key=lambda entry: entry.get(_LANGUAGE, "x-default") != "x-default")
            values += [entry.text for entry in entries]
    return [value.strip() for value in values if value and value.strip()]


def field(element: Element | None, name: str) -> str:
    """A property's one text, or the empty string."""
    return "" if element is None else next(iter(items(element, name)), "")
