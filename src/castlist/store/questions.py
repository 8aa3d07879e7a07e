"""Who is worth asking about, and the questions that were passed over."""

from collections.abc import Iterable
from typing import NamedTuple

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.store.database import Connection, among


class Doubted(NamedTuple):
    """`weight` is what one unit of this person's doubt is worth settling."""

    person: int
    doubt: float
    weight: float


# A wrong name is twice as bad as none. An unnamed row gains a name only if the reviewer knows it,
# which is likelier where a text offers one, where the person recurs, and where they speak.
# The sum is divided by the time to answer, to which each row shown adds a quarter.
_WEIGHT = """iif(name IS NOT NULL AND confidence >= :least, 2.0,
    0.02 + max(confidence, 1 - 3.0 / (2 + files), speaking_time / (30 + speaking_time))
) / (0.75 + min(faces + turns, 12) / 4.0)"""


def doubted(db: Connection, named: bool, limit: int, offset: int) -> list[Doubted]:
    """The most doubt worth settling first. To skip one face of a stranger is to skip them all."""
    found = db.execute(
        f"""SELECT id, doubt, {_WEIGHT} AS weight FROM people
        WHERE doubt > 0 AND (NOT :named OR confidence >= :least) AND (confirmed OR id NOT IN (
            SELECT person FROM skipped CROSS JOIN rows ON rows.id = row WHERE person IS NOT NULL))
        ORDER BY doubt * weight DESC, id LIMIT :limit OFFSET :offset""",
        {"least": MIN_CONFIDENCE, "named": named, "limit": limit, "offset": offset},
    )
    return [Doubted(*each) for each in found]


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
