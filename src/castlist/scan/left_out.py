"""Keeping out of a scan the files that `remove` took, until the user names them again."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from castlist.core.errors import UnreadableError
from castlist.scan import tasks
from castlist.scan.jobs import Job, batched, run
from castlist.scan.observe import patience
from castlist.scan.pools import Pool
from castlist.scan.state import Scan
from castlist.scan.walk import Entry
from castlist.store.files import File
from castlist.store.removed import Removed

_FILES_A_JOB = 64


def leave_out(
    scan: Scan,
    pool: Pool,
    removed: Removed,
    entries: Sequence[Entry],
    known: Mapping[Path, File],
    roots: Set[Path],
) -> set[Path]:
    """The paths to leave out. The marks of what comes in again are dropped."""
    if not removed:
        return set()
    new = [entry for entry in entries if entry.path not in known]
    out = {entry.path for entry in new if removed.leaves_out(entry.path, roots)}
    others = [entry for entry in new if entry.path not in out and removed.may_hold(entry.size)]
    identities: dict[Entry, str] = {}

    def identify(some: Sequence[Entry]) -> Job:
        wanted, size = [(e.path, e.kind) for e in some], sum(entry.size for entry in some)
        results = yield from batched(tasks.identities, wanted, patience(size))
        for entry, result in zip(some, results, strict=True):
            if not isinstance(result, UnreadableError):
                identities[entry] = result

    starts = range(0, len(others), _FILES_A_JOB)
    run(pool, (identify(others[start : start + _FILES_A_JOB]) for start in starts))
    labelled = {file.root for file in known.values()}
    with scan.database.write() as db:
        for entry, identity in identities.items():
            if (depth := removed.depth_of(entry.path, identity, roots, labelled)) is not None:
                removed.add(db, entry.path, depth, (identity, entry.size))
                out.add(entry.path)
        back = [identity for entry, identity in identities.items() if entry.path not in out]
        removed.release(db, {*roots, *(entry.path for entry in new)} - out, back)
    return out
