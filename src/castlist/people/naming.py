"""Giving names: to some rows, to a voice in a file, or to a whole person."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import CastlistError, UsageError
from castlist.core.proposals import KINDS, MIN_CONFIDENCE
from castlist.core.text import valid
from castlist.names.aliases import name_key
from castlist.people import carry
from castlist.people.decide import Decision, Scope, by_person
from castlist.people.lookup import holders_of, people_meant, person_meant, rows_meant, spelling
from castlist.people.outcome import Merged
from castlist.people.records import clean_name
from castlist.people.scope import SURE
from castlist.store import decisions, files, proposals, queries, records, settings
from castlist.store.database import Connection
from castlist.store.queries import Key


class Given(NamedTuple):
    """A name, and what the caller says of whose it is: this person's, or a new one's."""

    name: str
    same_as: str | None = None
    new: bool = False


class Holder(NamedTuple):
    """Whose a name is. With no `person` it is nobody's yet or, if `shared`, one of several's."""

    name: str
    person: int | None = None
    shared: bool = False


def holder_of(
    decision: Decision, given: Given, own: Sequence[Key], trusting: bool = True
) -> Holder:
    """A name in use keeps its spelling, and means the rows' own person before any other.

    Otherwise it means the one who is confirmed or, if `trusting`, the one who surely has it.
    The queue does not trust suggestions, and leaves confirmed namesakes to likeness.
    """
    db = decision.db
    if given.same_as is not None:
        if given.new:
            raise UsageError("a name is somebody's or a new person's, not both")
        person = person_meant(db, given.same_as)
        has, name = decision.name_of(person, MIN_CONFIDENCE), clean_name(given.name)
        if has and spelling(has) != spelling(name) and person not in holders_of(db, name):
            raise UsageError(
                f"{queries.person_id(person)} is called {has!r}, not {name!r}:"
                " give that name, or rename them first"
            )
        return Holder(has or name, person)
    name = clean_name(given.name)
    holders = {} if given.new else holders_of(db, name)
    confirmed = [n for n, each in holders.items() if each.status == "confirmed"]
    theirs = [n for n in (*confirmed, *holders) if n in by_person(own)]
    sure = [n for n, each in holders.items() if trusting and (each.confidence or 0) >= SURE]
    if not theirs and len(confirmed) > 1:
        if trusting:
            listed = ", ".join(
                f"{holders[n].id} (in {holders[n].files:,} of the files)" for n in confirmed[:10]
            )
            raise UsageError(
                f"{len(confirmed)} people are confirmed as {name!r}: {listed}."
                " Say which with --same-as, or give --new"
            )
        return Holder(holders[confirmed[0]].name or name, shared=True)
    if meant := theirs or confirmed or sure:
        return Holder(holders[meant[0]].name or name, meant[0])
    return Holder(next((each.name for each in holders.values() if each.name), name))


def name_person(decision: Decision, who: str, given: Given) -> None:
    """Given a row's id in place of a person, it names that row."""
    if found := queries.keys_by_id(decision.db, [valid(who).strip().lower()]):
        name_rows(decision, [found[0].id], given, "rows", alone=False)
        return
    keys = decision.keys_of(person := person_meant(decision.db, who))
    confirmed = [key for key in keys if key.confirmed]
    decision.subjects = confirmed or keys[:1]
    holder = _respelt(holder_of(decision, given, keys), given, person)
    name_whole(decision, person, keys, [] if confirmed else keys[:1], holder, given.new)


def name_rows(
    decision: Decision, ids: Sequence[str], given: Given, scope: Scope, alone: bool
) -> None:
    keys = decision.subjects = rows_meant(decision.db, ids)
    holder, people = holder_of(decision, given, keys), list(by_person(keys))
    if scope != "person":
        name_some(decision, keys, decision.within(keys, scope), holder, given.new, alone)
    elif len(people) == 1:
        holder, everyone = _respelt(holder, given, people[0]), decision.keys_of(people[0])
        name_whole(decision, people[0], everyone, keys, holder, given.new)
    else:
        raise UsageError("to name a whole person, give rows of one person")


def _respelt(holder: Holder, given: Given, person: int) -> Holder:
    """Somebody's own name with other capitals or accents, or an other name, is a correction."""
    corrects = holder.person == person and given.same_as is None and not given.name.islower()
    return holder._replace(name=clean_name(given.name)) if corrects else holder


