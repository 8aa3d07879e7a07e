"""`castlist find`."""

from enum import StrEnum
from typing import Annotated

import typer

from castlist.cli.console import say, show_json, show_table
from castlist.cli.options import DEFAULT_CATALOG, CatalogOption, JsonOption, ModelsOption
from castlist.cli.people import file_in_words, name_in_words
from castlist.core.span import clock


class Within(StrEnum):
    faces = "faces"
    voices = "voices"
    both = "both"


def find(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A name, or a media file.")],
    within: Annotated[Within, typer.Option("--in", help="What to look among.")] = Within.both,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="The most hits to give.")] = 20,
    as_json: JsonOption = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Find where somebody is seen or heard, by name, photo, clip or recording."""
    from castlist.catalog import Catalog

    hits = Catalog(catalog, models).find(query, within=within, top=top)
    if as_json:
        show_json([hit.record() for hit in hits])
    elif not hits:
        say("Nobody was found.")
    else:
        show_table(
            ("score", "by", "person", "name", "how", "time", "file"),
            (
                (
                    f"{hit.score:.2f}",
                    "resemblance only" if hit.match == "resemblance" else hit.match,
                    hit.row.person,
                    name_in_words(hit.row),
                    hit.presence,
                    "-".join(map(clock, hit.row.span or ())) or "-",
                    file_in_words(hit.row),
                )
                for hit in hits
            ),
        )
