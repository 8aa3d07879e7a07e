"""Who is worth asking about, and the questions that were passed over."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.store.database import Connection, among


class Doubted(NamedTuple):
    person: int
    doubt: float
    worth: float


def doubted(db: Connection, named: bool) -> Iterator[Doubted]:
    """Those most worth asking about first. To skip one face of a stranger is to skip them all."""
    found = db.execute(
        """SELECT id, doubt, worth FROM people INDEXED BY people_worth
        WHERE worth > 0 AND NOT (? AND shelf = 'unnamed') AND (confirmed OR id NOT IN (
            SELECT person FROM skipped CROSS JOIN rows ON rows.id = row WHERE person IS NOT NULL))
        ORDER BY worth DESC, id""",
        (named,),
    )
    with closing(found):
        yield from map(Doubted._make, found)


def open_rows(db: Connection, person: int) -> list[tuple[int, float]]:
    """The person's rows that nobody has answered for, with their doubt, the most typical first.

    A voice's longest turn in a file stands for all of its turns there.
    """
    found = db.execute(
        """SELECT n, total(iif(confidence < :least, 1, 1 - confidence)), max(typical) AS best
        FROM rows WHERE person = :person GROUP BY media, iif(kind = 'voice', -1 - speaker, n)
        HAVING NOT total(confirmed OR id IN (SELECT row FROM skipped)) ORDER BY best DESC, n""",
        {"least": MIN_CONFIDENCE, "person": person},
    )
    return [(n, doubt) for n, doubt, _ in found]


def skip(db: Connection, decision: int, rows: Iterable[str]) -> None:
    db.execute(
        "INSERT OR IGNORE INTO skipped SELECT value, ? FROM json_each(?)", (decision, among(rows))
    )


def count_skipped(db: Connection) -> int:
    found = db.execute(
        "SELECT count(*) FROM skipped CROSS JOIN rows ON rows.id = row"
        " WHERE NOT confirmed AND NOT ignored"
    )
    return int(found.fetchone()[0])


def drop_skips(db: Connection) -> None:
    db.execute("DELETE FROM decisions WHERE action = 'skip'")
