"""`castlist list-pairs`."""

from pathlib import Path
from typing import Annotated

import typer

from castlist.cli.console import say
from castlist.cli.embed import check_output

VOICES = typer.Option(
    metavar="DIR", exists=True, file_okay=False, help="A corpus's sound. Repeat it for several."
)
FACES = typer.Option(metavar="DIR", exists=True, file_okay=False, help="A corpus's faces.")
MetaOption = Annotated[
    Path | None,
    typer.Option(metavar="CSV", dir_okay=False, help="vox1_meta.csv, which maps names to ids."),
]


def list_pairs(
    voices: Annotated[list[Path], VOICES],
    faces: Annotated[Path, FACES],
    output: Annotated[Path, typer.Option(metavar="PAIRS.csv", dir_okay=False, help="The list.")],
    meta: MetaOption = None,
    splits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="PINs' identity_splits.txt, for the column `split`."),
    ] = None,
    hold_out: Annotated[
        list[Path] | None,
        typer.Option(metavar="LIST", help="A trial list whose videos stay out of split `train`."),
    ] = None,
) -> None:
    """Write the pair list of VoxCeleb or MAV-Celeb."""
    from castlist.evaluate.corpus_list import write_pair_list
    from castlist.joint.corpora import Corpus

    check_output(output, meta, splits, *(hold_out or ()))
    count = write_pair_list(output, Corpus(voices, faces, meta), splits, hold_out or ())
    say(f"Wrote {count} pairs to {output}")
