"""What an export can be asked for, and what it answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

Format: TypeAlias = Literal[
    "jsonl", "csv", "rttm", "xmp", "exiftool", "txt", "vtt", "srt", "eaf", "otio", "edl"
]
ONE_FILE: tuple[Format, ...] = ("jsonl", "csv", "rttm", "exiftool")

SidecarName: TypeAlias = Literal["auto", "full", "stem"]
"""`a.jpg.xmp` is full and `a.xmp` is stem. Auto takes the one that exists, or else the full."""


@dataclass(frozen=True)
class Exported:
    """The files that now hold the export, and each source that was left out, with the cause."""

    files: tuple[Path, ...]
    problems: tuple[tuple[Path, str], ...]
