"""Whether a timed transcript is that of this sound: by its times, and by a sample of its words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

import numpy as np

from castlist.core.observations import Turn
from castlist.core.span import Span, clock, covered, outside, seconds, union, within
from castlist.core.text import Text, Word
from castlist.core.words import LETTERS_A_SECOND, bare, tokens
from castlist.scan.transcripts.timing import keeps_time
from castlist.words.places import portions

_AGREES, _DISAGREES = 0.5, 0.2
"""Bounds on `agreement`: see docs/transcripts.md for how right and wrong transcripts score."""
_A_TURN = 0.05
"""A few turns may agree by chance, so they need an agreement of 1, less this for each."""
_TELLING = 2.0
"""Seconds that a second label and a second voice must have for their agreement to be judged."""
_SOME_SPEECH = 10.0
"""Seconds of words past the end, or over silence, that a few stray cues do not reach."""
_SPARSE, _LONG = 0.2, 60.0
"""A log has under this share of the words. With labels, it takes this many seconds to tell."""
_CONVINCING = 20
"""Turns. Wrong transcripts with up to 17 have agreed with the voices by chance."""
_BY_CHANCE = 20.0
"""The odds that fewer are worth: most of a recording's own agree, and up to 3% of others."""
_SURE = 12
"""Words that must be heard, and written, before the lack of a match says anything."""
_MATCHING = 0.25
"""The share of a sample's word pairs that its own transcript has. Others have about a tenth."""
_SAME_LANGUAGE, _OTHER_LANGUAGE, _WORDY = 0.3, 0.15, 100
"""Shares of a sample's words that a text has. One in their language has over the second, if it
is so many words long."""
_NEAR = 5.0
_SAMPLE = 12.0
"""Seconds of speech. Two samples fill one of the recogniser's windows."""


class Doubt(NamedTuple):
    """With a `cause`, the transcript is wrong unless its words are heard. Without, it may be."""

    cause: str | None


def doubt(
    cues: Sequence[Text],
    turns: Sequence[Turn],
    length: float,
    names: bool,
    regions: Sequence[Span] = (),
) -> Doubt | None:
    """`names` says whether the cues name anybody, and `regions` are the speech without its pauses.

    Times come first, as words may be translated.
    """
    spans = np.array([cue.span for cue in cues], float)
    spoken = np.array([len(cue.text) / LETTERS_A_SECOND for cue in cues])
    speech, shared = union(turn.span for turn in turns), agreement(cues, turns)
    changes = len([*groupby(cue.speaker for cue in cues if cue.speaker)])
    has_words = sum(len(tokens(cue.text)) for cue in cues) >= _SURE
    if not speech:
        return None
    agrees = (shared or 0) >= max(_AGREES, 1 - _A_TURN * changes)
    is_proven = keeps_time(cues, turns, regions, _BY_CHANCE if agrees else 1)
    unproven = Doubt(None) if names and has_words and not is_proven else None
    if agrees:
        return unproven if changes < _CONVINCING else None
    weights = spoken if spoken.any() else np.diff(spans)[:, 0]
    past, silent = spans[:, 0] > length, covered(spans, speech) == 0
    if weights[past].sum() > max(weights.sum() / 4, _SOME_SPEECH):
        return Doubt(f"it runs to {clock(spans.max())}, and the recording to {clock(length)}")
    if weights[silent].sum() > max(weights.sum() * 0.7, _SOME_SPEECH):
        return Doubt("most of its words fall where nobody speaks")
    if shared is not None and shared < _DISAGREES:
        return Doubt("its speakers do not change where the voices do")
    during = seconds(within(speech, [Span(spans.min(), spans.max())]))
    is_telling = during > (_LONG if any(cue.speaker for cue in cues) else _SOME_SPEECH)
    if all(cue.rough for cue in cues) and is_telling and spoken.sum() < _SPARSE * during:
        return Doubt("it has far fewer words than are spoken, as a log has")
    return unproven


