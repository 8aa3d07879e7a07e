"""The face tags that castlist last read in each file, or wrote for it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from castlist.core.box import Box
from castlist.store import decisions
from castlist.store.database import Connection, among
from castlist.store.files import Content, to_path

Wrote: TypeAlias = Literal["", "name", "region", "keywords"]
"""What of a tag is castlist's: nothing, its name, its region, or that and its keywords."""

FORMER = "former"
"""The holder of a name whose tag is gone, while the file's lists still have it."""
ARGUMENTS = "arguments"
"""The holder of a tag in an exiftool argument file, which may never be run."""
KEYWORDS = "keywords"
"""The holder of a name that was written for a recording."""
MIRROR = "mirror"
"""Opens the name of a sidecar that was exported to another folder."""
NOWHERE = Box(0, 0, 0, 0)


class Known(NamedTuple):
    """One tag. `name` is a hash, and `box` is as the file has it.

    `identity` is the file's at that time, and `stale` says that the tag was made for an earlier
    picture still. The claim of `decision` is on the tag's face, and follows the photo's edits.
    """

    holder: str
    schema: str
    name: bytes
    box: Box
    identity: str
    stale: bool = False
    wrote: Wrote = ""
    decision: int | None = None


def name_hash(salt: bytes, name: str) -> bytes:
    """A tag may name somebody who is later forgotten."""
    return hashlib.blake2b(name.encode(), key=salt, digest_size=8).digest()


def _by_file(db: Connection, where: str, *values: object) -> dict[int, list[Known]]:
    found = defaultdict(list)
    for file, holder, schema, name, identity, stale, wrote, decision, *box in db.execute(
        "SELECT file, holder, schema, name, identity, stale, wrote, decision, x, y, w, h FROM tags"
        f" WHERE {where} ORDER BY file, id",
        values,
    ):
        found[file].append(Known(holder, schema, name, Box(*box), identity, stale, wrote, decision))
    return found


def of_file(db: Connection, file: int) -> list[Known]:
    return _by_file(db, "file = ?", file).get(file, [])


def left_behind(db: Connection, identity: str) -> list[Known]:
    """The tags that this picture had at a path that is gone, or that now holds something else."""
    found = _by_file(
        db,
        "file IN (SELECT file FROM tags WHERE identity = ?1"
        " OR decision IN (SELECT decision FROM claims WHERE identity = ?1 AND claim = 'tagged'))"
        " AND NOT EXISTS (SELECT 1 FROM files JOIN media ON media.id = media WHERE files.id = file"
        " AND media.identity IN (?1, tags.identity))",
        identity,
    )
    return next(iter(found.values()), [])


def tagged_paths(db: Connection) -> set[Path]:
    found = db.execute("SELECT path FROM files WHERE id IN (SELECT file FROM tags)")
    return {to_path(path) for (path,) in found}


def any_known(db: Connection, file: int, identity: str) -> bool:
    """Whether castlist knows of a tag at this path, or on this picture."""
    query = "SELECT EXISTS (SELECT 1 FROM tags WHERE file = ? OR identity = ?)"
    return bool(db.execute(query, (file, identity)).fetchone()[0])


def mark_face(db: Connection, row: int, name: str) -> int:
    """Anchor a tag to its face. Returns its `decision`."""
    decision = decisions.add_decision(db, "tagged", undoable=False)
    decisions.add_claims(db, decision, "tagged", [row], name)
    return decision


def put(db: Connection, file: int, tags: Iterable[Known]) -> None:
    """Replace a file's tags."""
    db.execute("DELETE FROM tags WHERE file = ?", (file,))
    db.executemany(
        "INSERT INTO tags (file, holder, schema, name, x, y, w, h, identity, stale, wrote,"
        " decision) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((file, *tag[:3], *tag.box, *tag[4:]) for tag in tags),
    )


def drop_unused(db: Connection) -> None:
    """Drop the tags of files that have left the catalog, and the claims that no tag needs."""
    db.execute("DELETE FROM tags WHERE file NOT IN (SELECT id FROM files)")
    db.execute(
        "DELETE FROM decisions WHERE action = 'tagged'"
        " AND NOT EXISTS (SELECT 1 FROM tags WHERE decision = decisions.id)"
    )


def set_stamp(db: Connection, file: int, sidecars: str) -> None:
    db.execute("UPDATE files SET sidecars = ? WHERE id = ?", (sidecars, file))


def times_made(db: Connection, numbers: Iterable[int]) -> dict[int, int]:
    """When each decision was made, in milliseconds since 1970."""
    found = db.execute(
        "SELECT id, strftime('%s', made) * 1000 + substr(strftime('%f', made), 4) FROM decisions"
        " WHERE id IN (SELECT value FROM json_each(?))",
        (among(numbers),),
    )
    return dict(found)


def people_in(db: Connection, content: Content) -> dict[int, dict[int, Box]]:
    """For a photo that is in the catalog: by its media, where each person's face is."""
    found = defaultdict[int, dict[int, Box]](dict)
    for media, person, *box in db.execute(
        "SELECT media, person, x, y, w, h FROM rows JOIN media ON media.id = media"
        " WHERE identity = ? AND orientation = ? AND start IS NULL AND person IS NOT NULL",
        content,
    ):
        found[media][person] = Box(*box)
    return found


def faces_from_tags(db: Connection, media: Iterable[int]) -> list[tuple[int, int, float]]:
    """The row, media and score of each face that has a tag's very box, or no score at all."""
    return db.execute(
        """SELECT n, media, score FROM rows JOIN faces ON row = n
        WHERE media IN (SELECT value FROM json_each(?)) AND start IS NULL AND (score = 0 OR EXISTS (
            SELECT 1 FROM texts WHERE texts.media = rows.media
            AND json_extract(text, '$.source') = 'region'
            AND abs(json_extract(text, '$.box[0]') - x)
                + abs(json_extract(text, '$.box[1]') - y) < 1e-6
        ))""",
        (among(media),),
    ).fetchall()
