"""Telling the user which of the cast's files name nobody."""

from collections.abc import Collection, Iterator
from pathlib import Path

from castlist.people.standing import cast_subject
from castlist.store import anchors, decisions, files, observations
from castlist.store.database import Connection


def unusable(db: Connection, cast: Collection[Path]) -> Iterator[tuple[Path, str]]:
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
