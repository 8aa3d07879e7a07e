"""A person's decisions. Each is stored and re-linked in one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from castlist.core.anchor import Anchor
from castlist.core.errors import CastlistError, UsageError
from castlist.core.observations import Face
from castlist.core.proposals import KINDS, MIN_CONFIDENCE
from castlist.core.text import valid
from castlist.names.aliases import likeness
from castlist.names.spelling import fold
from castlist.people.index import Index
from castlist.people.lookup import people_meant, person_meant, rows_meant
from castlist.people.relink import relink_around
from castlist.people.scope import SURE
from castlist.store import anchors, decisions, files, observations, proposals, queries
from castlist.store.database import Connection, Database
from castlist.store.decisions import Verb
from castlist.store.proposals import Proposal
from castlist.store.queries import Key

MAX_NAME = 200
_STAYERS = 16
"""How many of a person's faces, and of their turns, stand for them when others leave."""
_SEEDS = 20
"""How many of a whole person's rows are linked again in any case."""


@dataclass(frozen=True)
class Outcome:
    """The ids of the rows that a decision was about, who they are now, and how many changed."""

    action: str
    rows: tuple[str, ...]
    people: tuple[str, ...]
    changed: int


def outcome_of(
    db: Connection, action: str, rows: Iterable[int], replaced: Sequence[Proposal]
) -> Outcome:
    def shown(row: Proposal) -> tuple[object, ...]:
        return row.person, row.confidence >= MIN_CONFIDENCE and row.name, row.confirmed, row.ignored

    now = proposals.proposals_of(db, (each.row for each in replaced))
    changed = sum(each.row not in now or shown(each) != shown(now[each.row]) for each in replaced)
    keys = queries.keys_by_number(db, rows)
    people = dict.fromkeys(queries.person_id(key.person) for key in keys if key.person)
    return Outcome(action, tuple(key.id for key in keys), tuple(people), changed)


