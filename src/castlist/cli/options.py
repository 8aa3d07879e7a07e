"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CATALOG = Path("castlist.db")


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


CatalogOption = Annotated[Path, typer.Option("--catalog", metavar="FILE", help="The catalog.")]
ModelsOption = Annotated[
    Path | None,
    typer.Option(
        "--models",
        metavar="DIR",
        help="A folder with models.toml. Default: CASTLIST_MODELS, else the hub's cache.",
    ),
]
DeviceOption = Annotated[Device, typer.Option("--device", help="Where the models run.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
MinConfidenceOption = Annotated[
    float,
    typer.Option("--min-confidence", min=0, max=1, help="Leave out names less likely than this."),
]
