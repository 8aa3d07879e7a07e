"""From what a user types to people and rows."""

from collections.abc import Iterable

from castlist.core.errors import CastlistError, UsageError
from castlist.core.proposals import MIN_CONFIDENCE
from castlist.core.text import valid
from castlist.names.aliases import name_key
from castlist.names.spelling import fold
from castlist.store import queries
from castlist.store.database import Connection

_TYPO = 0.74
"""How alike two spellings must be, from 0 to 1, to pass for one."""


def people_meant(db: Connection, who: str) -> list[int]:
    """The person with this id, or everyone with this name, the one in most files first."""
    if (person := queries.follow_id(db, who := valid(who))) is not None:
        return [person]
    for least in (MIN_CONFIDENCE, 0):
        if found := queries.people_called(db, [name_key(who)], least):
            # `Mr Smith` and `Mrs Smith` have one key.
            names = queries.names_of(db, found)
            return [each for each in found if fold(names[each]) == fold(who)] or found
    similar = " or ".join(repr(name) for name in list(similar_names(db, who))[:3])
    hint = f"did you mean {similar}?" if similar else "`castlist people` lists everyone"
    raise CastlistError(f"nobody in the catalog has the name or id {who!r}: {hint}")


def person_meant(db: Connection, who: str) -> int:
    found = people_meant(db, who)
    if len(found) > 1:
        listed = ", ".join(
            f"{person.id} (in {person.files:,} file{'s' * (person.files != 1)})"
            for person in queries.people_by_id(db, found, 0)[:10]
        )
        raise UsageError(f"{len(found)} people are called {who!r}. Give one's id: {listed}")
    return found[0]


def rows_meant(db: Connection, ids: Iterable[str]) -> list[queries.Key]:
    wanted = {valid(each).strip().lower() for each in ids}
    found = queries.keys_by_id(db, wanted)
    if unknown := sorted(wanted - {key.id for key in found}):
        raise CastlistError(
            f"no face or turn has the id {', '.join(unknown[:5])}: `castlist export` lists them"
        )
    return found


def similar_people(db: Connection, query: str) -> dict[int, float]:
    """The people that a search may mean, best first, each with how well their name fits it."""
    if (person := queries.follow_id(db, query)) is not None:
        return {person: 1.0}
    # A whole name is looked up at once. One word may also be a part of other names.
    exact = len(query.split()) > 1 and queries.people_called(
        db, [name_key(valid(query))], MIN_CONFIDENCE
    )
    if exact:
        return dict.fromkeys(exact, 1.0)
    return {
        person: fit
        for name, fit in similar_names(db, query).items()
        for person in queries.people_called(db, [name_key(name)], MIN_CONFIDENCE)
    }


def similar_names(db: Connection, query: str) -> dict[str, float]:
    """The names in use that the query may mean, best first, forgiving case, accents and typos."""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import OSA

    names, wanted = queries.name_keys(db, MIN_CONFIDENCE), name_key(valid(query))

    def fit(key: str) -> float:
        """Each word of the query must be near a word of the name, or begin one."""
        words = [
            max(max(OSA.normalized_similarity(w, o), 0.8 * o.startswith(w)) for o in key.split())
            for w in wanted.split()
        ]
        whole = OSA.normalized_similarity(wanted, key)
        return max(whole, 0.99 * sum(words) / len(words) if min(words) >= 0.6 else 0)

    if not wanted.split():
        return {}
    rough = process.extract(wanted, list(names), scorer=fuzz.WRatio, score_cutoff=60, limit=500)
    scores = {key: score for key, _, _ in rough if (score := fit(key)) >= _TYPO}
    return {names[key]: scores[key] for key in sorted(scores, key=lambda key: (-scores[key], key))}
