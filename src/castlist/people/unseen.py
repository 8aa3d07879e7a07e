"""Rows that a change of embedder left without vectors, while their files are out of reach."""

from collections.abc import Collection

from castlist.names.aliases import name_key
from castlist.people.load import load_standing
from castlist.store import observations, proposals, queries, settings
from castlist.store.database import Connection
from castlist.store.proposals import Proposal, to_json


def unseen_proposals(db: Connection, media: Collection[int] | None) -> list[Proposal]:
    """Nothing can be suggested for them, but what was confirmed or decided holds.

    Call it once the other people are summed: a row with no record goes to whoever has its name.
    """
    unseen = [n for n in observations.unscanned_media(db) if media is None or n in media]
    standing = load_standing(db, unseen, with_tags=True)
    rows = proposals.proposals_of(db, proposals.rows_in(db, unseen))
    held = queries.names_of(db, filter(None, (each.person for each in rows.values())))
    people: dict[str | int, int] = {}

    def person_for(key: str, old: int | None) -> int:
        if called := queries.people_called(db, [key], 0):
            return old if old in called else called[0]
        if old and not held.get(old) and old not in people.values():
            return old
        return settings.advance(db, "last person")

    new = []
    for row, old in rows.items():
        if row in standing.nothing:
            new.append(Proposal(row))
        elif row in standing.named:
            name, evidence = standing.named[row]
            key = standing.record.get(row) or name_key(name)
            if key not in people:
                people[key] = key if isinstance(key, int) else person_for(key, old.person)
            why = to_json([evidence])
            new.append(
                Proposal(row, people[key], name, 1.0, True, typical=old.typical, evidence=why)
            )
        else:
            ignored = row in standing.ignored
            new.append(Proposal(row, old.person, ignored=ignored, typical=old.typical))
    return new
