"""People and rows as a user asks for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from castlist.core.errors import CastlistError
from castlist.core.proposals import Person, Row
from castlist.core.shape import Shape
from castlist.core.text import Text
from castlist.people.lookup import people_meant, person_meant, rows_meant
from castlist.store import files, proposals, queries, texts
from castlist.store.database import Connection, Database

_FILES_A_READ = 500


@dataclass(frozen=True)
class Listing:
    """One file and who is in it. `root` is the folder that it was scanned from."""

    path: Path
    root: Path
    shape: Shape
    orientation: int
    missing: bool
    rows: tuple[Row, ...]
    texts: tuple[Text, ...] = ()


def person(db: Connection, who: str, min_confidence: float) -> Person:
    return queries.people_by_id(db, [person_meant(db, who)], min_confidence)[0]


def namesakes(db: Connection, who: str, min_confidence: float) -> list[Person]:
    return queries.people_by_id(db, people_meant(db, who), min_confidence)


def row(db: Connection, public: str, min_confidence: float) -> Row:
    (key,) = rows_meant(db, [public])
    if found := queries.rows(db, [key.n], min_confidence):
        return found[key.n]
    raise CastlistError(f"{public} is not linked yet, or was rejected as no face or voice")


def listings(
    database: Database,
    places: Sequence[Path],
    who: str | None,
    min_confidence: float,
    with_texts: bool = False,
) -> Iterator[Listing]:
    """The files at or under these places, or all, in order of path; with `who`, only theirs.

    Each copy of a file is listed, but a missing copy only if no other is there. The catalog is
    read a part at a time, so that a slow reader holds up no scan.
    """
    with database.read() as db:
        theirs = None if who is None else proposals.rows_of(db, people_meant(db, who))
        wanted = _files(db, places, None if theirs is None else proposals.media_of(db, theirs))
    for start in range(0, len(wanted), _FILES_A_READ):
        some = wanted[start : start + _FILES_A_READ]
        with database.read() as db:
            media = files.get_media(db, {file.media for file in some})
            numbers = proposals.rows_in(db, media)
            rows = defaultdict(list)
            found = queries.rows(
                db, numbers if theirs is None else numbers & theirs, min_confidence
            )
            for each in found.values():
                rows[each.file].append(each)
            said = {n: texts.readings_of(db, n) for n in media if with_texts}
        for file in some:
            if (source := media.get(file.media)) and file.path in source.paths:
                yield Listing(
                    file.path,
                    file.root,
                    source.shape,
                    file.content.orientation,
                    file.missing,
                    tuple(replace(each, file=file.path) for each in rows[source.paths[0]]),
                    tuple({each.digest: each.text for each in said.get(file.media, ())}.values()),
                )


def _files(db: Connection, places: Sequence[Path], media: set[int] | None) -> list[files.File]:
    if not places:
        return files.all_files(db) if media is None else files.files_of(db, media)
    return [file for file in files.files_at(db, places) if media is None or file.media in media]
