"""File and folder names as weak evidence: the parts of them that could be somebody's name."""

import re
from functools import lru_cache
from pathlib import Path

from castlist.core.text import Source, Text, valid
from castlist.names.spelling import plain
from castlist.names.words import FILING

# yt-dlp's `[id]`, and any run of hexadecimal digits long enough to be a hash or part of a UUID.
_CODES = re.compile(r"\[[\w-]{6,}\]|(?<![a-z])(?=[a-f]*\d)[a-f\d]{8,}(?![a-z])", re.IGNORECASE)
# What a system calls a new folder or file, in languages whose words the tagger takes for names.
_UNTITLED = re.compile(
    r"\b(?:neuer ordner|nueva carpeta|nouveau dossier|nuova cartella|nova pasta|nieuwe map"
    r"|ny mappe?|nowy folder|uusi kansio|yeni klasör|sin título|sem título|sans titre"
    r"|senza titolo|ohne titel|unbenannt|naamloos|eigene bilder|neue aufnahme)\b",
    re.IGNORECASE,
)
# It would pass for a code, and `Peter's iPhone` for `Peter's`.
_DEVICE = re.compile(r"i(?:Phone|Pad|Pod)")
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W\d_]+)?")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?<!Mac)(?<!Van)(?=[A-Z][a-z])")
_SCRAMBLED = re.compile(
    r"[a-z][A-Z]{2,}[a-z\d]|[A-Z]{3}[a-z]{1,2}[A-Z\d]|\b[a-z][A-Z]|\d[a-z]{1,2}[A-Z]"
)
_HOMES = ("home", "Users")


def path_texts(path: Path, root: Path) -> list[Text]:
    """The file's name and its folders' names, from `root` down, where they could hold a name.

    `root` is what the user asked to scan. Folders above it say nothing about the collection, and a
    home folder bears its owner's name, whoever is in the pictures.
    """
    parts = path.parts
    first = len(root.parts) - 1 if parts[: len(root.parts)] == root.parts else len(parts)
    named: list[tuple[Source, str]] = [("file name", path.stem)]
    named += [
        ("folder", parts[index])
        for index in range(len(parts) - 2, max(first, 1) - 1, -1)
        if not (parts[index - 1] in _HOMES and index <= 3)
    ]
    return [Text(source, text) for source, name in named if (text := _if_wordy(name))]


@lru_cache(maxsize=4096)
def _if_wordy(name: str) -> str:
    text = plain(valid(name))
    return text if is_wordy(text) else ""


def is_wordy(name: str) -> bool:
    """Whether any word of a file's name, a folder's or a keyword could be part of a name."""
    return any(map(is_telling, _WORD.findall(readable(name))))


def readable(name: str) -> str:
    """A file's name as words: `AdaOkafor_take2` as `Ada Okafor take 2`. Codes are dropped."""

    def spaced(found: re.Match[str]) -> str:
        runs = re.findall(r"\d+|\D+", _CAMEL.sub(" ", found[0]))
        return "" if len(runs) > 3 or _SCRAMBLED.search(found[0]) else " ".join(runs)

    name = _DEVICE.sub("Phone", _UNTITLED.sub(" ", _CODES.sub(" ", name)))
    return " ".join(_TOKEN.sub(spaced, name).replace("_", " ").split())


def is_telling(word: str) -> bool:
    """Whether a word could be part of a name: it can be said, and is no filing term."""
    if not word.isascii():
        return len(word) > 1
    sayable = re.search("[aeiouy]", word, re.IGNORECASE)
    return bool(sayable) and len(word) > (1 if word.istitle() else 2) and word.lower() not in FILING
