"""Saying what to install, where PyTorch is needed and missing."""

from importlib.util import find_spec

from castlist.core.errors import CastlistError


def require_train_extra(purpose: str, *packages: str) -> None:
    """Call before importing a module that imports PyTorch, or any of the other `packages`."""
    for package in ("torch", *packages):
        if find_spec(package) is None:
            raise CastlistError(
                f"{purpose} needs {package}, from the extra `train`: pip install 'castlist[train]'"
            )
