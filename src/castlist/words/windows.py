"""Speech packed into Whisper's windows without its silences, and the way back to a file's time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.span import Span
from castlist.core.text import Word
from castlist.core.words import ends_sentence
from castlist.media.audio import RATE
from castlist.words.features import SECONDS

_JOINT = 0.3
"""Seconds of silence after each clip."""
_PAUSE = RATE // 5
_LONGEST_WORD, _A_LETTER = 1.2, 0.12
"""Seconds. A word that seems to be longer gets so many for each of its letters."""
_OVER_SPEECH = 2.0
"""Seconds, which are more than a word and the longest pause in a window."""
_OPENING_WORDS = 2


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

    def placed(self, words: Sequence[Word]) -> Iterator[tuple[Clip, list[Word]]]:
        """Each clip that has words, and those with their times in its file."""
        for index, own in groupby(_shortened(words), self._clip_of):
            clip, (first, last) = self.clips[index], self._places[index]
            moved = []
            for word in own:
                times = np.clip(word.span, first, last) - first + clip.start
                moved.append(word._replace(span=Span(*times.round(2).tolist())))
            yield clip, moved

    def _clip_of(self, word: Word) -> int:
        """The one that it overlaps most, or else is nearest to."""
        (starts, ends), (start, end) = self._places.T, word.span
        return int((np.minimum(ends, end) - np.maximum(starts, start)).argmax())


def _shortened(words: Sequence[Word]) -> list[Word]:
    """A word's start reaches back over a pause, or over speech that was passed over.

    Then a sentence's first words lie in that speech too, which may be somebody else's, as in
    `My` 3.8-5.6 s, `name` 5.6-8.0 s, `is` 8.0-8.3 s. They are moved up to the rest, and
    again if another such word soon follows.
    """
    moved = list(words)

    def end_at(index: int, end: float) -> None:
        text, span, _ = words[index]
        length = min(_A_LETTER * len(text), span.duration, _LONGEST_WORD)
        moved[index] = words[index]._replace(span=Span(end - length, end))

    first = unsure = 0  # the sentence's first word, and the first that was not moved up
    for index, word in enumerate(words):
        if word.span.duration > _LONGEST_WORD:
            end_at(index, word.span.end)
            longest = max(each.span.duration for each in words[first : index + 1])
            if longest > _OVER_SPEECH and index - unsure <= _OPENING_WORDS:
                for before in reversed(range(first, index)):
                    end_at(before, moved[before + 1].span.start)
                unsure = index + 1
        if ends_sentence(word.text.strip()):
            first = unsure = index + 1
    return moved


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
