"""One pass over a stretch of a video's picture, shared by faces, mouths and on-screen text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.span import Span, overlaps
from castlist.core.text import Text
from castlist.core.upright import quarters_to_upright
from castlist.faces.detect import DetectorInput
from castlist.faces.search import find_faces
from castlist.faces.shots import steps
from castlist.faces.tracks import Tracker
from castlist.faces.trails import Trail
from castlist.media.container import Media
from castlist.media.panes import Pane
from castlist.media.video import Frame, read_frames
from castlist.models.folder import Models
from castlist.names.screen_lines import ScreenReader
from castlist.speaking import mouth
from castlist.speaking.signals import Mouth, mouth_signal

_MOUTHS = 12
"""In a crowd, only this many of the largest faces have their lips read."""
_ALWAYS = np.array([[-np.inf, np.inf]])
_ABOUT = 2.0
"""Lips are read this many seconds either side of speech, for the offset and the smoothing."""
_DESERTED = 3.0
"""After these seconds with no face, the picture is only skimmed until one shows."""
_LOOKS, _LOOK_SIDE = (0.5, 0.15, 0.85), 640
"""When, as shares of a span, and at what size frames are searched for a face in another turn."""


class Footage(NamedTuple):
    trails: list[Trail]
    cuts: list[float]
    mouths: dict[Trail, list[Mouth]]
    lines: list[Text]

    @property
    def best_score(self) -> float:
        return max((each.score for trail in self.trails for each in trail.sightings), default=0)


def watch(
    models: Models, media: Media, span: Span, speech: Floats = _ALWAYS, pane: Pane | None = None
) -> Footage:
    """Lips are read only about `speech`, whose rows are starts and ends."""
    tracker, reader = Tracker(models), ScreenReader(models)
    measures: dict[Trail, list[list[Floats]]] = defaultdict(lambda: [[]])
    previous: list[Frame] = []
    seen = span.start
    frames = read_frames(media, span, pane, skim=lambda time: time > seen + _DESERTED)
    for step in steps(frames):
        frame = step.frames[-1]
        if trails := tracker.follow(step):
            seen = frame.time
        heard = overlaps(speech, Span(frame.time - _ABOUT, frame.time + _ABOUT)).any()
        for trail in _legible(trails, frame):
            if heard:
                measured = mouth.measure(previous + step.frames, *trail.sightings[-2:])
                measures[trail][-1].append(measured)
            elif measures[trail][-1]:
                measures[trail].append([])
        # Text with nobody on screen is a slide, a title or the credits, and names no face.
        reader.see(frame, reading=bool(trails))
        previous = [frame]
    mouths = {trail: [*_signals(trail, runs)] for trail, runs in measures.items()}
    return Footage(tracker.trails, tracker.cuts, mouths, reader.lines())


def watch_upright(
    models: Models, media: Media, span: Span, speech: Floats, pane: Pane
) -> tuple[Pane, Footage]:
    """The pane in the quarter turn that shows faces best, and what is seen in it.

    A camera that was mounted on its side or hung from a ceiling may leave no tag that says so.
    """
    detector = models.preprocessing("face_detector", DetectorInput)
    seen = watch(models, media, span, speech, pane)
    if seen.best_score >= detector.upright:
        return pane, seen
    for share in _LOOKS:
        time = span.start + share * span.duration
        if frame := next(read_frames(media, Span(time, span.end), pane), None):
            faces = find_faces(models, frame.picture(_LOOK_SIDE))[:1]
            asked = quarters_to_upright(faces.landmarks * [frame.width, frame.height])
            if asked.any() and faces.scores[0] >= max(seen.best_score, detector.certain):
                turned = pane._replace(quarters=int(asked[0]))
                again = watch(models, media, span, speech, turned)
                return (turned, again) if again.best_score > seen.best_score else (pane, seen)
    return pane, seen


def _signals(trail: Trail, runs: list[list[Floats]]) -> Iterator[Mouth]:
    for rows in (np.vstack(run) for run in runs if run):
        if signal := mouth_signal(rows[rows[:, 0] < trail.span.end]):
            yield signal


def _legible(trails: list[Trail], frame: Frame) -> list[Trail]:
    heights = {t: t.sightings[-1].box.h * frame.height for t in trails if len(t.sightings) > 1}
    largest = sorted(heights, key=lambda trail: -heights[trail])[:_MOUTHS]
    return [trail for trail in largest if heights[trail] >= mouth.SMALLEST]
