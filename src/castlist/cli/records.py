"""`castlist person` and `castlist history`."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from castlist.cli.console import show, show_json, show_table
from castlist.cli.decide import PersonArgument
from castlist.cli.options import DEFAULT_CATALOG, CatalogOption, JsonOption, ModelsOption
from castlist.cli.outcomes import open_catalog, show_others

_DATE = "A year, a month or a day: 1901-05-17. '' takes it off."


def person(
    person: PersonArgument,
    born: Annotated[str | None, typer.Option(metavar="DATE", help=_DATE)] = None,
    died: Annotated[str | None, typer.Option(metavar="DATE", help=_DATE)] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", metavar="SCHEME:VALUE", help="Such as wikidata:Q9545, gnd: or viaf:."),
    ] = None,
    aliases: Annotated[
        list[str] | None,
        typer.Option("--alias", metavar="NAME", help="Another name, which counts as theirs."),
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="NAME|ID", help="Take off an alias or an id.")
    ] = None,
    as_json: JsonOption = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Show a person's record, or add life dates, outside ids and other names to it."""
    opened, outcome = open_catalog(catalog), None
    record = opened.record(person)
    if ids or aliases or drop or born is not None or died is not None:
        outcome = opened.describe(
            record.id, born=born, died=died, aliases=aliases or (), ids=ids or (), drop=drop or ()
        )
        record = opened.record(record.id)
    if as_json:
        show_json(asdict(record))
        return
    lines = [("born", record.born), ("died", record.died)]
    lines += [*(("also", each) for each in record.aliases), *(("id", each) for each in record.ids)]
    show_table((record.id, record.name or "(unnamed)"), (line for line in lines if line[1]))
    if outcome and outcome.number:
        show(f"`castlist undo {outcome.number}` takes it back.")
        show_others(outcome)


def history(
    as_json: JsonOption = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """List every decision in words, the newest first, with the number that `undo` takes."""
    entries = open_catalog(catalog).history()
    if as_json:
        show_json([asdict(each) for each in entries])
    elif not entries:
        show("Nothing has been decided yet.")
    else:
        times = (datetime.fromisoformat(each.made).astimezone() for each in entries)
        lines = zip(entries, times, strict=True)
        show_table(
            ("number", "made", "decision"),
            ((each.number, f"{time:%Y-%m-%d %H:%M}", each.words) for each, time in lines),
        )
