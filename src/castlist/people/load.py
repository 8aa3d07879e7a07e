"""From the catalog to the linker's arrays."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.observations import Turn
from castlist.core.proposals import Evidence
from castlist.core.span import Span
from castlist.core.text import PATH_SOURCES, Mention, valid
from castlist.core.upright import stood_up
from castlist.link.collection import Collection, Constraints, Faces, Files, Voices
from castlist.people.bleed import without_bleed
from castlist.people.records import under_own_names
from castlist.people.standing import Standing
from castlist.store import anchors, decisions, files, observations, settings, texts
from castlist.store.database import Connection
from castlist.voices.diarise.turns import voice_vector

_HELD = Evidence("suggestion", "named from the rest of the collection")


@dataclass(frozen=True, eq=False)
class Loaded:
    collection: Collection
    media: Sequence[int]
    """The media of each of its files."""
    rows: Sequence[Sequence[int]]
    """The rows of each unit: one for a face, and a voice's turns."""
    standing: Standing


class _Voice(NamedTuple):
    media: int
    rows: list[int]
    turns: list[Span]
    vector: Floats


def load(
    db: Connection, media: Iterable[int] | None = None, held: Mapping[int, str] | None = None
) -> Loaded:
    """Load these media, or all, in an order that depends on their content alone.

    `held` names rows that are loaded only as company, whose own evidence lies in other files.
    """
    wanted = observations.scanned_media(db) if media is None else media
    sources = files.outlines(db, wanted)
    place = {source[0]: i for i, source in enumerate(sources)}
    mentions, turns = texts.mentions_of(db, place, deleted=False), observations.turns_of(db, place)
    if settings.get(db, "no path names"):
        mentions = {
            n: [m for m in ms if m.source not in PATH_SOURCES] for n, ms in mentions.items()
        }
    # A reel's captions are castlist's own guesses, and its cuts put words beside strangers.
    for reel in texts.reels_among(db, place) & mentions.keys():
        mentions[reel] = [m for m in mentions[reel] if m.source in ("cast", "names")]
    mentions = under_own_names(db, without_bleed(db, mentions))
    standing = _standing(db, place, mentions, turns)
    sizes = np.array([source[2:4] for source in sources], float).reshape(-1, 2)
    faces, face_rows = _faces(db, place, standing, sizes)
    voices = sorted(_voices(db, turns, standing), key=lambda voice: place[voice.media])
    channels = {row: turn.channel for row, _, turn in turns}
    rows = [*zip(face_rows, strict=True), *(voice.rows for voice in voices)]
    collection = Collection(
        Files(
            labels=[valid(source[1]) for source in sources],
            sizes=sizes,
            taken=np.array([source[4] for source in sources], float),
            mentions=[mentions.get(n, ()) for n in place],
        ),
        faces,
        Voices(
            file=np.array([place[voice.media] for voice in voices], int),
            vectors=np.stack([v.vector for v in voices]) if voices else np.empty((0, 0), "f"),
            turns=[voice.turns for voice in voices],
            calibration=settings.calibration(db, "voice_embedder"),
            channels=[[channels[row] for row in voice.rows] for voice in voices],
        ),
        _constraints(standing, rows, held or {}),
    )
    return Loaded(collection, list(place), rows, standing)


def load_standing(db: Connection, media: Iterable[int], with_tags: bool = False) -> Standing:
    """What decisions alone have settled in these media, or face tags and the cast too."""
    mentions = texts.mentions_of(db, media, deleted=False) if with_tags else {}
    return _standing(db, media, mentions, ())


def _standing(
    db: Connection,
    media: Iterable[int],
    mentions: Mapping[int, Sequence[Mention]],
    turns: Sequence[tuple[int, int, Turn]],
) -> Standing:
    claims = decisions.claims_on(db, media)
    tagged = [
        n for n, said in mentions.items() if any(m.source in ("region", "cast") for m in said)
    ]
    rows = anchors.row_anchors(db, tagged)
    speakers = {row: turn.speaker for row, _, turn in turns}
    standing = Standing()
    for n in tagged:
        standing.take_tags(mentions[n], rows[n], speakers)
    standing.take_decisions(claims, anchors.row_places(db, (claim.media for claim in claims)))
    return standing


def _faces(
    db: Connection, place: Mapping[int, int], standing: Standing, sizes: Floats
) -> tuple[Faces, list[int]]:
    stored = observations.faces_of(db, place, np.float16)
    file = np.array([place[n] for n in stored.media.tolist()], int)
    order = np.lexsort((stored.rows, file))
    order = order[~np.isin(stored.rows[order], list(standing.nothing))]
    rows: list[int] = stored.rows[order].tolist()
    faces = Faces(
        file=file[order],
        vectors=stored.vectors[order],
        boxes=stood_up(stored.boxes[order], stored.landmarks[order], file[order], sizes),
        scores=stored.scores[order],
        sharpness=stored.sharpness[order],
        spans=stored.spans[order],
        tracks={unit: stored.tracks[row] for unit, row in enumerate(rows) if row in stored.tracks},
        calibration=settings.calibration(db, "face_embedder"),
    )
    return faces, rows


def _voices(
    db: Connection, turns: Sequence[tuple[int, int, Turn]], standing: Standing
) -> Iterable[_Voice]:
    """One voice for each speaker in each file, and one more for turns that a decision set apart."""
    speakers: defaultdict[tuple[int, int], dict[int, Span]] = defaultdict(dict)
    for row, media, turn in turns:
        speakers[media, turn.speaker][row] = turn.span
    vectors = observations.voices_of(db, {media for media, _ in speakers})
    speech_of = lru_cache(maxsize=1)(partial(observations.speech_of, db))
    left = defaultdict(list)
    for number, (leaving, staying) in enumerate(standing.apart):
        if staying:
            for row in leaving:
                left[row].append(number)
    for (media, speaker), spans in speakers.items():
        names = {row: standing.named[row][0] for row in spans if row in standing.named}
        usual = Counter(name for row, name in names.items() if row not in left).most_common(1)
        parts = defaultdict(list)
        for row in spans:
            if row not in standing.nothing:
                name = names.get(row, usual[0][0] if usual and row not in left else None)
                parts[name, *left.get(row, ())].append(row)
        for rows in parts.values():
            own = [spans[row] for row in rows]
            # A clip without sound has only the voices that it took from a recorder's file.
            if len(rows) == len(spans) or not len(speech_of(media).windows):
                yield _Voice(media, rows, own, vectors[media, speaker])
            else:
                yield _Voice(media, rows, own, voice_vector(speech_of(media), own))


def _constraints(
    standing: Standing, rows: Sequence[Sequence[int]], held: Mapping[int, str]
) -> Constraints:
    unit_of = {row: unit for unit, own in enumerate(rows) for row in own}

    def units(some: Iterable[int]) -> list[int]:
        return sorted({unit_of[row] for row in some if row in unit_of})

    names = {row: (name, _HELD) for row, name in held.items()} | standing.named
    named = {unit_of[row]: given for row, given in names.items() if row in unit_of}
    apart = [(units(leaving), units(staying)) for leaving, staying in standing.apart]
    return Constraints(
        named={unit: name for unit, (name, _) in named.items()},
        named_by={unit: evidence for unit, (_, evidence) in named.items()},
        not_named=[
            (unit_of[row], name)
            for row, refused in standing.not_named.items()
            if row in unit_of
            for name in refused.values()
        ],
        together=[joined for joined in map(units, standing.together) if len(joined) > 1],
        apart=[(leaving, staying) for leaving, staying in apart if leaving and staying],
    )
