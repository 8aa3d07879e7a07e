"""A stretch of time in a video or a recording."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """Start and end in seconds, as a player shows them."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: "Span") -> float:
        """The seconds that both spans cover."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


def union(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """The time that the spans cover, in order, with pauses of up to `gap` seconds closed."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start - merged[-1].end <= gap:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def clock(seconds: float) -> str:
    """A time as a player shows it: `1:05`, or `1:02:05` from an hour on."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