def name_some(
    decision: Decision,
    shown: Sequence[Key],
    moving: Sequence[Key],
    holder: Holder,
    new: bool = False,
    alone: bool = False,
) -> set[int]:
    """Confirm `shown`, and move `moving`, which include them. Returns the people that they leave.

    They leave a person who has another name, or was ignored under one. The rest of an unnamed
    person may follow them as a suggestion, unless they go `alone`, or are turns that go to
    somebody who exists.
    """
    if not shown:
        return set()
    decision.scope.update(key.n for key in moving)
    left, followers = set[int](), list[int]()
    hidden = decisions.people_ignored_as(decision.db)
    otherwise = {person for had, person in hidden if spelling(had) != spelling(holder.name)}
    for person, own in by_person(moving).items():
        if person == holder.person:
            continue
        named = decision.name_of(person, MIN_CONFIDENCE) or person in otherwise
        heard = (holder.person or holder.shared) and all(k.anchor.kind == "voice" for k in own)
        if len(own) < len(decision.keys_of(person)) and (named or alone or heard):
            decision.part(own, person, decision.name_of(person))
            left.add(person)
        else:
            decision.shaken.add(person)
            followers.append(person)
    record = holder.person
    if record is None and not holder.shared:
        taken = records.records_of(decision.db, followers)
        free = (person for person in followers if person not in taken)
        record = next(free, None) or settings.advance(decision.db, "last person")
    _confirm(decision, shown, holder.name, record)
    strangers = any(key.person != holder.person for key in moving)
    if holder.person and strangers:
        _tie(decision, [*moving, *emblems(decision, holder.person, moving)], holder.name)
    elif strangers and len(moving) > len(shown):
        _tie(decision, moving, holder.name)
    _say_whose(decision, shown, holder, record, new)
    return left


def name_whole(
    decision: Decision,
    person: int,
    everyone: Sequence[Key],
    shown: Sequence[Key],
    holder: Holder,
    new: bool = False,
) -> None:
    """Confirm `shown`, and give the name to `everyone`, who are the person's rows."""
    db, name, old = decision.db, holder.name, decision.name_of(person, MIN_CONFIDENCE)
    decision.scope.update(key.n for key in everyone)
    decision.claim("unignored", [key for key in everyone if key.ignored])
    record = None if holder.shared else holder.person or person
    if (name, record) != (old, person):
        stated = records.confirmed_elsewise(db, person) if record else None
        renamed = [k for k in everyone if k.confirmed and (stated is None or k.n in stated)]
        shown = list({key.n: key for key in (*shown, *renamed)}.values())
        # The old name may be all that holds their several looks together, and a mouth all that
        # holds a voice to a face.
        tied = [key for key in everyone if key.confidence >= SURE or key.ignored]
        tied += [*shown, *(key for kind in KINDS for key in _of_kind(everyone, kind)[:1])]
        if record and record != person:
            decision.merged = _merged(decision, record, person)
            absorb(decision, record, person)
            tied += emblems(decision, record, everyone)
        _tie(decision, tied, name)
        if record:
            decision.carry(everyone, record, name)
        else:
            decision.shaken.add(person)
    _confirm(decision, shown, name, record)
    _say_whose(decision, shown or everyone[:1], holder, record, new)
    if decision.naming != "namesake" and record == person and old not in (None, name):
        decision.naming = "renamed"


def confirm(decision: Decision, ids: Sequence[str] | None, who: str | None, least: float) -> None:
    """Each row is confirmed as the person that it is with, so two who share a name stay two."""
    db = decision.db
    people = None if who is None else people_meant(db, who)
    if ids is not None:
        keys = [k for k in rows_meant(db, ids) if people is None or k.person in people]
        if unnamed := [key.id for key in keys if not key.name or key.confidence < least]:
            raise CastlistError(
                f"{unnamed[0]} has no name with a confidence of {least:g} or more to confirm"
            )
    elif people is not None:
        keys = [key for person in people for key in decision.keys_of(person)]
    else:
        keys = queries.suggested_keys(db, least)
    decision.subjects = [k for k in keys if k.name and not k.confirmed and k.confidence >= least]
    names = {person: own[0].name or "" for person, own in by_person(decision.subjects).items()}
    for person, record in records.records_of(db, names).items():
        if record.name != names[person]:
            decision.fact(person, "name", names[person])
    unsure = decision.subjects
    if carry.is_large(unsure):
        decision.confirm_sure([key for key in unsure if key.confidence >= SURE])
        unsure = [key for key in unsure if key.confidence < SURE]
    for person, own in by_person(unsure).items():
        decision.claim("is", own, names[person], person)
    keys_of = {person: name_key(name) for person, name in names.items()}
    holders = queries.people_by_id(db, queries.people_called(db, {*keys_of.values()}, 1), 0)
    held = {name_key(each.name or "") for each in holders}
    for person in (person for person, key in keys_of.items() if key in held):
        keep_from_namesakes(decision, names[person], person)


