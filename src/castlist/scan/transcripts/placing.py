"""The step of a scan that checks each transcript against its sound, and aligns one with no times.

Cues that have no place in the sound are `unplaced`: they name nobody, and no export has them.
"""

import logging
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from castlist.core.observations import Turn
from castlist.core.span import Span, outside, seconds, union, within
from castlist.core.text import Source, Text, Word
from castlist.core.transcript import timed_words
from castlist.core.words import LETTERS_A_SECOND, in_tokens, tokens
from castlist.models import whisper
from castlist.models.spec import ModelError
from castlist.names.spoken import in_context
from castlist.scan.hearing import COUNTED, Part, Recording, hear, keep, lines_in, recording_of
from castlist.scan.jobs import Job, Steps
from castlist.scan.state import Scan
from castlist.scan.transcripts.aligning import aligned
from castlist.scan.transcripts.fit import doubt, samples_of, where_said
from castlist.scan.transcripts.tracks import is_dialogue, repeats
from castlist.store import cues as stored
from castlist.store import decisions, files, texts, words
from castlist.store.cues import Track
from castlist.words.places import portions
from castlist.words.recognise import Manner

log = logging.getLogger(__name__)

_A_CALL, _CALLS_A_WRITE = 100.0, 8
"""Seconds of speech for one worker, and how many such parts a Ctrl-C may lose."""
_NOTES = 0.25
"""Prose with less than this share of the words spoken is notes, and is not listened for."""
_MANNER = Manner(beams=1)
_NOT_HEARD = "its words are not those that are heard"


def placing_jobs(scan: Scan, paths: Set[Path], listening: bool, asked: bool) -> Iterator[Job]:
    """Unless listening was `asked` for, a folder of models without a recogniser means none."""
    with scan.database.read() as db:
        wanted, changed = files.get_media(db, stored.unchecked(db)), set(files.unlinked(db))
    ear = _Ear(scan, listening and (asked or not scan.observer.models.folder_lacks(whisper.ROLE)))
    due = (each for n, each in wanted.items() if n in changed or not paths.isdisjoint(each.paths))
    return (_place(scan, ear, each) for each in due)


@dataclass
class _Ear:
    """Gives the words of any speech. They are stored, so nothing is recognised twice."""

    scan: Scan
    listening: bool
    _is_ready: bool = field(default=False, init=False)

    def words(self, recording: Recording, speech: Sequence[Span]) -> Steps[list[Word] | None]:
        """None if they cannot be had."""
        scan, media = self.scan, recording.media
        with scan.database.read() as db:
            was = words.heard_of(db, [media]).get(media)
        if seconds(left := outside(speech, was.spans if was else ())) > 0.5:
            if not (recording.at_hand and self._prepare()):
                return None
            scan.extend(COUNTED, round(seconds(left)))
            calls = [[Part(recording, some)] for some in portions(left, _A_CALL)]
            for start in range(0, len(calls), _CALLS_A_WRITE):
                if not (yield from self._hear(calls[start : start + _CALLS_A_WRITE])):
                    return None
        with scan.database.read() as db:
            said = [each.text for each in texts.readings_of(db, media)]
        lines_heard = sorted((t.span, t.words) for t in said if t.source == "heard" and t.span)
        return in_tokens([word for _, own in lines_heard for word in own])

    def _hear(self, calls: Sequence[Sequence[Part]]) -> Steps[bool]:
        """Says whether all of it could be heard."""
        heard = yield from hear(self.scan, calls, _MANNER)
        for part, found in heard:
            _, content, path, *_ = part.recording
            readings = yield from self.scan.read((path, content, t) for t in lines_in(part, found))
            with self.scan.database.write() as db:
                keep(db, self.scan.observer.models, part, found, readings)
        return len(heard) == len(calls)

    def _prepare(self) -> bool:
        if self.listening and not self._is_ready:
            try:
                whisper.converted(self.scan.observer.models, self.scan.progress)
            except ModelError as error:
                log.warning("Not listening to recordings for their transcripts' words: %s", error)
                self.listening = False
            self._is_ready = True
        return self.listening


def _place(scan: Scan, ear: _Ear, media: files.Media) -> Job:
    with scan.database.read() as db:
        tracks, recording = stored.tracks_of(db, media.id), recording_of(db, media.id)
        gone = decisions.forgotten_in(db, media.content)
    # Somebody who was forgotten still has their lines in the transcript.
    erased = [Turn(each.span, -1) for each in gone if each.kind == "voice" and each.span]
    placing = _Placing(scan, ear, recording, media.shape.duration or 0, erased)
    for track in tracks if recording.speech else ():
        timed = [each for each in track if each[1].text.span and each[1].text.source != "heard"]
        untimed = [each for each in track if not each[1].text.span]
        fits = bool(timed) and (yield from placing.check(timed))
        if untimed:
            yield from placing.align(untimed, timed if fits else [])


