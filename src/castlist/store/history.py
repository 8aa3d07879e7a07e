"""Each decision's claims, counted."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from castlist.store.database import Connection, among
from castlist.store.decisions import Verb
from castlist.store.files import to_path


class Said(NamedTuple):
    """The claims of one decision that say the same. `path` is of one of their files."""

    verb: Verb
    name: str | None
    record: int | None
    faces: int
    turns: int
    files: int
    start: float | None
    path: Path | None


class Mended(NamedTuple):
    how: str
    kind: str
    start: float
    end: float
    speakers: int | None
    path: Path


def decisions(db: Connection, limit: int | None, offset: int) -> list[tuple[int, str, str]]:
    """The number, time and action of each that a person made, the newest first."""
    return db.execute(
        "SELECT id, made, action FROM decisions WHERE action != 'tagged'"
        " ORDER BY id DESC LIMIT ? OFFSET ?",
        (-1 if limit is None else min(limit, 2**62), min(offset, 2**62)),
    ).fetchall()


def said(db: Connection, numbers: Iterable[int]) -> defaultdict[int, list[Said]]:
    """A claim that followed an edit counts once. One that found no place there still counts."""
    found = db.execute(
        """SELECT *, (SELECT min(path) FROM files JOIN media ON media.id = media
            WHERE identity = sample) FROM (
        SELECT decision, claim, name, record, sum(kind = 'face'), sum(kind = 'voice'),
            count(DISTINCT identity), min(start), min(identity) AS sample
        FROM claims AS old WHERE decision IN (SELECT value FROM json_each(?))
        AND (EXISTS (SELECT 1 FROM media WHERE identity = old.identity) OR NOT EXISTS (
            SELECT 1 FROM versions JOIN media USING (identity) JOIN claims USING (identity)
            WHERE earlier = old.identity AND decision = old.decision))
        GROUP BY decision, claim, name, record ORDER BY min(id))""",
        (among(numbers),),
    )
    result = defaultdict(list)
    for decision, *counted, _, path in found:
        result[decision].append(Said._make((*counted, path and to_path(path))))
    return result


def mended(db: Connection, decision: int) -> list[Mended]:
    """In the file as it is now, if it has been edited since."""
    found = db.execute(
        """SELECT how, mends.kind, start, end, mends.speakers, min(path) FROM mends
        JOIN media USING (identity) JOIN files ON media = media.id WHERE decision = ?
        GROUP BY mends.id ORDER BY mends.id""",
        (decision,),
    )
    return [Mended._make((*columns, to_path(path))) for *columns, path in found]


def skipped(db: Connection, decision: int) -> int:
    found = db.execute("SELECT count(*) FROM skipped WHERE decision = ?", (decision,))
    return int(found.fetchone()[0])
