"""A file's face tags as read, before any is fitted to a face."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from castlist.core.box import Box
from castlist.core.text import valid
from castlist.media.description import Description
from castlist.names.spelling import plain

if TYPE_CHECKING:
    from castlist.media.regions import Region

MAX_TAGS = 2_000


class Holder(NamedTuple):
    """A place that holds a photo's face tags. `orientation` turns its boxes upright.

    `changed` is when it was last written, in milliseconds since 1970. `listed` are its keywords
    and its names without a box.
    """

    name: str
    regions: tuple["Region", ...]
    orientation: int
    changed: float = 0
    listed: tuple[str, ...] = ()


class Earlier(NamedTuple):
    """The photo that an edit has just replaced. `heirs` has each face's row in the new one."""

    size: tuple[int, int]
    orientation: int
    faces: dict[int, Box]
    heirs: dict[int, int]


class Found(NamedTuple):
    """The most trusted holder is first. `whole` says that nothing of the file was unreadable.

    `look` is the picture's, where a tag was written for another identity. A file `is_copy` if it
    is new to a catalog that has its picture at another path, so that its tags may be of any age.
    """

    holders: Sequence[Holder] = ()
    look: str = ""
    whole: bool = True
    is_copy: bool = False
    earlier: Earlier | None = None


class Waiting(NamedTuple):
    """The file gets its sidecars' `stamp` once its tags are settled, and is not done until then."""

    found: Found
    stamp: str
    is_new: bool


def spelt(name: str) -> str:
    """A name as it is compared with a tag's."""
    return valid(plain(name))


def holder_in(path: Path, name: str, said: Description, orientation: int) -> Holder:
    # Tools that keep the modification time, such as `exiftool -P`, cannot keep the change time.
    status = path.stat()
    changed = 1000 * max(status.st_mtime, status.st_ctime)
    regions = tuple(region._replace(name=spelt(region.name)) for region in said.regions)
    return Holder(name, regions, orientation, changed, (*said.people, *said.keywords))
