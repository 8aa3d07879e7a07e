"""The list of commands, and how an error becomes a message and an exit status."""

import gc
import io
import logging
import os
import sys
from typing import TextIO

import typer

from castlist.cli import decide, records
from castlist.cli.align import align
from castlist.cli.console import Messages, say
from castlist.cli.embed import embed
from castlist.cli.evaluate import evaluate
from castlist.cli.evaluate_characters import characters
from castlist.cli.evaluate_pairs import pairs
from castlist.cli.export import export
from castlist.cli.extract import extract
from castlist.cli.files import files
from castlist.cli.find import find
from castlist.cli.importing import import_table
from castlist.cli.label import label
from castlist.cli.list_pairs import list_pairs
from castlist.cli.models import models
from castlist.cli.people import people
from castlist.cli.remove import remove
from castlist.cli.review import review
from castlist.cli.train import train
from castlist.cli.transcribe import transcribe
from castlist.cli.transcript import correct, transcript
from castlist.core.cores import FEWER_COLLECTIONS
from castlist.core.errors import CastlistError, UsageError

app = typer.Typer(
    name="castlist",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def castlist() -> None:
    """Who is in my photos, videos and recordings?"""


app.command()(label)
app.command()(transcribe)
app.command()(extract)
app.command()(people)
app.command()(files)
app.command()(find)
app.command()(review)
app.command()(decide.name)
app.command()(decide.confirm)
app.command()(decide.reject)
app.command()(decide.merge)
app.command()(decide.split)
app.command()(decide.ignore)
app.command()(decide.unignore)
app.command()(records.person)
app.command()(decide.add_face)
app.command()(decide.cut)
app.command()(transcript)
app.command()(correct)
app.command()(records.history)
app.command()(decide.undo)
app.command()(decide.forget)
app.command()(remove)
app.command()(models)
app.command()(export)
app.command("import")(import_table)
app.command()(align)
app.command()(embed)
app.command()(train)
app.command()(list_pairs)
evaluate.command()(pairs)
evaluate.command()(characters)
app.add_typer(evaluate, name="evaluate")


def _nowhere() -> TextIO:
    """For a stream that is closed, as by `2>&-`. It takes that one's number, in workers too."""
    os.set_inheritable(number := os.open(os.devnull, os.O_WRONLY), True)
    return os.fdopen(number, "w", encoding="utf-8")


def main() -> None:
    gc.set_threshold(FEWER_COLLECTIONS)
    sys.stdout, sys.stderr = sys.stdout or _nowhere(), sys.stderr or _nowhere()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may be in any script, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("castlist")
    log.setLevel(logging.INFO)
    log.addHandler(Messages())
    try:
        app(prog_name="castlist")
    except (CastlistError, OSError) as error:
        say(f"castlist: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
