"""Reading people and rows as users see them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from castlist.core.anchor import Anchor
from castlist.core.proposals import Appearance, Evidence, Person, Row, Status
from castlist.core.span import Span
from castlist.store import anchors
from castlist.store.database import Connection, among
from castlist.store.files import get_media
from castlist.store.times import times_of_people

_PERSON_ID = re.compile(r"p(\d{1,18})", re.IGNORECASE)
_BY_SIZE = "files DESC, faces + turns DESC, id"


class Key(NamedTuple):
    """A row's number, its public id, and what a decision needs to know of it."""

    n: int
    id: str
    media: int
    person: int | None
    name: str | None
    confidence: float
    confirmed: bool
    anchor: Anchor
    ignored: bool
    speaker: int | None
    speaks: bool
    """Whether it is a track that is seen speaking."""


def person_id(person: int) -> str:
    return f"p{person}"


def person_number(public: str) -> int | None:
    match = _PERSON_ID.fullmatch(public.strip())
    return int(match[1]) if match else None


def _shown(
    name: str | None, confidence: float, confirmed: bool, min_confidence: float
) -> tuple[str | None, float | None, Status]:
    if name is None or confidence < min_confidence:
        return None, None, "unnamed"
    return name, confidence, "confirmed" if confirmed else "suggested"


def _people(db: Connection, min_confidence: float, source: str, *values: Any) -> list[Person]:
    found = db.execute(
        "SELECT id, name, confidence, confirmed, files, faces, turns, round(screen_time, 2),"
        f" round(speaking_time, 2) FROM {source}",
        values,
    )
    return [
        Person(person_id(n), *_shown(name, confidence, confirmed, min_confidence), *sums)
        for n, name, confidence, confirmed, *sums in found
    ]


def people(
    db: Connection, min_confidence: float, limit: int | None = None, offset: int = 0
) -> list[Person]:
    """Everyone who is not ignored, those in most files first."""
    tail = f"people WHERE NOT ignored ORDER BY {_BY_SIZE} LIMIT ? OFFSET ?"
    return _people(db, min_confidence, tail, -1 if limit is None else limit, offset)


def people_in(
    db: Connection,
    where: str,
    values: Sequence[object],
    min_confidence: float,
    limit: int | None = None,
    offset: int = 0,
) -> list[Person]:
    """As `people`, with sums over the rows that meet a condition.

    A copy of a turn counts only if the file with its original has none of those rows.
    """
    counted = f"original IS NULL OR original NOT IN (SELECT media FROM rows WHERE {where})"
    times = times_of_people(f"{where} AND NOT ignored", counted)
    sums = f"""(
        SELECT *, coalesce(seen, 0) AS screen_time, coalesce(heard, 0) AS speaking_time FROM (
            SELECT person AS id, max(name) AS name, max(confidence) AS confidence,
                max(confirmed) AS confirmed, count(DISTINCT media) AS files,
                sum(kind = 'face') AS faces, sum(kind = 'voice') AS turns
            FROM rows WHERE {where} AND +person IS NOT NULL AND NOT ignored GROUP BY +person
        ) LEFT JOIN ({times}) ON who = id
    ) ORDER BY files DESC, screen_time + speaking_time DESC, {_BY_SIZE} LIMIT ? OFFSET ?"""
    page = -1 if limit is None else limit, offset
    return _people(db, min_confidence, sums, *values, *values, *values, *page)


def appearances(
    db: Connection, media: Iterable[int], min_confidence: float
) -> dict[int, list[Appearance]]:
    """Who is in each media and not ignored, as they come on, and then from left to right."""
    found = defaultdict(list)
    for n, person, name, confidence, confirmed in db.execute(
        "SELECT media, person, max(name), max(confidence), max(confirmed) FROM rows"
        " WHERE media IN (SELECT value FROM json_each(?)) AND +person IS NOT NULL AND NOT ignored"
        " GROUP BY media, person ORDER BY min(start), min(x + w / 2), person",
        (among(media),),
    ):
        shown = _shown(name, confidence, confirmed, min_confidence)
        found[n].append(Appearance(person_id(person), *shown))
    return found


def people_by_id(db: Connection, ids: Iterable[int], min_confidence: float) -> list[Person]:
    tail = f"people WHERE id IN (SELECT value FROM json_each(?)) ORDER BY {_BY_SIZE}"
    return _people(db, min_confidence, tail, among(ids))


def count_people(db: Connection, min_confidence: float) -> tuple[int, int]:
    """How many people are not ignored, and how many of them have a name."""
    everyone, named = db.execute(
        "SELECT count(*), total(name IS NOT NULL AND confidence >= ?)"
        " FROM people WHERE NOT ignored",
        (min_confidence,),
    ).fetchone()
    return everyone, int(named)


def follow_id(db: Connection, public: str) -> int | None:
    """The person who has this id, or who has since taken in the one who had it."""
    person, seen = person_number(public), set()
    while person is not None and person not in seen:
        if db.execute("SELECT 1 FROM people WHERE id = ?", (person,)).fetchone():
            return person
        seen.add(person)
        (person,) = db.execute("SELECT max(new) FROM merged WHERE old = ?", (person,)).fetchone()
    return None


