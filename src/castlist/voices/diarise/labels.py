"""A speaker for every window, though only the clear windows say which speakers there are."""

from collections import defaultdict
from itertools import product

import numpy as np

from castlist.core.arrays import Floats, Ints, unit
from castlist.core.observations import Speech
from castlist.voices.diarise.continuity import change_costs, goes_on
from castlist.voices.diarise.overlap import local_votes, shares
from castlist.voices.diarise.speakers import find_speakers, speaker_prints

_CLEAR = 0.6
"""Seconds. Shorter windows, and those that are mostly overlap, are like each other whoever speaks:
with them, laughs and "yeah"s made four more speakers of a talk between two."""
_FEW = 5
"""A clip with fewer clear windows has none to spare."""
_SMALL_SECONDS, _SMALL_SHARE = 10.0, 0.03
_KIN = 0.28
"""The likeness at which a small speaker may be another after all. Those that were had 0.30 and
0.34, and eight that were not had up to 0.23."""
_ONE_PHRASE, _KIN_IN_A_PHRASE = 4.0, 0.18
"""The same for a speaker who is heard once, for under so many seconds, in the flow of another's
speech. Five that were the other had 0.20 or more, and three that were not had up to 0.15."""


def label_windows(speech: Speech, floor: float, count: int | None = None) -> Ints:
    """Numbered in order of first speech: `count` speakers, if given."""
    windows, vectors = speech.windows, speech.vectors
    seconds, mixed = windows[:, 1] - windows[:, 0], speech.segments[speech.segments[:, 3] >= 0]
    clear = (seconds >= _CLEAR) & (shares(windows, mixed) < 0.5)
    if clear.sum() < max(count or 0, _FEW):
        clear[:] = True
    labels = np.full(len(windows), -1)
    changes = change_costs(windows[clear], speech.segments)
    labels[clear] = find_speakers(windows[clear], vectors[clear], changes, floor, count)
    if count is None and labels.max(initial=0) > 0:
        labels[np.isin(labels, _flukes(speech, labels, floor))] = -1
    if (rest := labels < 0).any():
        points, speakers = unit(vectors.astype(np.float32)), np.unique(labels[~rest])
        voices = [seconds[labels == n] @ points[labels == n] for n in speakers]
        labels[rest] = speakers[(points[rest] @ unit(np.array(voices)).T).argmax(axis=1)]
    return in_order(labels)


def in_order(labels: Ints) -> Ints:
    """Numbered from 0 in order of first use."""
    _, firsts, dense = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[dense]


def _flukes(speech: Speech, labels: Ints, floor: float) -> list[int]:
    """Small speakers whom the segmenter mostly takes for others, and who sound a little like them.

    Alone it is no reason: the segmenter often takes two people for one, if neither interrupts.
    """
    known = labels >= 0
    speakers = speaker_prints(labels[known], speech.windows[known], speech.vectors[known], floor)
    taken_for = defaultdict[int, dict[int, float]](lambda: defaultdict(float))
    for votes in local_votes(speech.windows, labels, speech.segments).values():
        for one, two in product(votes, votes):
            taken_for[one][two] += votes[one] * votes[two] / sum(votes.values())
    small = speakers.seconds < max(_SMALL_SECONDS, _SMALL_SHARE * speakers.seconds.sum())
    small[speakers.seconds.argmax()] = False
    likeness: Floats = speakers.likeness(speakers)
    flukes = []
    for speaker, others in taken_for.items():
        if small[speaker] and others.pop(speaker) < sum(others.values()):
            kin = np.average(likeness[speaker, list(others)], weights=list(others.values()))
            flukes += [speaker] if kin >= _KIN else []
    heard, on = labels[known], goes_on(speech.windows[known], speech.segments)
    starts = np.flatnonzero(np.diff(heard)) + 1
    once = np.bincount(heard[[0, *starts]]) == 1
    for at in starts[on[starts - 1]]:
        brief, other = sorted(heard[at - 1 : at + 1], key=speakers.seconds.__getitem__)
        if once[brief] and small[brief] and speakers.seconds[brief] < _ONE_PHRASE:
            flukes += [brief] if likeness[brief, other] >= _KIN_IN_A_PHRASE else []
    return flukes
