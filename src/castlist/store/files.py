"""Media, and the paths at which they lie."""

import os
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from castlist.core.dates import path_date
from castlist.core.errors import CastlistError
from castlist.core.shape import Shape
from castlist.store import settings
from castlist.store.database import Connection, among

UNDER = "path = ? OR (path > ? AND path < ?)"
_DONE = "scanned AND NOT (partial OR due)"
_SEPARATOR = os.fsencode(os.sep)
TAKEN = """iif(given_day IS NULL OR instr(date(taken, 'unixepoch'), given_day) = 1, taken,
    1.0 * strftime('%s', substr(iif(given_day LIKE '%/%', substr(given_day, 1, 4), given_day)
    || '-01-01', 1, 10)))"""
"""When a file was made. A manifest's date wins over the file's own, which may be a scanner's,
unless that agrees with it and says more. Unlike the column `day`, it owes nothing to the path."""


class Content(NamedTuple):
    """What a file shows and plays. The same picture under another orientation is scanned anew."""

    identity: str
    orientation: int


class File(NamedTuple):
    """A path as last seen. `stamp` and `sidecars` change when the file or its sidecars do."""

    id: int
    path: Path
    root: Path
    media: int
    content: Content
    stamp: str
    sidecars: str
    missing: bool
    scanned: bool
    """All of it, and with the models in use."""
    speakers: int | None
    """How many the user last said there are."""


class Media(NamedTuple):
    id: int
    content: Content
    shape: Shape
    paths: tuple[Path, ...]
    """Those that were there at the last scan or, if none was, the missing ones."""
    taken: float | None
    missing: bool


@lru_cache(maxsize=4096)
def to_path(stored: bytes) -> Path:
    """Kept, as an export asks for each path four times: parsing them was a quarter of its time."""
    return Path(os.fsdecode(stored))


def _files(db: Connection, where: str, *values: Any) -> list[File]:
    found = db.execute(
        "SELECT files.id, path, root, media, identity, orientation, stamp, sidecars, missing,"
        f" {_DONE}, speakers FROM files JOIN media ON media.id = media"
        f" WHERE {where} ORDER BY path",
        values,
    )
    return [
        File(n, to_path(path), to_path(root), media, Content(identity, orientation), *rest)
        for n, path, root, media, identity, orientation, *rest in found
    ]


def all_files(db: Connection) -> list[File]:
    return _files(db, "1")


def media_with_files(db: Connection) -> dict[int, str]:
    """Each with its identity."""
    return dict(db.execute("SELECT media, identity FROM files JOIN media ON media.id = media"))


def bounds(place: Path) -> tuple[bytes, bytes, bytes]:
    """The parameters of `UNDER`."""
    folder = os.fsencode(place).rstrip(os.fsencode(os.sep)) + os.fsencode(os.sep)
    return os.fsencode(place), folder, folder[:-1] + bytes([folder[-1] + 1])


def files_under(db: Connection, place: Path) -> list[File]:
    """The file at this path, or the files in this folder."""
    return _files(db, UNDER, *bounds(place))


def has_under(db: Connection, place: Path) -> bool:
    return bool(db.execute(f"SELECT 1 FROM files WHERE {UNDER}", bounds(place)).fetchone())


def dated_files(db: Connection, ids: Sequence[int]) -> list[tuple[File, str | None]]:
    """Those of these files that are still there, in this order, each with its date."""
    wanted = "files.id IN (SELECT value FROM json_each(?))"
    days = dict(db.execute(f"SELECT id, day FROM files WHERE {wanted}", (among(ids),)))
    found = {file.id: file for file in _files(db, wanted, among(ids))}
    return [(found[n], days[n]) for n in ids if n in found]


def files_at(db: Connection, places: Iterable[Path]) -> list[File]:
    """The files at or under places that the user gave, in order of path."""
    found = {}
    for place in places:
        if not (under := files_under(db, place)):
            raise CastlistError(f"the catalog has no file at or under {place}")
        found.update({file.path: file for file in under})
    return [found[path] for path in sorted(found)]


