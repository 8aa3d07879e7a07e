"""Which suggestions rested on a decision. The others are left exactly as they are.

Every probability depends a little on every other. To store those slight moves would change rows
that have nothing to do with the decision, so they wait for the next scan that links everything.
"""

from collections import Counter, defaultdict
from collections.abc import Set
from typing import NamedTuple

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.link.collection import Links
from castlist.names.aliases import name_key
from castlist.people.load import Loaded
from castlist.store import proposals
from castlist.store.database import Connection
from castlist.store.proposals import to_json

_SLIGHT = 0.1
"""A move of a confidence that is no sign of a changed reason."""


class Change(NamedTuple):
    """The rows that a decision is about, its names, and the people whose name may change."""

    rows: Set[int]
    names: Set[str]
    shaken: Set[int]


def rested_on(
    db: Connection, loaded: Loaded, links: Links, assigned: Set[int] | None, change: Change
) -> set[int]:
    """Of the rows that were assigned: the change's own, its people's, and those that have or had a
    name that it confirms. Where one of its own rows has turned out otherwise, also those whose
    evidence leads through that row's file, and those of whoever it has joined.
    """
    unit = {
        row: number
        for number, rows in enumerate(loaded.rows)
        for row in rows
        if assigned is None or row in assigned
    }
    old, groups = proposals.proposals_of(db, unit), links.groups.tolist()
    named = loaded.standing.named
    keys = set(map(name_key, change.names))
    keys &= {name_key(named[row][0]) for row in change.rows if row in named}
    # A group carries on an old person where each has more of the other's rows than any else.
    heir: dict[int | None, int] = {}
    source: dict[int, int | None] = {}
    for (person, group), _ in Counter((old[r].person, groups[unit[r]]) for r in unit).most_common():
        heir.setdefault(person, group)
        source.setdefault(group, person)

    def is_given(name: str | None, confidence: float) -> bool:
        return bool(name) and confidence >= MIN_CONFIDENCE and name_key(name or "") in keys

    def moved(row: int) -> bool:
        was, group, at = old[row], groups[unit[row]], unit[row]
        name = links.names[at] if links.confidence[at] >= MIN_CONFIDENCE else None
        renamed = name != (was.name if was.confidence >= MIN_CONFIDENCE else None)
        return renamed or heir[was.person] != group or source[group] != was.person

    own = {row for row in unit if row in change.rows or old[row].person in change.shaken}
    about = {old[row].person for row in own}

    def is_another(row: int) -> bool:
        was, group = old[row], groups[unit[row]]
        strays = was.person not in about and heir[was.person] != group
        return was.confidence >= MIN_CONFIDENCE and (strays or source[group] != was.person)

    given = {groups[at] for at in unit.values() if is_given(links.names[at], links.confidence[at])}
    joined = {groups[unit[row]] for row in own if moved(row)}
    left = {(old[r].person, groups[unit[r]]) for r in own if heir[old[r].person] != groups[unit[r]]}
    joined_by = {row for row, at in unit.items() if groups[at] in joined}
    joined_by -= {row for row in joined_by if (old[row].person, groups[unit[row]]) in left}
    # Somebody who has a name is not taken along unless the change is about them.
    joined_by -= {row for row in joined_by if is_another(row) and old[row].person not in about}
    collection, cited = loaded.collection, defaultdict(set)
    file = [*collection.faces.file.tolist(), *collection.voices.file.tolist()]
    for row in own & change.rows:
        if moved(row) or abs(old[row].confidence - links.confidence[unit[row]]) > _SLIGHT:
            cited[old[row].person].add(to_json(collection.files.labels[file[unit[row]]])[1:-1])
    # Nor is somebody who had no name, and is too doubtful to get one.
    return {*change.rows, *own} | {
        row
        for row, at in unit.items()
        if old[row].person in about
        or max(old[row].confidence, links.confidence[at]) >= MIN_CONFIDENCE
        if (groups[at] in given and not is_another(row))
        or is_given(old[row].name, old[row].confidence)
        or (row in joined_by and (moved(row) or old[row].name != links.names[at]))
        or any(label in old[row].evidence for label in cited.get(old[row].person, ()))
    }
