"""Erasing people from the catalog, so that scanning the same files does not bring them back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import CastlistError
from castlist.core.proposals import MIN_CONFIDENCE, Person
from castlist.core.text import SPOKEN_SOURCES, valid
from castlist.names.aliases import likeness, name_key
from castlist.names.forgotten import Forgotten, is_full, name_hashes, others_hashes
from castlist.names.spelling import fold
from castlist.people.erase import erase_rows
from castlist.people.index import Index
from castlist.people.lookup import people_meant, spelling
from castlist.people.records import records_to_forget
from castlist.people.relink import relink_around
from castlist.people.seen import Screen, check
from castlist.people.spellings import Spellings, spellings_of
from castlist.people.transcript.erase import (
    erase_corrections,
    has_name,
    misspellings,
    unsay_attributed,
)
from castlist.store import (
    decisions,
    files,
    observations,
    proposals,
    queries,
    records,
    settings,
    texts,
)
from castlist.store.database import Connection, Database

_UNLISTED = ("columns", "unplaced", *SPOKEN_SOURCES)


class Left(NamedTuple):
    """A name like the forgotten one that texts still have, in how many files, and why."""

    name: str
    files: int
    why: str


@dataclass(frozen=True)
class Erased:
    """What `forget` removed. `files` are the originals, which it leaves as they are."""

    faces: int
    turns: int
    files: tuple[Path, ...]
    joint_model: bool
    namesakes: bool
    """Whether the name stays, because somebody else in the catalog has it."""
    left: tuple[Left, ...] = ()
    """The likest first."""


def forget(database: Database, who: str, seen: Screen = ()) -> Erased:
    """Forget the person with this id, everyone with this name, or a name that only texts have."""
    with database.alone():
        with database.write() as db:
            check(db, seen)
            people = _meant(db, who)
            known = records_to_forget(db, who, people)
            keys = queries.keys_of(db, people)
            media = files.get_media(db, {key.media for key in keys})
            names = {key.name for key in keys if key.name and key.confidence >= MIN_CONFIDENCE}
            names.update(name for record in known.values() for name in record.names)
            if queries.person_number(who) is None:
                names.add(who)
            held = _others_names(db, people)
            spellings = spellings_of(db, keys, names, _mentioned(db), held)
            for n, replaced in misspellings(db, spellings, held).items():
                spellings.by_media.setdefault(n, set()).update(replaced)
            records.drop_records(db, {*known, *people})
            quoted = _erase_names(db, spellings)
            erased = Erased(
                faces=sum(key.anchor.kind == "face" for key in keys),
                turns=sum(key.anchor.kind == "voice" for key in keys),
                files=tuple(sorted(path for each in media.values() for path in each.paths)),
                joint_model=bool(keys) and settings.get(db, "joint model") is not None,
                namesakes=bool(names - spellings.everywhere),
                left=_left(db, names | spellings.everywhere, spellings.others),
            )
            unsay_attributed(db, people, quoted)
            if keys:
                for n, unsaid in erase_rows(db, keys).items():
                    if unsaid:
                        quoted[n] = quoted.get(n, set()) | unsaid
                settings.drop(db, "joint model")
            erase_corrections(db, spellings.everywhere)
            decisions.drop_empty(db)
            decisions.clear_undo(db)
            records.index_aliases(db, name_key)
            _relink(db, spellings, quoted)
            proposals.sum_people(db, proposals.all_people(db), name_key)
        database.compact()
    return erased


def people_to_forget(database: Database, who: str) -> list[Person]:
    """Nobody, where a text or a past decision has this name but no face or voice does."""
    with database.read() as db:
        return queries.people_by_id(db, _meant(db, who), MIN_CONFIDENCE)


def _meant(db: Connection, who: str) -> list[int]:
    """An ignored person shows no name, but is still the one who had it."""
    wanted = spelling(who)
    ignored = {n for name, n in decisions.people_ignored_as(db) if spelling(name) == wanted}
    try:
        return sorted({*people_meant(db, who), *ignored})
    except CastlistError:
        claimed = (spelling(name) for _, name in decisions.claimed_names(db))
        is_known = records_to_forget(db, who, ()) or fold(who) in map(fold, _mentioned(db))
        if ignored or is_known or wanted in claimed or _is_in_words(db, who) or has_name(db, who):
            return sorted(ignored)
        raise


def _is_in_words(db: Connection, who: str) -> bool:
    """Some names are no mention: a donor in a manifest's other columns, somebody who is spoken
    of, or a label in a transcript that does not fit."""
    if not is_full(who):
        return False
    only = Forgotten(b"", name_hashes(b"", who))
    stored = (each.text for _, _, each in texts.all_readings(db))
    return any(only.blank("", text, ())[0] != text for text in stored if text.source in _UNLISTED)


def _mentioned(db: Connection) -> dict[str, set[int]]:
    """Every name in a text, with its media."""
    found = defaultdict(set)
    for n, mentions in texts.mentions_of(db, files.media_with_files(db)).items():
        for each in mentions:
            found[each.name].add(n)
    return found


def _others_names(db: Connection, people: Iterable[int]) -> set[str]:
    everyone = queries.people_by_id(db, proposals.all_people(db) - {*people}, MIN_CONFIDENCE)
    return {each.name for each in everyone if each.name}


def _relink(db: Connection, spellings: Spellings, quoted: Mapping[int, set[str]]) -> None:
    """Link again the rows that have an erased name, or evidence that quotes one, and no others."""
    gone = set(map(name_key, spellings.everywhere))
    by_label = defaultdict(list)
    for n, source in files.get_media(db, quoted).items():
        for path in source.paths:
            by_label[valid(path.name).partition(": ")[0]].append(n)
    fitted, unseen = settings.get(db, "fit") is not None, set(observations.unscanned_media(db))
    stale, blank = set(), []
    for media, row in proposals.explained(db):
        is_stale = name_key(row.name or "") in gone
        for source, detail, *_ in json.loads(row.evidence):
            cited = media, *by_label[detail.partition(": ")[0]]
            erased = {words for n in cited for words in quoted.get(n, ())}
            erased |= spellings.everywhere if source == "conflict" else set()
            # A forgotten "Bush" is no reason to link "Laura Bush" again, in another file.
            rest = detail if media in quoted or not row.name else detail.replace(row.name, "")
            is_stale |= any(words in rest for words in erased)
        if is_stale:
            stale.add(row.row)
            if media in unseen or not fitted:
                blank.append(row._replace(name=None, confidence=0, confirmed=False, evidence="[]"))
    proposals.put_proposals(db, blank)
    if stale and fitted:
        relink_around(db, Index(), stale, (), set())


def _erase_names(db: Connection, spellings: Spellings) -> dict[int, set[str]]:
    """Returns, by media, the names and quotations that its texts no longer give."""
    salt = settings.get(db, "salt")
    hashes = [name_hashes(salt, name) for name in spellings.everywhere]
    hashes += [others_hashes(salt, name) for name in spellings.others]
    for n, source in files.get_media(db, spellings.by_media).items():
        hashes += [name_hashes(salt, s, source.content.identity) for s in spellings.by_media[n]]
    decisions.add_forgotten_names(db, set().union(*hashes))
    forgotten = Forgotten(salt, decisions.forgotten_names(db))
    media = defaultdict(list)  # a copy that its EXIF turns has the same identity
    for n, identity in files.media_with_files(db).items():
        media[identity].append(n)
    quoted: defaultdict[int, set[str]] = defaultdict(set)
    for number, identity, reading in list(texts.all_readings(db)):
        text, mentions = forgotten.blank(identity, reading.text, reading.mentions)
        if (text, mentions) != (reading.text, reading.mentions):
            texts.rewrite(db, number, reading._replace(text=text, mentions=mentions))
            before, after = (
                {words for each in said for words in (each.name, each.detail) if words.strip()}
                for said in (reading.mentions, mentions)
            )
            for n in media.get(identity, ()):
                quoted[n] |= before - after
    # Not by the hashes: a name that was forgotten earlier may since have been given again.
    gone = set(map(name_key, spellings.everywhere))
    records.drop_names(db, gone)
    claimed = decisions.claimed_names(db)
    decisions.drop_claims(db, [claim for claim, name in claimed if name_key(name) in gone])
    return quoted


def _left(db: Connection, names: Set[str], others: Set[str]) -> tuple[Left, ...]:
    held, found = set(map(name_key, others)), []
    for written, media in _mentioned(db).items():
        if fit := max((likeness(written, name) for name in names), default=0):
            is_held = name_key(written) in held
            why = "somebody else has it" if is_held else "it may be somebody else's"
            found.append((-fit, Left(written, len(media), why)))
    return tuple(left for _, left in sorted(found))
