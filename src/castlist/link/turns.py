"""Who speaks when, from a file's stored `Speech` alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castlist.core.arrays import Floats, unit
from castlist.core.calibration import Calibration
from castlist.core.observations import Speech, Turn
from castlist.core.span import Span, union


def diarise(
    speech: Speech, calibration: Calibration | None, speakers: int | None = None
) -> list[Turn]:
    from scipy.cluster.hierarchy import fcluster, linkage

    labels = np.zeros(len(speech.windows), int)
    if len(labels) > 1:
        tree = linkage(speech.vectors.astype(np.float64), "average", "cosine")
        cut = (speakers, "maxclust") if speakers else (0.78, "distance")
        labels = fcluster(tree, *cut) - 1
    turns: list[Turn] = []
    for (start, end), label in zip(speech.windows.tolist(), labels.tolist(), strict=True):
        if turns and turns[-1].speaker == label and start - turns[-1].span.end < 1:
            start = turns.pop().span.start
        turns.append(Turn(Span(start, end), label))
    return turns


def voice_vector(speech: Speech, spans: Sequence[Span]) -> Floats:
    weights = [sum(Span(*window).overlap(span) for span in spans) for window in speech.windows]
    return unit(np.array(weights, np.float32) @ unit(speech.vectors.astype(np.float32)))


def without(speech: Speech, spans: Sequence[Span]) -> Speech:
    """The speech with all trace of these spans gone: each window that touches one is dropped."""
    kept = _overlaps(speech.windows, spans) == 0
    edges = [-np.inf, *np.ravel(union(spans)), np.inf]
    between = [Span(*edge) for edge in zip(edges[::2], edges[1::2], strict=True)]
    regions = [np.clip(speech.regions, *span) for span in between]
    left = np.concatenate([part[part[:, 1] > part[:, 0]] for part in regions])
    return replace(speech, regions=left, windows=speech.windows[kept], vectors=speech.vectors[kept])


def _overlaps(windows: Floats, spans: Sequence[Span]) -> Floats:
    """The seconds of each window that the spans cover."""
    edges = np.ravel(union(spans))
    if not len(edges):
        return np.zeros(len(windows))
    steps = np.diff(edges, prepend=edges[0])
    covered = np.cumsum(steps * (np.arange(len(edges)) % 2))
    seconds: Floats = np.diff(np.interp(windows, edges, covered), axis=1)[:, 0]
    return seconds
