"""Photos in any of their forms, as upright 8-bit RGB."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from castlist.core.arrays import Pixels
from castlist.core.errors import CastlistError, UnreadableError
from castlist.core.extras import require_extra
from castlist.core.paths import on_page
from castlist.media import raw
from castlist.media.payload import JPEG_XL

MAX_PIXELS = 300_000_000
MAX_PAGES = 1000
"""How far into a TIFF to look for a page that is not a thumbnail."""

# Pillow's other formats are not photos, and for one of them, EPS, it would start a program.
_PLUGINS = {
    "JPEG": "Jpeg",
    "PNG": "Png",
    "TIFF": "Tiff",
    "WEBP": "WebP",
    "GIF": "Gif",
    "BMP": "Bmp",
    "AVIF": "Avif",
    "JPEG2000": "Jpeg2K",
    "PSD": "Psd",
    "PPM": "Ppm",
}
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_NEW_SUBFILE_TYPE = 254

# Pillow warns above its own limit and refuses at twice that; `open_image` holds ours.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


class Photo(NamedTuple):
    """`pixels` may be reduced. `width` and `height` are those of the whole upright picture."""

    pixels: Pixels
    width: int
    height: int


@cache
def _register_heif() -> None:
    require_extra("heic", "HEIC", "pillow_heif", error=UnreadableError)
    import pillow_heif

    pillow_heif.register_heif_opener(decode_threads=1, depth_images=False, aux_images=False)


def _open(path: Path) -> Image.Image:
    """Goes by the contents, since a `.jpg` from a phone or the web is often something else."""
    if place := on_page(path):
        from castlist.media.pages import read_page

        return Image.fromarray(read_page(place.document, place.page).picture(place.picture))
    with path.open("rb") as file:
        head = file.read(64)
    if not head:
        raise UnreadableError("the file is empty")
    if head.startswith(b"\xff\xd8"):
        import_module("PIL.JpegImagePlugin")
        return Image.open(path, formats=["JPEG"])
    if head.startswith(JPEG_XL):
        from castlist.media.jpeg_xl import JpegXl

        return JpegXl(path)
    if raw.is_raw(path):
        preview = raw.read_preview(path)
        image = preview.image or Image.new("RGB", (1, 1))
        image.getexif()[ExifTags.Base.Orientation] = preview.orientation
        image.format = "RAW"
        return image
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS and b"avif" not in head:
        _register_heif()
        return Image.open(path, formats=["HEIF"])
    for plugin in _PLUGINS.values():
        import_module(f"PIL.{plugin}ImagePlugin")
    return Image.open(path, formats=list(_PLUGINS))


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Read a photo's header. Whatever goes wrong in the block becomes an `UnreadableError`.

    A RAW file opens as its preview, with the format "RAW" and the camera's orientation.
    """
    too_large = f"larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"
    try:
        with warnings.catch_warnings(action="ignore"), _open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnreadableError(too_large)
            yield image
    except CastlistError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableError(too_large) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("damaged, or not a kind of picture that castlist reads") from error
    except MemoryError as error:
        raise UnreadableError("there is not enough memory to decode it") from error
    except Exception as error:  # on damaged data, decoders raise errors of every kind
        cause = getattr(error, "strerror", None) or f"damaged: {' '.join(str(error).split())}"
        raise UnreadableError(cause) from error


def own_orientation(image: Image.Image) -> int:
    """What the file itself says, where that is one of the eight."""
    with suppress(Exception):  # damaged EXIF is no reason to lose the picture
        if (stated := image.getexif().get(ExifTags.Base.Orientation)) in _TO_UPRIGHT:
            return int(stated)
    return 1


def tiff_pages(image: Image.Image) -> list[int]:
    """The frames that are pages, which thumbnails and masks are not."""
    pages = []
    with suppress(Exception):  # the last page ends the walk, and so does a damaged one
        for number in range(MAX_PAGES):
            image.seek(number)
            if not image.getexif().get(_NEW_SUBFILE_TYPE, 0) & 0b101:
                pages.append(number)
    return pages


def seek_first_page(image: Image.Image) -> None:
    pages = tiff_pages(image)
    image.seek(pages[0] if pages else 0)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        # Pillow would clip these to white. How many of the bits are in use, no header tells.
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
        values *= 255 / (values.max() or 1)
        image = Image.fromarray(values.round(out=values).clip(0, out=values).astype(np.uint8))
    elif image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            inks, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    elif image.has_transparency_data:
        layer, image = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")


def _turn(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TO_UPRIGHT[orientation]) if orientation in _TO_UPRIGHT else image


def read_photo(
    path: Path, orientation: int | None = None, side: int | None = None, frame: int | None = None
) -> Photo:
    """The first page or frame, upright under `orientation`, or else under the file's own.

    With `side`, the picture may come reduced, but not to less than that on its longer side.
    `frame` chooses one of a TIFF's pages.
    """
    with open_image(path) as image:
        kind = image.format
        if kind == "TIFF" and frame is not None:
            image.seek(frame)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
        elif kind == "TIFF":
            seek_first_page(image)
        if orientation is None:
            orientation = own_orientation(image)
        # Pillow turns a TIFF as it decodes it. A HEIC's container turns it, whatever any tag says.
        done = own_orientation(image) if kind == "TIFF" else orientation if kind == "HEIF" else 1
        if kind == "RAW" and max(image.size) < raw.MIN_PREVIEW_SIDE:
            image = raw.develop(path)
        width, height = image.size
        if side:
            factor = max(1, max(width, height) // side)
            image.draft(None, (max(1, width // factor), max(1, height // factor)))
        image.load()
        image = _to_rgb(image)
        if side and (factor := max(image.size) // side) > 1:
            image = image.reduce(factor)
        if done != orientation:
            image = _turn(_turn(image, {6: 8, 8: 6}.get(done, done)), orientation)
            if (done > 4) != (orientation > 4):
                width, height = height, width
        return Photo(np.asarray(image), width, height)


def read_image(path: Path, orientation: int | None = None, side: int | None = None) -> Pixels:
    """The pixels of `read_photo`."""
    return read_photo(path, orientation, side).pixels
