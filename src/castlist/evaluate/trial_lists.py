"""The text files of the published benchmarks: PINs' and FAME's trial lists, and score files."""

import gzip
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castlist.core.arrays import Bools, Floats
from castlist.core.errors import CastlistError
from castlist.core.saving import replacing

MAX_BYTES = 512 * 2**20
_PINS_COLUMNS = ("id", "voice-path", "face-path", "label")


@dataclass(frozen=True, eq=False)
class TrialList:
    """PINs' lists have labels, and name people and videos in their paths. FAME's need not."""

    keys: list[str]
    voices: list[str]
    faces: list[str]
    same: Bools | None = None


def is_trial_list(path: Path) -> bool:
    """By its first line: PINs' header, or FAME's key and two paths."""
    with path.open("rb") as file:
        first = file.read(4096).lstrip().partition(b"\n")[0]
    words = first.split()
    fame = len(words) == 3 and all(b"." in word for word in words[1:]) and b"," not in first
    return path.suffix == ".gz" or b"voice-path" in first or (fame and path.suffix != ".npz")


def read_trial_list(path: Path) -> TrialList:
    rows = list(_rows(path))
    places, labelled = [0, 1, 2], bool(rows) and set(_PINS_COLUMNS) <= set(rows[0][1])
    width, form = 3, "a key, a voice and a face"
    if labelled:
        header = rows.pop(0)[1]
        places = [header.index(name) for name in _PINS_COLUMNS]
        width, form = len(header), ", ".join(header)
    for line, cells in rows:
        if len(cells) != width or (labelled and cells[places[3]] not in ("0", "1")):
            raise CastlistError(f"{path}: line {line} should hold {form}")
    if not rows:
        raise CastlistError(f"{path} lists no trials")
    keys, voices, faces, *labels = ([cells[place] for _, cells in rows] for place in places)
    if len(set(keys)) < len(keys):
        raise CastlistError(f"{path}: {len(keys) - len(set(keys))} keys are used twice")
    voices, faces = ([file.replace("\\", "/") for file in files] for files in (voices, faces))
    return TrialList(keys, voices, faces, np.array(labels[0]) == "1" if labelled else None)


def read_numbers(path: Path, keys: Sequence[str]) -> Floats:
    """From lines of `key number`, as a score file has, the number of each of `keys`."""
    numbers: dict[str, float] = {}
    for line, cells in _rows(path):
        try:
            key, text = cells
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise CastlistError(f"{path}: line {line} should hold a key and a number")
        if numbers.setdefault(key, number) != number:
            raise CastlistError(f"{path}: line {line} gives {key} a second value")
    if missing := [key for key in keys if key not in numbers]:
        raise CastlistError(f"{path} lacks {len(missing)} of the trials, such as {missing[0]}")
    return np.array([numbers[key] for key in keys])


def write_scores(path: Path, keys: Sequence[str], distances: Floats) -> None:
    """FAME's score file: lower means the same person."""
    lines = (f"{key} {distance:.6f}\n" for key, distance in zip(keys, distances, strict=True))
    with replacing(path) as file:
        file.write("".join(lines).encode())


def read_splits(path: Path) -> dict[str, str]:
    """PINs' `identity_splits.txt`: each person's part of the data."""
    parts, splits = {"1": "train", "2": "validation", "4": "test"}, {}
    for line, cells in _rows(path):
        if len(cells) != 2 or cells[1] not in parts:
            raise CastlistError(f"{path}: line {line} should hold a name, and 1, 2 or 4")
        splits[cells[0]] = parts[cells[1]]
    return splits


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line that is not empty, split at commas if the first has any, else at spaces."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise CastlistError(f"{path} is larger than {MAX_BYTES >> 20} MB")
        text = data.decode("utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise CastlistError(f"{path} is damaged, or is not UTF-8 text: {error}") from error
    separator = "," if "," in text.lstrip().partition("\n")[0] else None
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip(", \t"):
            yield number, [cell.strip() for cell in line.split(separator)]
