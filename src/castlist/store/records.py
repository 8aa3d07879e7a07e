"""People's records. Each is what stands of its facts, so undoing a decision takes back its own.

A record has the number of its person, and exists once a fact or a confirmed name refers to it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from castlist.core.proposals import Record
from castlist.store import settings
from castlist.store.database import Connection, among
from castlist.store.queries import person_id

Field: TypeAlias = Literal[
    "name",  # was renamed
    "called",  # had this name, which holds unless an earlier decision or any renaming gives one
    "born",
    "died",
    "alias",
    "id",
    "drop",  # no longer has this other name or outside id
    "into",  # was merged into the record with this number
]
_AMONG = "IN (SELECT value FROM json_each(?))"


class Fact(NamedTuple):
    decision: int
    record: int
    field: Field
    value: str


def add_fact(db: Connection, fact: Fact, key: str | None = None) -> None:
    """`key` is the form in which a name is looked up."""
    db.execute(
        "INSERT INTO facts (decision, record, field, value, key) VALUES (?, ?, ?, ?, ?)",
        (*fact, key),
    )


def _facts(db: Connection, column: str, values: Iterable[int] | Iterable[str]) -> list[Fact]:
    found = db.execute(
        f"SELECT decision, record, field, value FROM facts WHERE {column} {_AMONG} ORDER BY id",
        (among(values),),
    )
    return list(map(Fact._make, found))


def facts_of(db: Connection, decisions: Iterable[int]) -> list[Fact]:
    return _facts(db, "decision", decisions)


def facts_about(db: Connection, record: int) -> list[Fact]:
    return _facts(db, "record", with_merged(db, [record]))


def heirs(db: Connection) -> dict[int, int]:
    """The record that each merged one is now a part of."""
    into = {each.record: int(each.value) for each in _facts(db, "field", ["into"])}
    for record, heir in into.items():
        while heir in into and heir != record:
            heir = into[heir]
        into[record] = heir
    return into


def with_merged(db: Connection, records: Iterable[int]) -> set[int]:
    wanted = set(records)
    return wanted | {record for record, heir in heirs(db).items() if heir in wanted}


def records_of(db: Connection, people: Iterable[int]) -> dict[int, Record]:
    """Those that exist. A merged record's number gives its heir."""
    into, asked = heirs(db), set(people)
    wanted = {into.get(n, n) for n in asked}
    wanted |= {record for record, heir in into.items() if heir in wanted}
    first = db.execute(
        "SELECT min(decision), record, 'called', name FROM claims INDEXED BY claims_record"
        f" WHERE claim = 'is' AND record {_AMONG} GROUP BY record",
        (among(wanted),),
    )
    facts = defaultdict(list)
    for fact in (*map(Fact._make, first), *_facts(db, "record", wanted)):
        facts[into.get(fact.record, fact.record)].append(fact)
    found = {number: _fold(number, own) for number, own in facts.items()}
    return {n: found[into.get(n, n)] for n in asked if into.get(n, n) in found}


def _fold(number: int, facts: list[Fact]) -> Record:
    """A record's own facts win over those of the records that were merged into it."""
    facts.sort(key=lambda fact: (fact.record == number, fact.decision))
    own = [fact for fact in facts if fact.record == number]
    renamed = (fact.value for fact in reversed(own) if fact.field == "name")
    called = (fact.value for fact in (*own, *facts) if fact.field == "called")
    record = Record(person_id(number), next(renamed, None) or next(called, None))
    for _, _, field, value in facts:
        if field == "born":
            record = replace(record, born=value or None)
        elif field == "died":
            record = replace(record, died=value or None)
        elif field in ("alias", "id", "drop"):
            aliases, ids = (
                tuple(v for v in vs if v != value) for vs in (record.aliases, record.ids)
            )
            aliases += (value,) * (field == "alias" and value != record.name)
            record = replace(record, aliases=aliases, ids=ids + (value,) * (field == "id"))
    return record


