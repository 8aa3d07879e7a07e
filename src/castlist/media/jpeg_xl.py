"""JPEG XL as a Pillow image, whose pixels are decoded only when they are asked for."""

import io
from itertools import islice
from typing import Any, BinaryIO, cast

import numpy as np
from PIL import ExifTags, Image, ImageFile

from castlist.core.errors import UnreadableError
from castlist.core.extras import require_extra
from castlist.media import payload

MAX_METADATA_BYTES = 16 << 20

# The shapes that a header can name, as width and height, in place of giving the width.
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class JpegXl(ImageFile.ImageFile):
    """The first frame as stored. Its EXIF has the codestream's orientation, which overrides it."""

    format = "JXL"

    def _open(self) -> None:
        require_extra("jxl", "JPEG XL", "imagecodecs", error=UnreadableError)
        file = cast(BinaryIO, self.fp)
        header = b"".join(piece[:16] for piece in islice(payload.jpeg_xl(file), 16))
        self._size, orientation = _read_header(header)
        self._mode, self._decoded = "RGB", False
        found = _metadata(file)
        exif = found.get(b"Exif", b"")
        # The box begins with the offset of its TIFF header.
        self.info.update(exif=exif[4 + int.from_bytes(exif[:4]) :], xmp=found.get(b"xml ", b""))
        try:
            self.getexif()
        except Exception:  # damaged EXIF is no reason to lose the picture
            self.info["exif"], self._exif = b"", None
        self.getexif()[ExifTags.Base.Orientation] = orientation

    def load(self) -> Any:
        if not self._decoded:
            from imagecodecs import jpegxl_decode

            file = cast(BinaryIO, self.fp)
            file.seek(0)
            samples = jpegxl_decode(file.read(), index=0, keeporientation=True, numthreads=1)
            if samples.shape[:2] != self.size[::-1]:  # grey with extra channels comes as planes
                samples = samples[0]
            image = Image.fromarray(_eight_bits(samples))
            self.im, self._mode, self._decoded = image.im, image.mode, True
        return Image.Image.load(self)


def _read_header(header: bytes) -> tuple[tuple[int, int], int]:
    """The stored size and the orientation, from `SizeHeader` and `ImageMetadata` (ISO 18181-1)."""
    rest = int.from_bytes(header[2:], "little")

    def bits(count: int) -> int:
        nonlocal rest
        rest, value = divmod(rest, 1 << count)
        return value

    def side() -> int:
        return 8 * (bits(5) + 1) if small else bits((9, 13, 18, 30)[bits(2)]) + 1

    small = bits(1)
    height, ratio = side(), bits(3)
    width = height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side()
    has_extra_fields = not bits(1) and bits(1)
    return (width, height), bits(3) + 1 if has_extra_fields else 1


def _metadata(file: BinaryIO) -> dict[bytes, bytes]:
    """The EXIF and XMP boxes. Either may be packed with Brotli, in a `brob` box that names it."""
    file.seek(0)
    found: dict[bytes, bytes] = {}
    if file.read(2) == payload.JPEG_XL[0]:
        return found
    for name, place in payload.boxes(file, 0, file.seek(0, io.SEEK_END)):
        packed = name == b"brob"
        name, place = (file.read(4), place[4:]) if packed else (name, place)
        if name in (b"Exif", b"xml ") and name not in found and len(place) <= MAX_METADATA_BYTES:
            data = file.read(len(place))
            found[name] = _unpacked(data) if packed else data
    return found


def _unpacked(data: bytes) -> bytes:
    from imagecodecs import BrotliError, brotli_decode

    try:
        return bytes(brotli_decode(data, out=MAX_METADATA_BYTES))
    except BrotliError:
        return b""


def _eight_bits(samples: Any) -> Any:
    """A header may say 10 or 12 bits of the 16, so deep samples are scaled by what they use."""
    if samples.dtype.kind == "f":
        return (np.nan_to_num(samples).clip(0, 1) * 255).round().astype(np.uint8)
    spare = max(int(samples.max()).bit_length() - 8, 0)
    return (samples >> spare).astype(np.uint8) if samples.dtype != np.uint8 else samples
