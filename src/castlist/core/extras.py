"""Saying what to install, where an optional package is needed and missing."""

from importlib.util import find_spec

from castlist.core.errors import CastlistError


def require_extra(
    extra: str, purpose: str, *packages: str, error: type[CastlistError] = CastlistError
) -> None:
    """Call before any costly work, and before importing a module that imports the `packages`."""
    for package in packages:
        if find_spec(package) is None:
            raise error(
                f"{purpose} needs {package}, from the extra `{extra}`:"
                f" pip install 'castlist[{extra}]'"
            )
