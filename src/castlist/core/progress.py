"""How long work reports on itself. Messages go to the `castlist` logger."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float, float], None]
"""Called with what is being counted, how many are done, and how many there are in all."""


def silent(what: str, done: float, total: float) -> None:
    """Report progress to nobody."""
