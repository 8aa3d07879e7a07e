"""The models in use: a folder's own, and the defaults for the roles that it leaves out."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from castlist.core.calibration import Calibration
from castlist.core.paths import expanded
from castlist.core.progress import Progress, silent
from castlist.models import hub, runtime
from castlist.models.cache import has_checksum
from castlist.models.spec import (
    DEFAULTS,
    EARLIER,
    ROLES,
    ModelError,
    Part,
    Role,
    Spec,
    Table,
    output_fingerprint,
    parse,
    read_specs,
)

# A worker gets a fresh copy of `Models` with each task, so what is loaded is kept outside it.
_sessions: dict[tuple[object, ...], runtime.Session] = {}


def _package_folder(name: str) -> Path:
    """Found without importing the package."""
    found = find_spec(name) if name.isidentifier() else None
    if not (found and found.origin):
        raise ModelError(f"a model is in the Python package {name}, which is not installed")
    return Path(found.origin).parent


class Description(NamedTuple):
    """A role's model. `bytes` and `path` are its graph's; `path` only if all its files are here."""

    role: Role
    model: str
    licence: str
    fingerprint: str
    path: Path | None
    bytes: int | None
    note: str


class Models:
    """Cheap to make and to pickle: a model is fetched and loaded when it is first needed."""

    def __init__(
        self,
        folder: Path | None = None,
        device: str = "auto",
        threads: int = 1,
        wanted: frozenset[str] = frozenset(),
    ) -> None:
        chosen = folder or os.environ.get("CASTLIST_MODELS")
        self.folder = expanded(chosen).absolute() if chosen else None
        self.device, self.threads, self._wanted = str(device), threads, wanted
        self._tables: dict[tuple[Role, type], Any] = {}
        self._forms: dict[Role, object] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker on another machine must make the same choice, whatever its folder holds.
        return Models, (self.folder, self.device, self.threads, self._chosen)

    @cached_property
    def _chosen(self) -> frozenset[str]:
        return frozenset(map(self.fingerprint, ROLES))

    def matching(self, fingerprints: Iterable[str | None]) -> "Models":
        """These models, with the earlier defaults if one of those made the vectors at hand."""
        earlier = self.earlier()
        outputs = map(output_fingerprint, filter(None, fingerprints))
        return self if earlier._wanted.isdisjoint(outputs) else earlier

    def earlier(self) -> "Models":
        """These models, with the earlier defaults. A role that the folder fills stays as it is."""
        specs = read_specs(EARLIER)
        specs.pop("name_tagger", None)  # Names are found anew, so nothing stored depends on it.
        wanted = frozenset(spec.fingerprint for spec in specs.values())
        return Models(self.folder, self.device, self.threads, wanted)

    def _defaults(self) -> dict[Role, tuple[Spec, Path]]:
        """Today's, unless an earlier one is wanted, or is the only one that the folder holds."""

        def preference(spec: Spec) -> tuple[bool, bool]:
            return spec.fingerprint in self._wanted, self._in_folder(spec, "graph") is not None

        specs = {role: (spec, DEFAULTS) for role, spec in read_specs(DEFAULTS).items()}
        for role, spec in read_specs(EARLIER).items():
            if preference(spec) > preference(specs[role][0]):
                specs[role] = spec, EARLIER
        return specs

    @cached_property
    def _specs(self) -> dict[Role, tuple[Spec, Path]]:
        """Each role's table, and the file that it stands in."""
        specs = self._defaults()
        if self.folder is None:
            return specs
        if not self.folder.is_dir():
            raise ModelError(f"the model folder {self.folder} is not a folder")
        if (listing := self.folder / "models.toml").exists():
            return specs | {role: (spec, listing) for role, spec in read_specs(listing).items()}
        if not any((self.folder / str(spec.repository)).is_dir() for spec, _ in specs.values()):
            raise ModelError(f"the model folder {self.folder} has no models.toml")
        return specs

    def spec(self, role: Role) -> Spec:
        return self._specs[role][0]

    def fingerprint(self, role: Role) -> str:
        """The same for two models only if their results may be compared. Nothing is loaded."""
        return self.spec(role).fingerprint

    def calibration(self, role: Role) -> Calibration:
        spec, listing = self._specs[role]
        return parse(spec.calibration, Calibration, f"{listing} [{role}.calibration]")

    def preprocessing(self, role: Role, kind: type[Table]) -> Table:
        """The role's `preprocessing` table, checked against the dataclass `kind`."""
        if (role, kind) not in self._tables:
            spec, listing = self._specs[role]
            where = f"{listing} [{role}.preprocessing]"
            self._tables[role, kind] = parse(spec.preprocessing, kind, where)
        table: Table = self._tables[role, kind]
        return table

    def _in_folder(self, spec: Spec, part: str) -> Path | None:
        if spec.package:
            return _package_folder(spec.package) / spec.files[part].file
        if self.folder is None:
            return None
        path = self.folder / hub.offline_name(spec, spec.files[part])
        return path if spec.repository is None or path.exists() else None

    def _at_hand(self, spec: Spec, part: str) -> Path | None:
        return self._in_folder(spec, part) or hub.cached(spec, spec.files[part])

    def describe(self, role: Role) -> Description:
        """Nothing is fetched or checked."""
        spec = self.spec(role)
        paths = [self._at_hand(spec, part) for part in spec.files]
        graph = paths[0] if all(path and path.is_file() for path in paths) else None
        name = hub.offline_name(spec, spec.files["graph"]).as_posix()
        return Description(role, name, spec.licence, spec.fingerprint, graph, spec.bytes, spec.note)

    def to_download(self, role: Role) -> list[Part]:
        """The role's files that are on the hub, and not yet on this machine."""
        spec = self.spec(role)
        return [file for part, file in spec.files.items() if not self._at_hand(spec, part)]

    def fetch(self, role: Role, part: str = "graph", progress: Progress = silent) -> Path:
        """One of a model's files, downloaded if need be, with its checksum checked."""
        spec, listing = self._specs[role]
        if part not in spec.files:
            raise ModelError(f"{listing} lacks the table [{role}.parts.{part}]")
        file = spec.files[part]
        if (path := self._in_folder(spec, part)) is None:
            return hub.download(spec, file, progress)
        return self._checked(role, file, path)

    def beside(self, role: Role, name: str) -> Path | None:
        """One of the files of `Spec.beside`, if the role has it, with its checksum checked."""
        spec, listing = self._specs[role]
        part = spec.beside.get(name)
        return self._checked(role, part, listing.parent / part.file) if part else None

    def _checked(self, role: Role, file: Part, path: Path) -> Path:
        listing = self._specs[role][1]
        try:
            if file.sha256 is None or has_checksum(path, file.sha256):
                return path
        except OSError as error:
            raise ModelError(f"{path}, the {role} of {listing}: {error.strerror}") from error
        raise ModelError(
            f"{path} does not have the checksum that {listing} gives: "
            "it is damaged, or another model"
        )

    def fetch_all(self, role: Role, progress: Progress = silent) -> None:
        for part in self.spec(role).files:
            self.fetch(role, part, progress)

    def copy(self, folder: Path) -> None:
        """Make `folder` give these same models with no network. No other file is overwritten."""
        listings = {listing for _, listing in self._specs.values()} - {DEFAULTS, EARLIER}
        copies = {folder / listing.name: listing for listing in listings}
        for role, (spec, listing) in self._specs.items():
            if spec.package:
                continue
            names = {part: hub.offline_name(spec, file) for part, file in spec.files.items()}
            if listing in listings:
                names |= {part: Path(file.file) for part, file in spec.beside.items()}
            for part, name in names.items():
                if name.is_absolute() or ".." in name.parts:
                    raise ModelError(f"{name} lies outside its model folder, so it is not copied")
                copies[folder / name] = self.beside(role, part) or self.fetch(role, part)
        for target, source in copies.items():
            if target.exists() and not filecmp.cmp(source, target, shallow=False):
                raise ModelError(f"{target} is there already, and differs: choose another folder")
        for target, source in copies.items():
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, draft := target.with_name(f"{target.name}.part"))
                draft.replace(target)

    def check_device(self) -> None:
        """Fail at once if the device that was asked for is missing."""
        if self.device != "auto":
            runtime.wants_cuda(self.device)

    def session(self, role: Role) -> runtime.Session:
        """The role's graph, loaded once in each process."""
        spec = self.spec(role)
        if role not in self._forms:  # a fingerprint costs as much as a small pass of the detector
            form = spec.free_size, spec.fix_weights, spec.int8, spec.inner_layers
            self._forms[role] = spec.fingerprint, form
        key = self._forms[role], self.device, self.threads
        if key not in _sessions:
            files = runtime.Files(self.fetch(role), self.beside(role, "head"))
            _sessions[key] = runtime.load(spec, files, self.device, self.threads)
        return _sessions[key]

    def folder_lacks(self, role: Role) -> bool:
        """Whether a folder is in use that neither lists the role nor holds its default."""
        spec, listing = self._specs[role]
        return bool(self.folder) and listing == DEFAULTS and not self._in_folder(spec, "graph")
