"""Decisions about who is who that give no name: reject, merge, split, ignore and add."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from castlist.core.anchor import Anchor
from castlist.core.errors import UsageError
from castlist.core.observations import Face
from castlist.core.proposals import MIN_CONFIDENCE, Person
from castlist.people import carry, naming
from castlist.people.decide import Decision, Scope, by_person
from castlist.people.lookup import ignored_meant, person_meant, rows_meant, spelling
from castlist.people.records import clean_name
from castlist.store import anchors, files, observations, queries, records
from castlist.store.database import Connection


@dataclass(frozen=True)
class MergePreview:
    """Two people, the name that a merge would keep, and what speaks against one.

    `together` are the files in which both are in the picture at once, or both speak.
    """

    people: tuple[Person, Person]
    name: str | None
    both_confirmed: bool
    together: tuple[Path, ...]


def reject(
    decision: Decision, ids: Sequence[str], scope: Scope, not_a_face: bool, name: str | None
) -> None:
    """Rows that no longer have the `name` given are refused it, and stay where they are."""
    keys = decision.subjects = decision.within(rows_meant(decision.db, ids), scope)
    if not_a_face:
        decision.claim("is nothing", keys)
        return
    for person, own in by_person(keys).items():
        theirs = decision.name_of(person)
        if name is None or spelling(name) == spelling(theirs or ""):
            decision.refuse(own, person, theirs)
        else:
            decision.claim("is not", own, clean_name(name))


def split(decision: Decision, ids: Sequence[str]) -> None:
    """The rows lose the name of anyone that they leave."""
    keys = decision.subjects = rows_meant(decision.db, ids)
    if len({key.person for key in keys if key.confirmed}) > 1:
        raise UsageError("these are confirmed as different people, so they cannot be made one")
    for person, own in by_person(keys).items():
        if len(own) < len(decision.keys_of(person)):
            decision.refuse(own, person, decision.name_of(person))
    decision.claim("together", keys)


def _pair(db: Connection, who: str, other: str) -> dict[int, Person]:
    """The one whose name a merge keeps comes first."""
    numbers = [person_meant(db, each) for each in (who, other)]
    if numbers[0] == numbers[1]:
        raise UsageError(f"{who!r} and {other!r} are already one person")
    pair = [(n, queries.people_by_id(db, [n], MIN_CONFIDENCE)[0]) for n in numbers]
    return dict(sorted(pair, key=lambda each: (each[1].status != "confirmed", not each[1].name)))


def preview_merge(db: Connection, who: str, other: str) -> MergePreview:
    pair, first = _pair(db, who, other), person_meant(db, who)
    one, two = (queries.keys_of(db, [person]) for person in pair)
    (second,) = pair.keys() - {first}
    return MergePreview(
        people=(pair[first], pair[second]),
        name=next(iter(pair.values())).name,
        both_confirmed=all(each.status == "confirmed" for each in pair.values()),
        together=naming.files_together(db, one, two),
    )


def merge(decision: Decision, who: str, other: str, chosen: str | None) -> None:
    db, pair = decision.db, _pair(decision.db, who, other)
    name = next(iter(pair.values())).name if chosen is None else clean_name(chosen)
    called = [n for n, each in pair.items() if spelling(each.name or "") == spelling(name or "")]
    name = pair[called[0]].name if called else name
    recorded = records.records_of(db, pair)
    kept, gone = sorted(pair, key=lambda n: (not (name and n in called), n not in recorded))
    keys = decision.subjects = [key for person in (kept, gone) for key in decision.keys_of(person)]
    confirmed = any(key.confirmed for key in keys)
    naming.absorb(decision, kept, gone)
    if name:
        if gone in recorded and kept not in recorded:
            decision.fact(kept, "called", name)
        naming.rename(decision, kept, name)
    for person in gone, kept:
        own, each = decision.keys_of(person), pair[person]
        unchanged = (person, each.name) == (kept, name)
        # Thousands who keep their name need only a few to stand for them.
        few = unchanged and carry.can_rename(own)
        decision.claim(
            "together",
            naming.emblems(decision, kept, decision.keys_of(gone)) if few else own,
            name,
            person,
        )
        if name is None:
            decision.shaken.add(person)
        elif not unchanged:
            stated = records.confirmed_elsewise(db, person) if each.name != name else set()
            decision.claim("is", [key for key in own if key.n in stated], name, kept)
            decision.carry(own, kept, name)
    # A suggestion would not hold against the other's captions, which may even favour a third name.
    rival = chosen or decision.name_of(gone) or any(key.ignored for key in keys)
    unsettled = not confirmed and rival and len(called) < 2
    if name and unsettled:
        decision.claim("is", keys[:1], name, kept)
    if name and (unsettled or not called):
        naming.keep_from_namesakes(decision, name, kept)


def ignore(decision: Decision, who: str) -> None:
    keys = decision.subjects = decision.keys_of(person := person_meant(decision.db, who))
    decision.claim("ignored", keys, decision.name_of(person, MIN_CONFIDENCE), person)
    decision.carry(keys, person, None)


def unignore(decision: Decision, who: str) -> None:
    keys = decision.subjects = decision.keys_of(person := ignored_meant(decision.db, who))
    decision.claim("unignored", keys, None, person)
    decision.shaken.add(person)


def add_face(
    decision: Decision, media: files.Media, face: Face, given: naming.Given | None
) -> None:
    """Where the detector did find that face, it is used as it is."""
    db = decision.db
    there = anchors.row_anchors(db, [media.id])[media.id]
    found = Anchor("face", None, face.box).drawn_on(there)
    rows = found or observations.add_faces(db, media.id, media.content, [face])
    decision.subjects = queries.keys_by_number(db, rows)
    decision.claim("is something" if found else "added", decision.subjects)
    if given is not None:
        naming.name_rows(decision, [key.id for key in decision.subjects], given, "rows", False)
