"""Erasing people from the catalog, so that scanning the same files does not bring them back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.link.turns import voice_vector, without
from castlist.names.aliases import likeness, name_key
from castlist.names.forgotten import Forgotten, name_hashes
from castlist.people.lookup import people_meant
from castlist.people.relink import relink_all_within
from castlist.store import (
    anchors,
    decisions,
    files,
    observations,
    proposals,
    queries,
    settings,
    texts,
)
from castlist.store.database import Connection, Database
from castlist.store.queries import Key


@dataclass(frozen=True)
class Erased:
    """What `forget` removed. `files` are the originals, which it leaves as they are."""

    faces: int
    turns: int
    files: tuple[Path, ...]
    joint_model: bool
    namesakes: bool
    """Whether the name stays, because somebody else in the catalog has it."""


def forget(database: Database, who: str) -> Erased:
    """Forget the person with this id, or everyone with this name."""
    with database.alone():
        with database.write() as db:
            people = people_meant(db, who)
            keys = queries.keys_of(db, people)
            media = files.get_media(db, {key.media for key in keys})
            names = {key.name for key in keys if key.name and key.confidence >= MIN_CONFIDENCE}
            if queries.follow_id(db, who) is None:
                names.add(who)
            holders = queries.people_called(db, map(name_key, names), MIN_CONFIDENCE)
            erased = Erased(
                faces=sum(key.anchor.kind == "face" for key in keys),
                turns=sum(key.anchor.kind == "voice" for key in keys),
                files=tuple(sorted(path for each in media.values() for path in each.paths)),
                joint_model=settings.get(db, "joint model") is not None,
                namesakes=bool({*holders} - {*people}),
            )
            _erase_names(db, names, media.values(), everywhere=not erased.namesakes)
            _erase_rows(db, keys)
            settings.drop(db, "joint model")
            decisions.clear_undo(db)
            proposals.drop_names(db)
            relink_all_within(db)
            proposals.sum_people(db, proposals.all_people(db), name_key)
        database.compact()
    return erased


def _erase_names(
    db: Connection, names: Collection[str], media: Collection[files.Media], everywhere: bool
) -> None:
    """Short forms, such as a surname, may be others' too: they go only where the person is."""
    salt, mentions = settings.get(db, "salt"), texts.mentions_of(db, (each.id for each in media))
    for name in names:
        if everywhere:
            decisions.add_forgotten_names(db, name_hashes(salt, name))
        for source in media:
            said = {name, *(each.name for each in mentions[source.id] if likeness(name, each.name))}
            for spelling in said:
                hashes = name_hashes(salt, spelling, source.content.identity)
                decisions.add_forgotten_names(db, hashes)
    forgotten = Forgotten(salt, decisions.forgotten_names(db))
    for number, identity, reading in list(texts.all_readings(db)):
        blanked = texts.Reading(reading.digest, *forgotten.blank(identity, *reading[1:]))
        if blanked != reading:
            texts.rewrite(db, number, blanked)
    if everywhere:
        gone = set(map(name_key, names))
        claimed = decisions.claimed_names(db)
        decisions.drop_claims(db, [claim for claim, name in claimed if name_key(name) in gone])


def _erase_rows(db: Connection, keys: Sequence[Key]) -> None:
    rows, media = {key.n for key in keys}, {key.media for key in keys}
    places = anchors.row_anchors(db, media)
    decisions.drop_claims(
        db,
        [
            claim.id
            for claim in decisions.claims_on(db, media)
            if claim.verb != "forgotten" and rows & {*claim.anchor.matches(places[claim.media])}
        ],
    )
    number = decisions.add_decision(db, "forget", undoable=False)
    decisions.add_claims(db, number, "forgotten", rows)
    heard = {n for row, n, _ in observations.turns_of(db, media) if row in rows}
    observations.drop_rows(db, rows)
    for n in heard:
        spans = [
            a.span for row, a in places[n].items() if row in rows and a.kind == "voice" and a.span
        ]
        speech = without(observations.speech_of(db, n), spans)
        left = defaultdict(list)
        for _, _, turn in observations.turns_of(db, [n]):
            left[turn.speaker].append(turn.span)
        voices = {speaker: voice_vector(speech, own) for speaker, own in left.items()}
        observations.put_speech(db, n, speech, voices)
