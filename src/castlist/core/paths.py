"""How the catalog spells a path."""

from pathlib import Path


def absolute(path: Path) -> Path:
    """One spelling of a path, however it was reached. A link to a file keeps its own name."""
    path = path.expanduser()
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
