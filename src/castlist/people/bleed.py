"""One person's microphone has only their turns, but its words and its transcript are everybody's.

What the others say is its bleed, which the other files of its event have the turns of.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from castlist.core.proposals import Row
from castlist.core.span import Span, covered, outside
from castlist.core.text import SPOKEN_SOURCES, Mention
from castlist.store import events, observations, proposals, queries
from castlist.store.database import Connection


def rows_with_bleed(db: Connection, media: int, min_confidence: float) -> list[Row]:
    """A file's rows, and in its own time the turns that only other files of its event have."""

    def rows_in(member: int) -> list[Row]:
        return list(queries.rows(db, proposals.rows_in(db, [member]), min_confidence).values())

    def turns(rows: Sequence[Row]) -> Iterator[tuple[Span, Row]]:
        return ((row.span, row) for row in rows if row.kind == "voice" and row.span)

    rows = rows_in(media)
    for other, clock in events.members(db, media).items():
        if other != media and (theirs := [(clock.span(s), r) for s, r in turns(rows_in(other))]):
            known = covered(np.array([span for span, _ in theirs]), (s for s, _ in turns(rows)))
            rows += [
                replace(row, start=span.start, end=span.end)
                for (span, row), shared in zip(theirs, known, strict=True)
                if shared < span.duration / 2
            ]
    return rows


def without_bleed(
    db: Connection, mentions: Mapping[int, list[Mention]]
) -> dict[int, list[Mention]]:
    """By media, less the names in others' lines, which would go to the only voice near them."""
    kept = dict(mentions)
    for media in events.accompanied(db) & mentions.keys():
        said = [m for m in mentions[media] if m.source in SPOKEN_SOURCES and m.span]
        if not said:
            continue
        clocks = events.members(db, media)
        turns = [(n, clocks[n].span(turn.span)) for _, n, turn in observations.turns_of(db, clocks)]
        own = [span for n, span in turns if n == media]
        bleed = outside((span for n, span in turns if n != media), own)
        spans = np.array([mention.span for mention in said])
        is_bleed = covered(spans, bleed) > covered(spans, own)
        gone = {mention for mention, bled in zip(said, is_bleed, strict=True) if bled}
        kept[media] = [mention for mention in mentions[media] if mention not in gone]
    return kept
