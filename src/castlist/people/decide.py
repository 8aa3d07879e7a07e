"""A decision being made: its claims and facts, stored and linked again in one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from castlist.core.errors import UsageError
from castlist.core.proposals import KINDS, MIN_CONFIDENCE
from castlist.names.aliases import name_key
from castlist.people import carry
from castlist.people.index import Index
from castlist.people.outcome import Merged, Naming, Outcome, outcome_of
from castlist.people.relink import relink_around
from castlist.people.seen import Screen, check
from castlist.store import decisions, files, proposals, queries, records
from castlist.store.database import Connection, Database
from castlist.store.decisions import Verb
from castlist.store.queries import Key

Scope: TypeAlias = Literal["rows", "voice", "person"]

_STAYERS = 16
"""How many of a person's faces, and of their turns, stand for them when others leave."""
_SEEDS = 20
"""How many of a whole person's rows are linked again in any case."""


@dataclass
class Decision:
    """Once its block has ended, `outcome` says what it did."""

    db: Connection
    number: int
    subjects: list[Key] = field(default_factory=list)
    """The rows that it is about. With none, and no fact, nothing is recorded."""
    stands: bool = False
    """It is recorded all the same, being about words."""
    scope: set[int] = field(default_factory=set)
    """The other rows that it is meant to change."""
    seeds: set[int] = field(default_factory=set)
    """The rows to link again, with everyone that they can reach."""
    names: set[str] = field(default_factory=set)
    shaken: set[int] = field(default_factory=set)
    """The people whose name may change."""
    leaving: set[int] = field(default_factory=set)
    """Rows that another part of it takes from their people, and that so stand for nobody."""
    naming: Naming | None = None
    merged: Merged | None = None
    outcome: Outcome = field(init=False)
    _described: dict[int, None] = field(default_factory=dict)
    _carried: list[tuple[Sequence[Key], int, str | None]] = field(default_factory=list)
    _confirmed: list[Key] = field(default_factory=list)
    _keys: dict[int, list[Key]] = field(default_factory=dict)

    def keys_of(self, person: int) -> list[Key]:
        """Rows stay with their people until the decision is linked, so they are read once."""
        if person not in self._keys:
            self._keys[person] = queries.keys_of(self.db, [person])
        return self._keys[person]

    def name_of(self, person: int, least: float = 0) -> str | None:
        keys = self.keys_of(person)
        return next((key.name for key in keys if key.name and key.confidence >= least), None)

    def within(self, keys: Sequence[Key], scope: Scope) -> list[Key]:
        """These rows and, for a voice, the other turns that each turn's person has in its file."""
        if scope == "rows":
            return list(keys)
        if scope != "voice":
            raise UsageError(f"{scope!r} is no scope for this: give rows or voice")
        found = {key.n: key for key in keys}
        for person, own in by_person(k for k in keys if k.anchor.kind == "voice").items():
            media, turns = {key.media for key in own}, self.keys_of(person)
            found |= {k.n: k for k in turns if k.media in media and k.anchor.kind == "voice"}
        return list(found.values())

    def claim(
        self, verb: Verb, keys: Sequence[Key], name: str | None = None, record: int | None = None
    ) -> None:
        if not keys:
            return
        decisions.add_claims(self.db, self.number, verb, [key.n for key in keys], name, record)
        files.touch(self.db, {key.media for key in keys}, linked=True)
        self.names.update(filter(None, [name]))
        if verb in ("leaves", "is nothing"):
            gone = {key.n for key in keys} | self.leaving
            for person in by_person(key for key in keys if key.confirmed):
                # A name may rest on these confirmed rows alone.
                own = self.keys_of(person)
                if not (carry.is_large(own) and any(k.confirmed and k.n not in gone for k in own)):
                    self.shaken.add(person)
        if verb in ("together", "unignored"):
            for own in by_person(keys).values():
                self.seeds.update(key.n for key in own[: 1 if carry.is_large(own) else _SEEDS])
        elif verb not in ("stays", "ignored"):
            # Settling one face can free a name for another in the same photo.
            photos = {key.media for key in keys if key.anchor.span is None}
            self.seeds.update(proposals.rows_in(self.db, photos), (key.n for key in keys))

    def fact(self, record: int, field: records.Field, value: str) -> None:
        key = name_key(value) if field in ("name", "called", "alias", "drop") else None
        fact = records.Fact(self.number, record, field, value)
        records.add_fact(self.db, fact, value if field == "id" else key)
        self._described[record] = None

    def part(self, leaving: Sequence[Key], person: int, name: str | None = None) -> None:
        """Keep rows away from a person: if for not having a name, that.

        A voice that may be with the person only by a track that leaves is free to follow it.
        """
        self.claim("leaves", leaving, name, person)
        gone = {key.n for key in leaving} | self.leaving
        staying = [key for key in self.keys_of(person) if key.n not in gone]
        mute = {key.media for key in leaving if key.speaks}
        mute -= {key.media for key in staying if key.speaks}
        if any(key.anchor.kind == "face" for key in staying):
            staying = [k for k in staying if k.confirmed or k.anchor.box or k.media not in mute]
        # Those in the same files are the likeliest to draw the rows back.
        near = {key.media for key in leaving}
        staying.sort(key=lambda key: (key.media not in near, not key.confirmed))
        for kind in KINDS:
            own = [key for key in staying if key.anchor.kind == kind]
            confirmed = [key for key in own[_STAYERS:] if key.confirmed]
            self.claim("stays", own[:_STAYERS] + confirmed[:1], name, person)

    def refuse(self, keys: Sequence[Key], person: int, name: str | None) -> None:
        if name:
            self.claim("is not", keys, name, person)
        self.part(keys, person, name)

    def carry(self, keys: Sequence[Key], person: int, name: str | None) -> None:
        """Let all these rows of somebody have this person and name or, with none, be ignored."""
        if carry.can_rename(keys) if name else carry.is_large(keys):
            self._carried.append((keys, person, name))
        else:
            self.shaken.update(by_person(keys))
            self.seeds.update(key.n for key in keys[:_SEEDS])

    def confirm_sure(self, keys: Sequence[Key]) -> None:
        """Confirm names that were all but certain, which tells the linker nothing new."""
        for person, own in by_person(keys).items():
            decisions.add_claims(
                self.db, self.number, "is", [k.n for k in own], own[0].name, person
            )
        files.touch(self.db, {key.media for key in keys}, linked=True)
        self._confirmed += keys

    def finish(self, index: Index, action: str) -> None:
        db = self.db
        if not (self.subjects or self._described or self.stands):
            decisions.drop_decision(db, self.number)
            self.outcome = Outcome(action, (), (), 0)
            return
        if self._described:
            records.index_aliases(db, name_key)
        replaced = [old for each in self._carried for old in carry.carry(db, *each)]
        replaced += carry.confirm(db, self._confirmed) if self._confirmed else []
        if self.seeds or self.names:
            replaced += relink_around(db, index, self.seeds, self.names, self.shaken)
        replaced = carry.earliest(replaced)
        decisions.keep_replaced(db, self.number, replaced)
        outcome = outcome_of(db, action, self.number, self.subjects, replaced, self.scope)
        self.outcome = replace(
            outcome,
            people=outcome.people or tuple(map(queries.person_id, self._described)),
            naming=self.naming,
            merged=self.merged,
            doubtful=queries.count_below(db, self.scope, MIN_CONFIDENCE) if self.naming else 0,
        )


@contextmanager
def deciding(database: Database, index: Index, action: str, seen: Screen) -> Iterator[Decision]:
    with database.write() as db:
        check(db, seen)
        decision = Decision(db, decisions.add_decision(db, action))
        yield decision
        decision.finish(index, action)


def by_person(keys: Iterable[Key]) -> dict[int, list[Key]]:
    found = defaultdict(list)
    for key in keys:
        if key.person:
            found[key.person].append(key)
    return found
