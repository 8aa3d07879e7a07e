"""`castlist evaluate characters`."""

from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from castlist.cli.console import say, show_json, show_table
from castlist.cli.options import DEFAULT_CATALOG, CatalogOption, JsonOption


def characters(
    truth: Annotated[
        Path, typer.Argument(metavar="TRUTH.csv", help="The columns file and speakers.")
    ],
    joint: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A joint model. Default: the catalog's own.")
    ] = None,
    as_json: JsonOption = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
) -> None:
    """Score how well each portrait of the cast retrieves the clips in which that person speaks."""
    from castlist.catalog import Catalog

    found = Catalog(catalog).evaluate_characters(truth, joint=joint)
    means = {method: round(fmean(each.auc[method] for each in found), 2) for method in found[0].auc}
    if "voice" not in means:
        say("Retrieval by voice needs a joint model: run `castlist train`, or pass --joint.")
    if as_json:
        show_json({"characters": [*map(asdict, found)], "mean_auc": means})
    else:
        rows = [(each.name, each.clips, *each.auc.values()) for each in found]
        show_table(("AUC", "clips", *means), [*rows, ("mean", "", *means.values())])
