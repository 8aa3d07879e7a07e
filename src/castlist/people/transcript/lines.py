"""A recording's transcript as lines, each of one speaker."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import xxhash

from castlist.core.errors import UsageError
from castlist.core.proposals import Person, Row
from castlist.core.text import Text, Word
from castlist.core.transcript import Attribution, Line, span_of, timed_words
from castlist.core.words import token_places
from castlist.people.bleed import rows_with_bleed
from castlist.people.transcript.labels import Labels, is_contested
from castlist.people.transcript.voices import Turns, is_voiced, voices_of
from castlist.store import corrections, files, queries
from castlist.store import words as heard
from castlist.store.cues import tracks_of
from castlist.store.database import Connection


class Placed(NamedTuple):
    """A line, and where it is from: a `run` of all the `words` of a cue."""

    line: Line
    cue: Text
    words: Sequence[Word]
    run: range


class Decided(NamedTuple):
    """An attribution, with its person as they are now."""

    said: Attribution
    person: Person | None


def recording_at(db: Connection, path: Path) -> int:
    found = [file.media for file in files.files_at(db, [path]) if file.path == path]
    if not found:
        raise UsageError(f"{path} is not one file: give a video or a recording")
    return found[0]


def lines_of(db: Connection, media: int, min_confidence: float) -> list[Line]:
    """From the user's own transcript, or else from a whole one that was recognised."""
    return [placed.line for placed in placed_lines(db, media, min_confidence)]


def placed_lines(db: Connection, media: int, min_confidence: float) -> list[Placed]:
    sources = {"subtitle", *(["heard"] if heard.transcribed(db, [media]) else [])}
    tracks = (
        [each.text for _, each in track if each.text.source in sources and each.text.text]
        for track in tracks_of(db, media)
    )
    if not (cues := next(filter(None, tracks), None)):
        return []
    return lines_among(db, media, cues, min_confidence)


def lines_among(
    db: Connection,
    media: int,
    cues: Sequence[Text],
    min_confidence: float,
    only: Container[Text] | None = None,
) -> list[Placed]:
    """Of one track's cues, or of `only` some of them."""
    rows, decided = rows_with_bleed(db, media, min_confidence), []
    for said in corrections.attributions(db, files.get_media(db, [media])[media].content.identity):
        decided.append(Decided(said, person_now(db, said, min_confidence)))
    return split_by_speaker(cues, rows, decided, only)


def person_now(db: Connection, said: Attribution, min_confidence: float) -> Person | None:
    now = said.person and queries.follow_id(db, queries.person_id(said.person))
    return queries.people_by_id(db, [now], min_confidence)[0] if now else None


def split_by_speaker(
    cues: Sequence[Text],
    rows: Iterable[Row],
    decided: Sequence[Decided] = (),
    only: Container[Text] | None = None,
) -> list[Placed]:
    """`rows` are all of the recording's. The lines are in order of time."""
    turns, found, ids = Turns(rows), [], set[str]()
    labels, spans = Labels(cues, turns), {cue.span for cue in cues}
    wanted = cues if only is None else [cue for cue in cues if cue in only]
    for cue in sorted(wanted, key=lambda cue: cue.span.start if cue.span else 0):
        # Of two cues at one time, a decision is about its own, for as long as that is there.
        own = [each for each in decided if each.said.cue == cue.span or each.said.cue not in spans]
        for placed in _pieces(cue, turns, labels, own):
            found.append(placed._replace(line=replace(placed.line, id=_id(placed.line, ids))))
    return found


def _pieces(
    cue: Text, turns: Turns, labels: Labels, decided: Sequence[Decided]
) -> Iterator[Placed]:
    assert cue.span
    words, places = timed_words(cue, turns.speech(cue.span)), token_places(cue.text)
    believed, who = labels.is_believed(cue), list[str | Decided | None]([None] * len(words))
    if words and not believed and (cue.words or is_voiced(cue.span, turns)):
        who[:] = voices_of(words, turns, labels.person(cue))
    for each in decided:
        start, end = each.said.span
        who = [
            each if start <= w.span.middle <= end else was
            for w, was in zip(words, who, strict=True)
        ]
    for speaker, grouped in groupby(range(len(words)), who.__getitem__):
        first, *_, last = [*grouped] * 2
        run = range(first, last + 1)
        own = words[first : last + 1]
        start = own[0].span.start if first else cue.span.start
        end = max(start, span_of(own).end if run.stop < len(words) else cue.span.end)
        line = Line("", start, end, cue.text[places[first][0] : places[last][1]], tuple(own))
        if isinstance(speaker, Decided):
            line = _as_decided(line, speaker, turns)
        else:
            row = labels.turn(cue, line.span, turns) if believed else turns.of(speaker, line.span)
            line = _as_heard(line, cue, row, labels)
        opening = labels.opening(cue, line.label or line.name)[0] if first == 0 else ""
        line = replace(
            line, text=opening + line.text, corrected=line.corrected or bool(cue.corrections)
        )
        yield Placed(line, cue, words, run)


def _as_heard(line: Line, cue: Text, row: Row | None, labels: Labels) -> Line:
    label = labels.standing(cue, row)
    if not labels.opening(cue, label or (row.name if row else None))[1]:
        label, row = None, None if row is None or is_contested(cue, row.status) else row
    # A label that stands against the voice's name says that this is somebody else.
    if row is None or (label and row.name):
        return replace(line, label=label)
    return replace(
        line, label=label, person=row.person, name=row.name, status=row.status, turn=row.id
    )


def _as_decided(line: Line, decided: Decided, turns: Turns) -> Line:
    """The decision says whose the line is, and not that their name is right."""
    line, person = replace(line, corrected=True), decided.person
    if person is None:
        name = decided.said.name
        return replace(line, name=name, status="confirmed" if name else "unnamed")
    return replace(line, person=person.id, name=person.name, status=person.status)


def _id(line: Line, taken: set[str]) -> str:
    digest = repr((round(line.start, 2), line.text, line.person, line.speaker))
    while (digest := xxhash.xxh32_hexdigest(digest.encode())) in taken:
        pass
    taken.add(digest)
    return digest
