"""What the linker reads and what it answers.

A *unit* is what gets a name: a face (in a photo, or a track) or a voice (one speaker in one file).
Units are numbered faces first, then voices.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.calibration import Calibration
from castlist.core.observations import Track
from castlist.core.proposals import Evidence, Kind
from castlist.core.span import Span
from castlist.core.text import Mention


@dataclass(frozen=True, eq=False)
class Files:
    """One entry a file. Unknown numbers are NaN."""

    labels: Sequence[str]
    """What evidence calls each file."""
    sizes: Floats
    """[f, 2] width and height in pixels."""
    taken: Floats
    """[f] the capture date in seconds since 1970."""
    mentions: Sequence[Sequence[Mention]]


@dataclass(frozen=True, eq=False)
class Faces:
    """One entry a face, as in `core.observations.Face`. Unknown numbers are NaN."""

    file: Ints
    vectors: Floats
    """[n, d] a track's is the mean of its own."""
    boxes: Floats
    scores: Floats
    sharpness: Floats
    spans: Floats
    """[n, 2] NaN in a photo."""
    tracks: Mapping[int, Track] = field(default_factory=dict)
    calibration: Calibration | None = None

    @property
    def still(self) -> Bools:
        """Whether each is in a photo."""
        return np.isnan(self.spans[:, 0])


@dataclass(frozen=True, eq=False)
class Voices:
    """One entry for each speaker in each file."""

    file: Ints
    vectors: Floats
    turns: Sequence[Sequence[Span]]
    calibration: Calibration | None = None
    channels: Sequence[Sequence[int | None]] = ()
    """The microphone of each of those turns, where it is known."""


@dataclass(frozen=True)
class Constraints:
    """What people have settled, by unit. The linker never goes against it."""

    named: Mapping[int, str] = field(default_factory=dict)
    """Confirmed names: decisions, existing face tags, and the cast's own faces and voices."""
    not_named: Sequence[tuple[int, str]] = ()
    together: Sequence[Sequence[int]] = ()
    """Each entry is one person."""
    apart: Sequence[tuple[Sequence[int], Sequence[int]]] = ()
    """No unit of the first is the same person as a unit of the second."""
    named_by: Mapping[int, Evidence] = field(default_factory=dict)
    """Where each confirmed name comes from."""


@dataclass(frozen=True, eq=False)
class Collection:
    files: Files
    faces: Faces
    voices: Voices
    constraints: Constraints = field(default_factory=Constraints)
    cohorts: Mapping[Kind, Floats] = field(default_factory=dict)
    """For a part of a larger collection, `normalisation.centroids_of` the whole's cohort."""


@dataclass(frozen=True, eq=False)
class Links:
    """One entry a unit. All named units of one group have the same name."""

    groups: Ints
    names: Sequence[str | None]
    """The best name even where it is unlikely: readers apply their own minimum confidence."""
    confidence: Floats
    """The probability that the name is right; 0 where there is none."""
    evidence: Sequence[Sequence[Evidence]]
    speaking: Mapping[int, Sequence[Span]]
    """For each track's unit, when its face is the one heard."""
    mentions: Ints
    """Which of its own file's mentions is this unit, or -1. `names` may spell it otherwise."""
    mention_confidence: Floats
    """The probability that it is."""
    cohort: Ints
    """Its cluster in the cohort of its kind; -1 if it is not in it, or the cohort was given."""