@dataclass
class Decision:
    """A decision being made. Once its block has ended, `outcome` says what it did."""

    db: Connection
    number: int
    subjects: list[Key] = field(default_factory=list)
    seeds: set[int] = field(default_factory=set)
    """The rows to link again, with everyone that they can reach."""
    names: set[str] = field(default_factory=set)
    shaken: set[int] = field(default_factory=set)
    """The people whose name may change."""
    outcome: Outcome = field(init=False)
    _keys: dict[int, list[Key]] = field(default_factory=dict)

    def name_person(self, who: str, name: str) -> None:
        """What was confirmed under another name takes the new one too."""
        if found := queries.keys_by_id(self.db, [valid(who).strip().lower()]):
            self.name_rows([found[0].id], name)
            return
        keys = self._keys_of(person_meant(self.db, who))
        self.subjects = [key for key in keys if key.confirmed] or keys[:1]
        self._name(self.subjects, _clean(name), for_all=True)

    def name_rows(self, ids: Sequence[str], name: str) -> None:
        """The rows leave anyone whose other rows have another name."""
        self.subjects = rows_meant(self.db, ids)
        self._name(self.subjects, _clean(name))

    def confirm(self, ids: Sequence[str] | None, who: str | None, least: float) -> None:
        people = None if who is None else people_meant(self.db, who)
        if ids is not None:
            keys = [k for k in rows_meant(self.db, ids) if people is None or k.person in people]
            if unnamed := [key.id for key in keys if not key.name or key.confidence < least]:
                raise CastlistError(
                    f"{unnamed[0]} has no name with a confidence of {least:g} or more to confirm"
                )
        elif people is not None:
            keys = [key for person in people for key in self._keys_of(person)]
        else:
            keys = queries.suggested_keys(self.db, least)
        self.subjects = [k for k in keys if k.name and not k.confirmed and k.confidence >= least]
        by_name = defaultdict(list)
        for key in self.subjects:
            by_name[key.name].append(key)
        for name, same in by_name.items():
            self._claim("is", same, name)

    def reject(self, ids: Sequence[str], not_a_face: bool) -> None:
        self.subjects = rows_meant(self.db, ids)
        if not_a_face:
            self._claim("is nothing", self.subjects)
            return
        for person, own in _by_person(self.subjects).items():
            self._refuse(own, self._name_of(person))

    def answer(self, names: Mapping[str, str], wrong: Sequence[str]) -> None:
        """A wrong row is not the name given to its person's other rows, or else not its own.

        Names come in full, since a scan may have changed a suggestion since it was shown. A name
        for somebody's most typical row is for all of them, and for other rows only for those.
        """
        named, given, left = list[Key](), dict[int | None, str](), set[int]()
        for name in dict.fromkeys(names.values()):
            keys = rows_meant(self.db, [row for row in names if names[row] == name])
            left |= self._name(keys, _clean(name), for_all=True)
            named += keys
            given.update((key.person, _clean(name)) for key in keys)
        crossed = rows_meant(self.db, wrong)
        for person, own in _by_person(crossed).items():
            if person in left:
                self._claim("is not", own, given[person])
            else:
                self._refuse(own, given.get(person) or self._name_of(person))
        self.subjects = named + crossed

    def merge(self, who: str, other: str) -> None:
        pair = [person_meant(self.db, each) for each in (who, other)]
        if pair[0] == pair[1]:
            raise UsageError(f"{who!r} and {other!r} are already one person")
        keys = self.subjects = [key for each in pair for key in self._keys_of(each)]
        confirmed = [key for key in keys if key.confirmed]
        suggested = (key for key in keys if key.confidence >= MIN_CONFIDENCE)
        name = next((key.name for key in (*confirmed, *suggested)), None)
        self._claim("is", [key for key in confirmed if key.name != name], name)
        self._claim("together", keys, name)
        self.shaken.update(each for each in pair if self._name_of(each) != name)

    def split(self, ids: Sequence[str]) -> None:
        self.subjects = rows_meant(self.db, ids)
        if len({key.name for key in self.subjects if key.confirmed}) > 1:
            raise UsageError("these are confirmed as different people, so they cannot be made one")
        self._part(self.subjects)
        self._claim("together", self.subjects)

    def ignore(self, who: str) -> None:
        self.subjects = self._keys_of(person := person_meant(self.db, who))
        surest = max(self.subjects, key=lambda key: key.confidence)
        self._claim(
            "ignored", self.subjects, surest.name if surest.confidence >= MIN_CONFIDENCE else None
        )
        self.shaken.add(person)

    def add_face(self, media: files.Media, face: Face, name: str | None) -> None:
        """Where the detector did find a face in that place, it is used as it is."""
        there = anchors.row_anchors(self.db, [media.id])[media.id]
        found = Anchor("face", None, face.box).matches(there)
        rows = found or observations.add_faces(self.db, media.id, media.content, [face])
        self.subjects = queries.keys_by_number(self.db, rows)
        self._claim("is something" if found else "added", self.subjects)
        if name is not None:
            self.name_rows([key.id for key in self.subjects], name)

    def _keys_of(self, person: int) -> list[Key]:
        """Rows stay with their people until the decision is linked, so they are read once."""
        if person not in self._keys:
            self._keys[person] = queries.keys_of(self.db, [person])
        return self._keys[person]

    def _name_of(self, person: int) -> str | None:
        return next((key.name for key in self._keys_of(person) if key.name), None)

    def _name(self, keys: Sequence[Key], name: str, for_all: bool = False) -> set[int]:
        """Confirm a name. Returns the people that these rows leave for it.

        With `for_all`, a person's most typical row, or a confirmed one, stands for their suggested.
        """
        left = set()
        for person, own in _by_person(keys).items():
            if (old := self._name_of(person)) == name:
                continue
            chosen, everyone = {key.n for key in own}, self._keys_of(person)
            rest = [key for key in everyone if key.n not in chosen]
            renamed = for_all and (everyone[0].n in chosen or any(key.confirmed for key in own))
            suggested = any(key.confidence >= MIN_CONFIDENCE for key in rest)
            if (any(key.confirmed for key in rest) and fold(old or "") != fold(name)) or (
                suggested and not renamed and not likeness(old or "", name)
            ):
                self._part(own, old)
                left.add(person)
                continue
            self.shaken.add(person)
            if renamed and suggested:
                # The old name may be all that holds the person's several looks together.
                self._claim("together", [key for key in everyone if key.confidence >= SURE], name)
        self._claim("is", keys, name)
        return left

    def _refuse(self, keys: Sequence[Key], name: str | None) -> None:
        if name:
            self._claim("is not", keys, name)
        self._part(keys, name)

    def _claim(self, verb: Verb, keys: Sequence[Key], name: str | None = None) -> None:
        decisions.add_claims(self.db, self.number, verb, [key.n for key in keys], name)
        files.touch(self.db, {key.media for key in keys}, linked=True)
        self.names.update(filter(None, [name]))
        if verb in ("leaves", "is nothing"):
            # A name may rest on one confirmed row alone.
            self.shaken.update(_by_person(key for key in keys if key.confirmed))
        if verb in ("together", "ignored"):
            self.seeds.update(key.n for own in _by_person(keys).values() for key in own[:_SEEDS])
        elif verb != "stays":
            # Settling one face can free a name for another in the same photo.
            photos = {key.media for key in keys if key.anchor.span is None}
            self.seeds.update(proposals.rows_in(self.db, photos), (key.n for key in keys))

    def _part(self, leaving: Sequence[Key], name: str | None = None) -> None:
        """Take rows away from the people that they are with: if for not having a name, that."""
        self._claim("leaves", leaving, name)
        gone = {key.n for key in leaving}
        for person in _by_person(leaving):
            staying = [key for key in self._keys_of(person) if key.n not in gone]
            staying.sort(key=lambda key: not key.confirmed)
            for kind in KINDS:
                own = [key for key in staying if key.anchor.kind == kind]
                self._claim("stays", own[:_STAYERS], name)


@contextmanager
def deciding(database: Database, index: Index, action: str) -> Iterator[Decision]:
    with database.write() as db:
        decision, replaced = Decision(db, decisions.add_decision(db, action)), []
        yield decision
        if decision.subjects:
            replaced = relink_around(db, index, decision.seeds, decision.names, decision.shaken)
            decisions.keep_replaced(db, decision.number, replaced)
        else:
            decisions.drop_decision(db, decision.number)
        decision.outcome = outcome_of(db, action, (key.n for key in decision.subjects), replaced)


def _by_person(keys: Iterable[Key]) -> dict[int, list[Key]]:
    found = defaultdict(list)
    for key in keys:
        if key.person:
            found[key.person].append(key)
    return found


def _clean(name: str) -> str:
    cleaned = " ".join(valid(name).split())
    if not cleaned or len(cleaned) > MAX_NAME or any(letter < " " for letter in cleaned):
        raise UsageError(f"a name has 1 to {MAX_NAME} characters, and no control codes")
    return cleaned
