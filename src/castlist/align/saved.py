"""A trained aligner on disk: its description as JSON, beside its weights."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import msgspec
import xxhash

from castlist.core.errors import CastlistError
from castlist.core.saving import replacing

Method: TypeAlias = Literal["fused", "secla", "secla-b"]

FORMAT = 1
_DESCRIPTION = "aligner.json"


@dataclass(frozen=True)
class Description:
    method: Method
    face_width: int
    settings: dict[str, Any]


@dataclass(frozen=True)
class Aligner:
    """What a method has learnt, from which it can name the faces of other items."""

    description: Description
    weights: bytes

    def save(self, folder: Path) -> None:
        checksum = xxhash.xxh3_64_hexdigest(self.weights)
        notes = {"format": FORMAT, **asdict(self.description), "checksum": checksum}
        with replacing(_weights_file(folder, self.description.method)) as file:
            file.write(self.weights)
        with replacing(folder / _DESCRIPTION) as file:
            file.write(json.dumps(notes, indent=2).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / _DESCRIPTION
        if not path.is_file():
            raise CastlistError(f"{folder} has no {_DESCRIPTION}: `align --save` did not write it")
        try:
            notes = json.loads(path.read_bytes())
            if notes["format"] != FORMAT:
                raise CastlistError(
                    f"{path} has format {notes['format']}, and this castlist reads {FORMAT}"
                )
            description = msgspec.convert(notes, Description)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise CastlistError(f"{path} is damaged") from error
        file = _weights_file(folder, description.method)
        weights = file.read_bytes()
        if xxhash.xxh3_64_hexdigest(weights) != notes.get("checksum"):
            raise CastlistError(f"{file} is damaged, or is not the one that {path} describes")
        return cls(description, weights)


def _weights_file(folder: Path, method: Method) -> Path:
    return folder / ("aligner.fit" if method == "fused" else "aligner.safetensors")
