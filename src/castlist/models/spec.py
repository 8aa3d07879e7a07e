"""`models.toml`: which file plays each role, and how it is fed."""

import dataclasses
import hashlib
import json
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_args

import msgspec

from castlist.core.errors import CastlistError

Role: TypeAlias = Literal[
    "face_detector",
    "face_embedder",
    "speech_detector",
    "speaker_segmenter",
    "voice_embedder",
    "name_tagger",
    "role_reader",
    "text_finder",
    "text_reader",
    "speech_recogniser",
]
ROLES: tuple[Role, ...] = get_args(Role)
FORMAT = 1
DEFAULTS = Path(__file__).with_name("models.toml")
EARLIER = DEFAULTS.with_name("earlier.toml")
MAX_BYTES = 1 << 20
WITH_INNER = "+"

Table = TypeVar("Table")
Checksum: TypeAlias = Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{64}$")]
Length: TypeAlias = Annotated[int, msgspec.Meta(gt=0)]
Commit: TypeAlias = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{40}$")]


class ModelError(CastlistError):
    """A model cannot be had or run. No media file is at fault, so a scan stops."""


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One of a model's files."""

    file: str
    sha256: Checksum | None = None
    bytes: Length | None = None


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One role's table. Its files are in the hub's `repository`, or else beside `models.toml`."""

    file: str
    licence: str = "not stated"
    note: str = ""
    sha256: Checksum | None = None
    bytes: Length | None = None
    repository: str | None = None
    revision: Commit | None = None
    package: str | None = None
    """The installed Python package that has the files, in place of a repository."""
    parts: dict[str, Part] = {}
    head: Part | None = None
    """Always beside `models.toml`. With it, `file` is the encoder that it was fitted on."""
    telephone: Part | None = None
    """Beside it too: a voice embedder's map for narrowband speech."""
    free_size: bool = False
    fix_weights: bool = False
    int8: Literal["weights", "pictures"] | None = None
    inner_layers: tuple[str, ...] = ()
    """An embedder's tensors, [n, channels, ...], whose means a joint model reads too."""
    inner_weight: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1.0
    """The length that each of those means is given, where the output has length one."""
    preprocessing: dict[str, Any] = {}
    calibration: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.repository and not self.revision:
            raise ValueError("a `repository` needs the `revision` that pins it")
        for part in self.files.values():
            if not (part.sha256 or self.repository):
                raise ValueError(f"{part.file} needs its `sha256`")
        for part in self.beside.values():
            if not part.sha256:
                raise ValueError(f"{part.file} needs its `sha256`")

    @property
    def files(self) -> dict[str, Part]:
        return {"graph": Part(self.file, self.sha256, self.bytes), **self.parts}

    @property
    def beside(self) -> dict[str, Part]:
        """The files that lie beside `models.toml`, wherever the others come from."""
        parts = {"head": self.head, "telephone": self.telephone}
        return {name: part for name, part in parts.items() if part}

    def pin(self, part: str) -> str:
        """What fixes the contents of one file, wherever it is kept."""
        file = self.files[part]
        return file.sha256.lower() if file.sha256 else f"{self.revision}/{file.file}"

    @property
    def fingerprint(self) -> str:
        """Changes with the weights and how they are fed, but not with where or how they run."""
        pins = {part: self.pin(part) for part in self.files}
        if self.head:
            pins["head"] = str(self.head.sha256).lower()
        return _digest([pins, self.preprocessing])

    @property
    def joint_fingerprint(self) -> str:
        """Of what a joint model reads: `fingerprint`, and then any inner layers' own."""
        if not self.inner_layers:
            return self.fingerprint
        return self.fingerprint + WITH_INNER + _digest([self.inner_layers, self.inner_weight])[:8]


def output_fingerprint(fingerprint: str) -> str:
    """Of an embedder's output alone, without any inner layers."""
    return fingerprint.partition(WITH_INNER)[0]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def size_in_words(parts: Iterable[Part]) -> str:
    """How large these files are together, as far as their tables say."""
    sizes = [part.bytes for part in parts]
    if not any(sizes):
        return "size not stated"
    megabytes = max(sum(filter(None, sizes)) / 1e6, 0.1)
    return f"{'' if all(sizes) else 'over '}{megabytes:,.1f} MB"


def parse(table: Mapping[str, Any], kind: type[Table], where: str) -> Table:
    """Check a table against a dataclass or a struct. A misspelt key is an error, not a default."""
    if dataclasses.is_dataclass(kind):
        known = [field.name for field in dataclasses.fields(kind)]
        if unknown := sorted(set(table) - set(known)):
            raise ModelError(f"{where}: unknown key `{unknown[0]}`; known are {', '.join(known)}")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise ModelError(f"{where}: {error}".replace("`$.", "`")) from error


def _migrated(table: Any) -> Any:
    """Format 1 may ask for two ways to save time that are no longer taken."""
    if isinstance(table, dict):
        table.pop("winograd", None)
        if isinstance(preprocessing := table.get("preprocessing"), dict):
            preprocessing.pop("skim", None)
    return table


def read_specs(path: Path) -> dict[Role, Spec]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ModelError(f"{path} is larger than {MAX_BYTES:,} bytes")
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise ModelError(f"{path} cannot be read as TOML in UTF-8: {error}") from error
    if (version := tables.pop("format", FORMAT)) != FORMAT:
        raise ModelError(f"{path} has format {version!r}, and this castlist reads format {FORMAT}")
    if unknown := sorted(set(tables) - set(ROLES)):
        raise ModelError(f"{path}: `{unknown[0]}` is not a role; the roles are {', '.join(ROLES)}")
    return {
        role: parse(_migrated(table), Spec, f"{path} [{role}]")
        for role in ROLES
        if (table := tables.get(role)) is not None
    }
