"""Captions on paper: the one that is printed with a photo, and the back of a print."""

from collections.abc import Sequence
from pathlib import Path

from castlist.core.arrays import Pixels
from castlist.core.box import Box
from castlist.core.text import Text
from castlist.media.image import read_image
from castlist.models.folder import Models
from castlist.names.paper import holds, pictures_on, straightened

_SIDE = 2400
"""Small print needs more than faces do."""


def in_pixels(box: Box, pixels: Pixels) -> Box:
    return Box(*box.pixels(pixels.shape[1], pixels.shape[0]))


def _with_all(pictures: Sequence[Box], faces: Sequence[Box], pixels: Pixels) -> list[Box]:
    return [each for each in pictures if all(holds(each, in_pixels(f, pixels)) for f in faces)]


def printed_caption(
    models: Models, path: Path, orientation: int, pixels: Pixels, faces: Sequence[Box]
) -> tuple[Text, ...]:
    """Only where every face is in one picture: a caption cannot be kept to a part of a file."""
    if not (faces and _with_all(pictures_on(pixels), faces, pixels)):
        return ()
    from castlist.names.printed import captions_on

    pictures = pictures_on(page := straightened(read_image(path, orientation, _SIDE)))
    caption = "".join(captions_on(models, page, pictures, _with_all(pictures, faces, page)[:1]))
    return (Text("caption", caption),) if caption else ()


def back_caption(models: Models, path: Path) -> tuple[Text, ...]:
    from castlist.names.printed import read_back

    caption = read_back(models, read_image(path, side=_SIDE))
    return (Text("caption", caption),) if caption else ()
