"""Erasing people from the catalog, so that scanning the same files does not bring them back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.link.collection import Constraints
from castlist.link.linker import assign
from castlist.names.aliases import likeness, name_key
from castlist.names.forgotten import Forgotten, name_hashes
from castlist.people.erase import erase_rows
from castlist.people.index import stored_fit
from castlist.people.load import load
from castlist.people.lookup import people_meant
from castlist.people.relink import relink_all_within
from castlist.store import (
    decisions,
    files,
    proposals,
    queries,
    settings,
    texts,
)
from castlist.store.database import Connection, Database
from castlist.store.queries import Key

_SHORT_WORD = 2
"""Initials, and words such as `de`, name nobody on their own."""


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
            former = {
                name
                for name in _former_names(db, keys)
                if {*queries.people_called(db, [name_key(name)], MIN_CONFIDENCE)} <= {*people}
            }
            _erase_names(db, names, former, media.values(), everywhere=not erased.namesakes)
            erase_rows(db, keys)
            settings.drop(db, "joint model")
            decisions.clear_undo(db)
            proposals.drop_names(db)
            relink_all_within(db)
            proposals.sum_people(db, proposals.all_people(db), name_key)
        database.compact()
    return erased


def _former_names(db: Connection, keys: Sequence[Key]) -> set[str]:
    """What their files' texts and tags call them, which a decision may have replaced."""
    if settings.get(db, "fit") is None:
        return set()
    loaded, rows = load(db, {key.media for key in keys}), {key.n for key in keys}
    links = assign(replace(loaded.collection, constraints=Constraints()), stored_fit(db))
    return {
        name
        for own, name, confidence in zip(loaded.rows, links.names, links.confidence, strict=True)
        if name and confidence >= MIN_CONFIDENCE and not rows.isdisjoint(own)
    }


def _erase_names(
    db: Connection,
    names: set[str],
    former: set[str],
    media: Collection[files.Media],
    everywhere: bool,
) -> None:
    """Former names and short forms, such as a surname, may be others' too: they go only where the
    person is."""
    salt, mentions = settings.get(db, "salt"), texts.mentions_of(db, (each.id for each in media))
    for name in names | former:
        if everywhere and name in names:
            decisions.add_forgotten_names(db, name_hashes(salt, name))
        words = [word for word in name_key(name).split() if len(word) > _SHORT_WORD]
        for source in media:
            said = (each.name for each in mentions[source.id] if likeness(name, each.name))
            for spelling in {name, *words, *said}:
                hashes = name_hashes(salt, spelling, source.content.identity)
                decisions.add_forgotten_names(db, hashes)
    forgotten = Forgotten(salt, decisions.forgotten_names(db))
    for number, identity, reading in list(texts.all_readings(db)):
        blanked = texts.Reading(reading.digest, *forgotten.blank(identity, *reading[1:]))
        if blanked != reading:
            texts.rewrite(db, number, blanked)
    if everywhere:
        gone = set(map(name_key, names | former))
        claimed = decisions.claimed_names(db)
        decisions.drop_claims(db, [claim for claim, name in claimed if name_key(name) in gone])
