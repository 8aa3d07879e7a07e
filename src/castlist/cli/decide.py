"""The commands that record a decision, take one back, or forget a person."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castlist.cli.console import ask_first, count, say, show
from castlist.cli.options import DEFAULT_CATALOG, CatalogOption, ModelsOption
from castlist.cli.people import name_in_words, show_people
from castlist.core.errors import UsageError
from castlist.core.proposals import MIN_CONFIDENCE
from castlist.core.span import clock

if TYPE_CHECKING:
    from castlist.catalog import Catalog
    from castlist.people.decide import Outcome

PersonArgument = Annotated[str, typer.Argument(metavar="PERSON", help="A name or a person's id.")]
IdsArgument = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids of exported rows.")]
_SHOWN = 5
_LEFT_SHOWN = 20


def _open(catalog: Path, models: Path | None = None) -> "Catalog":
    from castlist.catalog import Catalog

    return Catalog(catalog, models)


def _report(catalog: "Catalog", done: str, outcome: "Outcome") -> None:
    show(f"{done}; {count(outcome.changed, 'row')} changed. `castlist undo` takes it back.")
    if 0 < len(outcome.people) <= _SHOWN:
        show_people(map(catalog.person, outcome.people))


def name(
    person: Annotated[
        str, typer.Argument(metavar="PERSON", help="A name, a person's id, or one row's id.")
    ],
    name: Annotated[str, typer.Argument(metavar="NAME")],
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Name a person: confirm their most typical face or turn, and so suggest the rest."""
    opened = _open(catalog)
    outcome = opened.name(person, name)
    row = opened.row(outcome.rows[0])
    where = (
        f"{row.file} at {clock(row.start)}"
        if row.start is not None
        else f"{row.file} at {list(row.box or ())}"
    )
    others = f" and {count(len(outcome.rows) - 1, 'other')}" if len(outcome.rows) > 1 else ""
    _report(opened, f"Confirmed the {row.kind} {row.id} in {where}{others} as {row.name}", outcome)


def confirm(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID...]", help="Ids of exported rows.")
    ] = None,
    person: Annotated[
        str | None, typer.Option("--person", metavar="PERSON", help="Only this person's rows.")
    ] = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Only names at least this likely. Default: 0.5."),
    ] = None,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Confirm suggested names: of some rows, of one person, or all above a confidence."""
    if not ids and person is None and min_confidence is None:
        raise UsageError("say what to confirm: ids, --person or --min-confidence")
    opened = _open(catalog)
    least = MIN_CONFIDENCE if min_confidence is None else min_confidence
    outcome = opened.confirm(ids or None, person=person, min_confidence=least)
    if outcome.rows:
        _report(opened, f"Confirmed {count(len(outcome.rows), 'row')}", outcome)
    else:
        show("There was no such suggestion left to confirm.")


def reject(
    ids: IdsArgument,
    not_a_face: Annotated[
        bool, typer.Option("--not-a-face", help="They are no face or voice at all.")
    ] = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Say that faces or turns are not the person they were taken for."""
    opened = _open(catalog)
    outcome = opened.reject(ids, not_a_face=not_a_face)
    _report(opened, f"Rejected {count(len(outcome.rows), 'row')}", outcome)


def merge(
    person: PersonArgument,
    other: PersonArgument,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Make two people one. The first's name is kept, unless only the second's is confirmed."""
    opened = _open(catalog)
    _report(opened, "Merged", opened.merge(person, other))


def split(
    ids: IdsArgument, catalog: CatalogOption = DEFAULT_CATALOG, models: ModelsOption = None
) -> None:
    """Make some faces or turns one person of their own."""
    opened = _open(catalog)
    outcome = opened.split(ids)
    _report(opened, f"Split off {count(len(outcome.rows), 'row')}", outcome)


def ignore(
    person: PersonArgument, catalog: CatalogOption = DEFAULT_CATALOG, models: ModelsOption = None
) -> None:
    """Leave a stranger unnamed and unlisted, until you name them."""
    opened = _open(catalog)
    _report(opened, "Ignored", opened.ignore(person))


def add_face(
    file: Annotated[Path, typer.Argument(metavar="PHOTO")],
    box: Annotated[
        tuple[float, float, float, float],
        typer.Argument(metavar="X Y W H", help="In pixels of the upright photo."),
    ],
    name: Annotated[str | None, typer.Option("--name", help="Confirm this name for it.")] = None,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Add a face that was missed in a photo."""
    opened = _open(catalog, models)
    outcome = opened.add_face(file, box, name)
    _report(opened, f"Added the face {outcome.rows[0]}", outcome)


def undo(catalog: CatalogOption = DEFAULT_CATALOG, models: ModelsOption = None) -> None:
    """Take back the last decision."""
    outcome = _open(catalog).undo()
    show(f"Took back `{outcome.action}`; {count(outcome.changed, 'row')} changed.")


def forget(
    person: PersonArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Erase a person's name, faces, voice and decisions from the catalog, for good."""
    from castlist.people.forget import is_only_written

    opened = _open(catalog)
    if not yes:
        if is_only_written(opened.database, person):
            say(f"{person} is named in text, but is no face or voice.")
        else:
            for each in opened.namesakes(person):
                say(f"{each.id}  {name_in_words(each)}, in {count(each.files, 'file')}")
        ask_first("Erase them from the catalog?", "Nothing was erased.")
    erased = opened.forget(person)
    show(f"Erased {count(erased.faces, 'face')} and {count(erased.turns, 'turn')}.")
    show("Labelling the same files again will not bring them back. The undo log is cleared.")
    if erased.joint_model:
        show("The catalog's joint model was dropped: `castlist train` makes a new one.")
    show("\nWhat remains:")
    if erased.namesakes:
        show("- the name, which somebody else in the catalog has too")
    if erased.left:
        show("- names like theirs. If one is theirs after all, `castlist forget` it too:")
        for left in erased.left[:_LEFT_SHOWN]:
            show(f"  {left.name}, in {count(left.files, 'file')}: {left.why}")
        if len(erased.left) > _LEFT_SHOWN:
            show(f"  and {len(erased.left) - _LEFT_SHOWN:,} more, less like theirs")
    show("- a given name or surname alone, in files that neither show them nor name them in full")
    show("- earlier exports, backups of the catalog, and models saved elsewhere")
    show("- new files, which will show this person again")
    listed = f" ({count(len(erased.files), 'file')}):" if erased.files else ""
    show(f"- the originals, and their paths in the catalog{listed}")
    for path in erased.files:
        show(f"  {path}")