@dataclass
class _Placing:
    scan: Scan
    ear: _Ear
    recording: Recording
    length: float
    erased: list[Turn]

    def check(self, track: Track) -> Steps[bool]:
        """Keep timed cues, move them, or unplace them. Returns whether they stand as they were."""
        cues, cause, where, unmatched = _cues(track), None, None, False
        # Cues that were refused have lost their mentions.
        was_refused = cues[0].source == "unplaced" or cues[0].unmatched
        names = was_refused or any(each.mentions for _, each in track)
        turns = [*self.recording.turns, *self.erased]
        if doubted := doubt(cues, turns, self.length, names, self.recording.speech):
            cause = doubted.cause
            where = yield from self._where_said(cues, () if cause else cues)
            unmatched = where in ("unmatched", None)
            if where == "elsewhere" and (yield from self._move(track, track)):
                return False
            if where == "in place":
                cause = None
            elif where == "nowhere" or (where is None and cues[0].source == "unplaced"):
                cause = cause or _NOT_HEARD
        if cause:
            self._say(f"does not fit its sound, and so names nobody: {cause}")
        elif unmatched and where is None:
            self._say("may be another's, and names nobody until `label --listen` has checked it")
        elif unmatched:
            self._say(f"may be a translation or another's, and so names nobody: {_NOT_HEARD}")
        source: Source = "unplaced" if cause else "subtitle"
        if (now := [replace(cue, source=source, unmatched=unmatched) for cue in cues]) != cues:
            yield from self._replace(track, now)
            return False
        return not cause

    def align(self, track: Track, timed: Track) -> Job:
        """Place cues that have no times. If they fit, they take the place of the `timed` ones."""
        cues, speech = _cues(track), self.recording.speech
        is_prose = not is_dialogue(cues)
        spoken = sum(len(cue.text) for cue in cues) / LETTERS_A_SECOND
        with self.scan.database.read() as db:
            said = texts.numbered_readings(db, self.recording.media)
        titles = [
            (n, t) for n, t in said if t.text.source == "title" and repeats(t.text.text, cues)
        ]
        given = [
            word
            for cue in _cues(timed)
            if cue.span and cue.text
            for word in timed_words(cue, within(speech, [cue.span]))
        ]
        if given and (yield from self._move(track, [*track, *timed, *titles], given)):
            return
        where: str | None = "nowhere"
        if not is_prose or spoken > _NOTES * seconds(speech):
            where = yield from self._where_said(cues)
        replaced = [*track, *titles, *(timed if given else ())]
        if where == "elsewhere" and (yield from self._move(track, replaced)):
            return
        if where is None:
            if not (given or titles):
                self._say("has no times, and names nobody until `label --listen` has aligned it")
        elif is_prose:
            if not titles:
                self._say("seems to be notes, and is not used")
            yield from self._replace(track, [])
        else:
            self._say(f"does not fit its sound, and so names nobody: {_NOT_HEARD}")

    def _where_said(self, cues: Sequence[Text], during: Sequence[Text] = ()) -> Steps[str | None]:
        """None if the samples cannot be heard."""
        if not any(cue.text for cue in cues):
            return "unclear"
        samples = samples_of(self.recording.speech, during)
        heard = yield from self.ear.words(self.recording, union(s for own in samples for s in own))
        if heard is None:
            return None
        sampled = [[w for w in heard if any(map(w.span.overlap, own))] for own in samples]
        return where_said(cues, sampled)

    def _move(self, track: Track, replaced: Track, heard: list[Word] | None = None) -> Steps[bool]:
        """Align the cues to the words, by default those of the sound. Says whether they fit."""
        cues, speech = [cue for cue in _cues(track) if cue.text], self.recording.speech
        cues = [replace(cue, unmatched=False) for cue in cues]
        heard = heard or (yield from self.ear.words(self.recording, speech))
        is_whole = not (is_dialogue(cues) or cues[0].span)
        if not (placed := heard and aligned(cues, heard, speech, is_whole)):
            return False
        if cues[0].span:
            self._say("has times that are not its sound's, and was aligned by its words")
        before, after = (sum(len(tokens(cue.text)) for cue in each) for each in (cues, placed))
        if after < before:
            self._say(f"has {before - after:,} words that were not found in it, and are left out")
        yield from self._replace(replaced, in_context(placed))
        return True

    def _replace(self, old: Track, cues: Sequence[Text]) -> Job:
        media, content, path = self.recording[:3]
        readings = yield from self.scan.read((path, content, cue) for cue in cues)
        with self.scan.database.write() as db:
            stored.replace_cues(db, media, [number for number, _ in old], readings)

    def _say(self, what: str) -> None:
        self.scan.note(self.recording.path, f"its transcript {what}")


def _cues(track: Track) -> list[Text]:
    return [reading.text for _, reading in track]
