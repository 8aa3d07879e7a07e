"""Captioned items with their faces' vectors: what `align` reads, and what it answers."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat

from castlist.core.arrays import Floats
from castlist.core.errors import CastlistError
from castlist.media.records import Part, Record, read_records


def _flat(points: Any) -> Any:
    nested = isinstance(points, list) and all(isinstance(point, list) for point in points)
    return ([value for point in points for value in point] or None) if nested else points


def _names(names: Any) -> Any:
    if isinstance(names, str):
        raise ValueError('should be a list, such as ["Ada Okafor"]')
    return () if names is None else names


class ItemFace(Part):
    """In pixels. Whatever is not known is left out."""

    box: tuple[float, float, NonNegativeFloat, NonNegativeFloat] | None = None
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    landmarks: Annotated[
        Annotated[tuple[float, ...], Field(min_length=10, max_length=10)] | None,
        BeforeValidator(_flat),
    ] = None


class Item(Record):
    """One picture: its caption's names in the caption's order, and its faces."""

    names: Annotated[tuple[str, ...], BeforeValidator(_names)] = ()
    faces: Annotated[tuple[ItemFace, ...], BeforeValidator(lambda faces: faces or ())] = ()
    width: PositiveFloat | None = None
    height: PositiveFloat | None = None

    @property
    def candidates(self) -> list[str]:
        """The names that a face can take: each once, and none blank."""
        return [name for name in dict.fromkeys(self.names) if name.strip()]


class Aligned(NamedTuple):
    """An item's answer: for each face a name and its probability, or None twice."""

    id: str | int
    names: list[str | None]
    confidence: list[float | None]


@dataclass(frozen=True, eq=False)
class Items:
    """`vectors` has a row for each face of each item, in order."""

    items: Sequence[Item]
    vectors: Floats

    @classmethod
    def read(cls, items: Path, embeddings: Path | Floats) -> Self:
        """Read `ITEMS.jsonl`, and `FACES.npy` or an array. An error names the line at fault."""
        by_line = read_records(items, Item)
        if by_line and not any("names" in item.model_fields_set for item in by_line.values()):
            raise CastlistError(f'{items}: no line has the key "names"')
        lines = [line for line, item in by_line.items() for _ in item.faces]
        source = embeddings if isinstance(embeddings, Path) else "the array"
        vectors = _table(_load(embeddings) if isinstance(embeddings, Path) else embeddings, source)
        counts = f"{items} has {len(lines):,} faces but {source} has {len(vectors):,} vectors"
        if len(vectors) < len(lines):
            raise CastlistError(f"{counts}: they run out at line {lines[len(vectors)]}")
        if len(vectors) > len(lines):
            where = f"some are left after line {max(by_line)}" if by_line else "it is empty"
            raise CastlistError(f"{counts}: {where}")
        for row in np.flatnonzero(~np.isfinite(vectors).all(1)):
            face = row - lines.index(lines[row]) + 1
            raise CastlistError(
                f"{items}, line {lines[row]}: the vector of face {face} (row {row} of {source}) "
                "holds NaN or infinity"
            )
        return cls(list(by_line.values()), vectors)

    @cached_property
    def rows(self) -> list[range]:
        """Each item's rows of `vectors`."""
        ends = accumulate((len(item.faces) for item in self.items), initial=0)
        return [range(start, end) for start, end in pairwise(ends)]

    def answers(self, choices: Iterable[int], confidence: Iterable[float]) -> list[Aligned]:
        """From each face's index among its item's `candidates`, which is -1 for nobody."""
        faces, aligned = zip(choices, confidence, strict=True), []
        for item in self.items:
            names, own = item.candidates, [next(faces) for _ in item.faces]
            aligned.append(
                Aligned(
                    item.id,
                    [names[choice] if choice >= 0 else None for choice, _ in own],
                    [round(float(sure), 6) if choice >= 0 else None for choice, sure in own],
                )
            )
        return aligned


def as_jsonl(aligned: Iterable[Aligned]) -> str:
    return "".join(json.dumps(row._asdict(), ensure_ascii=False) + "\n" for row in aligned)


def _load(path: Path) -> Floats:
    try:
        # Mapped, so that a header that claims more than the file holds costs no memory.
        mapped: Floats = np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise CastlistError(f"{path}: not one whole array of numbers from numpy.save") from error
    return mapped


def _table(vectors: Floats, source: object) -> Floats:
    if vectors.shape == (0,):
        vectors = vectors.reshape(0, 1)
    if vectors.ndim != 2 or not vectors.shape[1] or vectors.dtype.kind not in "fiu":
        raise CastlistError(
            f"{source} should hold a row of numbers for each face, "
            f"but has shape {vectors.shape} and type {vectors.dtype}"
        )
    with np.errstate(over="ignore"):
        return np.array(vectors, np.float32, order="C")
