"""What exports need to know of the catalog's files, and the record of what they have written."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import xxhash

from castlist.core.span import Span
from castlist.store import settings
from castlist.store.database import Connection, among
from castlist.store.files import to_path
from castlist.store.queries import to_spans


class Source(NamedTuple):
    """A catalogued path. `cast` says that it was given as a portrait or a voice sample."""

    path: Path
    root: Path
    identity: str
    timed: bool
    cast: bool


class Written(NamedTuple):
    """Whose export a file is, by `path_key`, and the digest of its bytes as castlist left them."""

    source: bytes
    digest: str


_IS_CAST = "origin IS NOT NULL AND json_extract(text, '$.source') = 'cast'"


def sources(db: Connection) -> list[Source]:
    found = db.execute(
        "SELECT path, root, identity, kind != 'photo',"
        f" EXISTS (SELECT 1 FROM texts WHERE file = files.id AND {_IS_CAST})"
        " FROM files JOIN media ON media.id = media"
    )
    return [Source(to_path(path), to_path(root), *rest) for path, root, *rest in found]


def manifests(db: Connection) -> list[Path]:
    found = db.execute("SELECT DISTINCT origin FROM texts WHERE origin IS NOT NULL")
    return [to_path(origin) for (origin,) in found]


def speaking_spans(db: Connection, rows: Iterable[str]) -> dict[str, list[Span]]:
    found = db.execute(
        "SELECT id, speaking FROM rows WHERE id IN (SELECT value FROM json_each(?))", (among(rows),)
    )
    return {row: to_spans(stored) for row, stored in found}


def written(db: Connection) -> dict[bytes, Written]:
    found = db.execute("SELECT path, source, digest FROM exports")
    return {path: Written(source, digest) for path, source, digest in found}


def record(db: Connection, files: Mapping[bytes, Written]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO exports VALUES (?, ?, ?)",
        ((path, *each) for path, each in files.items()),
    )


def path_key(path: Path) -> bytes:
    """The record holds no path, since one may hold the name of somebody who is later forgotten."""
    return xxhash.xxh3_128_digest(os.fsencode(path))


def signature(db: Connection) -> str:
    """A short word that tells this catalog's tags from another's."""
    return xxhash.xxh32_hexdigest(settings.get(db, "salt"))
