"""Speech packed into Whisper's windows without its silences, and the way back to a file's time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.span import Span
from castlist.core.text import Word
from castlist.media.audio import RATE
from castlist.words.features import SECONDS

_JOINT = 0.3
"""Seconds of silence after each clip."""
_PAUSE = RATE // 5
_LONGEST_WORD = 1.2


class Clip(NamedTuple):
    """Unbroken sound. `source` numbers the file that it is from."""

    source: int
    start: float
    samples: Floats

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.samples) / RATE)

    def part(self, span: Span) -> "Clip":
        first, stop = (max(round((time - self.start) * RATE), 0) for time in span)
        return Clip(self.source, self.start + first / RATE, self.samples[first:stop])


class Window:
    def __init__(self, clips: Sequence[Clip]) -> None:
        self.clips = clips
        lengths = np.array([clip.span.duration for clip in clips])
        ends = np.cumsum(lengths + _JOINT) - _JOINT
        self._places = np.column_stack([ends - lengths, ends])

    def samples(self) -> Floats:
        joint = np.zeros(round(_JOINT * RATE), np.float32)
        return np.concatenate([part for clip in self.clips for part in (clip.samples, joint)])

    def placed(self, words: Iterable[Word]) -> Iterator[tuple[Clip, list[Word]]]:
        """Each clip that has words, and those with their times in its file."""
        for index, own in groupby(words, self._clip_of):
            clip, (first, last) = self.clips[index], self._places[index]
            moved = []
            for word in own:
                times = np.clip(_shortened(word.span), first, last) - first + clip.start
                moved.append(word._replace(span=Span(*times.round(2).tolist())))
            yield clip, moved

    def _clip_of(self, word: Word) -> int:
        """The one that it overlaps most, or else is nearest to."""
        (starts, ends), (start, end) = self._places.T, _shortened(word.span)
        return int((np.minimum(ends, end) - np.maximum(starts, start)).argmax())


def _shortened(span: Span) -> Span:
    """A word's start reaches back over a pause, or over speech that was passed over."""
    return Span(max(span.start, span.end - _LONGEST_WORD), span.end)


def _quietest(clip: Clip, earliest: float, latest: float) -> float:
    """The middle of the quietest moment between two times from the clip's start."""
    energy = np.cumsum(
        clip.samples[round(earliest * RATE) : round(latest * RATE)] ** 2, dtype=float
    )
    at = int((energy[_PAUSE:] - energy[:-_PAUSE]).argmin())
    return clip.start + earliest + (at + _PAUSE / 2) / RATE


def pack(clips: Iterable[Clip], seconds: int = SECONDS) -> Iterator[Window]:
    """In order. A clip is cut only where it would leave a third of a window empty."""
    held: list[Clip] = []
    room = longest = seconds - 1.0
    for clip in clips:
        while clip.span.duration > room:
            if room > longest / 3:
                cut = _quietest(clip, room - longest / 4, room)
                held.append(clip.part(Span(clip.start, cut)))
                clip = clip.part(Span(cut, clip.span.end))
            yield Window(held)
            held, room = [], longest
        held.append(clip)
        room -= clip.span.duration + _JOINT
    if held:
        yield Window(held)
