"""Observe a video or an audio file, in chunks that can run on different workers.

The sound is heard first. A video's picture is then watched, in chunks of its own.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.calibration import Calibration
from castlist.core.clock import Clock
from castlist.core.errors import UnreadableError
from castlist.core.observations import LEVEL_STEP, Face, Observations, Speech
from castlist.core.shape import Shape
from castlist.core.span import Span
from castlist.core.text import Text
from castlist.faces.trails import Trail, as_face, stitch
from castlist.media.audio import RATE, read_audio
from castlist.media.container import open_media
from castlist.media.panes import Pane, layout_of
from castlist.models.folder import Models
from castlist.names.screen import join_lines
from castlist.scan.footage import watch_upright
from castlist.speaking.attribution import UNSCORED, attribute
from castlist.speaking.scorer import shipped_scorer
from castlist.speaking.signals import Signal, sound_signal
from castlist.voices.segment import clipped
from castlist.voices.speech import MARGIN, find_speech, join_speech

_LONGEST_CHUNK = {"video": 80.0, "audio": 240.0}
_SHARED_FROM = 20.0
"""From these seconds on, a picture is cut into an even number of chunks, so that neither of two
cores idles. The sound is not: a seam in half a minute of a meeting adds a point to its error."""


@dataclass(eq=False)
class Chunk:
    """What one span of a file's sound or picture holds, before it is joined with its neighbours."""

    span: Span
    speech: Speech | None = None
    levels: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    sound: Signal | None = None
    spoken: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    """The starts and ends of the speech in `sound`."""
    trails: dict[Pane, list[Trail]] = field(default_factory=dict)
    cuts: dict[Pane, list[float]] = field(default_factory=dict)
    mouths: dict[Trail, list[Signal]] = field(default_factory=dict)
    calibration: Calibration = field(default_factory=Calibration)
    lines: list[Text] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def chunks(shape: Shape, picture: bool = False) -> list[Span]:
    """Equal spans that depend on the file alone, so that any number of workers find the same."""
    duration = shape.duration or 0.0
    count = max(1, math.ceil(duration / _LONGEST_CHUNK[shape.kind]))
    if picture and duration >= _SHARED_FROM:
        count += count % 2
    return [Span(*ends) for ends in pairwise(np.linspace(0, duration, count + 1).tolist())]


def hear_chunk(models: Models, path: Path, shape: Shape, span: Span, overlap: bool = True) -> Chunk:
    """Sound that cannot be read is no error in a video, which still has its picture."""
    chunk = Chunk(span)
    try:
        _listen(models, path, chunk, overlap, for_mouths=shape.kind == "video")
    except UnreadableError as error:
        if shape.kind == "audio":
            raise
        chunk.problems.append(f"the sound {error}")
    return chunk


def spoken_in(chunks: Sequence[Chunk]) -> Floats | None:
    """The starts and ends of the speech in chunks that are in order. None if they have no sound."""
    heard = [chunk.spoken for chunk in chunks if chunk.sound is not None]
    return np.concatenate(heard) if heard else None


def watch_chunk(models: Models, path: Path, span: Span, spoken: Floats | None) -> Chunk:
    """A picture that cannot be read is no error where there is sound."""
    chunk = Chunk(span)
    try:
        _watch(models, path, chunk, np.zeros((0, 2)) if spoken is None else spoken)
    except UnreadableError as error:
        if spoken is None:
            raise
        chunk.problems.append(f"the picture {error}")
    return chunk


def observe_mute_chunk(
    models: Models, path: Path, recorders: Mapping[Path, Clock], spoken: Floats, span: Span
) -> Chunk:
    """Watch one span of a clip with no sound, against the mix of what others recorded.

    Each of their clocks leads from the clip's time, in which `spoken` is too.
    """
    heard = Span(span.start - MARGIN, span.end + MARGIN)
    times = heard.start + np.arange(round(heard.duration * RATE)) / RATE
    mix = np.zeros(len(times), np.float32)
    for source, clock in recorders.items():
        first, last = max(0.0, clock.at(heard.start)), clock.at(heard.end)
        if last > first and len(samples := read_audio(source, Span(first, last)).samples):
            places = (clock.at(times) - first) * RATE
            mix += np.interp(places, np.arange(len(samples)), samples, 0, 0)
    sound = shipped_scorer().hear(sound_signal(mix, heard.start, span))
    chunk = Chunk(span, sound=sound, spoken=clipped(spoken, span))
    _watch(models, path, chunk, spoken)
    return chunk


