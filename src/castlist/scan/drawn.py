"""Embedding a face that the user has drawn a box around."""

from pathlib import Path

from castlist.core.box import Box
from castlist.core.errors import CastlistError, UnreadableError, UsageError
from castlist.core.observations import Face
from castlist.media.identity import identify
from castlist.models.folder import Models
from castlist.scan.embedders import check_embedder
from castlist.scan.photo import observe_box
from castlist.store import files
from castlist.store.database import Database
from castlist.store.files import Media

_SMALLEST = 4


def look_where_drawn(
    database: Database, models: Models, path: Path, pixels: tuple[float, float, float, float]
) -> tuple[Media, Face]:
    with database.read() as db:
        check_embedder(db, models, "face")
        found = [file for file in files.files_under(db, path) if file.path == path and file.scanned]
        if not found:
            raise CastlistError(f"{path} is not in the catalog: label it first")
        media = files.get_media(db, [found[0].media])[found[0].media]
    width, height = media.shape.width, media.shape.height
    if media.shape.kind != "photo" or not width or not height:
        raise UsageError(f"{path} is not a photo, and faces can be added to photos only")
    x, y, w, h = pixels
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, width), min(y + h, height)
    if not (right - left >= _SMALLEST and bottom - top >= _SMALLEST):
        raise UsageError(
            f"the box is empty, or lies outside the photo's {width} by {height} pixels"
        )
    box = Box(left / width, top / height, (right - left) / width, (bottom - top) / height)
    try:
        if identify(path, "photo") != media.content.identity:
            raise UnreadableError("has changed: label it again first")
        return media, observe_box(models, path, media.content.orientation, box)
    except UnreadableError as error:
        raise CastlistError(f"{path}: {error}") from error
