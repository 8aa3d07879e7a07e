"""What exports need to know of the catalog's files, and the record of what they have written."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from castlist.core.span import Span
from castlist.store.database import Connection, among
from castlist.store.files import to_path
from castlist.store.queries import to_spans


class Source(NamedTuple):
    """A catalogued path. `cast` says that it was given as a portrait or a voice sample."""

    path: Path
    root: Path
    timed: bool
    cast: bool


class Written(NamedTuple):
    """Whose export a file is, and the digest of its bytes as castlist left them."""

    source: Path
    digest: str


_IS_CAST = "origin IS NOT NULL AND json_extract(text, '$.source') = 'cast'"


def sources(db: Connection) -> list[Source]:
    found = db.execute(
        "SELECT path, root, kind != 'photo',"
        f" EXISTS (SELECT 1 FROM texts WHERE file = files.id AND {_IS_CAST})"
        " FROM files JOIN media ON media.id = media"
    )
    return [Source(to_path(path), to_path(root), timed, cast) for path, root, timed, cast in found]


def manifests(db: Connection) -> list[Path]:
    found = db.execute("SELECT DISTINCT origin FROM texts WHERE origin IS NOT NULL")
    return [to_path(origin) for (origin,) in found]


def speaking_spans(db: Connection, rows: Iterable[str]) -> dict[str, list[Span]]:
    found = db.execute(
        "SELECT id, speaking FROM rows WHERE id IN (SELECT value FROM json_each(?))", (among(rows),)
    )
    return {row: to_spans(stored) for row, stored in found}


def written(db: Connection) -> dict[Path, Written]:
    found = db.execute("SELECT path, source, digest FROM exports")
    return {to_path(path): Written(to_path(source), digest) for path, source, digest in found}


def record(db: Connection, files: Mapping[Path, Written]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO exports VALUES (?, ?, ?)",
        (
            (os.fsencode(path), os.fsencode(each.source), each.digest)
            for path, each in files.items()
        ),
    )
