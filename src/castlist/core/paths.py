"""How the catalog spells a path."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise on a name such as `~draft`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def absolute(path: Path) -> Path:
    """One spelling of a path, however it was reached. A link to a file keeps its own name."""
    path = expanded(path)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
