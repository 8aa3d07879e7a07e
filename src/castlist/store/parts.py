"""Making a media's turns and tracks what its mends say.

A mended row keeps the span that the scan found, so the rows can be made again from any mends.
"""

from collections import defaultdict

from castlist.core.anchor import Anchor, Places
from castlist.core.mends import Mend, mended
from castlist.core.observations import Face
from castlist.core.span import Span
from castlist.store import anchors, decisions, inner, mends, observations, settings
from castlist.store.database import Connection
from castlist.store.files import Content

_REMNANT = 1.0
"""Seconds. Less beside a forgotten or confirmed part is its own end, which a rescan has moved."""
_COPIED = "person, name, confidence, confirmed, ignored, typical, evidence, channel, original"


def remake(db: Connection, media: int, content: Content) -> list[int]:
    """Returns the rows that are new. Each starts as a copy of the row that had most of its time."""
    wanted = mends.mends_on(db, [media]).get(media, [])
    erased = [
        Mend(0, "trimmed", anchor) for anchor in decisions.forgotten_in(db, content) if anchor.span
    ]
    found = db.execute(
        f"SELECT n, speaker, whole_start, whole_end, kind, {anchors.COLUMNS} FROM rows"
        " WHERE media = ? AND start IS NOT NULL ORDER BY n",
        (media,),
    )
    wholes: defaultdict[Anchor, dict[Anchor, int]] = defaultdict(dict)
    for row, speaker, start, end, *columns in found.fetchall():
        anchor = anchors.from_columns(*columns, speaker=speaker)
        whole = anchor if start is None else anchor._replace(span=Span(start, end))
        wholes[whole][anchor] = row
    new, gone = list[int](), list[int]()
    for whole, rows in wholes.items():
        if (parts := mended(whole, wanted)) == [*rows] == [whole]:
            continue
        parts = [kept for part in parts for kept in _unforgotten(part, erased)]
        for part in (part for part in parts if part not in rows):
            source = rows[max(rows, key=lambda old: _shared(old, part))]
            new.append(observations.add_row(db, media, content, part))
            _copy(db, source, new[-1], None if part == whole else whole.span)
        gone += [row for anchor, row in rows.items() if anchor not in parts]
    if new or gone:
        observations.drop_rows(db, gone)
    return new


def keep_confirmed_ends(db: Connection, media: int, content: Content) -> None:
    """Cut new turns where a confirmed one began or ended, or its name would cover other speech.

    Each cut belongs to the decision that confirmed the turn, and is undone with it.
    """
    now = anchors.row_anchors(db, [media])[media]
    places = Places(now)
    spans = {row: anchor.span for row, anchor in now.items() if anchor.span}
    cuts = {
        (time, now[row].speaker): claim.decision
        for claim in reversed(decisions.claims_on(db, [media]))
        if claim.verb == "is" and claim.anchor.kind == "voice" and (span := claim.anchor.span)
        for row in places.meant_by(claim.anchor)
        for time, beyond in zip(
            span, (span.start - spans[row].start, spans[row].end - span.end), strict=True
        )
        if beyond >= _REMNANT
    }
    for (time, speaker), decision in cuts.items():
        place = Anchor("voice", Span(time, time), None, speaker)
        mends.add_mend(db, content.identity, Mend(decision, "cut", place))
    if cuts:
        remake(db, media, content)


def _unforgotten(part: Anchor, erased: list[Mend]) -> list[Anchor]:
    left = mended(part, erased)
    return left if left == [part] else [each for each in left if _shared(each, each) >= _REMNANT]


def _shared(one: Anchor, two: Anchor) -> float:
    return one.span.overlap(two.span) if one.span and two.span else 0


def _copy(db: Connection, source: int, row: int, whole: Span | None) -> None:
    db.execute(
        f"UPDATE rows SET ({_COPIED}) = (SELECT {_COPIED} FROM rows WHERE n = ?),"
        " whole_start = ?, whole_end = ? WHERE n = ?",
        (source, *(whole or (None, None)), row),
    )
    db.execute(
        "INSERT INTO faces SELECT ?, score, sharpness, landmarks, views, vectors, track"
        " FROM faces WHERE row = ?",
        (row, source),
    )
    db.execute("INSERT INTO thumbnails SELECT ?, jpeg FROM thumbnails WHERE row = ?", (row, source))
    inner.copy_face(db, source, row)


def mended_tracks(db: Connection, media: int) -> list[int]:
    found = db.execute(
        "SELECT n FROM rows JOIN faces ON row = n WHERE media = ? AND whole_start IS NOT NULL",
        (media,),
    )
    return [n for (n,) in found]


def put_look(db: Connection, row: int, face: Face) -> None:
    """Give a part of a track the vectors and the thumbnail of its own frames."""
    db.execute(
        "UPDATE faces SET views = ?, vectors = ? WHERE row = ?",
        (len(face.vectors), face.vectors.astype("<f2").tobytes(), row),
    )
    db.execute("UPDATE thumbnails SET jpeg = ? WHERE row = ?", (face.thumbnail, row))
    inner.put_face(db, row, face.inner)
    settings.advance(db, "observed")
