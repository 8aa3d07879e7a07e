"""Who speaks when, from a file's stored `Speech` alone."""

from collections.abc import Sequence

import numpy as np

from castlist.core.arrays import Floats, unit
from castlist.core.calibration import Calibration
from castlist.core.observations import Speech, Turn
from castlist.core.span import Span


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
