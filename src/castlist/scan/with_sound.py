"""The last steps of a scan, in a catalog that has videos or recordings."""

from collections.abc import Callable, Sequence, Set
from pathlib import Path

from castlist.scan import amend, jobs
from castlist.scan.events import settle_events
from castlist.scan.hearing import respell
from castlist.scan.listening import listen
from castlist.scan.pools import Pool
from castlist.scan.state import Scan
from castlist.scan.transcripts.correcting import correcting_jobs
from castlist.scan.transcripts.placing import placing_jobs


def settle(scan: Scan, pool: Pool, paths: Set[Path], listening: bool, asked: bool) -> None:
    """Events, faces, transcripts and corrected words, each of which needs those before it."""
    settle_events(scan, pool)
    amend.settle_faces(scan, pool)
    jobs.run(pool, placing_jobs(scan, paths, listening, asked))
    jobs.run(pool, correcting_jobs(scan, paths))
    respell(scan.database)


def hear_names(
    scan: Scan, pool: Pool, link: Callable[[], None], roots: Sequence[Path], since: int, asked: bool
) -> None:
    """It links first, since listening passes over those who are named."""
    link()
    listen(scan, pool, roots, since, asked)
    respell(scan.database)
