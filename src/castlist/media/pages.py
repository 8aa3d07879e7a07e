"""The pages of a PDF or of a TIFF, as pictures."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from castlist.core.arrays import Pixels
from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.media.image import MAX_PAGES, open_image, read_photo, tiff_pages
from castlist.media.kinds import head_of

_DOTS_A_POINT = 300 / 72
_LONGEST_SIDE = 6000


class Page(NamedTuple):
    """`text_in` gives the typeset text in a box of pixels, until the next page is asked for."""

    number: int
    pixels: Pixels
    text_in: Callable[[Box], str] = lambda box: ""


def is_pdf(path: Path) -> bool:
    return b"%PDF-" in head_of(path)[:1024]


def read_pages(path: Path) -> Iterator[Page]:
    """Any other picture is one page. A PDF's pages with no picture on them are left out."""
    if is_pdf(path):
        yield from _pdf_pages(path)
        return
    with open_image(path) as image:
        frames = tiff_pages(image) if image.format == "TIFF" else [0]
    _check_length(len(frames))
    for number, frame in enumerate(frames, 1):
        yield Page(number, read_photo(path, frame=frame).pixels)


def _check_length(pages: int) -> None:
    if pages >= MAX_PAGES:
        raise UnreadableError(f"reaches the limit of {MAX_PAGES:,} pages: split it")


def _pdf_pages(path: Path) -> Iterator[Page]:
    """A page is drawn as a reader shows it, with its pictures cropped and turned."""
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(path)) as document:
            _check_length(len(document))
            for number, page in enumerate(document, 1):
                if next(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]), None) is not None:
                    scale = min(_DOTS_A_POINT, _LONGEST_SIDE / max(*page.get_size(), 1))
                    drawn = page.render(scale)
                    text_in = partial(_text_in, page.get_textpage(), drawn.get_posconv(page))
                    yield Page(number, np.array(drawn.to_pil().convert("RGB")), text_in)
                page.close()
    except pdfium.PdfiumError as error:
        raise UnreadableError(f"cannot be read as a PDF: {error}") from error


def _text_in(text: Any, places: Any, box: Box) -> str:
    """The box is drawn in a little, or it would touch the lines above and below."""
    x, y, w, h = box
    inset = min(h / 4, 8)
    corners = (x, y + inset), (x + w, y + h - inset)
    xs, ys = zip(*(places.to_page(round(a), round(b)) for a, b in corners), strict=True)
    return str(text.get_text_bounded(min(xs), min(ys), max(xs), max(ys)))
