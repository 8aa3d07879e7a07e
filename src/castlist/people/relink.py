"""Linking again: everything, or only what a change can reach."""

import gc
import json
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import replace

from castlist.core.progress import Progress
from castlist.core.proposals import KINDS
from castlist.link.collection import Links
from castlist.link.linker import Fit, assign, link
from castlist.people.index import Index, stored_fit
from castlist.people.load import Loaded, load
from castlist.people.reach import Change, rested_on
from castlist.people.scope import Scope, outvoted, scope_of
from castlist.people.write import write
from castlist.store import decisions, files, observations, proposals, settings, texts
from castlist.store.database import Connection, Database
from castlist.store.proposals import Proposal

SMALL_CATALOG = 20_000
"""Up to this many rows, a scan links everything again."""
_REFIT_GROWTH = 0.1
"""A larger catalog does so once this share of its faces, or of its voices, is new or changed."""
_TINY_CATALOG = 500
"""Up to this many rows, a decision is weighed against everything, not against a neighbourhood."""
_MODEST_CATALOG, _WIDE = 5_000, 20
"""Up to this many, so is one whose neighbourhood has so many files. It costs little more, and is
exact where a sample would stand for a large person."""


def relink(database: Database, index: Index, progress: Progress) -> None:
    """Bring the proposals up to date with whatever scans have changed."""
    with database.read() as db:
        media = files.unlinked(db)
        if not media:
            return
        local = _fit_holds(db, media)
    progress("linking", 0, 1)
    if local:
        with database.write() as db:
            relink_around(db, index, proposals.rows_in(db, media), _mentioned(db, media))
            _finish(db)
    else:
        relink_all(database)
    progress("linking", 1, 1)


def _fit_holds(db: Connection, media: Iterable[int]) -> bool:
    """Whether the catalog is large, and its faces and its voices both much as they were fitted."""
    count = proposals.row_count(db)
    if settings.get(db, "fit") is None or count <= SMALL_CATALOG:
        return False
    then = json.loads(settings.get(db, "fitted on"))
    grown = (n > (1 + _REFIT_GROWTH) * then[kind] for kind, n in observations.counts(db).items())
    return not any(grown) and len(proposals.rows_in(db, media)) < _REFIT_GROWTH * count


@contextmanager
def _no_collecting() -> Iterator[None]:
    """A full link makes millions of objects and no cycles, and each collection visits them all."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_no_collecting()
def relink_all(database: Database) -> None:
    """Fit and assign. That can take minutes, so it holds no lock, and decisions can go on."""
    with database.read() as db:
        loaded, clock = load(db), settings.get(db, "clock", 0)
        last = decisions.last_undoable(db)
    fit, links = link(loaded.collection)
    with database.write() as db:
        write(db, loaded, links)
        _keep_fit(db, fit, loaded, links)
        settings.put(db, "fitted after", last[0] if last else 0)
        _finish(db)
        if decided := files.changed_since(db, clock):
            relink_around(db, Index(), proposals.rows_in(db, decided))


def relink_without(db: Connection, undone: int) -> list[Proposal]:
    """Do the last scan's link again, if it knew of this decision and nothing was decided since.

    That link let the decision reach every row. Returns the proposals that were replaced.
    """
    known, last = settings.get(db, "fitted after", 0), decisions.last_undoable(db)
    replaced = list[Proposal]()
    if max(undone, last[0] if last else 0) <= known and proposals.row_count(db) <= SMALL_CATALOG:
        loaded = load(db)
        fit, links = link(loaded.collection)
        write(db, loaded, links, None, replaced)
        _keep_fit(db, fit, loaded, links)
    return replaced


def relink_around(
    db: Connection,
    index: Index,
    rows: set[int],
    names: Iterable[str] = (),
    shaken: Set[int] | None = None,
) -> list[Proposal]:
    """Assign these rows' neighbourhood from the stored fit. Returns the proposals it replaced.

    `shaken` is the people whose name a decision may have changed, and then only what `rested_on`
    it is stored. With None, as after a scan, the whole neighbourhood is.
    """
    replaced, names = list[Proposal](), set(names)
    count = proposals.row_count(db)
    scope = scope_of(db, index, rows, names, shaken) if count > _TINY_CATALOG else None
    if scope is None or (count <= _MODEST_CATALOG and len(scope.media) >= _WIDE):
        loaded, assigned = load(db), None
        links = assign_stored(db, index, loaded)
    elif scope.rows:
        (loaded, links), assigned = _assign_part(db, index, scope), scope.rows
    else:
        return replaced
    stored = assigned
    if shaken is not None:
        stored = rested_on(db, loaded, links, assigned, Change(rows, names, shaken))
    write(db, loaded, links, stored, replaced, assigned)
    return replaced


def _assign_part(db: Connection, index: Index, scope: Scope) -> tuple[Loaded, Links]:
    loaded = load(db, scope.media, scope.held)
    links = assign_stored(db, index, loaded)
    if loose := outvoted(db, scope, loaded, links):
        held = {row: name for row, name in scope.held.items() if row not in loose}
        return _assign_part(db, index, scope._replace(held=held))
    return loaded, links


def assign_stored(db: Connection, index: Index, loaded: Loaded) -> Links:
    """The linker's answer from what the last full link learnt: its fit and its cohort."""
    fit, cohorts = stored_fit(db), {kind: index.cohort(db, kind) for kind in KINDS}
    return assign(replace(loaded.collection, cohorts=cohorts), fit)


def _mentioned(db: Connection, media: Iterable[int]) -> set[str]:
    return {each.name for said in texts.mentions_of(db, media).values() for each in said}


def _keep_fit(db: Connection, fit: Fit, loaded: Loaded, links: Links) -> None:
    sampled = zip(loaded.rows, links.cohort.tolist(), strict=True)
    settings.put(db, "cohort", json.dumps([(rows[0], n) for rows, n in sampled if n >= 0]))
    settings.put(db, "fit", fit.to_bytes())
    settings.put(db, "fitted on", json.dumps(observations.counts(db)))


def _finish(db: Connection) -> None:
    files.mark_linked(db)
    decisions.drop_replaced(db)
