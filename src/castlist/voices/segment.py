"""Where the speaker changes, and where two speak at once, by the segmentation model.

The model hears some seconds at a time, and tells up to three *local* speakers apart in them. Who
they are is left to the voice vectors. Passages do not overlap and silence is skipped: hearing each
second twice gave the same error on meetings.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.span import Span, covered
from castlist.models.folder import Models

_LEAD = 0.5  # seconds heard before a passage's first speech
_WORDS, _ROOM_FOR_TWO = 0.55, 2.0  # seconds of speech: of one alone, and in a short clip


@dataclass(frozen=True)
class Segmenter:
    """The segmenter's `preprocessing` table. Its classes are nobody, each speaker, each pair."""

    rate: Literal[16000]
    samples: int
    step: int
    speakers: int
    speech: float
    missed: float
    overlap: float

    def powerset(self) -> Floats:
        """[classes, speakers] 1 where the class has the speaker."""
        everyone = range(self.speakers)
        classes = [chosen for size in range(3) for chosen in combinations(everyone, size)]
        return np.array([[speaker in chosen for speaker in everyone] for chosen in classes], float)


def find_segments(models: Models, samples: Floats, regions: Floats) -> Floats:
    """`Speech.segments` for these samples. `regions` are the detector's, in seconds.

    A clip shorter than one passage has none unless two people are heard in it, since there the
    model drops a part of one person's speech.
    """
    segmenter = models.preprocessing("speaker_segmenter", Segmenter)
    found: list[Floats] = [np.zeros((0, 4))]
    rate, done = segmenter.rate, 0
    is_short = len(samples) < segmenter.samples
    if is_short and np.diff(regions).sum() < _ROOM_FOR_TWO:
        return found[0]
    session, spans = models.session("speaker_segmenter"), [Span(*each) for each in regions]
    if is_short and session.get_inputs()[0].shape[-1] == segmenter.samples:
        return found[0]  # a model that takes no other length
    for start, end in (regions * rate).astype(int).clip(0, len(samples)).tolist():
        while done < end:
            first = max(
                min(max(done, start - int(_LEAD * rate)), len(samples) - segmenter.samples), 0
            )
            passage = samples[first : first + segmenter.samples].astype(np.float32)
            scores = session.run(None, {session.get_inputs()[0].name: passage[None, None]})[0][0]
            # The frames lie in the middle of the passage, and the outer two reach to its ends.
            edges = (np.arange(len(scores) + 1) - len(scores) / 2) * segmenter.step
            edges += len(passage) / 2
            edges[[0, -1]] = 0, len(passage)
            times = np.maximum(first + edges, done) / rate
            detected = covered(np.column_stack([times[:-1], times[1:]]), spans) > 0
            local = _speakers(np.exp(scores), detected, segmenter)
            local[local >= 0] += (len(found) - 1) * segmenter.speakers
            found.append(as_segments(times, local))
            done = first + len(passage)
    segments = np.concatenate(found)
    alone = segments[segments[:, 3] < 0]
    talking = np.bincount(alone[:, 2].astype(int), alone[:, 1] - alone[:, 0]) >= _WORDS
    return found[0] if is_short and talking.sum() < 2 else segments


def _speakers(probabilities: Floats, detected: Bools, segmenter: Segmenter) -> Ints:
    """[frames, 2] who speaks, and who else: -1 for nobody."""
    powerset = segmenter.powerset()
    likeliest = np.argsort(-probabilities @ powerset, axis=1)[:, :2]
    one = 1 - probabilities[:, 0] > np.where(detected, segmenter.speech, segmenter.missed)
    two = one & (probabilities @ (powerset.sum(axis=1) == 2) > segmenter.overlap)
    likeliest[two] = np.sort(likeliest[two], axis=1)
    return np.where(np.column_stack([one, two]), likeliest, -1)


def as_segments(times: Floats, speakers: Ints) -> Floats:
    """A row for each run of frames with the same speakers. `times` are the frames' edges."""
    changes = np.flatnonzero((speakers[1:] != speakers[:-1]).any(axis=1)) + 1
    first, last = np.append(0, changes), np.append(changes, len(speakers))
    rows = np.column_stack([times[first], times[last], speakers[first]])
    segments: Floats = rows[(rows[:, 2] >= 0) & (rows[:, 1] > rows[:, 0])]
    return segments


def join_segments(parts: Sequence[Floats]) -> Floats:
    """One after another, with no local speaker in two of them."""
    joined, taken = [np.zeros((0, 4))], 0
    for part in parts:
        joined.append(part + taken * (part >= 0) * [0, 0, 1, 1])
        taken += int(part[:, 2:].max(initial=-1)) + 1
    return np.concatenate(joined)


def clipped(segments: Floats, span: Span) -> Floats:
    """What lies within the span, of rows that begin with a start and an end."""
    rows = np.column_stack([segments[:, :2].clip(*span), segments[:, 2:]])
    within: Floats = rows[rows[:, 1] > rows[:, 0]]
    return within


def changes(segments: Floats, speakers: int, shortest: float) -> Floats:
    """The times at which who speaks changes.

    Briefer segments are passed over. Across two passages only a change in number can be told.
    """
    lasting = segments[segments[:, 1] - segments[:, 0] >= shortest]
    before, after = lasting[:-1], lasting[1:]
    alone = before[:, 3] < 0, after[:, 3] < 0
    one_passage = before[:, 2] // speakers == after[:, 2] // speakers
    other = alone[0] & one_passage & (before[:, 2] != after[:, 2])
    times: Floats = ((before[:, 1] + after[:, 0]) / 2)[other | (alone[0] != alone[1])]
    return times
