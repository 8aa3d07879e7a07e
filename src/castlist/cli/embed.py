"""`castlist embed`."""

from pathlib import Path
from typing import Annotated

import typer

from castlist.cli.console import progress_bars, say
from castlist.cli.options import Device, DeviceOption, ModelsOption
from castlist.core.errors import CastlistError, UsageError

JointOption = Annotated[
    Path | None, typer.Option("--joint", metavar="DIR", help="A joint model from `train`.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="COLUMN=VALUE",
        help="Use only these pairs, or with != all others. Repeat it for more values or columns.",
    ),
]


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work, to write over a file that is being read."""
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is an input: write to another file")


def embed(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="PAIRS.csv|FEATURES.npz",
            dir_okay=False,
            help="A table with the columns `face` and `audio`, or features to map with --joint.",
        ),
    ],
    output: Annotated[
        Path, typer.Option(metavar="FEATURES.npz", dir_okay=False, help="Where to write.")
    ],
    joint: JointOption = None,
    where: WhereOption = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Files at a time. Default: one a core.")
    ] = None,
    models: ModelsOption = None,
    device: DeviceOption = Device.auto,
) -> None:
    """Turn pairs of a face and a voice into vectors."""
    from castlist.joint.inputs import as_features, read_pairs
    from castlist.joint.model import JointModel
    from castlist.models.folder import Models

    if output.suffix.lower() != ".npz":
        raise UsageError(f"--output {output}: the name should end in .npz")
    check_output(output, source)
    folder = Models(models, device)
    folder.check_device()
    pairs = read_pairs(source, where or ())
    model = JointModel.load(joint, device) if joint else None
    output.parent.mkdir(parents=True, exist_ok=True)
    with progress_bars() as progress:
        features = as_features(pairs, folder, model, progress, jobs)
    features.save(output)
    if len(features) < len(pairs):
        raise CastlistError(f"{output} has only {len(features)} of the {len(pairs)} pairs")
    say(f"Wrote {len(features)} pairs to {output}")
