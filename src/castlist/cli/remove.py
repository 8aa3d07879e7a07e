"""`castlist remove`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castlist.cli.console import ask_first, count, say, show
from castlist.cli.options import DEFAULT_CATALOG, CatalogOption, ModelsOption

if TYPE_CHECKING:
    from castlist.people.remove import Removal

_FOLDERS_SHOWN = 10


def remove(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", help="Folders or files.")
    ] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="Only the files that are gone from the disk.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """Take files out of the catalog, with their faces, voices, texts and decisions."""
    from castlist.catalog import Catalog

    opened = Catalog(catalog, models)
    if not yes and (planned := opened.remove(paths or (), missing=missing, dry_run=True)).files:
        folders = Counter(path.parent for path in planned.files)
        for folder, number in folders.most_common(_FOLDERS_SHOWN):
            gone = "" if folder.is_dir() else ", which is gone: is its disk unplugged?"
            say(f"{count(number, 'file')} in {folder}{gone}")
        if (more := len(folders) - _FOLDERS_SHOWN) > 0:
            say(f"and in {count(more, 'more folder')}")
        ask_first(f"Remove {_in_words(planned)} from the catalog?", "Nothing was removed.")
    removal = opened.remove(paths or (), missing=missing)
    show(f"Removed {_in_words(removal)}." if removal.files else "No file was removed.")
    if removal.files and not missing:
        show("The originals are untouched, and stay out until `castlist label` names them itself.")
    if removal.joint_model:
        show("The catalog's joint model was dropped: `castlist train` makes a new one.")
    if removal.moved:
        kept = f"Kept {count(len(removal.moved), 'file')} that only moved"
        show(f"{kept}, such as {removal.moved[0]}: `castlist label` follows a move.")


def _in_words(removal: "Removal") -> str:
    rows = f"{count(removal.faces, 'face')}, {count(removal.turns, 'turn')}"
    confirmed = count(removal.confirmed, "confirmed name")
    return f"{count(len(removal.files), 'file')} ({rows}, {confirmed})"
