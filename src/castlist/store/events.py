"""Which recordings are of one event, and how each one's time runs on the event's.

A recording has a row once it has been compared with the others, even if it is alone.
"""

from collections.abc import Mapping

from castlist.core.clock import Clock
from castlist.store.database import Connection

_KEPT = "SELECT media FROM files WHERE NOT deleted"
"""A file that was transcoded and then deleted is no second recording of anything."""


def members(db: Connection, media: int) -> dict[int, Clock]:
    """The media and the others of its event, each with the clock from its time to the media's."""
    found = db.execute(
        "SELECT media, shift, rate FROM events"
        " WHERE event = (SELECT event FROM events WHERE media = ?)",
        (media,),
    )
    clocks = {n: Clock(shift, rate) for n, shift, rate in found} or {media: Clock()}
    return {n: clock.then(clocks[media].back) for n, clock in clocks.items()}


def accompanied(db: Connection) -> set[int]:
    """The media whose turns were cut together with another's."""
    return {n for (n,) in db.execute("SELECT media FROM events WHERE settled_among > 1")}


def put(db: Connection, clocks: Mapping[int, Clock], settled: bool = False) -> None:
    """Make these one event. It is `settled` once their turns have been cut as such."""
    db.executemany(
        "INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?, ?)",
        ((n, min(clocks), *clock, len(clocks) * settled) for n, clock in clocks.items()),
    )


def unsettle(db: Connection, media: int) -> None:
    """Its turns have been cut without the others'. One that is alone will be compared again."""
    db.execute("DELETE FROM events WHERE media = ? AND settled_among = 1", (media,))
    db.execute("UPDATE events SET settled_among = 0 WHERE media = ?", (media,))


def unsettled(db: Connection) -> list[int]:
    """A member of each event that has gained, lost or changed one since its turns were cut."""
    found = db.execute(
        "SELECT min(media) FROM events GROUP BY event"
        " HAVING min(settled_among) != count(*) OR max(settled_among) != count(*)"
    )
    return [n for (n,) in found]


def uncompared(db: Connection) -> list[int]:
    """The longest first, in an order that depends on their content alone."""
    found = db.execute(
        "SELECT id FROM media WHERE kind != 'photo' AND scanned"
        " AND id NOT IN (SELECT media FROM events) ORDER BY duration DESC, identity"
    )
    return [n for (n,) in found]


def speaking(db: Connection, least: float) -> dict[int, str]:
    """The kind of each media that has at least these seconds of turns, and is not deleted."""
    found = db.execute(
        "SELECT media, media.kind FROM rows JOIN media ON media.id = media"
        f" WHERE rows.kind = 'voice' AND media IN ({_KEPT})"
        " GROUP BY media HAVING total(end - start) >= ?",
        (least,),
    )
    return dict(found)


def timecoded(db: Connection) -> dict[int, bool]:
    """For each media that has a timecode, whether it has voices."""
    found = db.execute(
        "SELECT id, EXISTS (SELECT 1 FROM voices WHERE media = id) FROM media"
        f" WHERE timecode IS NOT NULL AND scanned AND id IN ({_KEPT})"
    )
    return {n: bool(heard) for n, heard in found}


def count_given(db: Connection, media: int) -> int | None:
    """The number of speakers that the user gave."""
    (count,) = db.execute("SELECT speakers FROM media WHERE id = ?", (media,)).fetchone()
    return None if count is None else int(count)
