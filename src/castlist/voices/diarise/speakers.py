"""Which of a recording's windows are one speaker.

Blocks of some ten minutes are grouped on their own and then matched with the speakers heard so
far, so time and memory grow in proportion to the recording's length.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints, unit
from castlist.voices.diarise.voiceprints import MIDWAY, Prints, voiceprints

_BLOCK = 400  # windows
_SURELY_ONE = MIDWAY + 0.05
_TWO_PLACES = 0.25  # how much more alike two speakers must be, if each has a microphone
_BRIEF = 2.0  # a speaker heard for `t` seconds in all needs `_BRIEF / t` more log-odds
_CHANCE = 0.025  # and this much for each window in the block, since each is a chance of a fluke


def find_speakers(
    windows: Floats, vectors: Floats, changes: Floats, floor: float, count: int | None
) -> Ints:
    """A speaker for each window, numbered from 0: `count` of them, if given.

    `changes` are the log-odds against a change of speaker after each window but the last.
    """
    if len(windows) < 2 or count == 1:
        return np.zeros(len(windows), np.int64)
    blocks = _blocks(len(windows))
    prints = [voiceprints(windows[block], vectors[block], floor) for block in blocks]
    costs = [changes[block.start : block.stop - 1] for block in blocks]

    labels: Ints = np.zeros(0, np.int64)
    speakers = prints[0][:0]
    for own, cost in zip(prints, costs, strict=True):
        local = _group(own, cost)
        labels = np.concatenate([labels, local + len(speakers)])
        labels, speakers = _merge(labels, speakers + own.pooled(local))
    if count is not None:
        labels, speakers = _merge(labels, speakers, count)
        labels = _split(labels, vectors, windows, count)
        speakers = _pool(prints, blocks, labels)

    # Somebody who says too little in one block to stand out may be well known from the next.
    revised = labels.copy()
    for block, own, cost in zip(blocks, prints, costs, strict=True):
        near = np.unique(labels[max(block.start - _BLOCK, 0) : block.stop + _BLOCK])
        odds = own.odds(speakers[near], np.searchsorted(near, labels[block]))
        revised[block] = near[best_path(odds, cost)]
    if count is None or len(np.unique(revised)) == len(speakers):
        labels = revised
    return _dense(labels)


def _blocks(count: int) -> list[slice]:
    edges = np.linspace(0, count, -(-count // _BLOCK) + 1).astype(int)
    return [slice(first, last) for first, last in pairwise(edges)]


def speaker_prints(labels: Ints, windows: Floats, vectors: Floats, floor: float) -> Prints:
    """A row for each speaker, from two windows or more."""
    blocks = _blocks(len(windows))
    return _pool((voiceprints(windows[b], vectors[b], floor) for b in blocks), blocks, labels)


def join_speakers(
    labels: Ints, windows: Floats, vectors: Floats, floor: float, count: int | None, seated: Bools
) -> Ints:
    """Of speakers who were found apart. Those who are `seated` each have a microphone."""
    if len(windows) < 2:
        return labels
    labels, _ = _merge(labels, speaker_prints(labels, windows, vectors, floor), count, seated)
    return labels if count is None else _split(labels, vectors, windows, count)


def _pool(prints: Iterable[Prints], blocks: list[slice], labels: Ints) -> Prints:
    parts = [own.pooled(_dense(labels[block])) for own, block in zip(prints, blocks, strict=True)]
    owners = np.concatenate([np.unique(labels[block]) for block in blocks])
    return sum(parts[1:], parts[0]).pooled(owners)


def _dense(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _group(prints: Prints, costs: Floats) -> Ints:
    """Start from too many speakers, and keep those that the evidence pays for."""
    from scipy.cluster.hierarchy import fcluster, linkage

    likeness = prints.likeness(prints)[np.triu_indices(len(prints), 1)]
    top = max(likeness.max(), 1.0)
    labels = _dense(fcluster(linkage(top - likeness, "average"), top - _SURELY_ONE, "distance"))
    for _ in range(2):
        labels = _dense(best_path(prints.odds(prints.pooled(labels), labels), costs))
        while True:
            labels, speakers = _merge(labels, prints.pooled(labels))
            if (fewer := _without_weakest(labels, prints, speakers, costs)) is None:
                break
            labels = fewer
    return labels


def _merge(
    labels: Ints, speakers: Prints, count: int | None = None, own: Bools | None = None
) -> tuple[Ints, Prints]:
    """Join the speakers that are surely one or, given `count`, those it loses least to join."""
    likeness = speakers.likeness(speakers)
    seated = np.zeros(len(speakers), bool) if own is None else own.copy()
    while len(speakers) > (count or 1):
        loss = 1 - likeness + _TWO_PLACES * np.outer(seated, seated)
        if count is not None:
            loss /= np.add.outer(1 / speakers.weights, 1 / speakers.weights)
        np.fill_diagonal(loss, np.inf)
        kept, gone = sorted(divmod(int(loss.argmin()), len(loss)))
        if count is None and loss[kept, gone] > 1 - _SURELY_ONE:
            break
        stay = np.arange(len(speakers)) != gone
        moved = np.where(stay, np.cumsum(stay) - 1, kept)
        labels, speakers = moved[labels], speakers.pooled(moved)
        seated[kept] |= seated[gone]
        likeness, seated = likeness[stay][:, stay], seated[stay]
        likeness[kept] = likeness[:, kept] = speakers[kept : kept + 1].likeness(speakers)[0]
    return labels, speakers


def _without_weakest(labels: Ints, prints: Prints, speakers: Prints, costs: Floats) -> Ints | None:
    """Hand the least supported speaker's windows to the others, unless all are worth keeping."""
    if len(speakers) == 1:
        return None
    odds, own = prints.odds(speakers, labels), (np.arange(len(labels)), labels)
    support = odds[own] / 2  # each pair of a speaker's windows has been counted from both ends
    odds[own] = -np.inf
    second = odds.argmax(axis=1)
    support -= odds.max(axis=1)
    support[:-1] -= costs * (second[:-1] == labels[1:])
    support[1:] -= costs * (second[1:] == labels[:-1])
    worth = np.bincount(labels, support) - _BRIEF / speakers.seconds
    weakest = worth.argmin()
    if worth[weakest] >= _CHANCE * len(labels):
        return None
    return _dense(np.where(labels == weakest, second, labels))


