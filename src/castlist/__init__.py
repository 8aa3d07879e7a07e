"""castlist: who is in my photos, videos and recordings?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from castlist.core.errors import CastlistError, StaleError

if TYPE_CHECKING:
    from castlist.catalog import Catalog
    from castlist.joint.model import JointModel
    from castlist.people.seen import Seen

__all__ = ["CastlistError", "Catalog", "JointModel", "Seen", "StaleError"]
__version__ = "0.1.0"

# Imported on first use, so that `castlist --help` and the scan's workers start quickly.
_HOMES = {
    "Catalog": "castlist.catalog",
    "JointModel": "castlist.joint.model",
    "Seen": "castlist.people.seen",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'castlist' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
