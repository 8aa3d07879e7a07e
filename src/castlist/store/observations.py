"""Faces, tracks and speech, with the turns that were cut from it."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import xxhash
from numpy.typing import DTypeLike

from castlist.core.anchor import Anchor
from castlist.core.arrays import Floats, Ints
from castlist.core.observations import Face, Speech, Track, Turn
from castlist.core.proposals import KINDS, Kind
from castlist.core.span import Span
from castlist.store import anchors, inner, settings
from castlist.store.database import Connection, among
from castlist.store.files import Content, touch

_HALF = np.dtype("<f2")
_SINGLE = np.dtype("<f4")


class StoredFaces(NamedTuple):
    """Columns, with NaN for what is unknown. `tracks` is by row."""

    rows: Ints
    media: Ints
    spans: Floats
    boxes: Floats
    scores: Floats
    sharpness: Floats
    landmarks: Floats
    vectors: Floats
    tracks: dict[int, Track]


def _pack(arrays: Track | Speech) -> bytes:
    return safetensors.numpy.save(
        {
            field.name: np.ascontiguousarray(
                getattr(arrays, field.name),
                _HALF if field.name in ("vectors", "inner", "levels") else None,
            )
            for field in fields(arrays)
        }
    )


def _unpack(blob: bytes) -> dict[str, Any]:
    arrays = safetensors.numpy.load(blob)
    return {
        name: array.astype(np.float32) if array.dtype == _HALF else array
        for name, array in arrays.items()
    }


def _track(blob: bytes, start: float, end: float, whole_start: float | None) -> Track:
    """A part of a track is stored with all of it, so that the cut can be undone."""
    track = Track(**_unpack(blob))
    if whole_start is None:
        return track
    first = min(int(track.times.searchsorted(start)), len(track.times) - 1)
    seen = slice(first, max(int(track.times.searchsorted(end)), first + 1))
    middles = track.speaking[:, :2].mean(axis=1)
    heard = (middles >= start) & (middles < end)
    return Track(
        track.times[seen], track.boxes[seen], track.speaking[heard], track.synchrony[heard]
    )


def _matrix(blobs: Sequence[bytes], dtype: np.dtype[Any] = _HALF) -> Floats:
    if not blobs:
        return np.empty((0, 0), np.float32)
    return np.frombuffer(b"".join(blobs), dtype).reshape(len(blobs), -1).astype(np.float32)


def _views(count: int, blob: bytes) -> Floats:
    return np.frombuffer(blob, _HALF).reshape(count, -1).astype(np.float32)


def _mean_view(count: int, blob: bytes) -> bytes:
    return blob if count == 1 else _views(count, blob).mean(axis=0).astype(_HALF).tobytes()


def add_row(db: Connection, media: int, content: Content, anchor: Anchor) -> int:
    """The id depends on the content and the place alone, so any scan gives the same one."""
    columns, speaker = anchors.to_columns(anchor), anchor.speaker
    seed = repr((*content, speaker, *(f"{c:.4f}" if isinstance(c, float) else c for c in columns)))
    for attempt in range(2**16):
        name = base64.b32encode(xxhash.xxh3_64_digest(seed.encode(), attempt))[:11].lower()
        added = db.execute(
            f"INSERT OR IGNORE INTO rows (id, media, speaker, kind, {anchors.COLUMNS})"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING n",
            (anchor.kind[0] + name.decode(), media, speaker, *columns),
        ).fetchone()
        if added:
            return int(added[0])
    raise AssertionError("65,536 rows in one place")


def add_faces(db: Connection, media: int, content: Content, faces: Iterable[Face]) -> list[int]:
    rows = []
    for face in faces:
        row = add_row(db, media, content, Anchor("face", face.span, face.box))
        db.execute(
            "INSERT INTO faces VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                row,
                float(face.score),
                float(face.sharpness),
                face.landmarks.astype(_SINGLE).tobytes(),
                len(face.vectors),
                face.vectors.astype(_HALF).tobytes(),
                face.track and _pack(face.track),
            ),
        )
        db.execute("INSERT INTO thumbnails VALUES (?, ?)", (row, face.thumbnail))
        inner.put_face(db, row, face.inner)
        rows.append(row)
    settings.advance(db, "observed")
    return rows


def add_turns(
    db: Connection, media: int, content: Content, turns: Iterable[Turn], speakers: int | None
) -> None:
    """`speakers` is the number that the user gave, if any."""
    for turn in turns:
        row = add_row(db, media, content, Anchor("voice", turn.span, None, int(turn.speaker)))
        if turn.channel is not None or turn.original is not None:
            sources = turn.channel, turn.original, row
            db.execute("UPDATE rows SET channel = ?, original = ? WHERE n = ?", sources)
    db.execute("UPDATE media SET speakers = ? WHERE id = ?", (speakers, media))


def put_speech(db: Connection, media: int, speech: Speech, voices: Mapping[int, Floats]) -> None:
    """`voices` has a vector for each speaker, whose turns are stored already."""
    db.execute("INSERT OR REPLACE INTO speech VALUES (?, ?)", (media, _pack(speech)))
    db.execute("DELETE FROM voices WHERE media = ?", (media,))
    db.executemany(
        "INSERT INTO voices VALUES (?, ?, ?)",
        ((media, int(n), vector.astype(_HALF).tobytes()) for n, vector in voices.items()),
    )
    inner.put_voices(db, media, speech)
    settings.advance(db, "observed")


def drop_inner_of_windows(db: Connection) -> None:
    for (media,) in db.execute("SELECT media FROM speech").fetchall():
        bare = replace(speech_of(db, media), inner=np.zeros((0, 0)))
        db.execute("UPDATE speech SET arrays = ? WHERE media = ?", (_pack(bare), media))


def drop_rows(db: Connection, rows: Iterable[int]) -> None:
    """The people who lose rows are dropped too, or else left for the linker to sum again."""
    gone = db.execute(
        "DELETE FROM rows WHERE n IN (SELECT value FROM json_each(?)) RETURNING person",
        (among(rows),),
    )
    for person in {person for (person,) in gone if person is not None}:
        if left := db.execute("SELECT media FROM rows WHERE person = ?", (person,)).fetchone():
            touch(db, left)
        else:
            db.execute("DELETE FROM people WHERE id = ?", (person,))
    settings.advance(db, "observed")


def drop_vectors(db: Connection) -> None:
    """Drop all that the models found. Rows stay, to pass their people on to the next scan's."""
    for table in ("faces", "speech", "voices"):
        db.execute(f"DELETE FROM {table}")
    db.execute("UPDATE media SET scanned = 0")
    settings.drop(db, "face_embedder", "voice_embedder", "fit", "joint model")
    settings.advance(db, "observed")