def _split(labels: Ints, vectors: Floats, windows: Floats, count: int) -> Ints:
    """Divide the speaker that falls into two most clearly, until there are `count`."""
    labels, seconds = labels.copy(), windows[:, 1] - windows[:, 0]
    divisions: dict[int, tuple[float, Ints]] = {}
    for new in range(labels.max() + 1, min(count, len(labels))):
        for speaker in set(range(new)) - set(divisions):
            own = np.flatnonzero(labels == speaker)
            gain, leaving = _halves(unit(vectors[own].astype(np.float32)), seconds[own])
            divisions[speaker] = gain, own[leaving]
        _, leaving = divisions.pop(max(divisions, key=lambda speaker: divisions[speaker][0]))
        labels[leaving] = new
    return labels


def _halves(points: Floats, weights: Floats) -> tuple[float, Ints]:
    """The best cut across the points' main axis: the scatter that it removes, and one side."""
    if len(points) < 2:
        return -np.inf, np.zeros(0, np.int64)
    centred = points - np.average(points, axis=0, weights=weights)
    _, axes = np.linalg.eigh(centred.T @ (centred * weights[:, None]))
    order = np.argsort(centred @ axes[:, -1], kind="stable")
    sums = np.cumsum((centred * weights[:, None])[order], axis=0)[:-1]
    left = np.cumsum(weights[order])[:-1]
    gains = (sums**2).sum(axis=1) * (1 / left + 1 / (weights.sum() - left))
    return float(gains.max()), order[: gains.argmax() + 1]


def best_path(odds: Floats, costs: Floats) -> Ints:
    """The labels with the greatest total odds, less `costs[i]` for a change after window `i`."""
    totals, states = odds[0], np.arange(odds.shape[1])
    previous = np.zeros(odds.shape, np.int64)
    for step, cost in enumerate(costs, 1):
        best = totals.argmax()
        previous[step] = np.where(totals >= totals[best] - cost, states, best)
        totals = np.maximum(totals, totals[best] - cost) + odds[step]
    path = np.full(len(odds), totals.argmax())
    for step in range(len(odds) - 1, 0, -1):
        path[step - 1] = previous[step, path[step]]
    return path
