"""Writing the linker's proposals, and each person's sums."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from castlist.core.proposals import MIN_CONFIDENCE, Kind
from castlist.store import settings
from castlist.store.database import Connection, among
from castlist.store.times import times_of_people


class Proposal(NamedTuple):
    """A row's columns as stored. `speaking` and `evidence` are JSON."""

    row: int
    person: int | None = None
    name: str | None = None
    confidence: float = 0.0
    confirmed: bool = False
    ignored: bool = False
    typical: float = 0.0
    speaking: str | None = None
    evidence: str = "[]"


AT_ONCE = 3_000
"""Proposals in one statement, which may have 32,766 values."""
_COLUMNS = "n, " + ", ".join(Proposal._fields[1:])
_ENCODER = msgspec.json.Encoder(enc_hook=float)


def to_json(value: object) -> str:
    return _ENCODER.encode(value).decode()


def proposals_of(db: Connection, rows: Iterable[int]) -> dict[int, Proposal]:
    found = db.execute(
        f"SELECT {_COLUMNS} FROM rows WHERE n IN (SELECT value FROM json_each(?))", (among(rows),)
    )
    return {columns[0]: Proposal(*columns) for columns in found}


def person_of_each(db: Connection, rows: Iterable[int]) -> dict[int, int]:
    """Of those rows that have one."""
    found = db.execute(
        "SELECT n, person FROM rows"
        " WHERE person IS NOT NULL AND n IN (SELECT value FROM json_each(?))",
        (among(rows),),
    )
    return dict(found)


def put_proposals(db: Connection, proposals: Iterable[Proposal]) -> None:
    """Of two for one row, the later counts. A row that would not change is not written.

    Each statement takes many rows, and so leaves Python's lock to other threads meanwhile.
    """
    columns, rest = ", ".join(Proposal._fields[1:]), iter(proposals)
    new = ", ".join(f"column{i}" for i, _ in enumerate(Proposal._fields[1:], 2))
    one = f"({', '.join('?' * len(Proposal._fields))})"
    # Given two matches for a row, SQLite would take either.
    while some := {each.row: each for each in islice(rest, AT_ONCE)}.values():
        db.execute(
            f"UPDATE rows SET ({columns}) = ({new}) FROM (VALUES {', '.join([one] * len(some))})"
            f" WHERE n = column1 AND ({columns}) IS NOT ({new})",
            list(chain.from_iterable(some)),
        )


def rename(
    db: Connection, rows: Iterable[int], person: int, name: str, suggested: str, confirmed: str
) -> None:
    """Each row stays as sure as it was. The last two are the new evidence, by status."""
    db.execute(
        "UPDATE rows SET person = ?1, name = iif(name IS NULL, NULL, ?2), evidence = CASE"
        " WHEN name IS NULL OR name = ?2 THEN evidence WHEN confirmed THEN ?4 ELSE ?3 END"
        " WHERE n IN (SELECT value FROM json_each(?5))",
        (person, name, suggested, confirmed, among(rows)),
    )


def confirm(db: Connection, rows: Iterable[int], evidence: str) -> None:
    db.execute(
        "UPDATE rows SET confidence = 1, confirmed = 1, evidence = ?"
        " WHERE n IN (SELECT value FROM json_each(?))",
        (evidence, among(rows)),
    )


def ignore(db: Connection, rows: Iterable[int]) -> None:
    db.execute(
        "UPDATE rows SET name = NULL, confidence = 0, confirmed = 0, ignored = 1, evidence = '[]'"
        " WHERE n IN (SELECT value FROM json_each(?))",
        (among(rows),),
    )


def explained(db: Connection) -> Iterator[tuple[int, Proposal]]:
    """Every row that has a name or evidence, after its media."""
    found = db.execute(
        f"SELECT media, {_COLUMNS} FROM rows WHERE name IS NOT NULL OR evidence != '[]'"
    )
    return ((media, Proposal(*columns)) for media, *columns in found)


def _related(db: Connection, wanted: str, given: str, values: Iterable[int]) -> set[int]:
    found = db.execute(
        f"SELECT {wanted} FROM rows WHERE {given} IN (SELECT value FROM json_each(?))",
        (among(values),),
    )
    return {value for (value,) in found if value is not None}


def people_of(db: Connection, rows: Iterable[int]) -> set[int]:
    return _related(db, "person", "n", rows)


def media_of(db: Connection, rows: Iterable[int]) -> set[int]:
    return _related(db, "media", "n", rows)


def rows_in(db: Connection, media: Iterable[int]) -> set[int]:
    return _related(db, "n", "media", media)


def rows_of(db: Connection, people: Iterable[int]) -> set[int]:
    return _related(db, "n", "person", people)


def surely_named(db: Connection, people: Iterable[int], rows: int, confidence: float) -> set[int]:
    """Those with more rows than this and a name at least this sure, but for any namesakes."""
    found = db.execute(
        "SELECT id FROM people WHERE id IN (SELECT value FROM json_each(?))"
        " AND faces + turns > ? AND confidence >= ? GROUP BY key HAVING count(*) = 1",
        (among(people), rows, confidence),
    )
    return {person for (person,) in found}


def larger_than(db: Connection, people: Iterable[int], rows: int) -> set[int]:
    found = db.execute(
        "SELECT id FROM people WHERE id IN (SELECT value FROM json_each(?)) AND faces + turns > ?",
        (among(people), rows),
    )
    return {person for (person,) in found}


def surest_media(db: Connection, person: int, kind: Kind, count: int) -> set[int]:
    """The media that show best what a person looks or sounds like."""
    found = db.execute(
        "SELECT media FROM rows WHERE person = ? AND kind = ? GROUP BY media"
        " ORDER BY max(confidence * typical) DESC, media LIMIT ?",
        (person, kind, count),
    )
    return {n for (n,) in found}


def row_count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM rows").fetchone()[0])


def all_people(db: Connection) -> set[int]:
    return {person for (person,) in db.execute("SELECT id FROM people")}


def record_merges(db: Connection, merged: Mapping[int, int]) -> None:
    """Let each id that is gone lead to the person who has most of its rows."""
    db.executemany("INSERT OR REPLACE INTO merged VALUES (?, ?)", merged.items())


def sum_people(db: Connection, people: Iterable[int], name_key: Callable[[str], str]) -> None:
    """Bring these people's sums up to date, and drop those who have no rows left."""
    db.create_function("name_key", 1, lambda name: name and name_key(name), deterministic=True)
    wanted = "IN (SELECT value FROM json_each(:people))"
    values = {"people": among(people), "least": MIN_CONFIDENCE}
    db.execute(f"DELETE FROM people WHERE id {wanted}", values)
    db.execute(
        f"""INSERT INTO people SELECT
            person, max(name), name_key(max(name)), max(confidence), max(confirmed), min(ignored),
            count(DISTINCT media), sum(kind = 'face'), sum(kind = 'voice'),
            0, 0, total(iif(ignored, 0, iif(confidence < :least, 1, 1 - confidence)))
        FROM rows WHERE person {wanted} GROUP BY person""",
        values,
    )
    times = times_of_people(f"person {wanted}", "original IS NULL")
    db.executemany(
        "UPDATE people SET screen_time = ?, speaking_time = ? WHERE id = ?",
        db.execute(times, values).fetchall(),
    )
    # An id that is in use again, as after `undo`, leads nowhere else when it goes.
    db.execute(f"DELETE FROM merged WHERE old IN (SELECT id FROM people WHERE id {wanted})", values)
    settings.advance(db, "summed")
