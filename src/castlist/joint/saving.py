"""Writing a file so that a failure leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from castlist.core.errors import UsageError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work, to write over a file that is being read."""
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is an input: write to another file")
