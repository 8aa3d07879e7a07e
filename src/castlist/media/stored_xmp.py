"""The XMP packet of the formats in which Pillow does not look for one."""

import struct
from contextlib import suppress
from io import SEEK_END
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from castlist.media.payload import boxes

_TIFF_TAG, _PHOTOSHOP_RESOURCE = 700, 1060
_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_TIFF_HEADERS = {b"II": b"II*\0", b"MM": b"MM\0*"}


def stored_xmp(path: Path, image: Image.Image) -> bytes:
    """Empty where there is none, or where the file's structure is too broken to say."""
    if image.format == "PSD":
        resources = getattr(image, "resources", ())
        return next((data for number, _, data in resources if number == _PHOTOSHOP_RESOURCE), b"")
    if image.format in ("RAW", "JPEG2000"):
        with path.open("rb") as file, suppress(ValueError, struct.error):
            head = file.read(8)
            return _in_tag(file, head) if head[:2] in _TIFF_HEADERS else _in_box(file)
    return b""


def _in_tag(file: BinaryIO, head: bytes) -> bytes:
    """Most RAW files are TIFFs, some with a maker's own mark in place of TIFF's."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    tags = ImageFileDirectory_v2(_TIFF_HEADERS[head[:2]] + head[4:])
    file.seek(tags.next)
    tags.load(file)
    packet = tags.get(_TIFF_TAG, b"")
    packet = packet[0] if isinstance(packet, tuple) and packet else packet
    return packet if isinstance(packet, bytes) else b""


def _in_box(file: BinaryIO) -> bytes:
    """Canon's CR3 and JPEG 2000."""
    for name, place in boxes(file, 0, file.seek(0, SEEK_END)):
        if name == b"uuid" and len(place) > len(_UUID) and file.read(len(_UUID)) == _UUID:
            return file.read(len(place) - len(_UUID))
    return b""
