"""Renaming, confirming or ignoring many rows without linking them again.

For 3,000 faces that takes seconds, and would only say what the decision does.
"""

from collections.abc import Sequence

from castlist.names.aliases import name_key
from castlist.people.scope import SURE
from castlist.people.standing import DECIDED, RENAMED
from castlist.store import proposals
from castlist.store.database import Connection
from castlist.store.proposals import Proposal, to_json
from castlist.store.queries import Key

_LARGE = 100
"""Rows."""


def is_large(keys: Sequence[Key]) -> bool:
    return len(keys) > _LARGE


def can_rename(keys: Sequence[Key]) -> bool:
    """Only a name that they surely had says how sure each row is to be theirs."""
    return is_large(keys) and any(key.confidence >= SURE for key in keys)


def carry(db: Connection, keys: Sequence[Key], person: int, name: str | None) -> list[Proposal]:
    """Give the rows this person and name or, with none, ignore them. Returns what that replaced."""
    old = proposals.proposals_of(db, (key.n for key in keys))
    if name is None:
        proposals.ignore(db, old)
    else:
        proposals.rename(db, old, person, name, to_json([RENAMED]), to_json([DECIDED]))
    proposals.sum_people(db, {person, *(key.person for key in keys if key.person)}, name_key)
    return list(old.values())


def confirm(db: Connection, keys: Sequence[Key]) -> list[Proposal]:
    old = proposals.proposals_of(db, (key.n for key in keys))
    proposals.confirm(db, old, to_json([DECIDED]))
    proposals.sum_people(db, {key.person for key in keys if key.person}, name_key)
    return list(old.values())


def earliest(replaced: Sequence[Proposal]) -> list[Proposal]:
    """What each row was first, of proposals that were replaced one after another."""
    return list({each.row: each for each in reversed(replaced)}.values())
