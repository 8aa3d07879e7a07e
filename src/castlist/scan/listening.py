"""Listening for names, in the recordings that have no transcript and a voice with no sure name."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from castlist.core.span import Span, outside, seconds, union
from castlist.core.text import Text
from castlist.models import whisper
from castlist.models.spec import ModelError
from castlist.scan import jobs
from castlist.scan.hearing import COUNTED, Part, hear, keep, lines_in, recording_of
from castlist.scan.pools import Pool
from castlist.scan.state import Scan
from castlist.store import files, words
from castlist.store.database import Connection
from castlist.words.places import equal_portions, where_names_are_said
from castlist.words.recognise import Manner, Recognised

log = logging.getLogger(__name__)

_SURE = 0.9
MANNER = Manner(1, apart=False, seconds=15, for_names=True)
_SHARED_WINDOW = 10
"""Seconds, for short clips, which are many and seldom have an introduction."""
_A_CALL = 100.0
"""Seconds of speech."""
_TWO_CALLS = 25.0
"""With more speech to hear, a second worker saves more time than it takes to start."""
_SHORT = 8.0
"""A file with less speech shares its windows with others from its folder."""
_LEAST = 1.0
"""Seconds of speech, under which there is no room for a name and whose it is."""


def listen(scan: Scan, pool: Pool, roots: Sequence[Path], since: int, asked: bool) -> None:
    """`since` is the catalog's clock before the scan. Unless `asked`, no model is no error."""
    models = scan.observer.models
    with scan.database.read() as db:
        media = {file.media for file in files.files_near(db, roots)}
        parts = list(_wanted(db, media, models.fingerprint(whisper.ROLE), since))
    if not parts:
        return
    if models.folder_lacks(whisper.ROLE) and not asked:
        remedy = "`castlist models --output` adds it"
        log.warning(
            "Not listening for names: %s has no speech_recogniser. %s.", models.folder, remedy
        )
        return
    try:
        whisper.converted(models, scan.progress)
        scan.begin(COUNTED, round(sum(seconds(part.speech) for part in parts)))
        jobs.run(pool, (_listen(scan, calls) for calls in _grouped(parts)))
    except ModelError as error:
        if asked:
            raise
        log.warning("Not listening for names: %s", error)


def _wanted(db: Connection, media: Iterable[int], model: str, since: int) -> Iterator[Part]:
    unnamed = words.unsure_speakers(db, media, _SURE)
    heard, changed = words.heard_of(db, unnamed), set(files.changed_since(db, since))
    for n in unnamed.keys() - words.subtitled(db, unnamed):
        was = heard.get(n)
        if was and (was.transcribing or (was.model == model and n not in changed)):
            continue
        recording = recording_of(db, n)
        speech = where_names_are_said(recording.speech, recording.turns, unnamed[n])
        speech = outside(speech, was.spans if was and was.model == model else ())
        if recording.at_hand and seconds(speech) >= _LEAST:
            yield Part(recording, speech)


def _grouped(parts: Iterable[Part]) -> Iterator[list[list[Part]]]:
    """The calls of each job. Files in one folder are likely to be in one language."""
    short: list[Part] = []
    for part in sorted(parts, key=lambda part: (part.recording.path.parent, part.recording.path)):
        if seconds(part.recording.speech) >= _SHORT:
            length = seconds(part.speech)
            count = 2 * math.ceil(length / _A_CALL / 2) if length > _TWO_CALLS else 1
            yield [[part._replace(speech=some)] for some in equal_portions(part.speech, count)]
            continue
        is_full = sum(seconds(each.speech) for each in short) > _A_CALL
        if short and (is_full or short[0].recording.path.parent != part.recording.path.parent):
            yield [short]
            short = []
        short.append(part)
    if short:
        yield [short]


def _listen(scan: Scan, calls: Sequence[Sequence[Part]]) -> jobs.Job:
    manner = MANNER if len(calls[0]) == 1 else MANNER._replace(seconds=_SHARED_WINDOW)
    heard = _rejoined((yield from hear(scan, calls, manner)))
    lines = [_finished(part, lines_in(part, found)) for part, found in heard]
    wanted = (
        (part.recording.path, part.recording.content, line)
        for (part, _), own in zip(heard, lines, strict=True)
        for line in own
    )
    readings = iter((yield from scan.read(wanted)))
    models = scan.observer.models
    with scan.database.write() as db:
        for n, was in words.heard_of(db, (part.recording.media for part, _ in heard)).items():
            if was.model != models.fingerprint(whisper.ROLE):
                words.drop_heard(db, n)
                files.touch(db, [n])
        for (part, found), own in zip(heard, lines, strict=True):
            keep(db, models, part, found, [next(readings) for _ in own])


def _rejoined(heard: Iterable[tuple[Part, Recognised]]) -> list[tuple[Part, Recognised]]:
    """One part a recording, since an answer may be in another call than its question."""
    whole: dict[int, tuple[Part, Recognised]] = {}
    for part, found in heard:
        if earlier := whole.get(part.recording.media):
            part = part._replace(speech=union([*earlier[0].speech, *part.speech]))
            said, languages, problems = earlier[1]
            found = Recognised(
                said + found.words, languages + found.languages, problems + found.problems
            )
        whole[part.recording.media] = part, found
    return list(whole.values())


def _finished(part: Part, lines: Sequence[Text]) -> list[Text]:
    """Without a line that is cut off in full flow: `I'm Ada` may go on `Okafor's daughter`."""
    rest = outside(part.recording.speech, part.speech)
    cuts = {span.start for span in rest} & {span.end for span in part.speech}
    ends = [Span(cut - 1, cut + 1) for cut in cuts]
    return [line for line in lines if line.span and not any(map(line.span.overlap, ends))]
