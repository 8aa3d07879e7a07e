"""How castlist signs the regions that it writes, and says which picture they are for."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from castlist.media.image import read_photo

SUGGESTED = "Suggested by castlist"
"""The parent of an unconfirmed name's keyword. Early versions gave it a region, so described."""
_CONFIRMED = "Confirmed in castlist"
_WITH_KEYWORDS = ", with keywords"
_MARK = re.compile(
    rf"(?:{SUGGESTED}|{_CONFIRMED} (\w+)(?: for (\w+)-([0-9a-f]{{32}})-([0-9a-f]{{1,16}}))?)"
    rf"({_WITH_KEYWORDS})?: (.+)"
)
_IDENTITY_DIGITS = 8
_ALIKE_BITS = 8
"""Of 128. docs/tags.md gives the distances between copies, and between other pictures."""


class Mark(NamedTuple):
    """A region's description. A suggestion has no `signature`, which is a catalog's.

    `identity` and `look` are the picture's, and are empty in what early versions wrote. `time` is
    that of the decision, in milliseconds since 1970.
    `keywords` says that castlist added the name to the file's lists as well.
    """

    name: str
    signature: str = ""
    identity: str = ""
    look: str = ""
    time: int = 0
    keywords: bool = False

    def __str__(self) -> str:
        picture = f"{self.identity[:_IDENTITY_DIGITS]}-{self.look}-{self.time:x}"
        tail = _WITH_KEYWORDS * self.keywords
        return f"{_CONFIRMED} {self.signature} for {picture}{tail}: {self.name}"

    def is_for(self, identity: str) -> bool:
        return bool(self.identity) and identity.startswith(self.identity)


def read_mark(description: str) -> Mark | None:
    if not (found := _MARK.fullmatch(description)):
        return None
    signature, identity, look, time, keywords, name = found.groups("")
    return Mark(name, signature, identity, look, int(time or "0", 16), bool(keywords))


def look_of(path: Path, orientation: int) -> str:
    """The upright picture's difference hash (dHash), across and down, which outlives a resize."""
    grey = Image.fromarray(read_photo(path, orientation, 256).pixels).convert("F")
    cells = np.asarray(grey.resize((9, 9), Image.Resampling.BOX))
    # Without the margin of one grey level, noise would set the bits of a plain background.
    steps = np.array([cells[:8, 1:], cells[1:, :8]]) - cells[:8, :8] > 1
    return np.packbits(steps).tobytes().hex()


def look_alike(look: str, other: str) -> bool:
    return bool(look and other) and (int(look, 16) ^ int(other, 16)).bit_count() <= _ALIKE_BITS
