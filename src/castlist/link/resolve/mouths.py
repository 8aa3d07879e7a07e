"""Which face a voice comes from, on the evidence of every file in which both are found."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from castlist.arrays.pairs import overlapping
from castlist.arrays.sparse import Sparse, largest, total, winners
from castlist.core.arrays import Floats, Ints
from castlist.core.span import Span, union
from castlist.link import parameters as p
from castlist.link.collection import Collection
from castlist.link.timeline import Timeline


class Shot(NamedTuple):
    """A track on screen while a voice is heard. Both are numbered as units."""

    track: int
    voice: int
    spans: list[Span]
    mouth: float
    """The log likelihood ratio that it is the one speaking, and not another on screen."""


def find_shots(collection: Collection, timelines: Mapping[int, Timeline]) -> list[Shot]:
    faces, beside, shots = collection.faces, defaultdict(list), []
    for one, two in np.transpose(
        overlapping(faces.file, faces.spans, p.TOGETHER_ON_SCREEN)
    ).tolist():
        beside[one].append(two)
        beside[two].append(one)
    for timeline in timelines.values():
        for track in timeline.tracks.tolist():
            for voice, spans in timeline.heard(timeline.span(track)).items():
                mouth = timeline.mouth(track, spans)
                if mouth > 0:
                    mouth -= _best_rival(timeline, beside[track], spans)
                shots.append(Shot(track, len(faces.file) + voice, spans, mouth))
    return shots


def _best_rival(timeline: Timeline, others: list[int], spans: list[Span]) -> float:
    """A track that lasts for hours has thousands of turns and rivals, and each rival meets few."""
    ends, best = list(accumulate((span.end for span in spans), max)), 0.0
    for other in others:
        start, end = timeline.span(other)
        # A track's speaking scores are on a grid, and so run a little past its ends.
        first = bisect_left(ends, start - 1)
        last = bisect_left(spans, end + 1, key=lambda span: span.start)
        best = max(best, timeline.mouth(other, spans[first:last]))
    return best


class Mouths:
    """What mouths say of each face cluster and voice cluster that share a shot."""

    def __init__(self, shots: list[Shot], cluster: Ints, belongs: Floats) -> None:
        """Each unit's `cluster`, and the probability that it `belongs` there."""
        self.shots = shots
        track, voice = np.array([shot[:2] for shot in shots], int).reshape(-1, 2).T
        mouth = np.array([shot.mouth for shot in shots], float)

        # Voice by face cluster. A file's errors share a cause, so they do not average out.
        heard = Sparse.of(voice, cluster[track], np.maximum(mouth, p.SILENT))
        ratio = np.minimum(heard.values, p.SUREST_LIKENESS)
        # Either may have been put in the wrong cluster, and then the file says nothing.
        odds = p.MISGROUPED + (1 - p.MISGROUPED) * np.exp(ratio)
        # So it says no more for a whole cluster than the odds that its voice belongs there.
        ratio = np.log(odds) - np.log1p((1 - belongs[heard.rows]) * np.exp(ratio))

        voices, faces = cluster[heard.rows], heard.columns
        pairs = Sparse.of(voices, faces, ratio)
        pair = pairs.find(voices, faces)
        # A voice that elsewhere only runs over faces that do not speak it is a voice-over.
        likeliest = largest(heard.rows, heard.values, len(cluster), -np.inf)
        likeliest[np.isinf(likeliest)] = 0

        def elsewhere(files: Floats) -> Floats:
            everywhere = total(cluster, files, 0)[pairs.rows]
            return everywhere - total(pair, files[heard.rows], len(pairs.keys))

        on, off = elsewhere(1.0 * (likeliest > p.SPEAKS)), elsewhere(1.0 * (likeliest < -p.SPEAKS))
        voice_over = p.VOICE_OVER * np.log(np.minimum((2 * on + 1) / (on + off + 0.5), 1))
        self.ratios = Sparse(pairs.keys, pairs.values + voice_over)
        """Voice cluster by face cluster: the log likelihood ratio that they are one person."""
        self.files = np.bincount(pair, minlength=len(pairs.keys))
        self.best = winners(pairs.find(cluster[voice], cluster[track]), mouth, len(pairs.keys))
        """For each of those, how many files have both, and the best shot to check."""

    def speaking(self, groups: Ints) -> dict[int, list[Span]]:
        """When each track is heard: its own person's voice is, and its mouth does not deny it."""
        speaking: defaultdict[int, list[Span]] = defaultdict(list)
        for track, voice, spans, mouth in self.shots:
            if groups[track] == groups[voice] and mouth > p.SILENT:
                speaking[track] += spans
        return {track: union(spans) for track, spans in speaking.items()}
