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
from castlist.names.aliases import name_key
from castlist.people.index import Index
from castlist.people.lookup import people_meant, person_meant, rows_meant
from castlist.people.relink import relink_around
from castlist.store import anchors, decisions, files, observations, proposals, queries
from castlist.store.database import Connection, Database
from castlist.store.decisions import Verb
from castlist.store.proposals import Proposal
from castlist.store.queries import Key

MAX_NAME = 200
_STAYERS = 50
"""How many of a person's faces, and of their turns, stand for them when others leave."""
_SEEDS = 20
"""How many of a whole person's rows are used to find their look-alikes."""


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
    outcome: Outcome = field(init=False)

    def name_person(self, who: str, name: str) -> None:
        """What was confirmed under another name takes the new one too."""
        if queries.keys_by_id(self.db, [valid(who)]):
            self.name_rows([who], name)
            return
        keys = queries.keys_of(self.db, [person_meant(self.db, who)])
        self.subjects = [key for key in keys if key.confirmed] or keys[:1]
        self._claim("is", self.subjects, _clean(name))

    def name_rows(self, ids: Sequence[str], name: str) -> None:
        """The rows leave anyone who has another name for reasons other than these rows."""
        self.subjects, name = rows_meant(self.db, ids), _clean(name)
        chosen = {key.n for key in self.subjects}
        others = {
            key.person
            for key in queries.keys_of(self.db, _people(self.subjects))
            if key.n not in chosen and key.confirmed and name_key(key.name or "") != name_key(name)
        }
        if leaving := [key for key in self.subjects if key.person in others]:
            self._part(leaving)
        self._claim("is", self.subjects, name)

    def confirm(self, ids: Sequence[str] | None, who: str | None, least: float) -> None:
        people = None if who is None else people_meant(self.db, who)
        if ids is not None:
            keys = [k for k in rows_meant(self.db, ids) if people is None or k.person in people]
            if unnamed := [key.id for key in keys if not key.name or key.confidence < least]:
                raise CastlistError(
                    f"{unnamed[0]} has no name with a confidence of {least:g} or more to confirm"
                )
        elif people is not None:
            keys = queries.keys_of(self.db, people)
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
        names = {
            key.person: key.name
            for key in queries.keys_of(self.db, _people(self.subjects))
            if key.name
        }
        for person, name in names.items():
            self._claim("is not", [key for key in self.subjects if key.person == person], name)
        self._part(self.subjects)

    def answer(self, names: Mapping[str, str], wrong: Sequence[str]) -> None:
        """A wrong row is not the name given to its person's other rows, or else not its own.

        Names come in full, since a scan may have changed a suggestion since it was shown.
        """
        named, given = list[Key](), dict[int | None, str]()
        for name in dict.fromkeys(names.values()):
            self.name_rows([row for row in names if names[row] == name], name)
            named += self.subjects
            given.update((key.person, _clean(name)) for key in self.subjects)
        crossed = rows_meant(self.db, wrong)
        for person in _people(crossed) & given.keys():
            own = [key for key in crossed if key.person == person]
            self._claim("is not", own, given[person])
            settled = {key.name for key in queries.keys_of(self.db, [person]) if key.confirmed}
            if settled <= {given[person]}:  # or else it is the named rows that have left
                self._part(own)
        if others := [key.id for key in crossed if key.person not in given]:
            self.reject(others, not_a_face=False)
        self.subjects = named + crossed

    def merge(self, who: str, other: str) -> None:
        pair = [person_meant(self.db, each) for each in (who, other)]
        if pair[0] == pair[1]:
            raise UsageError(f"{who!r} and {other!r} are already one person")
        keys = self.subjects = [key for each in pair for key in queries.keys_of(self.db, [each])]
        confirmed = [key for key in keys if key.confirmed]
        suggested = (key for key in keys if key.confidence >= MIN_CONFIDENCE)
        name = next((key.name for key in (*confirmed, *suggested)), None)
        self._claim("is", [key for key in confirmed if key.name != name], name)
        self._claim("together", keys, name)

    def split(self, ids: Sequence[str]) -> None:
        self.subjects = rows_meant(self.db, ids)
        if len({key.name for key in self.subjects if key.confirmed}) > 1:
            raise UsageError("these are confirmed as different people, so they cannot be made one")
        self._part(self.subjects)
        self._claim("together", self.subjects)

    def ignore(self, who: str) -> None:
        self.subjects = queries.keys_of(self.db, [person_meant(self.db, who)])
        self._claim("ignored", self.subjects)

    def add_face(self, media: files.Media, face: Face, name: str | None) -> None:
        """Where the detector did find a face in that place, it is used as it is."""
        there = anchors.row_anchors(self.db, [media.id])[media.id]
        found = Anchor("face", None, face.box).matches(there)
        rows = found or observations.add_faces(self.db, media.id, media.content, [face])
        self.subjects = queries.keys_by_number(self.db, rows)
        self._claim("is something" if found else "added", self.subjects)
        if name is not None:
            self.name_rows([key.id for key in self.subjects], name)

    def _claim(self, verb: Verb, keys: Sequence[Key], name: str | None = None) -> None:
        decisions.add_claims(self.db, self.number, verb, [key.n for key in keys], name)
        files.touch(self.db, {key.media for key in keys}, linked=True)
        self.names.update(filter(None, [name]))
        if verb in ("together", "stays", "ignored"):
            self.seeds.update({key.person: key.n for key in keys}.values())
            self.seeds.update(key.n for key in keys[:_SEEDS])
        else:
            # Settling one face can free a name for another in the same photo.
            photos = {key.media for key in keys if key.anchor.span is None}
            self.seeds.update(proposals.rows_in(self.db, photos), (key.n for key in keys))

    def _part(self, leaving: Sequence[Key]) -> None:
        """Take rows away from the people that they are with."""
        self._claim("leaves", leaving)
        gone = {key.n for key in leaving}
        for person in sorted(_people(leaving)):
            staying = [key for key in queries.keys_of(self.db, [person]) if key.n not in gone]
            staying.sort(key=lambda key: not key.confirmed)
            for kind in KINDS:
                self._claim("stays", [key for key in staying if key.anchor.kind == kind][:_STAYERS])


@contextmanager
def deciding(database: Database, index: Index, action: str) -> Iterator[Decision]:
    with database.write() as db:
        decision, replaced = Decision(db, decisions.add_decision(db, action)), []
        yield decision
        if decision.subjects:
            replaced = relink_around(db, index, decision.seeds, decision.names)
            decisions.keep_replaced(db, decision.number, replaced)
        else:
            decisions.drop_decision(db, decision.number)
        decision.outcome = outcome_of(db, action, (key.n for key in decision.subjects), replaced)


def _people(keys: Iterable[Key]) -> set[int]:
    return {key.person for key in keys if key.person}


def _clean(name: str) -> str:
    cleaned = " ".join(valid(name).split())
    if not cleaned or len(cleaned) > MAX_NAME or any(letter < " " for letter in cleaned):
        raise UsageError(f"a name has 1 to {MAX_NAME} characters, and no control codes")
    return cleaned
