"""`castlist evaluate`, and its subcommand `links`."""

from pathlib import Path
from typing import Annotated

import typer

from castlist.cli.console import show_json, show_table
from castlist.cli.options import JsonOption
from castlist.core.extras import require_extra

evaluate = typer.Typer(help="Score results against labels.", no_args_is_help=True)


@evaluate.command()
def links(
    links: Annotated[
        Path, typer.Argument(metavar="LINKS.jsonl", dir_okay=False, help="What `align` wrote.")
    ],
    truth: Annotated[
        Path, typer.Argument(metavar="TRUTH.jsonl", dir_okay=False, help="Each face's true name.")
    ],
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="Score only the items whose id starts with this.")
    ] = "",
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plot precision against coverage: .png, .svg or .pdf."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score the names that `align` gave to faces."""
    from castlist.evaluate.links import evaluate_links

    if plot:
        require_extra("plots", "--plot", "matplotlib")
    scores = evaluate_links(links, truth, prefix)
    labelled = {subset.replace("_", " "): score for subset, score in scores.items()}
    if plot:
        from castlist.evaluate.links_plot import plot_links

        plot_links(labelled, plot)
    figures = {subset: score.figures() for subset, score in scores.items()}
    if as_json:
        show_json(figures)
    else:
        rows = (
            [key.replace("_", " "), *(column[key] for column in figures.values())]
            for key in figures["all"]
        )
        show_table(["", *labelled], rows)
