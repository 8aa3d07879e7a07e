"""`castlist models`."""

from pathlib import Path
from typing import Annotated

import typer

from castlist.cli.console import count, progress_bars, say, show_json, show_table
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
    from castlist.models.spec import ROLES, ModelError, size_in_words

    chosen, failed = Models(folder), False
    # A folder for another machine must serve the catalogs of earlier releases too.
    needed = [chosen, chosen.earlier()] if output else [chosen]
    sources = {(role, each.fingerprint(role)): each for each in needed for role in ROLES}
    if missing := [file for (role, _), each in sources.items() for file in each.to_download(role)]:
        say(f"Not yet downloaded: {count(len(missing), 'file')}, {size_in_words(missing)}.")
    for (role, _), each in sources.items() if fetch or output else ():
        try:
            with progress_bars() as progress:
                each.fetch_all(role, progress)
        except ModelError as error:
            say(f"castlist: {error}")
            failed = True
    if output and not failed:
        for each in needed:
            each.copy(output)
        chosen = Models(output)
    rows = [chosen.describe(role) for role in ROLES]
    if as_json:
        show_json([row._asdict() for row in rows])
    else:
        specs = {role: chosen.spec(role) for role in ROLES}
        sizes = {
            role: size_in_words(spec.files.values()) if spec.repository else ""
            for role, spec in specs.items()
        }
        absent = "no: run `castlist models --fetch`"
        show_table(
            ["role", "model", "licence", "fingerprint", "download", "on this machine"],
            [(*row[:4], sizes[row.role], row.path or absent) for row in rows],
        )
        for row in rows:
            if row.note:
                say(f"{row.role}: {row.note}")
    if failed:
        raise typer.Exit(1)
