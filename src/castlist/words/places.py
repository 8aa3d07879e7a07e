"""Which stretches of a recording to hear: where names are said, and how much at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

import numpy as np

from castlist.core.observations import Turn
from castlist.core.span import Span, seconds, union, within

_OPENING, _CLOSING = 30.0, 10.0
_BEFORE, _OWN, _AFTER = 10.0, 12.0, 5.0
"""Seconds of speech around a turn: who hands over, who introduces themselves, and who thanks."""
_FIRST_TURNS = 2
_LEAST_TURN = 1.0
"""A shorter turn is a `yes`, and is not counted among a voice's first."""
_ALLOWANCE, _SHARE = 120.0, 0.08
"""No further stretch is added past so many seconds and this share of the speech."""
_REACH = 4.0
"""How far a stretch grows to end in a pause."""


class _Clock:
    """Time that runs only while somebody speaks, so that a silent leader counts for nothing."""

    def __init__(self, speech: Sequence[Span]) -> None:
        self._edges = np.ravel(speech)
        steps = np.diff(self._edges, prepend=self._edges[0]) * (np.arange(len(self._edges)) % 2)
        self._spoken = np.cumsum(steps)

    def around(self, time: float, before: float, after: float) -> Span:
        at = np.interp(time, self._edges, self._spoken)
        start, end = np.interp([at - before, at + after], self._spoken, self._edges).tolist()
        return Span(self._in_pause(start, -1), self._in_pause(end, 1))

    def _in_pause(self, time: float, way: int) -> float:
        away = (self._edges[int(way > 0) :: 2] - time) * way
        near = away[(away >= 0) & (away <= _REACH)]
        return time + way * float(near.min()) if len(near) else time


def where_names_are_said(
    speech: Sequence[Span], turns: Sequence[Turn], unnamed: Set[int]
) -> list[Span]:
    """The speech at a recording's two ends, and around the first turns of `unnamed` speakers."""
    if not (speech and unnamed):
        return []
    clock, own = _Clock(speech), defaultdict[int, list[Span]](list)
    for turn in turns:
        own[turn.speaker].append(turn.span)
    chosen = [clock.around(0, 0, _OPENING), clock.around(speech[-1].end, _CLOSING, 0)]
    allowed = _ALLOWANCE + _SHARE * seconds(speech)
    for rank in range(_FIRST_TURNS):
        for speaker in sorted(unnamed, key=lambda each: (-seconds(own[each]), each)):
            real = [span for span in own[speaker] if span.duration >= _LEAST_TURN]
            if rank < len(real) and seconds(within(speech, chosen)) < allowed:
                chosen.append(clock.around(real[rank].start, _BEFORE, _OWN))
                chosen.append(clock.around(real[rank].end, 1, _AFTER))
    return within(speech, union(chosen, _REACH))


def equal_portions(speech: Sequence[Span], count: int) -> list[list[Span]]:
    """So many consecutive parts with about as much speech each, for workers to end together."""
    share = seconds(speech) / count
    pieces = [piece for span in speech for part in portions([span], share) for piece in part]
    lengths = np.array([piece.duration for piece in pieces])
    owners = (np.cumsum(lengths) - lengths / 2) // share
    return [[pieces[at] for at in np.flatnonzero(owners == n)] for n in np.unique(owners)]


def portions(speech: Sequence[Span], most: float) -> Iterator[list[Span]]:
    """Consecutive parts with up to `most` seconds of speech, which end in a pause if they can."""
    part, room = list[Span](), most
    for span in speech:
        if span.duration > room and room < most / 4:
            yield part
            part, room = [], most
        while span.duration > room:
            yield [*part, Span(span.start, span.start + room)]
            part, room, span = [], most, Span(span.start + room, span.end)
        part.append(span)
        room -= span.duration
    if part:
        yield part