def has_vectors(db: Connection, kind: Kind) -> bool:
    table = "faces" if kind == "face" else "speech"
    return bool(db.execute(f"SELECT EXISTS (SELECT 1 FROM {table})").fetchone()[0])


def counts(db: Connection) -> dict[Kind, int]:
    """A voice is one speaker in one file."""
    both = "SELECT (SELECT count(*) FROM faces), (SELECT count(*) FROM voices)"
    return dict(zip(KINDS, db.execute(both).fetchone(), strict=True))


def scanned_media(db: Connection) -> list[int]:
    return [n for (n,) in db.execute("SELECT id FROM media WHERE scanned")]


def unscanned_media(db: Connection) -> list[int]:
    return [n for (n,) in db.execute("SELECT id FROM media WHERE NOT scanned")]


def cut_for_other_count(db: Connection, media: Iterable[int], speakers: int) -> list[int]:
    """Those of the media with speech whose turns were not cut for this number of speakers."""
    found = db.execute(
        "SELECT id FROM media JOIN speech ON media = id"
        " WHERE id IN (SELECT value FROM json_each(?)) AND speakers IS NOT ?",
        (among(media), speakers),
    )
    return [n for (n,) in found]


def faces_of(db: Connection, media: Iterable[int], dtype: DTypeLike = np.float32) -> StoredFaces:
    """`dtype` is that of the vectors. They are stored as float16, which so loses nothing."""
    found = db.execute(
        f"SELECT n, media, {anchors.COLUMNS}, score, sharpness, landmarks, views, vectors, track,"
        " whole_start FROM rows JOIN faces ON row = n"
        " WHERE media IN (SELECT value FROM json_each(?))",
        (among(media),),
    )
    parts, landmarks, vectors, tracks = [np.empty((0, 10))], bytearray(), bytearray(), {}
    # As Python's objects, a large catalog's faces would take five times the memory.
    while some := found.fetchmany(2**10):
        parts.append(np.array(list(zip(*some, strict=True))[:10], float).T)
        landmarks += b"".join([face[10] for face in some])
        vectors += b"".join([_mean_view(face[11], face[12]) for face in some])
        tracks.update({f[0]: _track(f[13], f[2], f[3], f[14]) for f in some if f[13]})
    numbers = np.vstack(parts)
    shape = (len(numbers), -1 if len(numbers) else 0)
    return StoredFaces(
        rows=numbers[:, 0].astype(int),
        media=numbers[:, 1].astype(int),
        spans=numbers[:, 2:4],
        boxes=numbers[:, 4:8],
        scores=numbers[:, 8],
        sharpness=numbers[:, 9],
        landmarks=np.frombuffer(landmarks, _SINGLE).reshape(-1, 5, 2),
        vectors=np.frombuffer(vectors, _HALF).reshape(shape).astype(dtype, copy=False),
        tracks=tracks,
    )


