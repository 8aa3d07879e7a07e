"""Which media may be edits of which, and the identities that a file has had."""

from collections.abc import Iterable
from typing import NamedTuple

from castlist.core.shape import Shape
from castlist.store.database import Connection, among
from castlist.store.files import Content


class Version(NamedTuple):
    """One side of an edit. No path may hold it any longer."""

    media: int
    content: Content
    shape: Shape


class Edit(NamedTuple):
    """`in_place` says that one path held first the old and then the new."""

    old: Version
    new: Version
    in_place: bool


def suspect(db: Connection, pairs: Iterable[tuple[int, int]]) -> None:
    """Note that each second media may be an edit of the first, if that has decisions to hand on."""
    db.executemany(
        "INSERT OR IGNORE INTO edits SELECT id, ?2, 0 FROM media WHERE id = ?1 AND id != ?2"
        " AND (EXISTS (SELECT 1 FROM claims WHERE claims.identity = media.identity)"
        " OR EXISTS (SELECT 1 FROM mends WHERE mends.identity = media.identity))",
        pairs,
    )


def pending(db: Connection) -> list[Edit]:
    """Known files that only traded names, as in renumbering, are no edits of each other."""
    found = db.execute(
        "SELECT old, new, in_place FROM edits WHERE NOT (in_place"
        " AND EXISTS (SELECT 1 FROM files WHERE media = old)"
        " AND EXISTS (SELECT 1 FROM rows WHERE media = new AND person IS NOT NULL))"
        " ORDER BY new, old"
    ).fetchall()
    return [Edit(version(db, old), version(db, new), bool(same)) for old, new, same in found]


def version(db: Connection, media: int) -> Version:
    identity, orientation, *shape = db.execute(
        "SELECT identity, orientation, kind, width, height, duration FROM media WHERE id = ?",
        (media,),
    ).fetchone()
    return Version(media, Content(identity, orientation), Shape(*shape))


def settle(db: Connection, edit: Edit) -> None:
    db.execute("DELETE FROM edits WHERE old = ? AND new = ?", (edit.old.media, edit.new.media))


def clear(db: Connection) -> None:
    db.execute("DELETE FROM edits")


def add_version(db: Connection, identity: str, earlier: str) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO versions VALUES (?, ?)",
        [(identity, each) for each in {earlier, *earlier_versions(db, [earlier])} - {identity}],
    )


def earlier_versions(db: Connection, identities: Iterable[str]) -> list[str]:
    found = db.execute(
        "SELECT DISTINCT earlier FROM versions WHERE identity IN (SELECT value FROM json_each(?))",
        (among(identities),),
    )
    return [earlier for (earlier,) in found]
