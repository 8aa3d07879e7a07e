"""One scan, from the user's paths to a catalog that is ready to be linked."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from castlist.core.cores import cores
from castlist.core.errors import UsageError
from castlist.core.paths import absolute, is_there, on_disk, on_page
from castlist.core.progress import Progress
from castlist.core.proposals import KINDS, MIN_CONFIDENCE
from castlist.media.text_files import check_encoding
from castlist.models.folder import Models
from castlist.names.manifest import Manifest, read_manifest
from castlist.scan import amend, jobs, tasks
from castlist.scan.documents import entries_on_pages
from castlist.scan.embedders import adopt_embedders
from castlist.scan.follow import follow_edits
from castlist.scan.given import Given, from_cast, from_manifest, tell_namesakes_apart, unusable_cast
from castlist.scan.intake import Intake
from castlist.scan.left_out import leave_out
from castlist.scan.moves import follow_moves
from castlist.scan.pools import ClusterPool, LocalPool, Pool
from castlist.scan.readers import adopt_readers, stale_jobs
from castlist.scan.state import Scan
from castlist.scan.transcripts.listed import without_listed
from castlist.scan.walk import Entry, Problem, Walk
from castlist.store import files, observations, queries, settings, texts
from castlist.store.database import Connection, Database
from castlist.store.files import File
from castlist.store.removed import Removed


@dataclass(frozen=True)
class Request:
    """The options of `label`."""

    paths: Sequence[Path]
    manifest: Path | None = None
    cast: Path | None = None
    exclude: Sequence[str] = ()
    speakers: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    rescan: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    path_names: bool | None = None
    listen: bool | None = None


class Survey(NamedTuple):
    """What is on disk. `cast` is the portraits and samples among the entries."""

    roots: list[Path]
    entries: list[Entry]
    manifest: Manifest | None
    given: list[Given]
    cast: set[Path]
    problems: list[Problem]
    passed_over: Mapping[str, Sequence[Path]]
    documents: list[Entry]


class Scanned(NamedTuple):
    entries: list[Entry]
    decoded: int
    missing: int
    left_out: set[Path]
    problems: list[Problem]
    notes: list[Problem]


@dataclass(frozen=True)
class Summary:
    """What `label` found under its paths, and who is now in the whole catalog."""

    photos: int
    videos: int
    recordings: int
    decoded: int
    missing: int
    people: int
    named: int
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...]
    """What the user should know, though nothing failed."""
    passed_over: Mapping[str, Sequence[Path]]
    """By kind, the files that look like media or transcripts and were not read."""
    removed: int
    """How many files were left out, because `remove` had taken them."""


@contextmanager
def workers(request: Request, needed: bool) -> Iterator[Pool]:
    """Those that are surely `needed` start at once, while this process gets ready itself."""
    for option, value in (("speakers", request.speakers), ("jobs", request.jobs)):
        if value is not None and value < 1:
            raise UsageError(f"{option} must be 1 or more")
    address = request.scheduler
    pool: Pool = ClusterPool(address) if address else LocalPool(request.jobs or cores())
    try:
        for _ in range(pool.size if needed and not address else 0):
            pool.submit(tasks.get_ready)
        yield pool
    finally:
        pool.stop()


def survey(request: Request) -> Survey:
    """Check the request and list the files, before anything is written."""
    roots, given, manifest = list(request.paths), [], None
    if request.manifest:
        if not (table := absolute(request.manifest)).is_file():
            raise UsageError(f"the manifest {table} does not exist")
        manifest = read_manifest(table, request.columns, request.encoding)
    elif request.columns:
        raise UsageError("columns are those of a manifest: give one")
    if request.encoding:
        check_encoding(request.encoding)
    walk = Walk(request.exclude)
    folder = request.cast and absolute(request.cast)
    if folder and not folder.is_dir():
        raise UsageError(f"the cast {folder} is not a folder")
    roots += [folder] if folder else []
    entries, cast = walk.entries(roots), set()
    if folder:
        given.append(from_cast(folder, entries))
        cast = set(given[-1].texts)
    walked = walk.problems, without_listed(walk.passed_over, manifest), walk.documents
    return Survey(roots, entries, manifest, given, cast, *walked)


def scan(
    database: Database,
    models: Models,
    pool: Pool,
    request: Request,
    found: Survey,
    progress: Progress,
    link: Callable[[], None],
) -> Scanned:
    if not request.scheduler:
        models.check_device()
    if request.rescan:
        _check_ready(database, models, pool, progress)
    with database.write() as db:
        adopt_embedders(db, models, request.rescan)
        adopt_readers(db, models, request.rescan)
        if request.path_names is not None:
            texts.use_path_names(db, request.path_names)
        removed, roots = Removed(db), set(found.roots)
        known = {file.path: file for file in files.files_near(db, found.roots)}
        listening, since = _listens(db, request.listen), settings.get(db, "clock", 0)
    state = Scan.of(database, models, progress, request.encoding)
    for problem in found.problems:
        state.report(*problem)

    def speakers(path: Path) -> int | None:
        earlier = known[path].speakers if path in known and not known[path].scanned else None
        return None if path in found.cast else request.speakers or earlier

    intake = Intake(state, known, speakers)
    documents = [d for d in _documents(found, known) if not removed.leaves_out(d.path, roots)]
    paged = entries_on_pages(state, pool, documents, known)
    found = found._replace(entries=found.entries + paged)
    left_out = leave_out(state, pool, removed, found.entries, known, roots)
    kept = [entry for entry in found.entries if entry.path not in left_out]
    entries = _with_unscanned(kept, known)
    jobs.run(pool, stale_jobs(state))
    waiting = [entry for entry in entries if not _is_done(entry, known.get(entry.path))]
    while waiting:
        jobs.run(pool, intake.jobs(waiting, pool.size))
        waiting, intake.copies = intake.copies, []
    with database.write() as db:
        missing = follow_moves(state, db, known, {entry.path for entry in entries}, roots)
    follow_edits(state, pool)
    listed = [from_manifest(state, found.manifest, found.entries)] if found.manifest else []
    for given in (*listed, *found.given):
        jobs.run(pool, amend.given_jobs(state, given, found.roots))
    with database.write() as db:
        tell_namesakes_apart(db)
    if request.speakers:
        paths = (entry.path for entry in found.entries if entry.path not in found.cast)
        jobs.run(pool, amend.recut_jobs(state, paths, request.speakers))
    with database.read() as db:
        recorded = files.any_recording(db)
    if recorded:
        # Its imports take longer than a few photos do.
        from castlist.scan import with_sound

        asked, near = bool(request.listen), {entry.path for entry in entries}
        with_sound.settle(state, pool, near, listening, asked)
        if listening:
            with_sound.hear_names(state, pool, link, found.roots, since, asked)
    else:
        amend.settle_faces(state, pool)
    pool.stop()
    link()
    with database.read() as db:
        for path, cause in unusable_cast(db, found.cast):
            state.report(path, cause)
    return Scanned(kept, intake.decoded, missing, left_out, state.problems, state.notes)


def summarise(database: Database, found: Survey, scanned: Scanned) -> Summary:
    with database.read() as db:
        people, named = queries.count_people(db, MIN_CONFIDENCE)
    kinds = [entry.kind for entry in scanned.entries]
    return Summary(
        photos=kinds.count("photo"),
        videos=kinds.count("video"),
        recordings=kinds.count("audio"),
        decoded=scanned.decoded,
        missing=scanned.missing,
        removed=len(scanned.left_out),
        people=people,
        named=named,
        problems=tuple(scanned.problems),
        notes=tuple(scanned.notes),
        passed_over=found.passed_over,
    )


def _listens(db: Connection, asked: bool | None) -> bool:
    """What the user says now or last said for this catalog, or else what the environment says."""
    if asked is not None:
        settings.put(db, "listen", int(asked))
    return bool(settings.get(db, "listen", os.environ.get("CASTLIST_LISTEN") != "0"))


def _check_ready(database: Database, models: Models, pool: Pool, progress: Progress) -> None:
    """Fail before any vector is dropped, if the embedders or the workers cannot be had."""
    with database.read() as db:
        kinds = [kind for kind in KINDS if observations.has_vectors(db, kind)]
    for kind in kinds:
        models.fetch_all(settings.EMBEDDERS[kind], progress)
    _ = pool.size  # A cluster connects to count its workers.


def _documents(found: Survey, known: dict[Path, File]) -> list[Entry]:
    """With those that have pictures which a rescan has not reached yet."""
    due = {on_disk(path) for path, file in known.items() if on_page(path) and not file.scanned}
    (walk := Walk()).entries(filter(is_there, due - {each.path for each in found.documents}))
    return found.documents + walk.documents


def _with_unscanned(entries: Sequence[Entry], known: dict[Path, File]) -> list[Entry]:
    """Add the catalogued files that a rescan has not reached yet, wherever they lie.

    A file keeps the highest folder that it was ever reached from, since folders' names count.
    """
    given = {entry.path for entry in entries}
    left = [path for path, file in known.items() if not (file.scanned or path in given)]
    return [
        entry._replace(root=file.root)
        if (file := known.get(entry.path)) and len(file.root.parts) < len(entry.root.parts)
        else entry
        for entry in (*entries, *Walk().entries(filter(is_there, left)))
    ]


def _is_done(entry: Entry, file: File | None) -> bool:
    if file is None or not file.scanned:
        return False
    return (file.stamp, file.sidecars, file.root) == (entry.stamp, entry.sidecar_stamp, entry.root)
