"""Which faces are tried against which voices."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints

MOST_TRIALS = 2_000_000
"""Beyond this many positives or negatives, a seeded sample of them stands for all."""


@dataclass(frozen=True, eq=False)
class Labels:
    """For each pair: its person, its video, and the group that its negatives must come from."""

    people: Ints
    videos: Ints
    groups: Ints


@dataclass(frozen=True, eq=False)
class Trials:
    """For each trial: a face's row, a voice's row, and whether they are one person."""

    faces: Ints
    voices: Ints
    same: Bools
    people: Ints | None
    """[2, n]: whose face and whose voice, where that is known."""

    def scores(self, faces: Floats, voices: Floats) -> Floats:
        """Dot products, a block at a time."""
        scores = np.empty(len(self.same), np.float32)
        for start in range(0, len(scores), 512):
            block = slice(start, start + 512)
            scores[block] = np.vecdot(faces[self.faces[block]], voices[self.voices[block]])
        return scores


def all_trials(labels: Labels) -> Trials:
    """Every face with every voice from another video: a video's room is no part of a person."""
    positives = _pairs_within(labels.people)
    negatives = _pairs_within(labels.groups)
    negatives = negatives[:, labels.people[negatives[0]] != labels.people[negatives[1]]]
    pairs = np.hstack([positives, negatives])
    faces, voices = pairs[:, labels.videos[pairs[0]] != labels.videos[pairs[1]]]
    people = labels.people[[faces, voices]]
    return Trials(faces, voices, people[0] == people[1], people)


def _pairs_within(codes: Ints) -> Ints:
    """[2, n]: the ordered pairs of rows with equal codes."""
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    ends = np.cumsum(sizes**2)
    if ends[-1] <= MOST_TRIALS:
        chosen = np.arange(ends[-1])
    else:
        chosen = np.sort(np.random.default_rng(0).choice(ends[-1], MOST_TRIALS, replace=False))
    group = np.searchsorted(ends, chosen, side="right")
    places = np.divmod(chosen - (ends - sizes**2)[group], sizes[group])
    pairs: Ints = order[(np.cumsum(sizes) - sizes)[group] + places]
    return pairs
