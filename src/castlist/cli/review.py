"""`castlist review`."""

from typing import Annotated

import typer

from castlist.cli.console import say
from castlist.cli.options import DEFAULT_CATALOG, CatalogOption, ModelsOption


def review(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Default: any free one.")
    ] = 0,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Check and correct the names in your browser. The page is served to this machine alone."""
    from castlist.catalog import Catalog
    from castlist.review.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        say("Open this address in your browser. Ctrl-C stops the page.")

    serve(Catalog(catalog, models), port, ready)