def once_called(db: Connection, keys: Iterable[str]) -> set[int]:
    """The records that a fact has given one of these names, or these outside ids."""
    into = heirs(db)
    return {into.get(fact.record, fact.record) for fact in _facts(db, "key", keys)}


def without_rows(db: Connection) -> set[int]:
    """The records with facts that no face or voice has."""
    found = db.execute("SELECT record FROM facts EXCEPT SELECT id FROM people")
    return {n for (n,) in found} - heirs(db).keys()


def confirmed_elsewise(db: Connection, person: int) -> set[int]:
    """The person's rows that a face tag or the cast has confirmed, and no claim on their record."""
    found = db.execute(
        "SELECT n FROM rows JOIN media ON media.id = media WHERE person = ? AND confirmed"
        " AND identity NOT IN (SELECT identity FROM claims INDEXED BY claims_record"
        f" WHERE claim = 'is' AND record {_AMONG})",
        (person, among(with_merged(db, [person]))),
    )
    return {n for (n,) in found}


def with_confirmations(db: Connection, records: Iterable[int]) -> set[int]:
    """Those of these records that a decision has confirmed a row as."""
    claimed = f"SELECT 1 FROM claims WHERE claim = 'is' AND record {_AMONG} LIMIT 1"
    return {n for n in records if db.execute(claimed, (among(with_merged(db, [n])),)).fetchone()}


def last_to_name(db: Connection, record: int, names: Iterable[str], since: int) -> int | None:
    """The last decision after `since` that gave the record, or rows of it, one of these names."""
    found: int | None = db.execute(
        f"""SELECT max(decision) FROM (
            SELECT decision, record, name FROM claims WHERE claim IN ('is', 'together')
            UNION ALL SELECT decision, record, value FROM facts WHERE field = 'name'
        ) JOIN decisions ON decisions.id = decision
        WHERE decision > ? AND action != 'tagged' AND record {_AMONG} AND name {_AMONG}""",
        (since, among(with_merged(db, [record])), among(names)),
    ).fetchone()[0]
    return found


def index_aliases(db: Connection, name_key: Callable[[str], str]) -> None:
    """Bring the table of other names up to date with the facts."""
    db.execute("DELETE FROM aliases")
    into = heirs(db)
    numbers = {into.get(each.record, each.record) for each in _facts(db, "field", ["alias"])}
    db.executemany(
        "INSERT INTO aliases VALUES (?, ?, ?, ?)",
        [
            (name_key(alias), alias, number, record.name)
            for number, record in records_of(db, numbers).items()
            for alias in record.aliases
        ],
    )
    settings.advance(db, "summed")


def names_by_alias(db: Connection) -> Mapping[str, str]:
    """The name that each other name's key stands for, unless it may be a second person's."""
    found = db.execute(
        "SELECT key, name FROM aliases WHERE name IS NOT NULL AND NOT EXISTS ("
        " SELECT 1 FROM people WHERE key = aliases.key AND confirmed AND id != record"
        " AND id IN (SELECT record FROM claims WHERE claim = 'is' AND record = people.id))"
        " GROUP BY key HAVING count(DISTINCT record) = 1"
    )
    return dict(found)


def drop_records(db: Connection, records: Iterable[int]) -> None:
    """With the records that were merged into them, and every name that a claim has of theirs."""
    gone = among(with_merged(db, records))
    db.execute(f"DELETE FROM facts WHERE record {_AMONG}", (gone,))
    db.execute(f"DELETE FROM aliases WHERE record {_AMONG}", (gone,))
    db.execute(f"DELETE FROM claims WHERE claim IN ('is', 'is not') AND record {_AMONG}", (gone,))
    db.execute(f"UPDATE claims SET name = NULL, record = NULL WHERE record {_AMONG}", (gone,))


def drop_names(db: Connection, keys: Iterable[str]) -> None:
    db.execute(f"DELETE FROM facts WHERE key {_AMONG}", (among(keys),))
