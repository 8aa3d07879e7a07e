"""Row-aligned face and voice vectors with their columns: what `embed` writes and `train` reads."""

import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from castlist.core.arrays import Bools, Floats
from castlist.core.errors import CastlistError
from castlist.core.saving import replacing
from castlist.joint.card import MODALITIES, Card, Modality, token
from castlist.joint.columns import Columns

FORMAT = 1
MAX_BYTES = 32 * 2**30
RESERVED = (
    *MODALITIES,
    *("face_fingerprint", "voice_fingerprint", "joint_card", "joint_clip", "format_version"),
)


@dataclass(frozen=True, eq=False)
class Features:
    vectors: dict[Modality, Floats]
    columns: Columns
    fingerprints: dict[Modality, str] = field(default_factory=dict)
    """Of the model that made each side's vectors. Bare arrays have none."""
    card: Card | None = None
    """Of the joint model whose space the vectors are in, if they are in one."""
    origins: NDArray[np.str_] | None = None
    """In a joint space: each row's `clips` token from before it was mapped there."""

    def __len__(self) -> int:
        return self.columns.rows

    def clips(self) -> list[str]:
        """A token for each row, by which a recording is known again without any column.

        It is the voice's alone, as a test may pair that with any frame, or with a stranger.
        """
        if self.origins is not None:
            return list(map(str, self.origins))
        return [token(row.astype(np.float32).tobytes()) for row in self.vectors["voice"]]

    def take(self, kept: Bools) -> Self:
        return replace(
            self,
            vectors={modality: rows[kept] for modality, rows in self.vectors.items()},
            columns=self.columns.take(kept),
            origins=None if self.origins is None else self.origins[kept],
        )

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {str(modality): rows for modality, rows in self.vectors.items()}
        arrays |= {**self.columns.arrays, "format_version": FORMAT}
        arrays |= {f"{modality}_fingerprint": mark for modality, mark in self.fingerprints.items()}
        if self.card is not None:
            arrays |= {"joint_card": self.card.to_json().encode(), "joint_clip": self.clips()}
        # Not `np.savez`, which takes a column named `file` for its own argument.
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls._from_arrays(_read_arrays(path))
        except CastlistError as error:
            raise CastlistError(f"{path}: {error}") from error

    @classmethod
    def _from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        notes = {name: array.item() for name, array in arrays.items() if array.ndim == 0}
        if (version := notes.get("format_version", FORMAT)) != FORMAT:
            raise CastlistError(f"it has format {version}, and this castlist reads {FORMAT}")
        if missing := [modality for modality in MODALITIES if modality not in arrays]:
            raise CastlistError(f"it has no array `{missing[0]}`, only: {', '.join(arrays)}")
        vectors = {modality: checked_vectors(arrays[modality], modality) for modality in MODALITIES}
        rows = len(vectors["face"])
        arrays = {
            name: array[:, 0] if array.shape[1:] == (1,) else array
            for name, array in arrays.items()
        }
        for name, array in arrays.items():
            if (array.ndim == 1 or name == "voice") and len(array) != rows:
                raise CastlistError(f"`{name}` has {len(array)} rows, and `face` has {rows}")
        columns = {
            name: array
            for name, array in arrays.items()
            if array.ndim == 1 and name not in RESERVED
        }
        marks = {modality: str(notes.get(f"{modality}_fingerprint", "")) for modality in MODALITIES}
        card = Card.from_json(notes["joint_card"]) if "joint_card" in notes else None
        return cls(vectors, Columns(rows, columns), marks, card, arrays.get("joint_clip"))


def checked_vectors(array: NDArray[Any], modality: Modality) -> Floats:
    """Rows of float32, refused by row number where one is no direction at all."""
    if array.ndim != 2 or array.dtype.kind not in "fiu" or not array.shape[1]:
        raise CastlistError(
            f"`{modality}` should be rows of numbers, but is {array.dtype} of shape {array.shape}"
        )
    with np.errstate(over="ignore"):
        vectors = array.astype(np.float32, copy=False)
        lengths = np.linalg.norm(vectors, axis=1)
    for fault, rows in (("NaN or infinity", ~np.isfinite(lengths)), ("only zeros", lengths == 0)):
        if rows.any():
            first = ", ".join(map(str, np.flatnonzero(rows)[:5]))
            raise CastlistError(
                f"`{modality}` has {fault} in {rows.sum()} of {len(rows)} rows; "
                f"counting from 0, the first: {first}"
            )
    return vectors


def _read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise CastlistError(f"it unpacks to more than {MAX_BYTES >> 30} GB")
            for name in archive.namelist():
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = _read_array(member, name)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise CastlistError(f"not an .npz file, or a damaged one: {error}") from error
    return arrays


def _read_array(member: Any, name: str) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(member, allow_pickle=False)
    except (ValueError, MemoryError) as error:
        advice = ". Save text with .astype(str)" if "pickle" in str(error) else ""
        raise CastlistError(f"{name} cannot be read: {error}{advice}") from error