def vectors_of(
    db: Connection, kind: Kind, rows: Iterable[int] | None = None
) -> tuple[Ints, Floats]:
    """The rows and vectors of all faces or voices, or of some. A voice has one turn as its row."""
    if kind == "face":
        query = "SELECT row AS n, views, vectors FROM faces WHERE {}"
    else:
        query = (
            "SELECT n, 1, vector, max(end - start) FROM rows JOIN voices USING (media, speaker)"
            " WHERE {} GROUP BY media, speaker"
        )
    if rows is None:
        found = db.execute(query.format("1")).fetchall()
    else:
        wanted = "n IN (SELECT value FROM json_each(?))"
        found = db.execute(query.format(wanted), (among(rows),)).fetchall()
    numbers = np.fromiter((each[0] for each in found), int, len(found))
    return numbers, _matrix([_mean_view(each[1], each[2]) for each in found])


def rows_in_photos(db: Connection) -> list[int]:
    return [n for (n,) in db.execute("SELECT n FROM rows WHERE start IS NULL")]


def face_views(db: Connection, row: int) -> Floats:
    """All of one face's vectors."""
    return _views(*db.execute("SELECT views, vectors FROM faces WHERE row = ?", (row,)).fetchone())


def thumbnails_of(db: Connection, rows: Iterable[int]) -> dict[int, bytes]:
    wanted = "row IN (SELECT value FROM json_each(?))"
    return dict(db.execute(f"SELECT row, jpeg FROM thumbnails WHERE {wanted}", (among(rows),)))


def track_of(db: Connection, row: int) -> Track | None:
    found = db.execute(
        "SELECT track, start, end, whole_start FROM faces JOIN rows ON n = row WHERE row = ?",
        (row,),
    ).fetchone()
    return _track(*found) if found and found[0] else None


def put_scores(db: Connection, row: int, scored: Track) -> None:
    """Give a stored track the speaking scores of another look at it."""
    found = db.execute("SELECT track FROM faces WHERE row = ?", (row,)).fetchone()
    if found and found[0]:
        own = Track(**_unpack(found[0]))
        track = replace(own, speaking=scored.speaking, synchrony=scored.synchrony)
        db.execute("UPDATE faces SET track = ? WHERE row = ?", (_pack(track), row))


def speech_of(db: Connection, media: int) -> Speech:
    found = db.execute("SELECT arrays FROM speech WHERE media = ?", (media,)).fetchone()
    if found is None:
        return Speech(np.zeros((0, 2)), np.zeros((0, 2)), np.zeros((0, 0), np.float32))
    return Speech(**_unpack(found[0]))


def voices_of(db: Connection, media: Iterable[int]) -> dict[tuple[int, int], Floats]:
    """The vector of each media's each speaker."""
    found = db.execute(
        "SELECT media, speaker, vector FROM voices WHERE media IN (SELECT value FROM json_each(?))",
        (among(media),),
    )
    return {(n, speaker): _views(1, blob)[0] for n, speaker, blob in found}


def turns_of(db: Connection, media: Iterable[int]) -> list[tuple[int, int, Turn]]:
    """Each turn with its row and its media, in order of time within a media."""
    found = db.execute(
        "SELECT n, media, start, end, speaker, channel, original"
        " FROM rows JOIN voices USING (media, speaker)"
        " WHERE media IN (SELECT value FROM json_each(?)) ORDER BY media, start, end, speaker",
        (among(media),),
    )
    return [(row, n, Turn(Span(start, end), *rest)) for row, n, start, end, *rest in found]
