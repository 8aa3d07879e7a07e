"""Text that comes with a file, and the names found in it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from castlist.core.box import Box
from castlist.core.span import Span

Source: TypeAlias = Literal[
    "caption",  # prose about a photo: embedded, in a sidecar or in a manifest
    "names",  # a manifest's names, separated by `;` and in caption order
    "people",  # one name said to be shown, in no order: PersonInImage, Takeout
    "keyword",  # one keyword, which may not be a name at all
    "region",  # one name on a box that somebody drew: an existing face tag
    "file name",
    "folder",
    "title",  # a title or description of a video or recording
    "subtitle",  # one cue
    "screen",  # text that holds still in a video's picture
    "cast",  # the name of a portrait or voice sample given with `--cast`
]

Role: TypeAlias = Literal[
    "subject",  # may be one of the people seen or heard
    "absent",  # said not to be there: not pictured, the late, a credit, a headline's topic
    "speaker",  # is heard during the span
    "previous speaker",  # "Thanks, Ada"
    "next speaker",  # "Over to Ada"
]


@dataclass(frozen=True, slots=True)
class Text:
    """One piece of text. `speaker` is a subtitle cue's own label, which need not be a name.

    Where the label was read off the start of the words, `lead` is that start as written, such as
    `ADA (whispering):`. It may be words after all, as `Warning:` is.
    """

    source: Source
    text: str
    span: Span | None = None
    box: Box | None = None
    speaker: str | None = None
    lead: str = ""


@dataclass(frozen=True, slots=True)
class Place:
    """Where a caption says that someone is, as the viewer sees it.

    `rank` counts from `side`, starting at 0, among the people in `row`. `among` is how many
    people the caption places in that row, where it lists them all.

    Where a caption lists several rows, `tiers` is their number and `tier` counts from the top of
    the picture. Rows that are only numbered may run `either_way`: the first is taken for the front.
    """

    side: Literal["left", "centre", "right"] | None = None
    rank: int = 0
    row: Literal["front", "middle", "back", "top", "bottom"] | None = None
    among: int | None = None
    tier: int | None = None
    tiers: int | None = None
    pose: Literal["standing", "seated", "kneeling"] | None = None
    either_way: bool = False


@dataclass(frozen=True, slots=True)
class Mention:
    """A name in a text.

    `order` is its rank among the text's people, or None where order means nothing. `strength` is
    how sure the reader is that this is a person's name in this role. `detail` is the words that
    a person would check.
    """

    name: str
    source: Source
    role: Role = "subject"
    order: int | None = None
    place: Place | None = None
    span: Span | None = None
    box: Box | None = None
    strength: float = 1.0
    detail: str = ""


def valid(text: str) -> str:
    """Without what a file's name or a JSON escape can hold, but Unicode text cannot."""
    return text.encode(errors="replace").decode()