def files_of(db: Connection, media: Iterable[int]) -> list[File]:
    return _files(db, "media IN (SELECT value FROM json_each(?))", among(media))


def files_near(db: Connection, places: Iterable[Path], ids: Iterable[int] = ()) -> list[File]:
    """What a scan of these places can touch: the files there, their copies, and those unscanned.

    `ids` adds more. The rest of the catalog is not read, however large it is.
    """
    under = f"SELECT media FROM files WHERE {UNDER}"
    media = {n for place in places for (n,) in db.execute(under, bounds(place))}
    media.update(n for (n,) in db.execute("SELECT id FROM media WHERE due OR NOT scanned"))
    numbered = "SELECT media FROM files WHERE id IN (SELECT value FROM json_each(?))"
    media.update(n for (n,) in db.execute(numbered, (among(ids),)))
    return files_of(db, media)


def put_file(
    db: Connection,
    path: Path,
    root: Path,
    media: int,
    stamp: str,
    sidecars: str,
    taken: float | None,
    by_camera: bool = False,
) -> int:
    """Record a path. What was given for its old content is left to `texts.move_given`."""
    before = db.execute("SELECT media FROM files WHERE path = ?", (os.fsencode(path),)).fetchone()
    file: int = db.execute(
        "INSERT INTO files (path, root, media, stamp, sidecars, taken, path_day)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (path) DO UPDATE SET"
        " root = ?2, media = ?3, stamp = ?4, sidecars = ?5, taken = ?6, missing = 0, deleted = 0,"
        " path_day = ?7 RETURNING id",
        (
            os.fsencode(path),
            os.fsencode(root),
            media,
            stamp,
            sidecars,
            taken,
            path_date(path, root, by_camera and taken is not None),
        ),
    ).fetchone()[0]
    if before and before[0] != media:
        db.execute("DELETE FROM texts WHERE file = ? AND origin IS NULL", (file,))
        db.execute("INSERT OR REPLACE INTO edits VALUES (?, ?, 1)", (before[0], media))
    touch(db, {media, *(before or ())})
    return file


def set_missing(db: Connection, files: Iterable[int], deleted: Iterable[int]) -> None:
    """`deleted` are those of them whose folder is still there."""
    db.execute(
        "UPDATE files SET missing = 1 WHERE id IN (SELECT value FROM json_each(?))", (among(files),)
    )
    _set_deleted(db, deleted, True)


def set_present(db: Connection, files: Iterable[int]) -> None:
    back = list(files)
    db.execute(
        "UPDATE files SET missing = 0 WHERE id IN (SELECT value FROM json_each(?))", (among(back),)
    )
    _set_deleted(db, back, False)


def _set_deleted(db: Connection, files: Iterable[int], deleted: bool) -> None:
    changed = db.execute(
        "UPDATE files SET deleted = ?1"
        " WHERE id IN (SELECT value FROM json_each(?2)) AND deleted != ?1 RETURNING media",
        (deleted, among(files)),
    ).fetchall()
    if changed:
        touch(db, (media for (media,) in changed))


def drop_files(db: Connection, files: Iterable[int]) -> None:
    db.execute("DELETE FROM files WHERE id IN (SELECT value FROM json_each(?))", (among(files),))


def find_media(db: Connection, content: Content) -> int | None:
    """The media with this content, if all of it has been scanned."""
    found = db.execute(
        f"SELECT id FROM media WHERE identity = ? AND orientation = ? AND {_DONE}",
        content,
    ).fetchone()
    return None if found is None else int(found[0])


