"""Other people who may be this one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from castlist.core.observations import Turn
from castlist.core.proposals import KINDS, MIN_CONFIDENCE, Kind, Person
from castlist.people.index import Index
from castlist.people.load import load_standing
from castlist.people.lookup import person_meant
from castlist.people.resemblance import joint_points, stored_joint
from castlist.store import anchors, decisions, observations, proposals, queries
from castlist.store.database import Connection
from castlist.store.queries import Key

_SAMPLES = 8
_UNLIKELY = 0.05
_CANDIDATES = 200
_EXCHANGES = 3
"""Changes of speaker between two voices, from which they are talking with each other."""
_TOLD_APART = 0.25
"""The most for two voices of one file. Its room or line makes any two alike, a bank's agent and
her caller by 96%, and the diariser, which allows for that, has told them apart."""


@dataclass(frozen=True)
class Lookalike:
    """By `face` or `voice`, the score is the probability that their likest two are one person.

    By `resemblance`, which the joint model gives between a voice with no face and a face with no
    voice, it is only a cosine to rank by.
    """

    person: Person
    score: float
    match: Literal["face", "voice", "resemblance"]


def lookalikes(db: Connection, index: Index, who: str, top: int) -> list[Lookalike]:
    person = person_meant(db, who)
    keys = queries.keys_of(db, [person])
    own = {kind: [key.n for key in keys if key.anchor.kind == kind] for kind in KINDS}
    turns = observations.turns_of(db, {key.media for key in keys if key.anchor.kind == "voice"})
    barred, found = {person, *_known_apart(db, keys), *_talking_with(db, own["voice"], turns)}, []
    for kind in KINDS:
        vectors = observations.vectors_of(db, kind, own[kind][:_SAMPLES])[1]
        if not len(vectors):
            continue
        rows, chances = index.alike(db, kind, vectors, len(own[kind]) + _CANDIDATES)
        alike = dict(sorted(zip(rows.ravel().tolist(), chances.ravel().tolist(), strict=True)))
        likely = {row: chance for row, chance in alike.items() if chance >= _UNLIKELY}
        likely |= {row: min(likely[row], _TOLD_APART) for row, _, _ in turns if row in likely}
        found += [Lookalike(*each, kind) for each in _people(db, likely, barred)[:top]]
        if not all(own.values()) and (joint := stored_joint(db)):
            (other,), asked = (
                {*KINDS} - {kind},
                joint_points(db, joint, kind, own[kind][:_SAMPLES])[1],
            )
            resembling = _people(db, index.resembling(db, joint, other, asked, _CANDIDATES), barred)
            unjoined = [each for each in resembling if not _has(each[0], kind)]
            found += [Lookalike(*each, "resemblance") for each in unjoined[:top]]
    best: dict[str, Lookalike] = {}
    for each in sorted(found, key=lambda each: (each.match == "resemblance", -each.score)):
        best.setdefault(each.person.id, each)
    return list(best.values())[:top]


def _has(person: Person, kind: Kind) -> bool:
    return bool(person.faces if kind == "face" else person.turns)


def _people(
    db: Connection, scores: Mapping[int, float], barred: set[int]
) -> list[tuple[Person, float]]:
    """The people of these rows, each with their best score, best first."""
    best: dict[int, float] = {}
    for key in sorted(queries.keys_by_number(db, scores), key=lambda key: scores[key.n]):
        if key.person and key.person not in barred:
            best[key.person] = round(scores[key.n], 4)
    by_id = {queries.person_id(person): score for person, score in best.items()}
    people = queries.people_by_id(db, best, MIN_CONFIDENCE)
    return sorted(((each, by_id[each.id]) for each in people), key=lambda each: -each[1])


def _talking_with(
    db: Connection, own: Sequence[int], turns: Sequence[tuple[int, int, Turn]]
) -> set[int]:
    """Those who take turns with the speaker of these rows."""
    mine, exchanges, rows = set(own), Counter[tuple[int, int]](), {}
    for one, two in pairwise(turns):
        if one[1] == two[1] and (one[0] in mine) != (two[0] in mine):
            row, media, turn = two if one[0] in mine else one
            exchanges[media, turn.speaker] += 1
            rows[media, turn.speaker] = row
    return proposals.people_of(db, {rows[k] for k, n in exchanges.items() if n >= _EXCHANGES})


def _known_apart(db: Connection, keys: Sequence[Key]) -> set[int]:
    """Those whom a decision set apart from this person, or who are on screen beside them."""
    rows, media = {key.n for key in keys}, {key.media for key in keys}
    places, others = anchors.row_places(db, media), set[int]()
    for key in keys:
        if key.anchor.kind == "face":
            around = places[key.media].around(key.anchor)
            others.update(n for n, other in around.items() if key.anchor.beside(other))
    for one, two in load_standing(db, decisions.media_decided_with(db, media)).apart:
        others |= two if one & rows else one if two & rows else set()
    return proposals.people_of(db, others - rows)
