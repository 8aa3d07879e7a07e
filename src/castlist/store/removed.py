"""What `remove` took out, known by salted hashes alone, so that later scans leave it out."""

import hashlib
import os
from collections.abc import Iterable, Set
from pathlib import Path

from castlist.store import settings
from castlist.store.database import Connection

_METADATA = 1 << 20
"""The bytes by which an edit of its metadata may change a file's size."""


class Removed:
    """A file is known by its path and by its content, so that moving the library changes nothing.

    Its depth is how many folders up lies the place that the user gave to `remove`. A scan that
    starts there, or below, names the file itself and takes it in again.
    """

    def __init__(self, db: Connection) -> None:
        self._salt: bytes = settings.get(db, "salt")
        marks = db.execute("SELECT path, depth, content, size FROM removed").fetchall()
        self._paths = {path: depth for path, depth, _, _ in marks}
        self._contents = {content: depth for _, depth, content, _ in marks if content}
        self._sizes = {size // _METADATA for *_, size in marks if size is not None}

    def __bool__(self) -> bool:
        return bool(self._paths)

    def _hash(self, what: Path | str) -> bytes:
        return hashlib.blake2b(os.fsencode(what), key=self._salt, digest_size=16).digest()

    def add(
        self, db: Connection, path: Path, depth: int, content: tuple[str, int] | None = None
    ) -> None:
        """`content` is the file's identity and size."""
        known = (self._hash(content[0]), content[1]) if content else (None, None)
        db.execute("REPLACE INTO removed VALUES (?, ?, ?, ?)", (self._hash(path), depth, *known))

    def may_hold(self, size: int) -> bool:
        """Whether a file of this size is worth hashing."""
        return any(size // _METADATA + step in self._sizes for step in (-1, 0, 1))

    def leaves_out(self, path: Path, roots: Set[Path]) -> bool:
        """Whether this path, or a folder that it is in, was removed, and no root names it."""
        for place in (path, *path.parents) if self else ():
            if place in roots:
                break
            if (depth := self._paths.get(self._hash(place))) is not None:
                return not _is_named(place, depth, roots)
        return False

    def depth_of(
        self, path: Path, identity: str, roots: Set[Path], labelled: Set[Path]
    ) -> int | None:
        """The depth of content that was removed from another path, unless a root names it.

        A folder that is `labelled` already is not the removed one, though the file came up into it.
        """
        if (depth := self._contents.get(self._hash(identity)) if self else None) is None:
            return None
        depth = next((n for n, up in enumerate(path.parents[:depth]) if up in labelled), depth)
        return None if _is_named(path, depth, roots) else depth

    def release(self, db: Connection, paths: Iterable[Path], identities: Iterable[str]) -> None:
        """Drop the marks of what has come in again."""
        db.executemany("DELETE FROM removed WHERE path = ?", ((self._hash(p),) for p in paths))
        back = self._contents.keys() & map(self._hash, identities)
        marks = db.execute("SELECT path, content FROM removed").fetchall() if back else []
        db.executemany("DELETE FROM removed WHERE path = ?", (m[:1] for m in marks if m[1] in back))


def _is_named(path: Path, depth: int, roots: Set[Path]) -> bool:
    return not roots.isdisjoint((path, *path.parents[:depth]))
