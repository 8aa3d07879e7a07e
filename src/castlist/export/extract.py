"""Taking the pictures out of pages, each into a file of its own with its caption beside it."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from castlist.core.arrays import Pixels
from castlist.core.box import Box
from castlist.core.errors import UnreadableError, UsageError
from castlist.core.progress import Progress
from castlist.faces.search import find_faces
from castlist.media.kinds import kind_of
from castlist.media.pages import Page, is_pdf, read_pages
from castlist.models.folder import Models
from castlist.names.paper import holds, pictures_on, straightened
from castlist.names.printed import captions_on
from castlist.scan.paper import in_pixels
from castlist.scan.walk import Problem


@dataclass(frozen=True)
class Extracted:
    pictures: tuple[Path, ...]
    captions: int
    problems: tuple[Problem, ...]


def extract(models: Models, sources: Sequence[Path], output: Path, progress: Progress) -> Extracted:
    """A source's folder appears whole or not at all, and one that is there is left as it is."""
    for source in sources:
        if not (is_pdf(source) or (source.is_file() and kind_of(source) == "photo")):
            raise UsageError(f"{source} is neither a PDF nor a picture")
    for name, uses in Counter(source.stem.casefold() for source in sources).items():
        if uses > 1:
            raise UsageError(f"two of the files are called {name}: give each its own --output")
    models.fetch_all("face_detector", progress)
    output.mkdir(parents=True, exist_ok=True)
    pictures, captions, problems = list[Path](), 0, []
    for done, source in enumerate(sources):
        progress("documents", done, len(sources))
        try:
            if (folder := output / source.stem).exists():
                raise UnreadableError(f"{folder} is there already, and is left as it is")
            with tempfile.TemporaryDirectory(dir=output, prefix=".castlist-") as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                _write(models, source, draft)
                draft.rename(folder)
        except UnreadableError as error:
            problems.append(Problem(source, str(error)))
        else:
            pictures += sorted(folder.glob("*.jpg"))
            captions += len(list(folder.glob("*.txt")))
    progress("documents", len(sources), len(sources))
    return Extracted(tuple(pictures), captions, tuple(problems))


def _write(models: Models, source: Path, folder: Path) -> None:
    for page in read_pages(source):
        for number, (pixels, caption) in enumerate(_pictures(models, page), 1):
            target = folder / f"{page.number:04}-{number}.jpg"
            Image.fromarray(pixels).save(target, quality=95)
            if caption:
                target.with_suffix(".txt").write_text(caption + "\n", encoding="utf-8")


def _pictures(models: Models, page: Page) -> Iterator[tuple[Pixels, str]]:
    """Each picture with its caption, and then the rest of the page if a face is still on it."""
    if (level := straightened(page.pixels)) is not page.pixels:
        page = Page(page.number, level)  # Its typeset text now lies elsewhere.
    boxes = pictures_on(page.pixels)
    found = find_faces(models, page.pixels).boxes.tolist()
    faces = [in_pixels(Box(*face), page.pixels) for face in found]
    strays = [face for face in faces if not any(holds(box, face) for box in boxes)]
    # What has a face close by may be only the dark part of a picture that fades into the paper.
    whole = [box for box in boxes if not any(holds(_around(box), face) for face in strays)]
    captions = captions_on(models, page.pixels, boxes, whole, page.text_in)
    rest = page.pixels.copy()
    for (x, y, w, h), caption in zip(whole, captions, strict=True):
        region = slice(round(y), round(y + h)), slice(round(x), round(x + w))
        yield page.pixels[region], caption
        rest[region] = 255
    if strays:
        yield rest, ""


def _around(box: Box) -> Box:
    return Box(box.x - 2 * box.w, box.y - 2 * box.h, 5 * box.w, 3 * box.h)
