"""What a caller had on screen, and whether that is still so."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from castlist.core.errors import StaleError
from castlist.core.proposals import MIN_CONFIDENCE, Person, Row, Status
from castlist.core.text import valid
from castlist.store import queries
from castlist.store.database import Connection


@dataclass(frozen=True)
class Seen:
    """One row or one person as it was shown. With no `name`, it was unnamed.

    `status`, a row's `person` and a person's `size` in rows are compared only if they are given.
    """

    id: str
    name: str | None = None
    status: Status | None = None
    person: str | None = None
    size: int | None = None


Screen: TypeAlias = Iterable[Seen | Row | Person]


def check(db: Connection, screen: Screen, refused: str | None = None) -> None:
    """Raise `StaleError` unless all is as it was shown.

    A name can still be `refused` for what has since lost it.
    """
    shown = [_seen(each) for each in screen]
    now: dict[str, Seen] = {}
    confidences = {}
    for key in queries.keys_by_id(db, (valid(each.id) for each in shown)):
        if key.person:
            status: Status = "confirmed" if key.confirmed else "suggested"
            now[key.id] = Seen(key.id, key.name, status, queries.person_id(key.person))
            confidences[key.id] = key.confidence
    numbers = filter(None, (queries.person_number(each.id) for each in shown))
    for person in queries.people_by_id(db, numbers, 0):
        now[person.id], confidences[person.id] = _seen(person), person.confidence or 0
    for then in shown:
        if then.id not in now:
            raise StaleError(f"{valid(then.id)} is no longer there, so nothing was done")
        if refused and refused == then.name != now[then.id].name:
            continue
        if change := _change(then, now[then.id], confidences[then.id]):
            raise StaleError(f"{then.id} {change} since it was shown, so nothing was done")


def _seen(shown: Seen | Row | Person) -> Seen:
    if isinstance(shown, Row):
        return Seen(shown.id, shown.name, shown.status, shown.person)
    if isinstance(shown, Person):
        return Seen(shown.id, shown.name, shown.status, size=shown.faces + shown.turns)
    return shown


def _change(then: Seen, now: Seen, confidence: float) -> str | None:
    """A caller who was shown an unlikely name may decide on it."""
    name = now.name if then.name or confidence >= MIN_CONFIDENCE else None
    if then.name != name:
        return f"has become {name}" if name else "has lost its name"
    if then.status and (then.status == "confirmed") != (now.status == "confirmed"):
        return "has been confirmed" if now.status == "confirmed" else "has lost its confirmation"
    if then.person not in (None, now.person):
        return "has gone to another person"
    return None if then.size in (None, now.size) else "has gained or lost rows"
