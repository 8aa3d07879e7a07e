"""The face tags in the `.picasa.ini` that Picasa leaves in each folder."""

import configparser
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.media.description import Description
from castlist.media.regions import Region
from castlist.media.tables import fold_file_name
from castlist.media.text_files import MEGABYTE, PICASA, read_text

_LIMIT = 64 * MEGABYTE
_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\),([0-9a-f]+)")
_NOBODY = ("f" * 16, "0")


class _Folder(NamedTuple):
    contacts: dict[str, str]
    """Names by id."""
    faces: dict[str, str]
    """Each file's line, by its folded name."""


def describe_picasa(ini: Path, photo: Path, notes: list[str]) -> Description:
    """A contact's name may be in the same folder's file, or in that of a folder above."""
    faces = _FACE.findall(_read(ini).faces.get(fold_file_name(photo.name), "").lower())
    regions, nameless = [], 0
    for digits, contact in (face for face in faces if face[1] not in _NOBODY):
        name = next(filter(None, (_read(each).contacts.get(contact) for each in _upward(ini))), "")
        # Four 16-bit fractions of the picture as stored, without the leading zeros.
        number = int(digits, 16)
        left, top, right, bottom = ((number >> n & 0xFFFF) / 0xFFFF for n in (48, 32, 16, 0))
        if not name:
            nameless += 1
        elif right > left and bottom > top:
            regions.append(Region(name, Box(left, top, right - left, bottom - top), "Picasa"))
    if nameless:
        notes.append(
            f"{ini.name} lacks the names of {nameless} of its tagged faces:"
            " have Picasa write its faces to XMP"
        )
    return Description(regions=tuple(regions), holds_tags=True)


def _upward(ini: Path) -> Iterator[Path]:
    above = (folder / name for folder in ini.parents[1:] for name in (PICASA[0], "Picasa.ini"))
    yield ini
    yield from filter(os.path.isfile, above)


def _read(ini: Path) -> _Folder:
    try:
        status = ini.stat()
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error
    return _parsed(ini, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _parsed(ini: Path, _stamp: tuple[int, int, int]) -> _Folder:
    """Once for all the photos of a folder, and again when the file changes."""
    parser = configparser.ConfigParser(
        strict=False, interpolation=None, allow_no_value=True, delimiters=("=",)
    )
    try:
        parser.read_string(read_text(ini, _LIMIT))
    except configparser.Error as error:
        raise UnreadableError(f"is not an INI file: {error.message.splitlines()[0]}") from error
    contacts = parser["Contacts2"].items() if "Contacts2" in parser else ()
    return _Folder(
        {contact: (value or "").partition(";")[0].strip() for contact, value in contacts},
        {fold_file_name(name): parser[name].get("faces") or "" for name in parser.sections()},
    )
