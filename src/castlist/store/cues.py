"""A recording's cues, by the file or the manifest that they came from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from castlist.store import files, texts
from castlist.store.database import Connection, among

Track: TypeAlias = list[tuple[int, texts.Reading]]
"""The cues from one place, each with its text's id, in the order in which they were read."""


def tracks_of(db: Connection, media: int) -> list[Track]:
    """A manifest's transcript, then each copy's own, and then what was heard."""
    found = db.execute(
        "SELECT id, file, origin FROM texts WHERE media = ?"
        " ORDER BY file IS NULL, origin IS NULL, file, id",
        (media,),
    )
    readings, grouped = dict(texts.numbered_readings(db, media)), defaultdict(list)
    for number, *place in found.fetchall():
        if readings[number].text.source in ("subtitle", "unplaced", "heard"):
            grouped[tuple(place)].append((number, readings[number]))
    return list(grouped.values())


def unchecked(db: Connection) -> list[int]:
    """The media with cues that wait for a place or for proof, or that have changed."""
    waiting = "SELECT DISTINCT media FROM texts WHERE json_extract(text, '$.source') = 'unplaced'"
    waiting += " OR json_extract(text, '$.unmatched')"
    changed = "SELECT id FROM media WHERE NOT linked AND scanned AND kind != 'photo' AND EXISTS ("
    changed += f"SELECT 1 FROM texts WHERE media = media.id AND {texts.IS_CUE})"
    return sorted({n for query in (waiting, changed) for (n,) in db.execute(query)})


def replace_cues(
    db: Connection, media: int, old: Sequence[int], new: Iterable[texts.Reading]
) -> None:
    """The new ones are from the same place as the first of the old."""
    place = db.execute("SELECT file, origin FROM texts WHERE id = ?", (old[0],)).fetchone()
    db.execute("DELETE FROM texts WHERE id IN (SELECT value FROM json_each(?))", (among(old),))
    texts.add_texts(db, media, place[0], new, place[1] and files.to_path(place[1]))
    files.touch(db, [media])
