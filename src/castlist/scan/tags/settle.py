"""The jobs that fit the tags of the files just scanned, and look for faces that were missed."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from castlist.core.anchor import Anchor
from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.core.observations import Face
from castlist.scan import tasks
from castlist.scan.jobs import Job, Steps
from castlist.scan.observe import PATIENCE, one
from castlist.scan.state import Scan
from castlist.scan.tags.fit import NO_FACE
from castlist.scan.tags.found import Waiting
from castlist.scan.tags.merge import Merge
from castlist.scan.tags.missed import add_missed
from castlist.scan.tags.picture import Picture
from castlist.scan.tags.place import Tag, place
from castlist.store import files, tags
from castlist.store.files import File
from castlist.store.tags import Known

_FILES_A_JOB = 64
_MOST_LOOKS = 200
"""For one photo. Each takes a pass of the detector."""
_UNSTORED = 2**62
"""The keys of faces that are not rows yet start here."""


class _Work(NamedTuple):
    file: File
    waiting: Waiting
    own: list[Known]
    left_behind: list[Known]


def tag_jobs(scan: Scan) -> Iterator[Job]:
    """What was known is read for all files first, since two may have swapped their names."""
    with scan.database.read() as db:
        works = []
        for file in (
            file
            for path in scan.tagged
            for file in files.files_under(db, path)
            if file.path == path
        ):
            own, left = tags.of_file(db, file.id), tags.left_behind(db, file.content.identity)
            works.append(_Work(file, scan.tagged[file.path], own, left))
    for start in range(0, len(works), _FILES_A_JOB):
        yield _settle(scan, works[start : start + _FILES_A_JOB])


def _known(work: _Work, picture: Picture) -> list[Known]:
    """A picture that has come from another path has brought its tags, unless these are the old."""
    regions = (region for each in work.waiting.found.holders for region in each.regions)
    there = {(picture.hash(region.name), region.box) for region in regions}
    stayed = (e.identity == picture.identity or (e.name, e.box) in there for e in work.own)
    return work.own if any(stayed) else work.left_behind or work.own


def _settle(scan: Scan, works: Sequence[_Work]) -> Job:
    with scan.database.read() as db:
        pictures = [Picture(db, work.file, scan.forgotten) for work in works]
    missed = []
    for work, picture in zip(works, pictures, strict=True):
        missed.append((yield from _missed_faces(scan, work, picture)))
    notes = []
    with scan.database.write() as db:
        for work, faces in zip(works, missed, strict=True):
            file, found = work.file, work.waiting.found
            for face in faces:
                add_missed(db, scan, file.media, file.content, face)
            picture = Picture(db, file, scan.forgotten)
            known = _known(work, picture)
            is_copy = work.waiting.is_new and len(files.files_of(db, [file.media])) > 1
            found = found._replace(is_copy=is_copy, earlier=scan.earlier.get(file.media))
            notes += [(file.path, each) for each in Merge(db, picture, found, known).run()]
            tags.set_stamp(db, file.id, work.waiting.stamp)
    for path, note in notes:
        scan.note(path, note)


def _missed_faces(scan: Scan, work: _Work, picture: Picture) -> Steps[list[Face]]:
    """The faces that the detector sees once it is shown where a tag is, and that the tag fits."""
    found, known = work.waiting.found, _known(work, picture)
    taken = {row: Anchor("face", None, box) for row, box in picture.faces.items()}
    boxes: list[Box] = []
    for box in _places(place(found.holders, known, picture, found.look), picture):
        anchor = Anchor("face", None, box)
        if len(boxes) < _MOST_LOOKS and not anchor.matches(taken):
            taken[_UNSTORED + len(boxes)] = anchor
            boxes.append(box)
    if not boxes:
        return []
    path, orientation = work.file.path, work.file.content.orientation
    look = partial(tasks.look_for_tagged, scan.observer.models, path, orientation, boxes)
    try:
        faces = dict(enumerate((yield from one(look, PATIENCE)), _UNSTORED))
    except UnreadableError as error:
        scan.report(path, f"a tagged face: {error}")
        return []
    picture.faces |= {key: face.box for key, face in faces.items()}
    meant = {tag.face for tag in place(found.holders, known, picture, found.look)}
    lost = {each.anchor.box for each in picture.claims if each.verb == "tagged"}
    return [face for key, face in faces.items() if key in meant or face.box in lost]


def _places(placed: Sequence[Tag], picture: Picture) -> Iterator[Box]:
    """Where tagged faces were before a new scan or an edit, and where new tags put some."""
    claimed = {each.decision: each.anchor.box for each in picture.claims if each.verb == "tagged"}
    for tag in (t for t in placed if t.face is None and not picture.is_forgotten(t.name)):
        box = claimed.get(tag.before.decision or 0) if tag.before else None
        if not box and tag.cause == NO_FACE:
            box = tag.region.upright(tag.holder.orientation)
        yield from filter(None, [box])
