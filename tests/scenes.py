"""Made-up collections, in which who is who is known and every cue can be set."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from castlist.core.arrays import unit
from castlist.core.calibration import Calibration
from castlist.core.observations import Track
from castlist.core.span import Span
from castlist.core.text import Mention
from castlist.link.collection import Collection, Constraints, Faces, Files, Voices
from castlist.link.linker import link

WIDTH = 64
CALIBRATION = Calibration("cosine", 0.33)


def direction(who, kind="face"):
    return unit(np.random.default_rng(zlib.crc32(f"{kind} {who}".encode())).normal(size=WIDTH))


def listed(*names, **details):
    return [Mention(name, "caption", order=rank, **details) for rank, name in enumerate(names)]


@dataclass
class Scene:
    """Each method adds to the last file or starts one. A voice's unit is known by `heard`."""

    seed: int = 0
    mentions: list = field(default_factory=list)
    taken: list = field(default_factory=list)
    faces: list = field(default_factory=list)
    tracks: dict = field(default_factory=dict)
    voices: list = field(default_factory=list)

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)

    def vector(self, who, kind):
        centre = direction(who, kind) if isinstance(who, str) else unit(who)
        return centre + 0.55 * unit(self.random.normal(size=WIDTH))

    def file(self, mentions=(), year=np.nan):
        self.mentions.append(list(mentions))
        self.taken.append((year - 1970) * 365.25 * 86400)
        return self

    def face(self, who, box=(0.4, 0.25, 0.2, 0.2), span=(np.nan, np.nan)):
        self.faces.append((len(self.mentions) - 1, self.vector(who, "face"), box, span))
        return len(self.faces) - 1

    def photo(self, people, mentions=(), year=np.nan):
        """Faces of one size in a row, from left to right."""
        self.file(mentions, year)
        step = 0.8 / len(people)
        size = min(0.2, 0.9 * step)
        return [
            self.face(who, (0.1 + step * (place + 0.5) - size / 2, 0.25, size, size))
            for place, who in enumerate(people)
        ]

    def track(self, who, start, end, speaks, x=0.4):
        face = self.face(who, (x, 0.25, 0.2, 0.2), (start, end))
        times = np.arange(start, end - 0.1, 0.2)
        rows = np.column_stack([times, times + 0.2, np.full(len(times), float(speaks))])
        boxes = np.tile([x, 0.25, 0.2, 0.2], (len(times), 1))
        self.tracks[face] = Track(times, boxes, rows, np.full(len(times), 0.3 if speaks else -0.3))
        return face

    def voice(self, who, *turns):
        spans = [Span(*turn) for turn in turns or [(0, 6)]]
        self.voices.append((len(self.mentions) - 1, self.vector(who, "voice"), spans))
        return len(self.voices) - 1

    def talk(self, face, voice=None, speaks=True, mentions=()):
        """A clip of one face and one voice."""
        self.file(mentions)
        return self.track(face, 0, 4, speaks), self.voice(voice or face, (0, 4))

    def heard(self, voice):
        return len(self.faces) + voice

    def collection(self, **constraints):
        files, count = len(self.mentions), len(self.faces)

        def column(rows, index, *shape, kind=float):
            return np.array([row[index] for row in rows], kind).reshape(len(rows), *shape)

        return Collection(
            Files(
                [f"file{number}" for number in range(files)],
                np.full((files, 2), 1000.0),
                np.array(self.taken, float),
                self.mentions,
            ),
            Faces(
                column(self.faces, 0, kind=int),
                column(self.faces, 1, WIDTH),
                column(self.faces, 2, 4),
                np.full(count, 0.9),
                np.full(count, np.nan),
                column(self.faces, 3, 2),
                self.tracks,
                CALIBRATION,
            ),
            Voices(
                column(self.voices, 0, kind=int),
                column(self.voices, 1, WIDTH),
                [turns for _, _, turns in self.voices],
                CALIBRATION,
            ),
            Constraints(**constraints),
        )

    def link(self, **constraints):
        """The links, with only the names that a reader is shown."""
        links = link(self.collection(**constraints))[1]
        shown = zip(links.names, links.confidence, strict=True)
        return replace(links, names=[name if sure >= 0.5 else None for name, sure in shown])


def reasons(links, unit):
    """A unit's evidence, but for the terms of its score."""
    return [each for each in links.evidence[unit] if each.source != "score"]


def sources(links, unit):
    return [each.source for each in reasons(links, unit)]


def partition(groups):
    """The same for any numbering of the groups."""
    first = {}
    return [first.setdefault(group, len(first)) for group in list(groups)]