def join_chunks(shape: Shape, chunks: Sequence[Chunk]) -> Observations:
    """A file's observations from all its chunks, in any order."""
    chunks = sorted(chunks, key=lambda chunk: chunk.span)
    heard = [chunk.speech for chunk in chunks if chunk.speech is not None]
    speech = replace(join_speech(heard), levels=_join_levels(chunks)) if heard else None
    return Observations(
        shape,
        faces=_join_faces(chunks),
        speech=speech,
        screen=tuple(join_lines([line for chunk in chunks for line in chunk.lines])),
        problems=tuple(dict.fromkeys(problem for chunk in chunks for problem in chunk.problems)),
    )


def _listen(models: Models, path: Path, chunk: Chunk, overlap: bool, for_mouths: bool) -> None:
    first = max(0, round((chunk.span.start - MARGIN) / LEVEL_STEP))
    start = first * LEVEL_STEP
    sound = read_audio(path, Span(start, chunk.span.end + MARGIN), levels=True)
    since, until = (round(time / LEVEL_STEP) - first for time in chunk.span)
    chunk.levels = sound.levels[:, since:until].astype(np.float16)  # as the catalog keeps them
    samples = sound.samples
    chunk.problems += sound.problems
    if len(samples):
        chunk.speech = find_speech(models, samples, start, chunk.span, overlap)
        if for_mouths:
            chunk.spoken = chunk.speech.regions
            chunk.sound = shipped_scorer().hear(sound_signal(samples, start, chunk.span))


def _watch(models: Models, path: Path, chunk: Chunk, spoken: Floats) -> None:
    chunk.calibration = models.calibration("face_embedder")
    for tagged in layout_of(path).panes:
        with open_media(path) as media:
            pane, seen = watch_upright(models, media, chunk.span, spoken, tagged)
            chunk.problems += media.problems
        chunk.trails[pane], chunk.cuts[pane] = seen.trails, seen.cuts
        chunk.mouths |= {t: [*map(shipped_scorer().see, own)] for t, own in seen.mouths.items()}
        # Text is not turned back as faces are, since the linker holds the picture upright too.
        chunk.lines += [replace(one, box=one.box and pane.placed(one.box)) for one in seen.lines]


def _join_faces(chunks: Sequence[Chunk]) -> tuple[Face, ...]:
    tracks: list[list[Trail]] = []
    panes: list[Pane] = []
    for pane in dict.fromkeys(pane for chunk in chunks for pane in chunk.trails):
        watched = [chunk for chunk in chunks if pane in chunk.trails]
        trails = [trail for chunk in watched for trail in chunk.trails[pane]]
        cuts = sorted(cut for chunk in watched for cut in chunk.cuts[pane])
        tracks += (stitched := stitch(trails, cuts, watched[0].calibration))
        panes += [pane] * len(stitched)
    scores = [UNSCORED] * len(tracks)
    if (spoken := spoken_in(chunks)) is not None:
        mouths = {trail: mouth for chunk in chunks for trail, mouth in chunk.mouths.items()}
        pieces = [[one for trail in track for one in mouths.get(trail, [])] for track in tracks]
        sounds = [chunk.sound for chunk in chunks if chunk.sound is not None]
        scores = attribute(pieces, _join_sounds(sounds), spoken)
    found = zip(tracks, panes, scores, strict=True)
    return tuple(as_face(track, pane, *score) for track, pane, score in found)


def _join_levels(chunks: Sequence[Chunk]) -> Floats:
    end = max(chunk.span.end for chunk in chunks)
    shape = max(len(chunk.levels) for chunk in chunks), round(end / LEVEL_STEP)
    levels = np.full(shape, np.nan, np.float32)
    for chunk in chunks:
        first, (channels, frames) = round(chunk.span.start / LEVEL_STEP), chunk.levels.shape
        levels[:channels, first : first + frames] = chunk.levels
    return levels


def _join_sounds(sounds: Sequence[Signal]) -> Signal:
    end = max(sound.first + len(sound.rows) for sound in sounds)
    rows = np.zeros((end, sounds[0].rows.shape[1]), np.float32)
    for sound in sounds:
        rows[sound.ticks] = sound.rows
    return Signal(0, rows)
