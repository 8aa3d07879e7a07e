"""Where an export goes, and what it must never replace."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from castlist.core.errors import CastlistError, UsageError
from castlist.media.kinds import head_of, kind_of
from castlist.media.tables import fold_file_name
from castlist.media.text_files import SIDECARS
from castlist.store.exports import Source, path_key


class Folder:
    """A folder's files as they were when first asked for, found whatever their letter case."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in sorted(self.path.iterdir()) if self.path.is_dir() else ():
            found[fold_file_name(path.stem)].append(path)
        return found

    def find(self, name: str) -> Path | None:
        wanted = self.path / name
        alike = self._by_stem.get(fold_file_name(wanted.stem), [])
        same = (p for p in alike if p.stem == wanted.stem and p.suffix.lower() == wanted.suffix)
        return next(same, None)

    def media_called(self, stem: str) -> list[Path]:
        return [path for path in self._by_stem.get(fold_file_name(stem), ()) if kind_of(path)]


class Mirror:
    """The output folder's copy of the source folders, or those folders themselves."""

    def __init__(self, output: Path, catalogued: Sequence[Source]) -> None:
        if output.exists() and not output.is_dir():
            raise UsageError(f"{output} is a file: this format needs a folder, for a file a source")
        self._output, self.base = output.resolve(), base_of(catalogued)
        self._stems = Counter(_stem(each.path) for each in catalogued if each.timed)
        self.catalogued = {path_key(each.path) for each in catalogued}
        self.folder = lru_cache(maxsize=64)(Folder)

    def folder_for(self, source: Path) -> Folder:
        if not source.is_relative_to(self.base):  # the cast, which was asked for by its path
            return self.folder(
                source.parent if source.is_relative_to(self._output) else self._output
            )
        if source.is_relative_to(self._output) and self._output.is_relative_to(self.base):
            return self.folder(source.parent)
        return self.folder(self._output / source.parent.relative_to(self.base))

    def name_for(self, source: Path) -> str:
        """A recording's stem or, where another in its folder has that too, its whole name."""
        return source.name if self._stems[_stem(source)] > 1 else source.stem


def _stem(path: Path) -> tuple[Path, str]:
    return path.parent, fold_file_name(path.stem)


def base_of(catalogued: Sequence[Source]) -> Path:
    """The folder that holds all that was labelled, so that no two sources share a place."""
    own = [each for each in catalogued if not each.cast] or catalogued
    roots = {each.root.parent if each.root == each.path else each.root for each in own}
    try:
        return Path(os.path.commonpath(roots))
    except ValueError:  # an empty catalog, or one on several drives
        return Path(os.sep)


def check_replaceable(output: Path, given: Collection[Path]) -> None:
    """Refuse to write one file over what castlist reads. `given` are the manifests in use."""
    if output.is_dir():
        raise UsageError(f"{output} is a folder: this format is one file, so give a file's name")
    if not output.is_file() or not output.stat().st_size:
        return
    real = output.resolve()
    with real.open("rb") as file:
        is_database = file.read(16) == b"SQLite format 3\0"
    folder = Folder(real.parent)
    stems = {real.stem, Path(real.stem).stem, real.name.partition(".")[0]}
    causes = {
        "a catalog": is_database,
        "a photo, a video or a recording": kind_of(real),
        "a manifest": any(each.exists() and real.samefile(each) for each in given)
        or _is_manifest(real),
        "the sidecar of a photo, a video or a recording": real.suffix.lower() in SIDECARS
        and any(map(folder.media_called, stems)),
    }
    if cause := next((cause for cause, applies in causes.items() if applies), None):
        raise UsageError(f"{output} is {cause}, which an export never replaces: give another name")


def _is_manifest(path: Path) -> bool:
    """By its content, since it may have moved with its library. An earlier export is not one."""
    from castlist.export.tables import csv_lines
    from castlist.names.manifest import read_manifest

    if head_of(path).startswith((next(csv_lines(())).strip().encode(), b"{", b"# Run", b"SPEAKER")):
        return False
    try:
        read_manifest(path)
    except CastlistError:
        return False
    return True
