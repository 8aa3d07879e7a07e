"""`castlist models`."""

from pathlib import Path
from typing import Annotated

import typer

from castlist.cli.console import progress_bars, say, show_json, show_table
from castlist.cli.options import JsonOption, ModelsOption


def models(
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download what is missing, and check every checksum.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            metavar="DIR",
            file_okay=False,
            help="Fetch, and copy the models to a folder that --models takes on another machine.",
        ),
    ] = None,
    folder: ModelsOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the models in use, and fetch them for use without a network."""
    from castlist.models.folder import Models
    from castlist.models.spec import ROLES, ModelError

    chosen, failed = Models(folder), False
    chosen.spec(ROLES[0])  # a bad models.toml is one error, not one for each role
    for role in ROLES if fetch or output else ():
        try:
            with progress_bars() as progress:
                chosen.fetch_all(role, progress)
        except ModelError as error:
            say(f"castlist: {error}")
            failed = True
    if output and not failed:
        chosen.copy(output)
        chosen = Models(output)
    rows = [chosen.describe(role) for role in ROLES]
    if as_json:
        show_json([row._asdict() for row in rows])
    else:
        show_table(
            ["role", "model", "licence", "fingerprint", "on this machine"],
            [(*row[:4], row.path or "no: run `castlist models --fetch`") for row in rows],
        )
    if failed:
        raise typer.Exit(1)