def files_together(db: Connection, one: Sequence[Key], two: Sequence[Key]) -> tuple[Path, ...]:
    """The files in which two people are in the picture at once, or both speak."""
    places = defaultdict(list)
    for key in one:
        places[key.media].append(key.anchor)
    met = {
        key.media
        for key in two
        if any(
            key.anchor.beside(a) or key.anchor.kind == a.kind == "voice" for a in places[key.media]
        )
    }
    return tuple(sorted(each.paths[0] for each in files.get_media(db, met).values()))


def _merged(decision: Decision, kept: int, gone: int) -> Merged:
    pair = decision.keys_of(kept), decision.keys_of(gone)
    return Merged(
        queries.person_id(gone),
        decision.name_of(gone, MIN_CONFIDENCE),
        both_confirmed=all(any(key.confirmed for key in keys) for keys in pair),
        together=tuple(valid(str(path)) for path in files_together(decision.db, *pair)),
    )


def absorb(decision: Decision, record: int, other: int) -> None:
    if records.records_of(decision.db, [other]):
        decision.fact(other, "into", str(record))
    proposals.record_merges(decision.db, {other: record})


def rename(decision: Decision, record: int, name: str) -> None:
    """A name changes places with an other name, so that the record keeps both."""
    old = records.records_of(decision.db, [record]).get(record)
    if old and old.name != name:
        decision.fact(record, "name", name)
        if old.name and spelling(name) in {*map(spelling, old.aliases)} - {spelling(old.name)}:
            decision.fact(record, "alias", old.name)


def keep_from_namesakes(decision: Decision, name: str, record: int | None) -> bool:
    """Whether others have the name. Those whom only tags or the cast confirm get their records."""
    db = decision.db
    others = {n: each for n, each in holders_of(db, name).items() if n != record}
    for person, each in others.items():
        if each.status == "confirmed" and not records.records_of(db, [person]):
            confirmed = [key for key in decision.keys_of(person) if key.confirmed]
            decision.claim("is", confirmed[:1], each.name, person)
    return bool(others)


def _confirm(decision: Decision, keys: Sequence[Key], name: str, record: int | None) -> None:
    if record:
        rename(decision, record, name)
    decision.claim("is", keys, name, record)


def _tie(decision: Decision, keys: Sequence[Key], name: str) -> None:
    if len(unique := list({key.n: key for key in keys}.values())) > 1 or unique[0].confirmed:
        for person, own in by_person(unique).items():
            decision.claim("together", own, name, person)


def _say_whose(
    decision: Decision, keys: Sequence[Key], holder: Holder, record: int | None, new: bool
) -> None:
    namesakes = not holder.shared and keep_from_namesakes(decision, holder.name, record)
    if holder.person or holder.shared:
        unnamed = holder.person and not decision.name_of(holder.person, MIN_CONFIDENCE)
        decision.naming = "new" if unnamed else "existing"
        return
    decision.naming = "namesake" if namesakes and new else "new"
    for person, each in holders_of(decision.db, holder.name).items() if new else ():
        if person != record and spelling(each.name or "") == spelling(holder.name):
            decision.part(keys, person)


def _of_kind(keys: Sequence[Key], kind: str) -> list[Key]:
    return [key for key in keys if key.anchor.kind == kind]


def emblems(decision: Decision, person: int, joining: Sequence[Key]) -> list[Key]:
    """The row that is most surely the person, and their voice in each file where turns join them.

    Two voices in one file are otherwise taken for two people, and the newcomer would oust them.
    """
    if not (keys := [key for key in decision.keys_of(person) if key.n not in decision.leaving]):
        return []
    best = max(key.confidence for key in keys)
    media = {key.media for key in _of_kind(joining, "voice")}
    heard = {
        (k.media, k.speaker): k
        for k in _of_kind(keys, "voice")[::-1]
        if k.media in media and k.confidence >= min(best, MIN_CONFIDENCE)
    }
    surest = max(keys, key=lambda key: (key.confirmed, min(key.confidence, SURE)))
    return [surest, *heard.values()]