def put_media(db: Connection, content: Content, shape: Shape, partial: bool = False) -> int:
    rate = None if shape.rate is None else str(shape.rate)
    form = shape.kind, shape.width, shape.height, shape.duration, rate, shape.timecode
    media: int = db.execute(
        "INSERT INTO media"
        " (identity, orientation, kind, width, height, duration, rate, timecode, partial)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET kind = ?3,"
        " width = ?4, height = ?5, duration = ?6, rate = ?7, timecode = ?8, partial = ?9,"
        " scanned = 1, due = 0 RETURNING id",
        (*content, *form, partial),
    ).fetchone()[0]
    return media


def set_all_due(db: Connection) -> None:
    db.execute("UPDATE media SET due = 1")


def set_all_unread(db: Connection) -> None:
    """No file's sidecars have this stamp, so each file's texts are read at its next scan."""
    db.execute("UPDATE files SET sidecars = 'unread'")


def get_media(db: Connection, media: Iterable[int]) -> dict[int, Media]:
    found = db.execute(
        "SELECT media.id, identity, orientation, kind, width, height, duration, rate, timecode,"
        f" {TAKEN}, missing, path FROM media JOIN files ON media = media.id"
        " WHERE media.id IN (SELECT value FROM json_each(?)) ORDER BY media.id, missing, path",
        (among(media),),
    )
    result = {}
    for n, (first, *others) in groupby(found, itemgetter(0)):
        _, identity, orientation, kind, width, height, duration, rate, timecode = first[:9]
        taken, missing, _ = first[9:]
        shape = Shape(kind, width, height, duration, rate and Fraction(rate), timecode)
        paths = tuple(to_path(file[-1]) for file in (first, *others) if file[-2] == missing)
        result[n] = Media(n, Content(identity, orientation), shape, paths, taken, bool(missing))
    return result


def outlines(db: Connection, media: Iterable[int]) -> list[tuple[int, str, int, int, float | None]]:
    """Each media's id, file name, width, height and date, in order of content.

    They are those of `get_media`, which takes five times as long.
    """
    found = db.execute(
        f"SELECT media.id, path, width, height, {TAKEN} FROM media JOIN files ON files.id ="
        " (SELECT id FROM files WHERE media = media.id ORDER BY missing, path LIMIT 1)"
        " WHERE media.id IN (SELECT value FROM json_each(?)) ORDER BY +identity, orientation",
        (among(media),),
    )
    return [
        (n, os.fsdecode(path.rpartition(_SEPARATOR)[2]), width, height, taken)
        for n, path, width, height, taken in found
    ]


def at_hand(media: Media) -> Path | None:
    """The first copy that is on the disk now."""
    return next((path for path in media.paths if os.path.isfile(path)), None)  # noqa: PTH113


def pathless(db: Connection) -> list[int]:
    """The media whose last file has changed into something else."""
    found = db.execute("SELECT id FROM media EXCEPT SELECT media FROM files")
    return [n for (n,) in found]


def drop_media(db: Connection, media: Iterable[int]) -> None:
    db.execute("DELETE FROM media WHERE id IN (SELECT value FROM json_each(?))", (among(media),))


def touch(db: Connection, media: Iterable[int], linked: bool = False) -> None:
    """Note a change for the linker. With `linked`, the caller is about to re-link them itself."""
    db.execute(
        "UPDATE media SET changed = ?, linked = linked AND ?"
        " WHERE id IN (SELECT value FROM json_each(?))",
        (settings.advance(db, "clock"), linked, among(media)),
    )


def any_recording(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM media WHERE kind != 'photo' LIMIT 1").fetchone())


def unlinked(db: Connection) -> list[int]:
    return [n for (n,) in db.execute("SELECT id FROM media WHERE NOT linked")]


def changed_since(db: Connection, clock: int) -> list[int]:
    return [n for (n,) in db.execute("SELECT id FROM media WHERE changed > ?", (clock,))]


def mark_linked(db: Connection, media: Iterable[int] | None = None) -> None:
    if media is not None:
        db.executemany("UPDATE media SET linked = 1 WHERE id = ?", ((n,) for n in media))
        return
    db.execute("UPDATE media SET linked = 1 WHERE NOT linked")
