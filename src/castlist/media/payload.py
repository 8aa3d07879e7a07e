"""Where each photo format keeps its picture, apart from what is only said about the picture.

Each reader yields the bytes that decide how the photo looks, and raises `ValueError` where the
file does not have its format's structure.
"""

import io
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, Literal, TypeAlias

Pieces: TypeAlias = Iterator[bytes]

BLOCK = 1 << 20
MAX_PARTS = 1 << 20
"""More segments, chunks or boxes than any real photo has."""
JPEG_XL = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
"""How a bare codestream begins, and how a container does."""

_END_OF_IMAGE = re.compile(b"\xff\xd9")  # twice as fast as `bytes.find`
_PNG_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_WEBP_PICTURE = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
_HEIF_METADATA = (b"Exif", b"mime", b"uri ")


def stretch(file: BinaryIO, start: int, length: int) -> Pieces:
    file.seek(start)
    while length > 0:
        if not (piece := file.read(min(length, BLOCK))):
            raise ValueError("cut short")
        length -= len(piece)
        yield piece


def _number(file: BinaryIO, size: int, order: Literal["big", "little"] = "big") -> int:
    if len(data := file.read(size)) < size:
        raise ValueError("cut short")
    return int.from_bytes(data, order)


def jpeg(file: BinaryIO) -> Pieces:
    """The tables and the scans. What follows the end, such as a motion photo's clip, is left."""
    file.seek(2)
    for _ in range(MAX_PARTS):
        if (byte := _number(file, 1)) != 0xFF:
            continue  # decoders pass over stray bytes between segments
        if (marker := _number(file, 1)) == byte:
            file.seek(-1, io.SEEK_CUR)
        elif marker == 0xDA:
            break
        elif (length := _number(file, 2) - 2) < 0:
            raise ValueError("a segment with no length")
        elif 0xE0 <= marker <= 0xEF or marker == 0xFE:
            file.seek(length, io.SEEK_CUR)
        else:
            yield file.read(length)
    while piece := file.read(BLOCK):
        if piece.endswith(b"\xff"):
            piece += file.read(1)
        if end := _END_OF_IMAGE.search(piece):
            yield piece[: end.start()]
            return
        yield piece
    raise ValueError("cut short")


def png(file: BinaryIO) -> Pieces:
    start = 8
    for _ in range(MAX_PARTS):
        file.seek(start)
        length, name = _number(file, 4), file.read(4)
        if name == b"IEND":
            return
        if name in _PNG_PICTURE:
            yield from stretch(file, start + 8, length)
        start += length + 12
    raise ValueError("too many chunks")


def webp(file: BinaryIO) -> Pieces:
    file.seek(4)
    start, end = 12, _number(file, 4, "little") + 8
    for _ in range(MAX_PARTS):
        if start >= end:
            return
        file.seek(start)
        name, length = file.read(4), _number(file, 4, "little")
        if name in _WEBP_PICTURE:
            yield from stretch(file, start + 8, length)
        start += 8 + length + length % 2
    raise ValueError("too many chunks")


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, range]]:
    """The name and the place of the contents of each ISO box, with the file at those contents."""
    for _ in range(MAX_PARTS):
        if start + 8 > end:
            return
        file.seek(start)
        size, name = _number(file, 4), file.read(4)
        size = _number(file, 8) if size == 1 else size or end - start
        if size < 8 or start + size > end:
            raise ValueError("a box that does not fit")
        yield name, range(file.tell(), start + size)
        start += size
    raise ValueError("too many boxes")


def _box(file: BinaryIO, within: range, wanted: bytes) -> range:
    for name, place in boxes(file, within.start, within.stop):
        if name == wanted:
            return place
    raise ValueError(f"no {wanted!r} box")


def _heif_metadata_items(file: BinaryIO, meta: range) -> set[int]:
    listing = _box(file, meta, b"iinf")
    header = 6 if _number(file, 1) == 0 else 8
    items = set()
    for _ in boxes(file, listing.start + header, listing.stop):
        version = _number(file, 4) >> 24
        item, _protection, kind = _number(file, 4 if version > 2 else 2), file.read(2), file.read(4)
        if kind in _HEIF_METADATA:
            items.add(item)
    return items


def _heif_extents(file: BinaryIO, meta: range) -> list[tuple[int, bool, int, int]]:
    """Each piece of each item: its item, whether it is in the `idat` box, its offset and length."""
    _box(file, meta, b"iloc")
    version, sizes = _number(file, 4) >> 24, _number(file, 2)
    offset_size, length_size, base_size, index_size = (sizes >> n & 15 for n in (12, 8, 4, 0))
    wide = 4 if version == 2 else 2
    extents = []
    for _ in range(min(_number(file, wide), MAX_PARTS)):
        item, inline = _number(file, wide), version > 0 and _number(file, 2) & 15 == 1
        _reference, base = _number(file, 2), _number(file, base_size)
        for _ in range(_number(file, 2)):
            file.read(index_size if version else 0)
            offset = base + _number(file, offset_size)
            extents.append((item, inline, offset, _number(file, length_size)))
        if len(extents) > MAX_PARTS:
            raise ValueError("too many extents")
    return extents


def heif(file: BinaryIO) -> Pieces:
    """HEIC and AVIF: every item but EXIF and XMP, and the properties, which hold the rotation."""
    size = file.seek(0, io.SEEK_END)
    meta = _box(file, range(size), b"meta")[4:]
    properties = _box(file, _box(file, meta, b"iprp"), b"ipco")
    yield from stretch(file, properties.start, len(properties))
    metadata = _heif_metadata_items(file, meta)
    extents = sorted(_heif_extents(file, meta), key=lambda extent: extent[0])
    lengths = [length for item, *_, length in extents if item not in metadata]
    if not lengths or not all(lengths) or sum(lengths) > 2 * size:
        raise ValueError("extents that do not describe the file")
    for item, inline, offset, length in extents:
        if item not in metadata:
            origin = _box(file, meta, b"idat").start if inline else 0
            yield from stretch(file, origin + offset, length)


def jpeg_xl(file: BinaryIO) -> Pieces:
    """The codestream, which holds the orientation: bare, in one box, or in numbered parts."""
    file.seek(0)
    bare, size = file.read(2) == JPEG_XL[0], file.seek(0, io.SEEK_END)
    whole = [(b"jxlc", range(size))] if bare else boxes(file, 0, size)
    parts = [
        place[4:] if name == b"jxlp" else place
        for name, place in whole
        if name in (b"jxlc", b"jxlp")
    ]
    if not parts:
        raise ValueError("no picture")
    for part in parts:
        yield from stretch(file, part.start, len(part))


def reader_for(head: bytes) -> Callable[[BinaryIO], Pieces] | None:
    """The reader for a file that begins with these twelve bytes."""
    if head.startswith(b"\xff\xd8"):
        return jpeg
    if head.startswith(b"\x89PNG"):
        return png
    if head.startswith(b"RIFF") and head[8:] == b"WEBP":
        return webp
    if head.startswith(JPEG_XL):
        return jpeg_xl
    return heif if head[4:8] == b"ftyp" else None
