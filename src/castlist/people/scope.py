"""What a change can reach, and so has to be linked again."""

from collections import defaultdict
from collections.abc import Iterable, Set
from typing import NamedTuple

from castlist.core.proposals import KINDS
from castlist.link.collection import Links
from castlist.names.aliases import name_key
from castlist.people.index import Index
from castlist.people.load import Loaded
from castlist.store import decisions, observations, proposals, queries
from castlist.store.database import Connection

_NEIGHBOURS = 10
_UNLIKELY, _RIVAL = 0.02, 0.002
"""The probability of one person at which a look-alike is assigned, and is loaded as company."""
SURE = 0.9
_SEARCHES = 20
"""How many of one person's rows are used to find look-alikes."""
_LARGE_PERSON = 100
"""With more rows than this and a sure name, a few rows more or fewer leave the rest as they are."""
_SAMPLES, _FEW = 16, 3
"""How many files of faces, and of turns, stand for such a person, and for one of a crowd."""
_CROWD = 48
"""How many look-alikes a decision takes along. Among 100,000 faces, 18 poor ones have 200."""


class Scope(NamedTuple):
    """The rows to assign, and the media to load for that. `held` is their company's sure names."""

    rows: set[int]
    media: set[int]
    held: dict[int, str]


def scope_of(
    db: Connection, index: Index, rows: set[int], names: Iterable[str], shaken: Set[int] | None
) -> Scope:
    """These rows, their people, their look-alikes and whoever has one of these names.

    `shaken` is the people whose name may change, or None if anyone's may. Those whom the change
    leaves settled are assigned only in these rows' files, with a sample of the rest as company.
    """
    alike = _lookalikes(db, index, rows, _UNLIKELY)
    called = set(queries.people_called(db, map(name_key, names), 0))
    crowded = shaken is not None and len(alike) > _CROWD
    near = _likeliest(db, alike, rows, called) if crowded else set(alike)
    people = proposals.people_of(db, rows | near) | called
    settled = set() if shaken is None else _settled(db, people - shaken, rows, called, crowded)
    own = proposals.proposals_of(db, proposals.rows_in(db, proposals.media_of(db, rows)))
    scope = rows | proposals.rows_of(db, people - settled)
    scope.update(row for row, each in own.items() if each.person in settled)
    media = proposals.media_of(db, scope)
    # A doubtful row would seem surer than it is without the others whom it may be.
    doubtful = [
        row
        for row, each in proposals.proposals_of(db, scope).items()
        if each.name and each.confidence < SURE
    ]
    rivals = _lookalikes(db, index, set(sorted(doubtful)[:_SEARCHES]), _RIVAL)
    media |= proposals.media_of(db, _likeliest(db, rivals, scope, called) if crowded else rivals)
    if settled:
        media |= decisions.media_decided_with(db, media, _SAMPLES) | proposals.media_of(db, near)
        present = {each.person for each in own.values()}
        for person in settled & (called | present) if crowded else settled:
            for kind in KINDS:
                count = _FEW if crowded and person not in called else _SAMPLES
                media |= proposals.surest_media(db, person, kind, count)
    return Scope(scope, media, _held(db, proposals.rows_in(db, media) - scope))


def _held(db: Connection, company: set[int]) -> dict[int, str]:
    """Somebody who has one row brings all of their evidence along, and needs no holding."""
    rows = proposals.proposals_of(db, company).values()
    sure = [each for each in rows if each.confidence >= SURE and each.person]
    recurring = proposals.larger_than(db, {each.person or 0 for each in sure}, 1)
    return {each.row: each.name for each in sure if each.name and each.person in recurring}


def outvoted(db: Connection, scope: Scope, loaded: Loaded, links: Links) -> set[int]:
    """The held rows that have renamed more surely named rows than their own person has.

    To the linker a held name is confirmed. So one garbled caption renamed 58 faces, at 99%.
    """
    groups = defaultdict[int, list[int]](list)
    for group, rows in zip(links.groups.tolist(), loaded.rows, strict=True):
        groups[group] += rows
    found = set()
    for rows in groups.values():
        held = [row for row in rows if row in scope.held and row not in loaded.standing.named]
        if held and (own := scope.rows.intersection(rows)):
            name = scope.held[held[0]]
            before = proposals.proposals_of(db, own).values()
            renamed = sum(each.confidence >= SURE and each.name != name for each in before)
            if renamed and not proposals.larger_than(db, proposals.people_of(db, held), renamed):
                found.update(held)
    return found


def _settled(
    db: Connection, people: set[int], rows: set[int], called: set[int], crowded: bool
) -> set[int]:
    """Those who are large and surely named, or large and only in the same files. In a crowd of
    look-alikes, also any other who is large, or surely has another name."""
    settled = proposals.surely_named(db, people, _LARGE_PERSON, SURE)
    others = people - called
    if crowded:
        settled |= proposals.surely_named(db, others, 0, SURE)
    else:
        others &= proposals.people_of(db, rows)
    return settled | proposals.larger_than(db, others, _LARGE_PERSON)


def _likeliest(
    db: Connection, alike: dict[int, float], rows: Set[int], called: Set[int]
) -> set[int]:
    """Of those look-alikes that are neither these rows nor these people's."""
    person = proposals.person_of_each(db, alike)
    others = [row for row in alike if row not in rows and person.get(row) not in called]
    return set(sorted(others, key=lambda row: (-alike[row], row))[:_CROWD])


def _lookalikes(db: Connection, index: Index, rows: set[int], least: float) -> dict[int, float]:
    """Each with the highest probability that it is the person of one of the rows."""
    by_person, near = defaultdict(list), dict[int, float]()
    for key in queries.keys_by_number(db, rows):
        by_person[key.person, key.anchor.kind].append(key.n)
    asked = [n for (who, _), own in by_person.items() for n in own[: _SEARCHES if who else None]]
    for kind in KINDS:
        if len(vectors := observations.vectors_of(db, kind, asked)[1]):
            found, chances = index.alike(db, kind, vectors, _NEIGHBOURS, normalised=False)
            pairs = zip(chances.ravel().tolist(), found.ravel().tolist(), strict=True)
            near.update((row, chance) for chance, row in sorted(pairs) if chance > least)
    return near
