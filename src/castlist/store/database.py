"""Opening the catalog's file: transactions, locks, and what SQLite's errors mean to a user.

The catalog uses a rollback journal, not WAL. So it is one file whenever nobody is writing, erased
bytes linger nowhere, and it needs no shared memory, which network shares lack. Each transaction
has a connection of its own, so any thread may start one.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path, PurePath
from typing import TypeAlias

from castlist.core.errors import CastlistError
from castlist.store import phrases, schema

Connection: TypeAlias = sqlite3.Connection

WAIT_SECONDS = 120
_NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "afp", "9p", "webdav", "davfs", "fuse.", "ceph", "lustre")
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is busy: another program has held it for two minutes",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that you may read it and write its folder",
    sqlite3.SQLITE_CORRUPT: "is damaged: restore a backup, or move it aside and label again",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full; all finished work is kept",
    sqlite3.SQLITE_IOERR: "cannot be read or written: is the disk full or unplugged?",
    sqlite3.SQLITE_NOTADB: "is not a catalog, or is damaged",
    sqlite3.SQLITE_READONLY: "is read-only",
}
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


def among(values: Iterable[int] | Iterable[str]) -> str:
    """Any number of values as the one parameter of `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))


def address(path: PurePath) -> str:
    """SQLite takes no host in a URI: a Windows share is `file:////nas/…`, not `file://nas/…`."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class Database:
    """One catalog file."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._checked = False
        self._copy: tuple[int, Connection] | None = None

    def create(self) -> None:
        """Make the file, readable by its owner only, unless it is there."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> CastlistError:
        return CastlistError(
            f"cannot keep a catalog at {self.path} ({error.strerror}): "
            "give --catalog a place where you can write"
        )

    def read(self) -> AbstractContextManager[Connection]:
        """A consistent view. Keep it short: nobody can commit until it ends."""
        return self._transaction(writing=False)

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that is on disk, whole, when the block ends, or else not at all."""
        return self._transaction(writing=True)

    def compact(self) -> None:
        """Rewrite the file, so that no page holds anything deleted."""
        with self._connect(writing=True) as db:
            phrases.purge(db)
            db.execute("PRAGMA cache_spill = ON")  # or it holds the catalog in memory twice
            db.execute("VACUUM")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep out other scans and `forget`. Reading and deciding go on."""
        from filelock import FileLock, SoftFileLock, Timeout

        lock = (SoftFileLock if self._on_network else FileLock)(f"{self.path}.lock", timeout=0.2)
        try:
            held = lock.acquire()
        except Timeout:
            raise CastlistError(
                f"another castlist is labelling into {self.path}: wait for it to finish"
            ) from None
        except OSError as error:
            raise self._unwritable(error) from error
        with held:
            yield

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[Connection]:
        with self._connect(writing) as db:
            if not self._checked and self._is_older(db):
                try:
                    _migrate(db)
                except sqlite3.OperationalError as error:
                    if writing or _code(error) not in _UNWRITABLE:
                        raise
                    db.rollback()
                    yield self._migrated_copy(db)
                    return
            self._checked = True
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield db
            if writing:
                phrases.catch_up(db)
            db.execute("COMMIT")

    def _migrated_copy(self, db: Connection) -> Connection:
        """An older catalog that cannot be written is read from a private, temporary copy."""
        changed = self.path.stat().st_mtime_ns
        if self._copy is None or self._copy[0] != changed:
            copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            db.backup(copy)
            _migrate(copy)
            copy.execute("PRAGMA query_only = ON")
            self._copy = changed, copy
        return self._copy[1]

    @contextmanager
    def _connect(self, writing: bool) -> Iterator[Connection]:
        if not self.path.is_file():
            raise CastlistError(f"there is no catalog at {self.path}: run `castlist label` first")
        uri = f"{address(self.path)}?mode=rw&nolock={int(self._on_network)}"
        try:
            with ExitStack() as stack:
                if self._on_network and (writing or os.access(self.path.parent, os.W_OK)):
                    stack.enter_context(self._turn())
                db = sqlite3.connect(uri, WAIT_SECONDS, isolation_level=None, uri=True)
                stack.enter_context(closing(db))
                # Without spilling, readers wait for a commit, not for a whole long transaction.
                db.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_spill = OFF;"
                    "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -65536;"
                )
                yield db
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(_code(error))
            if cause is None:
                raise
            raise CastlistError(f"{self.path} {cause}") from error

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Take turns by creating a file, which is atomic on shares whose locks are not."""
        from filelock import SoftFileLock, Timeout

        marker = f"{self.path}.turn"
        try:
            held = SoftFileLock(marker, timeout=WAIT_SECONDS).acquire()
        except Timeout:
            raise CastlistError(
                f"{self.path} is busy: if no castlist is running on any machine, delete {marker}"
            ) from None
        with held:
            yield

    @cached_property
    def _on_network(self) -> bool:
        import psutil

        mounts = [
            m for m in psutil.disk_partitions(all=True) if self.path.is_relative_to(m.mountpoint)
        ]
        mount = max(reversed(mounts), key=lambda m: len(m.mountpoint), default=None)
        if mount is None:
            return self.path.drive.startswith("\\\\")
        return mount.fstype.lower().startswith(_NETWORK_SYSTEMS) or "remote" in mount.opts.split(
            ","
        )

    def _is_older(self, db: Connection) -> bool:
        """Whether it needs migrating. What is not ours, or is too new, is refused."""
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != schema.APPLICATION_ID and tables:
            raise CastlistError(f"{self.path} is another program's database, not a catalog")
        if version > len(schema.MIGRATIONS):
            raise CastlistError(
                f"{self.path} was saved by a newer castlist (format {version}): upgrade castlist"
            )
        return bool(version < len(schema.MIGRATIONS))


def _migrate(db: Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    schema.migrate(db)
    phrases.catch_up(db)
    db.execute("COMMIT")


def _code(error: sqlite3.DatabaseError) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
