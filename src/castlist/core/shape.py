"""What kind of media a file holds, and how large and long it is."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

MediaKind: TypeAlias = Literal["photo", "video", "audio"]


@dataclass(frozen=True, slots=True)
class Shape:
    """A file's upright display size, its length, and the frame rate and timecode it starts at."""

    kind: MediaKind
    width: int | None = None
    height: int | None = None
    duration: float | None = None
    rate: Fraction | None = None
    timecode: str | None = None
