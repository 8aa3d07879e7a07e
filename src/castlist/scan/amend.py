"""The jobs and steps that change what the catalog holds of files that it already has."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from castlist.core.anchor import Anchor
from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.core.text import Text
from castlist.scan import ingest, tasks
from castlist.scan.given import Given
from castlist.scan.jobs import Job, run
from castlist.scan.observe import PATIENCE, one
from castlist.scan.pools import Pool
from castlist.scan.state import Scan, valid_text
from castlist.scan.walk import is_there
from castlist.store import anchors, decisions, files, observations, texts
from castlist.store.files import File, Media

_FILES_A_JOB = 64


def given_jobs(scan: Scan, given: Given, roots: Sequence[Path]) -> Iterator[Job]:
    """Replace all that this origin said before, and what another said of the files it lists."""
    resolve = cache(Path.resolve)
    listed = {resolve(path.parent) / path.name: said for path, said in given.texts.items()}
    with scan.database.read() as db:
        before = texts.given_digests(db, given.origin)
        known = files.files_near(db, [*roots, *listed], before)
    changed = []
    for file in known:
        said = [*map(valid_text, listed.get(resolve(file.path.parent) / file.path.name, ()))]
        if [*map(texts.digest, said)] != before.get(file.id, []):
            changed.append((file, said))
    if changed:
        scan.begin("captions", len(changed))
    for start in range(0, len(changed), _FILES_A_JOB):
        yield _give(scan, given, changed[start : start + _FILES_A_JOB])


def _give(scan: Scan, given: Given, changed: Sequence[tuple[File, Sequence[Text]]]) -> Job:
    wanted = [(file.path, file.content, text) for file, said in changed for text in said]
    readings = iter((yield from scan.read(wanted)))
    with scan.database.write() as db:
        for file, said in changed:
            texts.drop_given(db, file.id, given.cast)
            texts.put_texts(db, file.media, file.id, [next(readings) for _ in said], given.origin)
        files.touch(db, (file.media for file, _ in changed))
    scan.advance("captions", len(changed))


def recut_jobs(scan: Scan, paths: Iterable[Path], count: int) -> Iterator[Job]:
    """Cut stored speech again for the number of speakers that the user now gives."""
    with scan.database.read() as db:
        media = {file.media for path in paths for file in files.files_under(db, path)}
        stale = files.get_media(db, observations.cut_for_other_count(db, media, count))
    return (_recut(scan, each, count) for each in stale.values())


def _recut(scan: Scan, media: Media, count: int) -> Job:
    with scan.database.read() as db:
        speech = observations.speech_of(db, media.id)
    try:
        cut = yield from scan.cut(media.content, speech, count)
    except UnreadableError as error:
        scan.report(media.paths[0], str(error))
        return
    with scan.database.write() as db:
        ingest.put_speakers(db, media.id, media.content, cut, count)


def settle_faces(scan: Scan, pool: Pool) -> None:
    """The scan's last step, once every file is stored and decisions have followed their files."""
    run(pool, _drawn_face_jobs(scan))


def _drawn_face_jobs(scan: Scan) -> Iterator[Job]:
    """Embed the faces that a tag or a decision marks, but the detector missed."""
    with scan.database.read() as db:
        unlinked = files.unlinked(db)
        drawn = [(n, text.box) for n, text in texts.regions_of(db, unlinked)]
        claims = decisions.claims_on(db, unlinked)
        drawn += [(claim.media, claim.anchor.box) for claim in claims if claim.verb == "added"]
        media = files.get_media(db, (n for n, _ in drawn))
        taken = anchors.row_anchors(db, media)
    for claim in claims:
        if claim.verb == "forgotten":
            taken[claim.media][-claim.id] = claim.anchor
    for n, box in drawn:
        anchor = Anchor("face", None, box)
        if box and media[n].shape.kind == "photo" and not anchor.matches(taken[n]):
            taken[n][min(taken[n], default=0) - 1] = anchor
            if is_there(media[n].paths[0]):
                yield _embed_drawn(scan, media[n], box)


def _embed_drawn(scan: Scan, media: Media, box: Box) -> Job:
    path, orientation = media.paths[0], media.content.orientation
    look = partial(tasks.look_in_box, scan.observer.models, path, orientation, box)
    try:
        face = yield from one(look, PATIENCE)
    except UnreadableError as error:
        scan.report(path, f"a tagged face: {error}")
        return
    with scan.database.write() as db:
        observations.add_faces(db, media.id, media.content, [face])