def agreement(cues: Sequence[Text], turns: Sequence[Turn]) -> float | None:
    """Goodman and Kruskal's tau, of labels on voices or the reverse, whichever is greater.

    It is 0 by chance, and 1 where one tells the other, though somebody has two of either.
    """
    labelled, voices = defaultdict(list), defaultdict(list)
    for cue in cues:
        if cue.speaker and cue.span:
            labelled[cue.speaker].append(cue.span)
    for turn in turns:
        voices[turn.speaker].append(turn.span)
    if len(labelled) < 2 or len(voices) < 2:
        return None
    own, heard = (_alone(list(each.values())) for each in (labelled, voices))
    rows = (np.array(spans).reshape(-1, 2) for spans in own)
    time = np.array([[covered(spans, voice).sum() for voice in heard] for spans in rows])
    if min(np.sort(time.sum(axis))[-2] for axis in (0, 1)) < _TELLING:
        return None

    def tau(joint: np.ndarray) -> float:
        chance = (joint.sum(0) ** 2).sum()
        given = (joint**2 / np.maximum(joint.sum(1, keepdims=True), 1e-12)).sum()
        return float((given - chance) / (1 - chance))

    return max(tau(time / time.sum()), tau(time.T / time.sum()))


def _alone(speakers: Sequence[list[Span]]) -> list[list[Span]]:
    """Each one's time without that in which another speaks too."""
    spans = sorted(span for own in speakers for span in union(own))
    reached = accumulate((span.end for span in spans), max)
    twice = [
        Span(s.start, min(s.end, end))
        for s, end in zip(spans[1:], reached, strict=False)
        if s.start < end
    ]
    return [outside(own, twice) for own in speakers]


def samples_of(speech: Sequence[Span], cues: Sequence[Text] = ()) -> list[list[Span]]:
    """The first speech and some from the middle: during any `cues`, which may be an excerpt."""
    spans = union(cue.span for cue in cues if cue.span and cue.text)
    parts = list(portions(within(speech, spans) if cues else speech, _SAMPLE))
    return [parts[at] for at in sorted({0, len(parts) // 2})] if parts else []


def where_said(
    cues: Sequence[Text], samples: Sequence[Sequence[Word]]
) -> Literal["in place", "elsewhere", "nowhere", "unmatched", "unclear"]:
    """Where a transcript has the words that were heard in some samples of the sound.

    It is unclear where the recogniser was unsure, or plainly heard another language. It is
    unmatched where the transcript may be either a translation or another recording's.
    """
    written = [[*map(bare, tokens(cue.text))] for cue in cues]
    everything, found = [word for own in written for word in own], []
    for sample in filter(None, samples):
        heard = [bare(word.text) for word in sample]
        near = Span(sample[0].span.start - _NEAR, sample[-1].span.end + _NEAR)
        is_near = (cue.span and cue.span.overlap(near) for cue in cues)
        there = [word for own, at in zip(written, is_near, strict=True) if at for word in own]
        found.append(
            (_share(heard, there, 2) >= _MATCHING, _share(heard, everything, 3) >= _MATCHING)
        )
    if any(anywhere and not there for there, anywhere in found):
        return "elsewhere"
    if any(there for there, _ in found):
        return "in place"
    words = [word for sample in samples for word in sample]
    if len(words) < _SURE or np.mean([word.probability for word in words]) < 0.7:
        return "unclear"
    common = _share([bare(word.text) for word in words], everything, 1)
    if common >= _SAME_LANGUAGE:
        return "nowhere"
    return "unclear" if common < _OTHER_LANGUAGE and len(everything) >= _WORDY else "unmatched"


def _share(heard: Sequence[str], written: Sequence[str], size: int) -> float:
    """Of the heard runs of so many words, those that are written too."""
    runs, known = (
        {*zip(*(each[n:] for n in range(size)), strict=False)} for each in (heard, written)
    )
    return len(runs & known) / max(len(runs), 3)