def people_called(db: Connection, keys: Iterable[str], min_confidence: float) -> list[int]:
    """By their names, or the other names in their records."""
    wanted = "key IN (SELECT value FROM json_each(?1))"
    found = db.execute(
        f"SELECT id FROM people WHERE id IN (SELECT id FROM people WHERE {wanted}"
        f" UNION SELECT record FROM aliases WHERE {wanted}) AND confidence >= ?2"
        f" ORDER BY {_BY_SIZE}",
        (among(keys), min_confidence),
    )
    return [person for (person,) in found]


def names_of(db: Connection, people: Iterable[int]) -> dict[int, str]:
    found = db.execute(
        "SELECT id, name FROM people WHERE id IN (SELECT value FROM json_each(?))", (among(people),)
    )
    return dict(found.fetchall())


def name_keys(db: Connection, min_confidence: float) -> dict[str, str]:
    """Every name in use, by its key."""
    found = db.execute(
        "SELECT aliases.key, alias FROM aliases JOIN people ON id = record WHERE confidence >= ?1"
        " UNION ALL SELECT key, name FROM people WHERE key IS NOT NULL AND confidence >= ?1",
        (min_confidence,),
    )
    return dict(found.fetchall())


def _keys(db: Connection, column: str, values: Iterable[int] | Iterable[str]) -> list[Key]:
    found = db.execute(
        f"SELECT n, id, media, person, name, confidence, confirmed, kind, {anchors.COLUMNS},"
        " ignored, speaker, speaking != '[]' FROM rows"
        f" WHERE {column} IN (SELECT value FROM json_each(?))"
        " ORDER BY kind, typical DESC, id",
        (among(values),),
    )
    return [
        Key._make((*row[:7], anchors.from_columns(*row[7:14], speaker=row[15]), *row[14:]))
        for row in found
    ]


def keys_by_id(db: Connection, ids: Iterable[str]) -> list[Key]:
    return _keys(db, "id", ids)


def keys_by_number(db: Connection, numbers: Iterable[int]) -> list[Key]:
    return _keys(db, "n", numbers)


def keys_of(db: Connection, people: Iterable[int]) -> list[Key]:
    """These people's rows: faces before turns, and the most typical first."""
    return _keys(db, "person", people)


def suggested_keys(db: Connection, min_confidence: float) -> list[Key]:
    found = db.execute(
        "SELECT n FROM rows WHERE name IS NOT NULL AND NOT confirmed AND confidence >= ?",
        (min_confidence,),
    )
    return keys_by_number(db, [n for (n,) in found])


def count_below(db: Connection, rows: Iterable[int], confidence: float) -> int:
    found = db.execute(
        "SELECT count(*) FROM rows WHERE n IN (SELECT value FROM json_each(?)) AND confidence < ?",
        (among(rows), confidence),
    )
    return int(found.fetchone()[0])


def rows(db: Connection, numbers: Iterable[int], min_confidence: float) -> dict[int, Row]:
    """Rows by number, in order of time and then from left to right, each at its first path."""
    found = db.execute(
        "SELECT n, id, media, person, name, confidence, confirmed, speaking, evidence, kind,"
        f" {anchors.COLUMNS} FROM rows WHERE n IN (SELECT value FROM json_each(?))"
        " AND person IS NOT NULL ORDER BY start, kind, x, id",
        (among(numbers),),
    ).fetchall()
    media = get_media(db, {row[2] for row in found})
    result = {}
    for n, public, source, person, name, confidence, confirmed, speaking, evidence, *place in found:
        if source not in media:
            continue
        (kind, span, box, _), shape = anchors.from_columns(*place), media[source].shape
        shown, confidence, status = _shown(name, confidence, confirmed, min_confidence)
        result[n] = Row(
            id=public,
            file=media[source].paths[0],
            kind=kind,
            start=span and round(span.start, 3),
            end=span and round(span.end, 3),
            box=box and box.pixels(shape.width or 0, shape.height or 0),
            person=person_id(person),
            name=shown,
            confidence=confidence,
            status=status,
            speaking=speaking and round(sum(each.duration for each in to_spans(speaking)), 3),
            evidence=tuple(Evidence(*each) for each in json.loads(evidence)),
            missing=media[source].missing,
        )
    return result


def rows_during(db: Connection, media: int, person: int, span: Span) -> list[int]:
    """A person's turns in a span, the longest there first, and then their tracks."""
    found = db.execute(
        "SELECT n FROM rows WHERE media = ?1 AND +person = ?2 AND end >= ?3 AND start <= ?4"
        " ORDER BY kind DESC, min(end, ?4) - max(start, ?3) DESC",
        (media, person, *span),
    )
    return [n for (n,) in found]


def to_spans(stored: str | None) -> list[Span]:
    return [Span(*each) for each in json.loads(stored or "[]")]


def speaking_tracks(db: Connection) -> list[tuple[int, int, int, list[Span]]]:
    """The row, media and person of each track that is heard, and when it is."""
    found = db.execute(
        "SELECT n, rows.media, person, speaking FROM rows JOIN faces ON row = n"
        " JOIN speech USING (media) JOIN media ON media.id = rows.media"
        " WHERE speaking != '[]' AND person IS NOT NULL ORDER BY identity, n"
    )
    return [(row, media, person, to_spans(spans)) for row, media, person, spans in found]


def thumbnail(db: Connection, row: str) -> bytes | None:
    found = db.execute(
        "SELECT jpeg FROM rows JOIN thumbnails ON row = n WHERE id = ?", (row,)
    ).fetchone()
    return None if found is None else bytes(found[0])
