"""The questions to put to a reviewer, those whose answers settle most first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castlist.core.errors import UsageError
from castlist.core.proposals import MIN_CONFIDENCE, Person, Row
from castlist.core.span import Span
from castlist.core.text import Mention
from castlist.names.aliases import likeness, name_key
from castlist.people.decide import Decision
from castlist.people.load import load_standing
from castlist.people.lookup import rows_meant
from castlist.store import proposals, queries, questions, texts
from castlist.store.database import Connection

_SHOWN = 18
_SHOWN_OF_A_STRANGER = 6
_TURNS_SHOWN = 2
"""A face takes a glance, but a turn has to be listened to."""
_DOUBTFUL = 0.1
_CHOICES = 5
_NEAR = 15.0
"""The seconds within which a name in a subtitle or on screen is offered for a row."""


@dataclass(frozen=True)
class Question:
    """Are these rows `person.name` or, where that is None, who are they?

    `choices` are other names from the rows' files. `worth` is the number of wrong or missing names
    that the answer is expected to put right, a wrong one counting twice, for the time it takes.
    """

    person: Person
    rows: tuple[Row, ...]
    choices: tuple[str, ...]
    worth: float


class _Open(NamedTuple):
    worth: float
    person: int
    rows: list[tuple[int, float]]


def next_questions(db: Connection, wanted: int, named: bool) -> list[Question]:
    """A person's stored worth is an upper bound, so only the first few people are looked into."""
    if wanted < 1:
        raise UsageError("ask for one question or more")
    best: list[_Open] = []
    for person, doubt, worth in questions.doubted(db, named):
        if len(best) >= wanted and worth <= best[-1].worth + 1e-9:
            break
        if rows := questions.open_rows(db, person):
            best.append(_Open(worth * sum(each for _, each in rows) / doubt, person, rows))
            best = sorted(best, key=lambda other: -other.worth)[:wanted]
    return [_question(db, each) for each in best]


def _question(db: Connection, asked: _Open) -> Question:
    (person,) = queries.people_by_id(db, [asked.person], MIN_CONFIDENCE)
    keys = _shown(db, person, asked.rows)
    rows = queries.rows(db, (key.n for key in keys), MIN_CONFIDENCE)
    shown = tuple(rows[key.n] for key in keys if key.n in rows)
    return Question(person, shown, _choices(db, person, keys), asked.worth)


def rows_asked(db: Connection, number: int) -> list[int]:
    """The rows that a question about this person shows."""
    (person,), rows = (
        queries.people_by_id(db, [number], MIN_CONFIDENCE),
        questions.open_rows(db, number),
    )
    return [key.n for key in _shown(db, person, rows)] if rows else []


def _shown(db: Connection, person: Person, rows: Sequence[tuple[int, float]]) -> list[queries.Key]:
    """The most typical row, by which the person is known, and then the most doubtful.

    Rows that are nearly sure wait until those are settled.
    """
    first, *others = rows
    if any(doubt >= _DOUBTFUL for _, doubt in rows):
        others = [(n, doubt) for n, doubt in others if doubt >= _DOUBTFUL]
    ranked = [n for n, _ in (first, *sorted(others, key=lambda row: -row[1]))]
    keys = {key.n: key for key in queries.keys_by_number(db, ranked)}
    faces = [keys[n] for n in ranked if keys[n].anchor.kind == "face"]
    turns = [keys[n] for n in ranked if keys[n].anchor.kind == "voice"]
    return faces[: _SHOWN if person.name else _SHOWN_OF_A_STRANGER] + turns[:_TURNS_SHOWN]


def _choices(db: Connection, person: Person, keys: Sequence[queries.Key]) -> tuple[str, ...]:
    """The linker's own guess, then the names that most of the files have and nobody has taken."""
    media = {key.media for key in keys}
    refusals = load_standing(db, media).not_named
    barred = {name_key(person.name or ""), *(n for key in keys for n in refusals.get(key.n, ()))}
    votes = Counter({key.name: len(media) for key in keys if key.name})
    for n, mentions in texts.mentions_of(db, media).items():
        company = queries.keys_by_number(db, proposals.rows_in(db, [n]))
        taken = {k.name for k in company if k.name and k.confirmed and k.person != keys[0].person}
        own = [key.anchor.span for key in keys if key.media == n and key.anchor.span]
        for name in dict.fromkeys(each.name for each in mentions if _may_name(each, own)):
            votes[name] += not any(likeness(name, other) for other in taken)
    offered: dict[str, str] = {}
    for name, files in votes.most_common():
        if files >= len(media) / 2 and name_key(name) not in barred:
            offered.setdefault(name_key(name), name)
    return tuple(offered.values())[:_CHOICES]


def _may_name(mention: Mention, spans: Sequence[Span]) -> bool:
    when = mention.span and Span(mention.span.start - _NEAR, mention.span.end + _NEAR)
    return mention.role != "absent" and (not when or any(map(when.overlap, spans)))


def skip(decision: Decision, ids: Sequence[str]) -> None:
    """A skip changes no name, but is a decision, so that it lasts and can be undone."""
    decision.subjects = rows_meant(decision.db, ids)
    questions.skip(decision.db, decision.number, (key.id for key in decision.subjects))
