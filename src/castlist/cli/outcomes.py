"""Telling what a decision did."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from castlist.cli.console import count, say, show
from castlist.cli.people import show_people

if TYPE_CHECKING:
    from castlist.catalog import Catalog
    from castlist.people.outcome import Outcome

_SHOWN = 5


def open_catalog(catalog: Path, models: Path | None = None) -> "Catalog":
    from castlist.catalog import Catalog

    return Catalog(catalog, models)


def report(catalog: "Catalog", done: str, outcome: "Outcome") -> None:
    changed = count(outcome.changed, "row")
    show(f"{done}; {changed} changed. `castlist undo {outcome.number}` takes it back.")
    if outcome.naming and outcome.people:
        _show_naming(catalog, outcome)
    show_others(outcome)
    if 0 < len(outcome.people) <= _SHOWN:
        show_people(map(catalog.person, outcome.people))


def show_others(outcome: "Outcome") -> None:
    for each in outcome.others[:_SHOWN]:
        was, now = each.was or "unnamed", each.name or "unnamed"
        show(f"Also changed: {count(each.rows, 'row')} of {each.person}, from {was} to {now}.")
    if rest := outcome.others[_SHOWN:]:
        show(f"Also changed: {count(sum(each.rows for each in rest), 'row')} of other people.")


def warn_of_merge(both_confirmed: bool, met: Sequence[Path | str]) -> None:
    if both_confirmed:
        say("Both were confirmed.")
    if met:
        say(f"They are seen or heard together in {count(len(met), 'file')}, such as {met[0]}.")


def _show_naming(catalog: "Catalog", outcome: "Outcome") -> None:
    person = catalog.person(outcome.people[0])
    others = ", ".join(
        each.id for each in catalog.called(person.name or "") if each.id != person.id
    )
    if gone := outcome.merged:
        show(f"Merged {gone.person} {gone.name or '(unnamed)'} into {person.id}, with any record.")
        warn_of_merge(gone.both_confirmed, gone.together)
    if outcome.naming == "existing":
        show(f"That is {person.id}, who had this name already. For a second person, give --new.")
    if others:
        show(f"{person.id} is kept apart from {others}, of the same name: `merge` makes them one.")
    if outcome.doubtful:
        rows = count(outcome.doubtful, "row")
        listing = f"castlist people {person.id} --min-confidence 0"
        show(f"{rows} may be somebody else's, and stay unnamed until confirmed: see `{listing}`.")
