"""Which face speaks in a clip that has no sound, by the sound that recorders made of its event."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from castlist.core.anchor import Anchor, Places
from castlist.core.errors import UnreadableError
from castlist.core.span import Span, union
from castlist.scan.jobs import Call, Job
from castlist.scan.observe import PATIENCE, one, patience_to_play
from castlist.scan.state import Scan
from castlist.scan.walk import is_unchanged
from castlist.store import anchors, files, observations
from castlist.voices.diarise.event import Member


def read_lips(scan: Scan, members: Sequence[Member]) -> Job:
    """Watch each mute clip of an event again. Its tracks keep all but their speaking scores."""
    with scan.database.read() as db:
        copies = files.files_of(db, [member.id for member in members])
    paths = {file.media: file.path for file in copies if is_unchanged(file.path, file.stamp)}
    here = [member for member in members if member.id in paths]
    recorders = {paths[m.id]: m for m in here if len(m.speech.windows) and not m.video}
    for clip in (m for m in here if m.video and not len(m.speech.windows) and recorders):
        try:
            yield from _read(scan, paths[clip.id], clip, recorders)
        except UnreadableError as error:
            scan.report(paths[clip.id], f"its lips could not be read: {error}")


def _read(scan: Scan, path: Path, clip: Member, recorders: dict[Path, Member]) -> Job:
    from castlist.scan.recording import chunks, join_chunks, observe_mute_chunk

    with scan.database.read() as db:
        shape = files.get_media(db, [clip.id])[clip.id].shape
        if not len(observations.faces_of(db, [clip.id]).rows):
            return
    clocks = {source: clip.clock.then(m.clock.back) for source, m in recorders.items()}
    regions = (clocks[source].back.at(m.speech.regions) for source, m in recorders.items())
    spoken = np.reshape(union(Span(*row) for own in regions for row in own), (-1, 2))
    scan.observer.need_for_pictures()
    watch = partial(observe_mute_chunk, scan.observer.models, path, clocks, spoken)
    spans = chunks(shape, picture=True)
    watched = yield [Call(partial(watch, span), patience_to_play(span.duration)) for span in spans]
    if failure := next((each for each in watched if isinstance(each, UnreadableError)), None):
        raise failure
    faces = (yield from one(partial(join_chunks, shape, watched), PATIENCE + clip.duration)).faces
    places = Places({face.track: Anchor("face", face.span, face.box) for face in faces})
    with scan.database.write() as db:
        for row, anchor in anchors.row_anchors(db, [clip.id])[clip.id].items():
            # An older scan may have broken a track at other times, and that one is left alone.
            if len(tracks := places.meant_by(anchor)) == 1:
                observations.put_scores(db, row, tracks[0])
