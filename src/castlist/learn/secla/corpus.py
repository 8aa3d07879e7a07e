"""What SECLA learns from: tables of vectors, and which rows go together in each item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import xxhash

from castlist.core.arrays import Floats

NONAME = 0
"""Its row among the names."""


class Captioned(NamedTuple):
    """One item's rows among the faces, and among the names."""

    faces: Sequence[int]
    names: Sequence[int]


@dataclass(frozen=True, eq=False)
class Corpus:
    faces: Floats
    names: Floats
    """NONAME's features, then each distinct name's."""
    items: Sequence[Captioned]

    def digest(self) -> str:
        """Tells a checkpoint whether it was made from this corpus."""
        links = [(list(faces), list(names)) for faces, names in self.items]
        return xxhash.xxh3_64_hexdigest(self.faces.tobytes() + repr(links).encode())
