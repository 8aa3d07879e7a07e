"""Whose `a.xmp` is, where several files are called `a`. Scans and exports both go by this."""

from collections.abc import Sequence
from pathlib import Path

from castlist.core.errors import UnreadableError
from castlist.media.kinds import RAW, kind_by_name
from castlist.media.metadata import read_metadata

_SPELLINGS = {"jpeg": "jpg", "tiff": "tif", "heif": "heic", "hif": "heic"}
_DEVELOPED = ("jpg", "heic")
"""What a camera saves beside a raw file."""
_SAME_SHOT = 2.0
"""Seconds."""


def owner_of(files: Sequence[Path], stated: str) -> Path | None:
    """The file whose extension the sidecar states, or else the raw one, or else the photo.

    `files` are all those on disk, in the catalog or not. Two of equal claim leave it to none.
    """
    for rivals in (
        [path for path in files if stated and is_called(path, stated)],
        [path for path in files if path.suffix.lower() in RAW],
        [path for path in files if kind_by_name(path) == "photo"],
        files,
    ):
        if rivals:
            return rivals[0] if len(rivals) == 1 else None
    return None


def is_called(path: Path, stated: str) -> bool:
    """Whether a file has the extension that a sidecar states, if it states any."""
    return not stated or _extension(path.suffix) == _extension(stated)


def are_twins(one: Path, other: Path) -> bool:
    """A raw file and its JPEG. Two cameras may give one number to shots of different times."""
    raw, developed = sorted((one, other), key=lambda path: path.suffix.lower() not in RAW)
    if raw.suffix.lower() not in RAW or _extension(developed.suffix) not in _DEVELOPED:
        return False
    first, second = _taken(raw), _taken(developed)
    return first is None or second is None or abs(first - second) <= _SAME_SHOT


def _extension(suffix: str) -> str:
    bare = suffix.lower().removeprefix(".")
    return _SPELLINGS.get(bare, bare)


def _taken(path: Path) -> float | None:
    """The camera's own time, in EXIF, before any that was corrected in XMP."""
    try:
        descriptions = read_metadata(path).descriptions
    except UnreadableError:
        return None
    return next((each.taken for each in reversed(descriptions) if each.taken is not None), None)
