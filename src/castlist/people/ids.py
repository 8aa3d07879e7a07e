"""Keeping a person's id from one link to the next."""

from collections import Counter
from collections.abc import Mapping, Set
from typing import NamedTuple

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.link.collection import Links
from castlist.names.aliases import name_key
from castlist.people.load import Loaded
from castlist.store import records
from castlist.store.database import Connection

_PINNED = 2**40
"""An overlap that no count of rows comes near."""


class Ids(NamedTuple):
    people: dict[int, int]
    """The id of each new group."""
    merged: dict[int, int]
    """Where each id that is gone now leads."""


def pin_records(
    db: Connection, loaded: Loaded, links: Links, overlaps: Counter[tuple[int, int]]
) -> set[tuple[int, int]]:
    """Let a record's id go with its confirmed rows or, if it has none, with its name.

    Returns the pairs of a group and an id that it must not get, for having another name.
    """
    groups, whose = links.groups.tolist(), loaded.standing.record
    confirmed = set[tuple[int, int]]()
    named: dict[int, str] = {}
    for unit in (links.confidence >= MIN_CONFIDENCE).nonzero()[0].tolist():
        named[groups[unit]] = links.names[unit] or ""
        confirmed.update((groups[unit], whose[row]) for row in loaded.rows[unit] if row in whose)
    if ignored := loaded.standing.ignored:
        # The linker names ignored people too, but they show no name.
        sizes = Counter(groups)
        hidden = Counter(
            g for g, rows in zip(groups, loaded.rows, strict=True) if rows[0] in ignored
        )
        named = {group: name for group, name in named.items() if 2 * hidden[group] < sizes[group]}
    rowless = records.without_rows(db) - {record for _, record in confirmed}
    known = records.records_of(db, {old for _, old in overlaps} | rowless)
    keys = {n: name_key(each.name) for n, each in known.items() if each.name}
    barred = {
        (group, old)
        for group, old in overlaps.keys() - confirmed
        if group in named and old in keys and name_key(named[group]) != keys[old]
    }
    barred |= {
        (group, old) for group, old in overlaps if old in known and known[old].id != f"p{old}"
    }
    holders = Counter(keys.values())
    waiting = {keys[n]: n for n in rowless if n in keys and holders[keys[n]] == 1}
    for group, name in named.items() if waiting else ():
        if record := waiting.get(name_key(name)):
            overlaps[group, record] += _PINNED + groups.count(group)
    overlaps.update(dict.fromkeys(confirmed, 2 * _PINNED))
    return barred


def inherit(
    sizes: Mapping[int, int],
    overlaps: Counter[tuple[int, int]],
    last_person: int,
    barred: Set[tuple[int, int]] = frozenset(),
) -> Ids:
    """Give each group the id of the old person that it overlaps most, if no other has more claim.

    `overlaps` counts the rows of each (group, old person). Other groups get ids above
    `last_person`, the largest group first.
    """
    people: dict[int, int] = {}
    heirs: dict[int, int] = {}
    taken = set()
    for group, old in sorted(
        overlaps.keys() - barred, key=lambda pair: (-overlaps[pair], pair[1], pair[0])
    ):
        heirs.setdefault(old, group)
        if group not in people and old not in taken:
            people[group] = old
            taken.add(old)
    fresh = sorted((group for group in sizes if group not in people), key=lambda g: -sizes[g])
    people.update({group: last_person + i for i, group in enumerate(fresh, 1)})
    return Ids(people, {old: people[group] for old, group in heirs.items() if old not in taken})
