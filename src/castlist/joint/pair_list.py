"""A table of faces and voices that belong together."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from castlist.core.arrays import Bools
from castlist.core.errors import CastlistError
from castlist.joint.card import Modality, token
from castlist.joint.columns import Columns
from castlist.joint.features import RESERVED
from castlist.media.identity import identify
from castlist.media.tables import FileFinder, read_table

_COLUMNS: dict[Modality, str] = {"face": "face", "voice": "audio"}
_MOST_SHOWN = 10


@dataclass(frozen=True, eq=False)
class PairList:
    """A face is a picture, a folder of one track's frames, or a video. A voice is any recording."""

    files: dict[Modality, list[Path]]
    columns: Columns

    def __len__(self) -> int:
        return self.columns.rows

    @classmethod
    def read(cls, path: Path) -> Self:
        table, finder = read_table(path, required=tuple(_COLUMNS.values())), FileFinder(path)
        others = [name for name in table.columns if name not in _COLUMNS.values()]
        if taken := [name for name in others if name in RESERVED]:
            raise CastlistError(f"{path}: rename the column `{taken[0]}`: castlist writes its own")
        if not table.rows:
            raise CastlistError(f"{path} lists no pairs")
        for row in table.rows:
            if blank := [name for name in _COLUMNS.values() if not row.cells[name]]:
                raise CastlistError(f"{path}: line {row.line} has no `{blank[0]}`")
        files = {
            side: [finder.find(row.cells[name]) for row in table.rows]
            for side, name in _COLUMNS.items()
        }
        arrays = {name: np.array([row.cells[name] for row in table.rows]) for name in others}
        return cls(files, Columns(len(table.rows), arrays))

    def take(self, kept: Bools) -> Self:
        rows = np.flatnonzero(kept)
        files = {side: [paths[row] for row in rows] for side, paths in self.files.items()}
        return type(self)(files, self.columns.take(kept))

    def clips(self) -> list[str]:
        """A token for each row, by which a recording is known again under any name."""
        voices = self.files["voice"]
        tokens = {path: token(identify(path, "audio")) for path in set(voices)}
        return [tokens[path] for path in voices]

    def check_files(self) -> None:
        """Fail before any work is done, if files are missing."""
        paths = dict.fromkeys(path for paths in self.files.values() for path in paths)
        if missing := [path for path in paths if not path.exists()]:
            raise CastlistError(
                f"missing {len(missing)} of the {len(paths)} files listed:{listing(missing)}"
            )


def listing(lines: Iterable[object]) -> str:
    """The first few, each on an indented line of its own, to end a message."""
    shown = list(lines)
    if len(shown) > _MOST_SHOWN:
        shown[_MOST_SHOWN:] = [f"and {len(shown) - _MOST_SHOWN} more"]
    return "".join(f"\n  {line}" for line in shown)
