"""Texts, and the mentions found in them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from castlist.core.text import PATH_SOURCES, REEL, Mention, Text
from castlist.store import settings
from castlist.store.database import Connection, among
from castlist.store.files import File, to_path, touch

IS_HEARD = "json_extract(text, '$.source') = 'heard'"
IS_CUE = "json_extract(text, '$.source') IN ('subtitle', 'unplaced')"


class Reading(NamedTuple):
    """A text and its mentions. `digest` is of the text as found, before any name was blanked."""

    digest: str
    text: Text
    mentions: tuple[Mention, ...]


_encode = msgspec.json.Encoder(enc_hook=float).encode
_text = msgspec.json.Decoder(Text).decode
_mentions = msgspec.json.Decoder(tuple[Mention, ...]).decode


def digest(text: Text) -> str:
    return xxhash.xxh3_64_hexdigest(_encode(text))


def _dump(value: object) -> str:
    return _encode(value).decode()


def _reading(stored_digest: str, text: str, mentions: str) -> Reading:
    return Reading(stored_digest, _text(text), _mentions(mentions))


def put_texts(
    db: Connection,
    media: int,
    file: int | None,
    readings: Iterable[Reading],
    origin: Path | None = None,
) -> None:
    """Replace what this origin said of this file; with no file, the text in the picture."""
    key = (media, file, origin and os.fsencode(origin))
    db.execute(
        f"DELETE FROM texts WHERE media = ? AND file IS ? AND origin IS ? AND NOT {IS_HEARD}", key
    )
    add_texts(db, media, file, readings, origin)


def add_texts(
    db: Connection,
    media: int,
    file: int | None,
    readings: Iterable[Reading],
    origin: Path | None = None,
) -> None:
    key = (media, file, origin and os.fsencode(origin))
    db.executemany(
        "INSERT INTO texts (media, file, origin, digest, text, mentions) VALUES (?, ?, ?, ?, ?, ?)",
        ((*key, each.digest, _dump(each.text), _dump(each.mentions)) for each in readings),
    )


def drop_given(db: Connection, file: int, cast: bool) -> None:
    """Drop what any cast folder, or else any manifest, said of this file."""
    db.execute(
        "DELETE FROM texts WHERE file = ? AND origin IS NOT NULL"
        " AND (json_extract(text, '$.source') = 'cast') = ?",
        (file, cast),
    )


def given_to_old_content(db: Connection) -> list[tuple[int, int]]:
    """Each file, and the media that it no longer holds, of which a manifest or the cast spoke."""
    return db.execute(
        "SELECT DISTINCT file, texts.media FROM texts JOIN files ON files.id = file"
        " WHERE texts.media != files.media"
    ).fetchall()


def move_given(db: Connection, heirs: Mapping[tuple[int, int], File]) -> None:
    """Hand on what was given for each (file, media), unless its heir already has the like."""
    given = "SELECT id, json_extract(text, '$.source') = 'cast' FROM texts WHERE origin IS NOT NULL"
    given += " AND file = ? AND media = ?"
    # Content that has moved in goes first: it outranks what was said of the name that it took.
    for key, heir in sorted(heirs.items(), key=lambda each: each[0][1] != each[1].media):
        has = {cast for _, cast in db.execute(given, (heir.id, heir.media))}
        for text, cast in db.execute(given, key).fetchall():
            if cast in has:
                db.execute("DELETE FROM texts WHERE id = ?", (text,))
            else:
                values = heir.id, heir.media, text
                db.execute("UPDATE texts SET file = ?, media = ? WHERE id = ?", values)


def given_digests(db: Connection, origin: Path) -> dict[int, list[str]]:
    """For each file, what this manifest or cast folder said of it when last read, cues apart."""
    found = defaultdict(list)
    for file, each in db.execute(
        f"SELECT file, digest FROM texts WHERE origin = ? AND NOT {IS_CUE} ORDER BY id",
        (os.fsencode(origin),),
    ):
        found[file].append(each)
    return found


def readings_of(db: Connection, media: int) -> list[Reading]:
    return [reading for _, reading in numbered_readings(db, media)]


def numbered_readings(db: Connection, media: int) -> list[tuple[int, Reading]]:
    found = db.execute(
        "SELECT id, digest, text, mentions FROM texts WHERE media = ? ORDER BY id", (media,)
    )
    return [(n, _reading(*stored)) for n, *stored in found]


def set_all_stale(db: Connection) -> None:
    db.execute("UPDATE texts SET stale = 1")


def use_path_names(db: Connection, used: bool) -> None:
    """Say whether the names of files and folders count, from the next link on."""
    if used == bool(settings.get(db, "no path names")):
        settings.put(db, "no path names", int(not used))
        named = "SELECT DISTINCT media FROM texts WHERE mentions != '[]'"
        named += " AND json_extract(text, '$.source') IN (?, ?)"
        touch(db, [n for (n,) in db.execute(named, PATH_SOURCES)])


def stale_media(db: Connection) -> list[int]:
    return [n for (n,) in db.execute("SELECT DISTINCT media FROM texts WHERE stale")]


def mentions_of(
    db: Connection, media: Iterable[int], deleted: bool = True
) -> dict[int, list[Mention]]:
    """Each media's mentions, in an order that the scan's own does not affect.

    A text that several copies of a file share counts once. `deleted` says whether that of a
    deleted file counts at all.
    """
    found: dict[int, list[Mention]] = defaultdict(list)
    names: dict[str, str] = {}
    for n, stored in db.execute(
        "SELECT media, mentions FROM texts WHERE media IN (SELECT value FROM json_each(?))"
        " AND (? OR EXISTS (SELECT 1 FROM files WHERE files.media = texts.media AND NOT deleted"
        " AND files.id = coalesce(file, files.id)))"
        " AND mentions != '[]' GROUP BY media, digest ORDER BY media, digest",
        (among(media), deleted),
    ):
        found[n].extend(_shared(_mentions(stored), names))
    return found


def _shared(mentions: tuple[Mention, ...], names: dict[str, str]) -> tuple[Mention, ...]:
    """With one copy of each name and of a text's words, which are half of their memory."""
    first = mentions[0]
    for each in mentions:
        object.__setattr__(each, "name", names.setdefault(each.name, each.name))
        if each.detail == first.detail and each.strength == first.strength:
            object.__setattr__(each, "detail", first.detail)
            object.__setattr__(each, "strength", first.strength)
    return mentions


