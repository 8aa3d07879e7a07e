"""The picture in a camera's RAW file: its embedded preview, which needs no developing."""

import io
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from castlist.core.errors import UnreadableError
from castlist.media.kinds import PHOTO, RAW

MIN_PREVIEW_SIDE = 1000
"""Some cameras embed only a thumbnail, in which few faces can be told apart."""

# LibRaw's `flip` has a bit each for mirror x (1), mirror y (2) and transpose (4).
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)


class Preview(NamedTuple):
    """The picture as stored, if there is one, and the EXIF orientation that shows it upright."""

    image: Image.Image | None
    encoded: bytes
    orientation: int


def is_raw(path: Path) -> bool:
    """Most RAW files begin as a TIFF does, so where the suffix does not tell, LibRaw is asked."""
    if path.suffix.lower() in PHOTO:
        return path.suffix.lower() in RAW
    try:
        read_preview(path)
    except UnreadableError:
        return False
    return True


def read_preview(path: Path) -> Preview:
    import rawpy

    try:
        with rawpy.imread(str(path)) as raw:
            orientation = _ORIENTATIONS[raw.sizes.flip & 7]
            try:
                _, data = raw.extract_thumb()
            except rawpy.LibRawNonFatalError:
                return Preview(None, b"", orientation)
    except rawpy.LibRawError as error:
        raise UnreadableError("damaged, or a kind of RAW file that LibRaw does not know") from error
    if isinstance(data, bytes):
        return Preview(Image.open(io.BytesIO(data), formats=["JPEG"]), data, orientation)
    return Preview(Image.fromarray(data), data.tobytes(), orientation)


def develop(path: Path) -> Image.Image:
    """The sensor's own data, quickly and at half size, as stored."""
    import rawpy

    with rawpy.imread(str(path)) as raw:
        return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
