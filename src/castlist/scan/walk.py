"""Finding the media files under the paths that the user gave."""

import os
import stat
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import xxhash

from castlist.core.errors import UsageError
from castlist.core.shape import MediaKind
from castlist.media.kinds import kind_of
from castlist.scan.sidecars import Sidecars, reunite

# Folders of thumbnails and deleted files that disks, servers and photo tools keep for themselves.
_LITTER = (
    *("@eadir", "@recycle", "#recycle", "#snapshot", "$recycle.bin", "__macosx"),
    *("system volume information", "lost+found"),
)


class Problem(NamedTuple):
    """A file, or a part of one, that could not be used."""

    file: Path
    cause: str


class Entry(NamedTuple):
    """A media file. The stamps change when it does, and when its sidecars do."""

    path: Path
    root: Path
    kind: MediaKind
    size: int
    stamp: str
    sidecars: tuple[Path, ...]
    sidecar_stamp: str

    def is_current(self) -> bool:
        """Whether the file is still there, with the same size and modification time."""
        try:
            return _stamp(self.path.stat()).split()[:2] == self.stamp.split()[:2]
        except OSError:
            return False


def is_there(path: Path) -> bool:
    """Unlike `Path.exists`, this takes a locked folder, a dead share or a bad name for a no."""
    return os.path.exists(path)  # noqa: PTH110


def _stamp(status: os.stat_result) -> str:
    # Tools that keep the modification time, such as `exiftool -P`, cannot keep the change time.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().replace("\\", "/")


@dataclass
class Walk:
    """`exclude` holds globs for a name, or for a path's end from any folder down."""

    exclude: Sequence[str] = ()
    problems: list[Problem] = field(default_factory=list)
    passed_over: dict[str, list[Path]] = field(default_factory=dict)
    _folders: dict[Path, Sidecars] = field(default_factory=dict)
    _found: dict[Path, tuple[Path, MediaKind]] = field(default_factory=dict)
    _visited: set[tuple[int, int]] = field(default_factory=set)

    def entries(self, roots: Iterable[Path]) -> list[Entry]:
        whole = []
        for root in sorted(roots):
            if root.is_dir():
                whole.append(root)
                self._descend(root)
            elif not root.exists():
                raise UsageError(f"{root} does not exist")
            elif kind := kind_of(root):
                self._found.setdefault(root, (root, kind))
                if root.parent not in self._folders:
                    self._list(root.parent)
        for orphan in reunite(self._folders.values()):
            if any(
                orphan.is_relative_to(root) and not self._excluded(orphan, root) for root in whole
            ):
                self.problems.append(Problem(orphan, "the file that it describes is missing"))
        return [entry for path in sorted(self._found) if (entry := self._entry(path))]

    def _descend(self, root: Path) -> None:
        """Links come last, so that a folder reached both ways goes by its real name."""
        folders, links = [root], list[Path]()
        while folders or links:
            folder = (folders or links).pop()
            for item in self._list(folder, once=True):
                path = folder / item.name
                if self._excluded(path, root):
                    continue
                if os.path.isdir(item) if item.is_symlink() else item.is_dir():  # noqa: PTH112
                    if not item.name.startswith(".") and item.name.lower() not in _LITTER:
                        (links if item.is_symlink() else folders).append(path)
                elif kind := kind_of(path):
                    self._found.setdefault(path, (root, kind))

    def _list(self, folder: Path, once: bool = False) -> list[os.DirEntry[str]]:
        try:
            status = folder.stat()
            if once and status.st_ino:
                if (status.st_dev, status.st_ino) in self._visited:
                    return []
                self._visited.add((status.st_dev, status.st_ino))
            items = sorted(os.scandir(folder), key=lambda item: item.name)
        except OSError as error:
            self.problems.append(Problem(folder, error.strerror or str(error)))
            items = []
        self._folders[folder] = Sidecars(folder, [item.name for item in items])
        return items

    def _excluded(self, path: Path, root: Path) -> bool:
        if not self.exclude:
            return False
        whole, within = _fold(str(path)), "/" + _fold(str(path.relative_to(root.parent)))
        globs = (_fold(glob).removeprefix("./").rstrip("/") for glob in self.exclude)
        return any(
            fnmatchcase(whole, g) if g[:1] == "/" else fnmatchcase(within, f"*/{g}") for g in globs
        )

    def _entry(self, path: Path) -> Entry | None:
        root, kind = self._found[path]
        try:
            status = path.stat()
            sidecars = tuple(each for each in self._folders[path.parent].of(path) if each.is_file())
            stamps = [(os.fsencode(each), _stamp(each.stat())) for each in sidecars]
        except OSError as error:
            self.problems.append(Problem(path, error.strerror or str(error)))
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        digest = xxhash.xxh3_64_hexdigest(repr(stamps).encode()) if stamps else ""
        return Entry(path, root, kind, status.st_size, _stamp(status), sidecars, digest)
