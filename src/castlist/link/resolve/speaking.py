"""Which face a voice comes from, on the evidence of every file in which both are found."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from math import exp, log
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Ints
from castlist.core.span import Span, union
from castlist.link.collection import Collection
from castlist.link.constraints import on_screen_together
from castlist.link.timeline import Timeline, seconds

_UNSEEN = -1.0
"""The log-odds that a voice is that of a face shown all the while, before watching its mouth."""
_ONE_SHOT = -4.0
"""The most that one shot can say against: the turn under it may be somebody else's."""
_ONE_FILE = 8.0
"""The most that one file can say. Its errors do not average out, as they share a cause."""
_MISGROUPED = 0.2
"""The chance that a file's face or voice is not really its look's, so that it says nothing."""
_SPEAKS = 1.0
"""Above this a mouth is seen to speak the sound, and below its negative not to."""
_VOICE_OVER = 4.0
"""The weight of how seldom a voice is seen spoken in other files."""
_COMPANY, _MOST_COMPANY = 0.7, 2.0
"""The log-odds for each further file with both the face and the voice, and for all."""
_SILENT = -2.0
"""Below this a face is not taken to be speaking, though the voice is its owner's."""
_SLACK = 1.0
"""Seconds. A track's speaking scores are on a grid, and so run a little past its ends."""


class Concurrence(NamedTuple):
    """A track on screen while a voice is heard. Both are numbered as units."""

    track: int
    voice: int
    spans: list[Span]
    lips: float
    """The log likelihood ratio that it is the one speaking, and not another on screen."""


class Join(NamedTuple):
    """The log-odds that a face's look and a voice's are one person, and the best place to check."""

    log_odds: float
    face: int
    voice: int
    concurrence: Concurrence
    files: int


def find_concurrences(
    collection: Collection, timelines: Mapping[int, Timeline]
) -> list[Concurrence]:
    faces = collection.faces
    beside = defaultdict(list)
    for one, two in np.transpose(on_screen_together(faces.file, faces.spans)).tolist():
        beside[one].append(two)
        beside[two].append(one)
    concurrences = []
    for timeline in timelines.values():
        for track in timeline.tracks.tolist():
            for voice, spans in timeline.heard(timeline.span(track)).items():
                lips = timeline.lips(track, spans)
                if lips > 0:
                    lips -= _best_rival(timeline, beside[track], spans)
                concurrences.append(Concurrence(track, len(faces.file) + voice, spans, lips))
    return concurrences


def _best_rival(timeline: Timeline, others: list[int], spans: list[Span]) -> float:
    """A track that lasts for hours has thousands of turns and rivals, and each rival meets few."""
    ends, best = list(accumulate((span.end for span in spans), max)), 0.0
    for other in others:
        start, end = timeline.span(other)
        first = bisect_left(ends, start - _SLACK)
        last = bisect_left(spans, end + _SLACK, key=lambda span: span.start)
        best = max(best, timeline.lips(other, spans[first:last]))
    return best


@dataclass
class _Heard:
    """One voice in one file: when any face is on screen, and its concurrences by look."""

    spans: list[Span] = field(default_factory=list)
    faces: defaultdict[int, list[Concurrence]] = field(default_factory=lambda: defaultdict(list))

    def lips(self, face: int) -> float:
        return min(
            sum(max(concurrence.lips, _ONE_SHOT) for concurrence in self.faces[face]), _ONE_FILE
        )


def find_joins(concurrences: list[Concurrence], look: Ints) -> list[Join]:
    """The joins that no mouth denies, the strongest first. `look` is each unit's."""
    voices: defaultdict[int, defaultdict[int, _Heard]] = defaultdict(lambda: defaultdict(_Heard))
    for concurrence in concurrences:
        heard = voices[int(look[concurrence.voice])][concurrence.voice]
        heard.spans += concurrence.spans
        heard.faces[int(look[concurrence.track])].append(concurrence)
    joins = [join for voice, files in voices.items() for join in _joins(voice, [*files.values()])]
    return sorted(joins, key=lambda join: (-join.log_odds, -join.concurrence.lips))


def _joins(voice: int, files: list[_Heard]) -> Iterator[Join]:
    shown = sum(seconds(union(heard.spans)) for heard in files)
    likeliest = np.array([max(map(heard.lips, heard.faces)) for heard in files])
    spoken, unspoken = likeliest > _SPEAKS, likeliest < -_SPEAKS
    with_face = defaultdict(list)
    for number, heard in enumerate(files):
        for face in heard.faces:
            with_face[face].append(number)
    for face, own in with_face.items():
        by_file = [files[number].lips(face) for number in own]
        lips = sum(log(_MISGROUPED + (1 - _MISGROUPED) * exp(each)) for each in by_file)
        if lips <= _SILENT:
            continue
        seen = [concurrence for number in own for concurrence in files[number].faces[face]]
        share = sum(seconds(concurrence.spans) for concurrence in seen) / shown
        log_odds = _UNSEEN + lips + 0.25 * log(min(share, 1))
        # A voice that elsewhere only runs over faces that do not speak it is a voice-over.
        on, off = (int(which.sum() - which[own].sum()) for which in (spoken, unspoken))
        log_odds += _VOICE_OVER * log(min((2 * on + 1) / (on + off + 0.5), 1))
        # Company counts for a little, and only once the mouth has been seen to speak.
        if max(by_file) > _SPEAKS:
            company = sum(each > -_SPEAKS for each in by_file) - 1
            log_odds += min(_COMPANY * company, _MOST_COMPANY)
        yield Join(log_odds, face, voice, max(seen, key=lambda each: each.lips), len(own))


def speaking_spans(concurrences: list[Concurrence], groups: Ints) -> dict[int, list[Span]]:
    """When each track is heard: its own person's voice is, and its mouth does not deny it."""
    speaking: defaultdict[int, list[Span]] = defaultdict(list)
    for track, voice, spans, lips in concurrences:
        if groups[track] == groups[voice] and lips > _SILENT:
            speaking[track] += spans
    return {track: union(spans) for track, spans in speaking.items()}
