"""Finding the files that recorded one event, and cutting their turns together."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from castlist.core.clock import Clock
from castlist.core.errors import UnreadableError
from castlist.core.observations import Speakers
from castlist.core.span import Span
from castlist.scan import ingest
from castlist.scan.jobs import Job, run
from castlist.scan.mute import read_lips
from castlist.scan.observe import PATIENCE, one
from castlist.scan.pools import Pool
from castlist.scan.state import Scan
from castlist.scan.timecodes import pairs_by_timecode
from castlist.store import decisions, events, files, observations, settings
from castlist.store.database import Connection
from castlist.voices.diarise.event import Member, cut_event
from castlist.voices.diarise.turns import without
from castlist.voices.sync import LEAST_SPEECH, Envelope, compare, find_clock

_NEAREST = 6
"""How many recordings, and how many videos, a new file is compared with: those with the voices
most like its own."""
_SHARED = 0.5
"""The share of the shorter file that the other must cover. Less may be one episode's closing
jingle and the next one's opening."""

Envelopes = Callable[[int], Envelope]


def settle_events(scan: Scan, pool: Pool) -> None:
    with scan.database.write() as db:
        if fresh := events.uncompared(db):
            _match(scan, db, fresh)
        waiting = events.unsettled(db)
    run(pool, (_cut(scan, media) for media in waiting))


def _match(scan: Scan, db: Connection, fresh: list[int]) -> None:
    envelope = lru_cache(maxsize=64)(lambda n: Envelope.of(observations.speech_of(db, n)))
    for media in fresh:
        events.put(db, {media: Clock()}, settled=True)

    def join(media: int, other: int, clock: Clock, how: str) -> None:
        if _join(db, envelope, media, other, clock):
            paths = {n: each.paths[0] for n, each in files.get_media(db, [media, other]).items()}
            what = (
                f"recorded the same event as {paths[other].name}, by {how}: its speech counts once"
            )
            scan.note(paths[media], what)

    for media, other in _alike(db, fresh):
        first, second = envelope(media), envelope(other)
        if other in events.members(db, media) or not (len(first.level) and len(second.level)):
            continue
        if clock := find_clock(first, second):
            shapes = files.get_media(db, [media, other])
            own, theirs = (Span(0, shapes[n].shape.duration or 0) for n in (media, other))
            if clock.span(own).overlap(theirs) >= _SHARED * min(own.end, theirs.end):
                join(media, other, clock, "its sound")
    for media, other, clock in pairs_by_timecode(db, set(fresh)):
        join(media, other, clock, "its timecode")


def _alike(db: Connection, fresh: list[int]) -> Iterator[tuple[int, int]]:
    """Each new media, with each of the nearest among the old ones and the new ones before it."""
    kinds = events.speaking(db, LEAST_SPEECH)
    if len(kinds) < 2 or not (voices := observations.voices_of(db, kinds)):
        return
    owners, vectors = np.array([n for n, _ in voices]), np.array(list(voices.values()))
    video, known = np.array([kinds[n] == "video" for n in owners]), ~np.isin(owners, fresh)
    for media in (n for n in fresh if n in kinds and n in owners):
        order = np.argsort(-(vectors @ vectors[owners == media].T).max(axis=1), kind="stable")
        for kind in (~video, video):
            nearest = owners[order[(known & kind)[order]][: 8 * _NEAREST]].tolist()
            yield from ((media, other) for other in list(dict.fromkeys(nearest))[:_NEAREST])
        known |= owners == media


def _join(db: Connection, envelope: Envelopes, media: int, other: int, clock: Clock) -> bool:
    """Unless any two would then contradict each other, as two programmes with one jingle do."""
    theirs = events.members(db, other)
    if media in theirs:
        return False
    own = {n: to_media.then(clock) for n, to_media in events.members(db, media).items()}
    shapes = files.get_media(db, [*own, *theirs])
    spans = {n: c.span(Span(0, shapes[n].shape.duration or 0)) for n, c in (own | theirs).items()}
    for a, b in ((a, b) for a in own for b in theirs if spans[a].overlap(spans[b]) > LEAST_SPEECH):
        if not (len(envelope(a).level) and len(envelope(b).level)):
            continue
        if compare(envelope(a), envelope(b), own[a].then(theirs[b].back)) == "different":
            return False
    events.put(db, own | theirs)
    return True


def members_of(db: Connection, media: int, counts: dict[int, int | None]) -> list[Member]:
    """The files of a media's event, without what was forgotten in any. `counts` are new ones."""
    clocks = events.members(db, media)
    found = sorted(files.get_media(db, clocks).values(), key=lambda each: each.content)
    gone = [
        clocks[each.id].span(anchor.span)
        for each in found
        for anchor in decisions.forgotten_in(db, each.content)
        if anchor.kind == "voice" and anchor.span
    ]
    members = []
    for n, _, shape, *_ in found:
        speech = observations.speech_of(db, n)
        speech = without(speech, [*map(clocks[n].back.span, gone)]) if gone else speech
        count = counts.get(n, events.count_given(db, n))
        members.append(
            Member(n, speech, clocks[n], shape.duration or 0, shape.kind == "video", count)
        )
    return members


def _cut(scan: Scan, media: int) -> Job:
    with scan.database.read() as db:
        members, calibration = members_of(db, media, {}), settings.calibration(db, "voice_embedder")
        path = files.get_media(db, [media])[media].paths[0]
    patience = PATIENCE + sum(len(member.speech.windows) for member in members)
    try:
        cut = yield from one(partial(cut_event, members, calibration), patience)
    except UnreadableError as error:
        scan.report(path, str(error))
        return
    yield from read_lips(scan, members)
    with scan.database.write() as db:
        for member in members:
            put_member(db, member, cut[member.id])
        events.put(db, events.members(db, media), settled=True)


def put_member(db: Connection, member: Member, speakers: Speakers) -> None:
    content = files.get_media(db, [member.id])[member.id].content
    ingest.put_speakers(db, member.id, content, (member.speech, speakers), member.count)
