"""What the user says of files from outside them: a manifest's rows, and the cast's names."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import UsageError
from castlist.core.text import Text, valid
from castlist.names.manifest import read_manifest
from castlist.scan.walk import Entry, Problem


class Given(NamedTuple):
    """`origin` is the manifest or the cast's folder."""

    origin: Path
    texts: Mapping[Path, Sequence[Text]]
    cast: bool


def from_manifest(path: Path) -> tuple[Given, list[Problem]]:
    if not path.is_file():
        raise UsageError(f"the manifest {path} does not exist")
    texts = read_manifest(path)
    missing = [
        Problem(file, f"is listed in {path.name}, but missing")
        for file in texts
        if not file.exists()
    ]
    return Given(path, texts, cast=False), missing


def from_cast(folder: Path, entries: Iterable[Entry]) -> Given:
    """`Name.jpg` and `Name.wav`, or anything in `Name/`."""
    texts = {}
    for entry in entries:
        if entry.path.is_relative_to(folder):
            first, *deeper = entry.path.relative_to(folder).parts
            texts[entry.path] = [Text("cast", valid(first if deeper else entry.path.stem))]
    if not texts:
        raise UsageError(f"the cast folder {folder} holds no portrait or voice sample")
    return Given(folder, texts, cast=True)
