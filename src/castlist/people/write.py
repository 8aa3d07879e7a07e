"""From the linker's answer to the catalog."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import replace
from itertools import chain

import numpy as np

from castlist.arrays.sparse import renumber
from castlist.arrays.threads import ahead
from castlist.arrays.vectors import dots, lazily_projected, means
from castlist.core.arrays import Floats, Ints, unit
from castlist.core.proposals import MIN_CONFIDENCE
from castlist.link.collection import Links
from castlist.names.aliases import name_key
from castlist.people.ids import Ids, inherit, pin_records
from castlist.people.load import Loaded
from castlist.people.unseen import unseen_proposals
from castlist.store import proposals, settings
from castlist.store.database import Connection
from castlist.store.proposals import Proposal, to_json

_SUREST = 0.9999
"""Only a confirmed name is certain."""
_SAME_SPEAKER = 0.98
"""The probability that a turn is by the speaker whose other turn was confirmed."""


def write(
    db: Connection,
    loaded: Loaded,
    links: Links,
    scope: Collection[int] | None = None,
    replaced: list[Proposal] | None = None,
    assigned: Collection[int] | None = None,
) -> None:
    """Store the proposals for the rows in `scope`, or for all. The old ones go into `replaced`.

    Rows that are not among the `assigned` were loaded only as company.
    """
    old = proposals.person_of_each(
        db, chain(chain.from_iterable(loaded.rows), loaded.standing.nothing)
    )
    ignored = _ignored(loaded, links)
    links = _set_apart(links, ignored)
    ids = _inherit_ids(db, loaded, links, old, scope, assigned)
    every = chain(
        _proposals(loaded, links, ids.people, ignored, scope),
        map(Proposal, loaded.standing.nothing),
    )
    new = (each for each in every if scope is None or each.row in scope)
    before = {person for row, person in old.items() if scope is None or row in scope}
    _put(db, new, {*ids.people.values(), *ids.merged, *before}, replaced)
    unseen = unseen_proposals(db, None if assigned is None else set(loaded.media))
    before = proposals.people_of(db, (each.row for each in unseen))
    _put(db, iter(unseen), {*(each.person for each in unseen), *before}, replaced)


def _put(
    db: Connection,
    new: Iterator[Proposal],
    people: set[int | None],
    replaced: list[Proposal] | None,
) -> None:
    """`people` are those whose rows these are, and were."""
    if replaced is None:
        for some in ahead(new, proposals.AT_ONCE):
            proposals.put_proposals(db, some)
    else:
        some = list(new)
        old = proposals.proposals_of(db, (each.row for each in some))
        changed = [each for each in some if old.get(each.row, each) != each]
        proposals.put_proposals(db, changed)
        replaced += (old[each.row] for each in changed)
    proposals.sum_people(db, filter(None, people), name_key)


def _inherit_ids(
    db: Connection,
    loaded: Loaded,
    links: Links,
    old: Mapping[int, int],
    scope: Collection[int] | None,
    assigned: Collection[int] | None,
) -> Ids:
    """Each group's person, with the new and the merged ids recorded. `old` is each row's."""
    named = loaded.collection.constraints.named
    sizes: Counter[int] = Counter()
    overlaps: Counter[tuple[int, int]] = Counter()
    outside: Counter[tuple[int, int]] = Counter()
    staying = {person for row, person in old.items() if scope is not None and row not in scope}
    for number, (group, rows) in enumerate(zip(links.groups.tolist(), loaded.rows, strict=True)):
        for row in rows:
            person = old.get(row)
            if scope is None or row in scope:
                sizes[group] += 1
                if person and person not in staying:
                    overlaps[group, person] += 1
            elif person and (assigned is None or row in assigned or number in named):
                # Somebody outside the scope keeps their id, and takes in whoever joins them.
                outside[group, person] += 1
    for person, group in {who: g for (g, who), _ in outside.most_common()[::-1]}.items():
        overlaps[group, person] += len(old) * outside[group, person]
    barred = pin_records(db, loaded, links, overlaps)
    overlaps = Counter({pair: count for pair, count in overlaps.items() if pair[0] in sizes})
    last = settings.get(db, "last person", 0)
    ids = inherit(sizes, overlaps, last, barred)
    settings.put(db, "last person", max([last, *ids.people.values()]))
    proposals.record_merges(db, ids.merged)
    return ids


def restore(db: Connection, replaced: Collection[Proposal]) -> list[Proposal]:
    """Put back what `write` replaced. Returns what that replaces in turn."""
    now = list(proposals.proposals_of(db, (each.row for each in replaced)).values())
    proposals.put_proposals(db, replaced)
    proposals.sum_people(db, {each.person for each in (*now, *replaced) if each.person}, name_key)
    return now


def _proposals(
    loaded: Loaded,
    links: Links,
    people: Mapping[int, int],
    ignored: Set[int],
    scope: Collection[int] | None,
) -> Iterator[Proposal]:
    standing, collection = loaded.standing, loaded.collection
    groups, face_count = links.groups.tolist(), len(collection.faces.file)
    typical = np.append(
        _typical(collection.faces.vectors, links.groups[:face_count]),
        _typical(collection.voices.vectors, links.groups[face_count:]),
    )
    # In the order of the table, which is then read and written once, from end to end.
    for number in np.argsort([rows[0] for rows in loaded.rows]).tolist():
        group, rows = groups[number], loaded.rows[number]
        if scope is not None and not any(row in scope for row in rows):
            continue
        name = None if number in ignored else links.names[number]
        limit = _SAME_SPEAKER if number in collection.constraints.named else _SUREST
        confidence = min(round(float(links.confidence[number]), 4), limit) if name else 0.0
        speaking = None
        if number in collection.faces.tracks:
            spans = links.speaking.get(number, ())
            speaking = to_json([[round(float(time), 3) for time in span] for span in spans])
        evidence = to_json(() if number in ignored else links.evidence[number])
        for place, row in enumerate(rows):
            given = standing.named.get(row)
            # Of a voice's turns, the longest is the most typical.
            turn = (
                collection.voices.turns[number - face_count][place]
                if number >= face_count
                else None
            )
            yield Proposal(
                row=row,
                person=people[group],
                name=name or (given and given[0]),
                confidence=1.0 if given else confidence,
                confirmed=given is not None,
                ignored=number in ignored,
                typical=round(typical.item(number) - (0.1 / (1 + turn.duration) if turn else 0), 4),
                speaking=speaking,
                evidence=evidence,
            )


def _ignored(loaded: Loaded, links: Links) -> set[int]:
    """The units to leave unnamed: the strangers, and whoever is with one.

    A stranger who is now taken for a confirmed person, or a larger one with another name, does not
    hide that person, and does not get their name.
    """
    said, confirmed = loaded.standing.ignored, loaded.standing.named
    strangers = [
        number for number, rows in enumerate(loaded.rows) if not said.keys().isdisjoint(rows)
    ]
    groups, ignored, still = defaultdict(list), set[int](), loaded.standing.still_strangers()
    for number in np.flatnonzero(np.isin(links.groups, links.groups[strangers])).tolist():
        groups[links.groups[number]].append(number)
    for units in groups.values():
        if confirmed.keys().isdisjoint(row for n in units for row in loaded.rows[n]):
            own = [n for n in units if not said.keys().isdisjoint(loaded.rows[n])]
            then = {name_key(name) for n in own for r in loaded.rows[n] if (name := said.get(r))}
            now = {
                name_key(links.names[n] or "")
                for n in units
                if links.confidence[n] >= MIN_CONFIDENCE
            }
            ignored.update(own if now - then and 2 * len(own) < len(units) else units)
        else:
            ignored.update(n for n in units if still.issuperset(loaded.rows[n]))
    return ignored


def _set_apart(links: Links, ignored: Set[int]) -> Links:
    """Strangers are people of their own, so that no decision about another person reaches them."""
    groups = links.groups.copy()
    groups[list(ignored)] += groups.max(initial=0) + 1
    return replace(links, groups=groups)


def _typical(vectors: Floats, groups: Ints) -> Floats:
    """How close each vector lies to the mean of its group."""
    typical, rows = np.ones(len(groups)), np.flatnonzero(np.bincount(groups)[groups] > 1)
    points, group = lazily_projected(vectors[rows]), renumber(groups[rows])
    typical[rows] = dots(points, np.arange(len(rows)), unit(means(group, points)), group)
    return typical
