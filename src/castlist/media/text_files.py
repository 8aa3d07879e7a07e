"""Small files that are read whole: tables, sidecars and subtitles."""

import json
import re
from pathlib import Path
from typing import Any

from castlist.core.errors import UnreadableError, UsageError

MEGABYTE = 1 << 20
SUBTITLES = (".vtt", ".srt", ".ass", ".ssa")
PICASA = (".picasa.ini", "picasa.ini")
SIDECARS = (".xmp", ".json", ".txt", ".description", *SUBTITLES)
TRANSCRIPTS = (".json", ".txt", ".docx", ".csv", ".tsv", ".rttm", *SUBTITLES)
# Bytes that UTF-8 does not allow, or letters with the zeros of UTF-16 between them.
_UNDECODED = re.compile("[\udc80-\udcff]|(?:[A-Za-z\\d]\0){3}")


class NotUtf8Error(UnreadableError):
    """A text file is in another encoding."""


def read_bytes(path: Path, limit: int) -> bytes:
    """A regular file's bytes, refused past `limit` without reading them."""
    try:
        if path.stat().st_size > limit:
            raise UnreadableError(f"is larger than the limit of {limit // MEGABYTE} MB")
        if not path.is_file():
            raise UnreadableError("is not a regular file")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error


def read_text(path: Path, limit: int, problems: list[str] | None = None) -> str:
    """A UTF-8 file's text. Other bytes are an error or, given `problems`, noted and replaced."""
    text = read_bytes(path, limit).decode("utf-8-sig", "surrogateescape")
    if bad := _UNDECODED.search(text):
        problem = f"line {len(text[: bad.end()].splitlines())} is not UTF-8: save the file as UTF-8"
        if problems is None:
            raise NotUtf8Error(problem)
        problems.append(problem)
    return _UNDECODED.sub("\N{REPLACEMENT CHARACTER}", text)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise UsageError(f"{encoding!r} is no encoding: give one such as cp1252") from error


def read_encoded(path: Path, limit: int, encoding: str) -> str:
    """A file's text, in the encoding that the user says it has."""
    check_encoding(encoding)
    try:
        return read_bytes(path, limit).decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise UnreadableError(f"is not in the encoding {encoding}: {error}") from error


def read_json(path: Path, limit: int) -> Any:
    try:
        return json.loads(read_text(path, limit))
    except json.JSONDecodeError as error:
        raise UnreadableError(f"line {error.lineno} is not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise UnreadableError("holds JSON nested too deeply, or an endless number") from error
