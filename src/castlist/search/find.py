"""Where somebody is, given their name or a sample of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from castlist.core.arrays import Floats
from castlist.core.errors import UsageError
from castlist.core.paths import expanded
from castlist.core.proposals import KINDS, MIN_CONFIDENCE, Kind, Presence, Row
from castlist.media.kinds import kind_of
from castlist.people.index import Index
from castlist.people.lookup import similar_people
from castlist.store import queries
from castlist.store.database import Connection, Database

if TYPE_CHECKING:
    from castlist.models.folder import Models

Match: TypeAlias = Literal["name", "face", "voice", "same person", "resemblance"]

_WITHIN: dict[str, Sequence[Kind]] = {"faces": ["face"], "voices": ["voice"], "both": KINDS}
_JOINED = 0.95
"""What a step from a person's face to their voice, or back, leaves of a score."""


@dataclass(frozen=True)
class Hit:
    """`score` is the probability that the row is who was asked for.

    `match` says how it was found. For `resemblance`, a guess from face to voice or back by the
    joint model, the score is only a cosine to rank by.
    """

    row: Row
    score: float
    match: Match

    @property
    def presence(self) -> Presence:
        return self.row.presence

    def record(self) -> dict[str, Any]:
        found = {"score": self.score, "match": self.match, "presence": self.presence}
        return self.row.record() | found


class Answer(NamedTuple):
    """The hits for one name, voice or face. With none, it is nobody in the catalog.

    `more` says that there are others beyond these. `box` and `thumbnail` are of the query's face.
    """

    hits: list[Hit]
    more: bool
    box: tuple[int, int, int, int] | None = None
    thumbnail: bytes | None = None


class _Found(NamedTuple):
    row: int
    score: float
    match: Match


def search(
    database: Database, index: Index, models: "Models", query: str | Path, within: str, top: int
) -> list[Answer]:
    """One answer or, for a photo, one for each face, the most prominent first."""
    if within not in _WITHIN or top < 1:
        raise UsageError("search within faces, voices or both, for one hit or more")
    kinds, path = _WITHIN[within], expanded(query)
    if isinstance(query, str) and kind_of(path) is None:
        with database.read() as db:
            return [Answer(*_hits(db, _by_name(db, index, query, kinds, top + 1), top))]
    if not path.is_file():
        raise UsageError(f"{path} does not exist")
    from castlist.scan.embedders import check_embedder
    from castlist.search.query import subjects

    asked = subjects(models, path)
    with database.read() as db:
        for kind in asked[0].vectors:
            check_embedder(db, models, kind)
        return [
            Answer(*_hits(db, _by_sample(db, index, vectors, kinds, top + 1), top), box, thumbnail)
            for vectors, box, thumbnail in asked
        ]


def _by_name(
    db: Connection, index: Index, name: str, kinds: Sequence[Kind], top: int
) -> Iterator[_Found]:
    for person, fit in similar_people(db, index.names, name, top).items():
        keys = [key for key in queries.keys_of(db, [person]) if key.anchor.kind in kinds]
        for key in _spread(keys, top):
            yield _Found(key.n, fit * (key.confidence if key.name else 1), "name")


def _spread(keys: Iterable[queries.Key], top: int) -> list[queries.Key]:
    """The surest rows, but one from each file before a second from any."""
    taken: Counter[tuple[int, Kind]] = Counter()

    def turn(key: queries.Key) -> int:
        taken[key.media, key.anchor.kind] += 1
        return taken[key.media, key.anchor.kind]

    return sorted(sorted(keys, key=lambda key: -key.confidence), key=turn)[:top]


def _by_sample(
    db: Connection, index: Index, vectors: Mapping[Kind, Floats], kinds: Sequence[Kind], top: int
) -> Iterator[_Found]:
    for kind, vector in vectors.items():
        (rows,), (chances,) = index.alike(db, kind, vector[None], top)
        alike = dict(zip(rows.tolist(), chances.tolist(), strict=True))
        if kind in kinds:
            yield from (_Found(row, p, kind) for row, p in alike.items() if p >= MIN_CONFIDENCE)
        (other,) = set(KINDS) - {kind}
        if other not in kinds:
            continue
        people: dict[int, float] = {}
        for key in queries.keys_by_number(db, alike):
            if key.person and alike[key.n] >= MIN_CONFIDENCE:
                people[key.person] = max(alike[key.n], people.get(key.person, 0))
        joined = [key for key in queries.keys_of(db, people) if key.anchor.kind == other]
        for key in _spread(joined, top):
            yield _Found(key.n, _JOINED * people[key.person or 0], "same person")
        if not joined and other not in vectors:
            resembling = index.resembling(db, kind, vector[None], top)
            yield from (_Found(row, score, "resemblance") for row, score in resembling.items())


def _hits(db: Connection, found: Iterable[_Found], top: int) -> tuple[list[Hit], bool]:
    best: dict[int, _Found] = {}
    for each in sorted(found, key=lambda each: (each.match == "resemblance", -each.score)):
        best.setdefault(each.row, each)
    rows = queries.rows(db, best, MIN_CONFIDENCE)
    hits = [Hit(rows[n], round(score, 4), match) for n, score, match in best.values() if n in rows]
    return hits[:top], len(hits) > top
