"""A line of a reel's caption as pixels, legible in any script."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import cast

import numpy as np
from anyascii import anyascii
from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont, load_default, truetype

from castlist.core.arrays import Pixels

DARK, _BRIGHT, _DIM = (20, 22, 24), (245, 245, 240), (180, 186, 190)
_SYSTEM_FONTS = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "LiberationSans-Regular.ttf"),
    *("Arial.ttf", "arial.ttf"),
    *("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "FreeSerif.ttf", "Arial Unicode.ttf"),
    *("msyh.ttc", "YuGothM.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf"),
)
"""Linux's, macOS's and Windows' fonts: first for the scripts of Europe, then for those of Asia."""
_LONGEST = 400


def line(width: int, height: int, first: str, second: str, centred: bool = False) -> Pixels:
    """`second` is at the right, and has at least half of the room if it needs that."""
    image, margin = Image.new("RGB", (width, height), DARK), height // 2
    pen, room, middle = ImageDraw.Draw(image), width - 2 * margin, height // 2
    (first, one), (second, other) = (legible(text, height // 2) for text in (first, second))
    first = shortened(first, one, max(room / 2, room - margin - other.getlength(second)))
    second = shortened(second, other, room - margin - one.getlength(first))
    left, anchor = (width / 2, "mm") if centred else (margin, "lm")
    pen.text((left, middle), first, _BRIGHT, one, anchor)
    pen.text((width - margin, middle), second, _DIM, other, "rm")
    return np.asarray(image)


def legible(text: str, size: int) -> tuple[str, FreeTypeFont]:
    """With a font that has all of it. Failing that, what would be a box is in Latin letters."""
    if len(text) > _LONGEST:
        text = _without_middle(text, _LONGEST // 2)
    for font in _fonts(size):
        if not _lacking(text, font):
            return text, font
    font = next(_fonts(size))
    return text.translate({ord(each): anyascii(each) for each in _lacking(text, font)}), font


def shortened(text: str, font: FreeTypeFont, room: float) -> str:
    """The middle goes, so that a name keeps its `?` and a file its time."""
    forms = (text, *(_without_middle(text, kept) for kept in range(len(text) // 2 - 1, 0, -1)))
    return next((each for each in forms if font.getlength(each) <= room), forms[-1])


def _without_middle(text: str, kept: int) -> str:
    return f"{text[:kept]}…{text[-kept:]}"


def _fonts(size: int) -> Iterator[FreeTypeFont]:
    """The last is Pillow's own, which has little but ASCII."""
    yield from filter(None, (_font(name, size) for name in _SYSTEM_FONTS))
    yield cast(FreeTypeFont, load_default(size))


@lru_cache(maxsize=32)
def _font(name: str, size: int) -> FreeTypeFont | None:
    with suppress(OSError):
        return truetype(name, size)
    return None


def _lacking(text: str, font: FreeTypeFont) -> set[str]:
    box = bytes(font.getmask("\uffff"))
    return {each for each in set(text) - {" "} if bytes(font.getmask(each)) == box}
