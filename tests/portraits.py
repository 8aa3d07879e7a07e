"""Two public-domain portraits that ship with packages, and ways to save them."""

import io
from functools import cache

import numpy as np
from PIL import ExifTags, Image

from castlist.core.box import Box

HOPPER_FACE = Box(0.33, 0.17, 0.37, 0.39)
# What makes the stored picture of an upright one, for each EXIF orientation.
TO_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@cache
def hopper():
    from matplotlib.cbook import get_sample_data

    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as image:
        return Image.fromarray(np.asarray(image))


@cache
def collins():
    from skimage.data import astronaut

    return Image.fromarray(astronaut())


def save_turned(image, path, orientation, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = image.transpose(TO_STORED[orientation]) if orientation > 1 else image
    stored.save(path, exif=exif.tobytes(), **options)
    return path


def save_dng(path, sensor, preview, orientation=1, tags=()):
    """A RAW file as cameras lay it out: a JPEG preview, with the sensor's mosaic below it."""
    import tifffile

    linear = (np.asarray(sensor) / 255) ** 2.2 * 65535
    mosaic = linear[..., 1].astype(np.uint16)
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    preview.save(encoded := io.BytesIO(), "JPEG", quality=92)
    camera = [
        (271, "s", 0, "Maker"),
        (272, "s", 0, "Model"),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50728, "2I", 3, (1, 1) * 3),
        *tags,
    ]
    with tifffile.TiffWriter(path) as tiff:
        layout = {"subfiletype": 1, "subifds": 1, "rowsperstrip": preview.height}
        tiff.write(np.asarray(preview), metadata=None, extratags=camera, **layout)
        pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
        tiff.write(mosaic, photometric="cfa", metadata=None, extratags=pattern)
    # tifffile has no JPEG encoder of its own, so the preview's strip is swapped afterwards.
    strip = {"StripOffsets": path.stat().st_size, "StripByteCounts": encoded.tell()}
    with path.open("ab") as file:
        file.write(encoded.getvalue())
    with tifffile.TiffFile(path, mode="r+") as tiff:
        for tag, value in {"Compression": 7, "PhotometricInterpretation": 6, **strip}.items():
            tiff.pages.first.tags[tag].overwrite(value)
    return path