def reels_among(db: Connection, media: Iterable[int]) -> set[int]:
    found = db.execute(
        "SELECT media FROM texts WHERE media IN (SELECT value FROM json_each(?)) AND digest = ?",
        (among(media), digest(Text("title", REEL))),
    )
    return {n for (n,) in found}


def with_headings(db: Connection) -> list[tuple[int, int, Reading]]:
    """Each text that gives somebody life dates or ids, with its own id and its media."""
    return readings_where(db, "origin IS NOT NULL AND instr(mentions, ?)", '"life":[')


def readings_where(db: Connection, condition: str, *values: str) -> list[tuple[int, int, Reading]]:
    columns = "id, media, digest, text, mentions"
    found = db.execute(f"SELECT {columns} FROM texts WHERE {condition}", values)
    return [(n, media, _reading(*stored)) for n, media, *stored in found]


def own_readings(db: Connection, file: int) -> list[Reading]:
    """What a file and its sidecars say, without what a manifest or the cast says of it."""
    found = db.execute(
        "SELECT digest, text, mentions FROM texts WHERE file = ? AND origin IS NULL ORDER BY id",
        (file,),
    )
    return [_reading(*stored) for stored in found]


def all_readings(db: Connection) -> Iterator[tuple[int, str, Reading]]:
    """Every text, with its own id and its media's identity."""
    for n, identity, *stored in db.execute(
        "SELECT texts.id, identity, digest, text, mentions"
        " FROM texts JOIN media ON media.id = media"
    ):
        yield n, identity, _reading(*stored)


def rewrite(db: Connection, text: int, reading: Reading) -> None:
    db.execute(
        "UPDATE texts SET text = ?, mentions = ? WHERE id = ?",
        (_dump(reading.text), _dump(reading.mentions), text),
    )


def renew(db: Connection, text: int, reading: Reading) -> None:
    rewrite(db, text, reading)
    db.execute("UPDATE texts SET digest = ?, stale = 0 WHERE id = ?", (reading.digest, text))


def drop_text(db: Connection, text: int) -> None:
    db.execute("DELETE FROM texts WHERE id = ?", (text,))


def given_to(db: Connection, path: Path) -> list[tuple[Path, Text]]:
    """What a manifest says of the file at this path, each text after that manifest's path."""
    found = db.execute(
        "SELECT origin, text FROM texts JOIN files ON files.id = file WHERE path = ?"
        " AND origin IS NOT NULL AND json_extract(text, '$.source') != 'cast' ORDER BY texts.id",
        (os.fsencode(path),),
    )
    return [(to_path(origin), _text(text)) for origin, text in found]


def name_lists(db: Connection) -> Iterator[tuple[Reading, int]]:
    """Each list of names in the manifests, and how many files have it."""
    for *stored, count in db.execute(
        "SELECT digest, text, mentions, count(*) FROM texts"
        " WHERE json_extract(text, '$.source') = 'names' GROUP BY digest"
    ):
        yield _reading(*stored), count
