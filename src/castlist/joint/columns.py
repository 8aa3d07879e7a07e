"""What is known of each pair besides its face and voice: who, which video, which language."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from castlist.core.arrays import Bools, Ints
from castlist.core.errors import UsageError
from castlist.media.tables import column_key

_MISSING = frozenset({"nan", "NaN", "None", "<NA>", "NA", "N/A", "n/a", "#N/A"})
"""How pandas, R and spreadsheets write a blank. Taken as text, these would be one person."""
_REAL_CODES = {"language": "nan", "nationality": "NA"}  # Min Nan, and Namibia


def fold(cell: str) -> str:
    """The form in which cells are compared, so that `English ` is `english`."""
    return " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()


@dataclass(frozen=True, eq=False)
class Columns:
    """Arrays with one value for each of `rows` pairs, under the names that the user gave them."""

    rows: int
    arrays: Mapping[str, NDArray[Any]]

    def __contains__(self, name: str) -> bool:
        return column_key(name) in map(column_key, self.arrays)

    def cells(self, name: str) -> list[str]:
        """A column as text. One that is absent is blank throughout, and so is a NaN."""
        for key, array in self.arrays.items():
            if column_key(key) == column_key(name):
                if array.dtype.kind == "f":
                    return ["" if np.isnan(value) else f"{value:.15g}" for value in array]
                if array.dtype.kind == "S":
                    array = np.char.decode(array, "utf-8", "replace")
                missing = _MISSING - {_REAL_CODES.get(column_key(name))}
                texts = (str(value).strip() for value in array)
                return ["" if text in missing else text for text in texts]
        return [""] * self.rows

    def values(self, name: str) -> list[str]:
        """A column's distinct values, each in its first spelling, without the blank."""
        spellings = {fold(cell): cell for cell in reversed(self.cells(name)) if cell}
        return [spellings[key] for key in sorted(spellings)]

    def codes(self, *names: str) -> Ints:
        """Numbers from 0, equal where rows agree in all these columns. A blank equals nothing."""
        rows = zip(*(map(fold, self.cells(name)) for name in names), strict=True)
        seen: dict[object, int] = {}
        keys = (cells if all(cells) else row for row, cells in enumerate(rows))
        return np.array([seen.setdefault(key, len(seen)) for key in keys], np.int32)

    def videos(self) -> Ints:
        """`codes` of each row's video. With no such column, a track's rows still share one."""
        return self.codes("video" if "video" in self else "track")

    def require(self, name: str, purpose: str) -> None:
        if name not in self:
            present = ", ".join(self.arrays) or "none"
            raise UsageError(f"{purpose} needs the column `{name}`; the columns are: {present}")

    def filled(self, name: str) -> Bools:
        return np.array([bool(cell) for cell in self.cells(name)], bool)

    def equal(self, name: str, value: str) -> Bools:
        return np.array([fold(cell) == fold(value) for cell in self.cells(name)], bool)

    def where(self, conditions: Iterable[str]) -> Bools:
        """The rows that meet `COLUMN=VALUE` conditions: any of one column's, and every column's.

        `COLUMN!=VALUE` leaves rows out.
        """
        wanted: dict[str, Bools] = {}
        allowed = np.ones(self.rows, bool)
        for condition in conditions:
            name, sign, value = condition.partition("=")
            if not sign:
                raise UsageError(f"--where {condition}: write it as COLUMN=VALUE or COLUMN!=VALUE")
            name, negated = name.removesuffix("!"), name.endswith("!")
            self.require(name, f"--where {condition}")
            if not (rows := self.equal(name, value)).any():
                present = ", ".join(self.values(name)[:10])
                raise UsageError(
                    f"--where {condition}: no pair has that value; the values are: {present}"
                )
            if negated:
                allowed &= ~rows
            else:
                wanted[column_key(name)] = rows | wanted.get(column_key(name), False)
        kept: Bools = np.all([allowed, *wanted.values()], axis=0)
        return kept

    def take(self, kept: Bools) -> "Columns":
        return Columns(int(kept.sum()), {name: cells[kept] for name, cells in self.arrays.items()})
