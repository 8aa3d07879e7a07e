"""What the user says of files from outside them: a manifest's rows, and the cast's names."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from castlist.core.anchor import cast_subject
from castlist.core.errors import UsageError
from castlist.core.text import Text, valid
from castlist.names.manifest import read_manifest
from castlist.scan.walk import Entry, Problem, is_there
from castlist.store import anchors, decisions, files, observations
from castlist.store.database import Connection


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
        if not is_there(file)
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


def unusable_cast(db: Connection, cast: Collection[Path]) -> Iterator[tuple[Path, str]]:
    """Each portrait or sample that has no clear subject, and why."""
    for path in sorted(cast):
        for file in files.files_under(db, path):
            rows = anchors.row_anchors(db, [file.media])[file.media]
            speakers = {row: t.speaker for row, _, t in observations.turns_of(db, [file.media])}
            if cast_subject(rows, speakers) or decisions.forgotten_in(db, file.content):
                continue
            faces = sum(anchor.kind == "face" for anchor in rows.values())
            if faces:
                yield path, f"shows {faces} faces, none clearly the subject: crop it to one"
            elif rows:
                yield path, "holds several voices, none clearly the main one: cut it to one"
            else:
                yield path, "is in the cast, but no face or speech was found in it"
