"""The lists of names in a packet: PersonInImage, keywords, and each program's tree of keywords."""

from collections.abc import Iterable
from typing import TypeAlias

from castlist.media import xmp
from castlist.media.marks import SUGGESTED
from castlist.media.xmp_description import NOT_PEOPLE

Item: TypeAlias = tuple[str, str]
"""A property, and a text in it."""

PEOPLE, KEYWORDS, HIERARCHY = "Iptc4xmpExt:PersonInImage", "dc:subject", "lr:hierarchicalSubject"
TREES = {
    HIERARCHY: "|",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "microsoft:LastKeywordXMP": "/",
    "mediapro:CatalogSets": "|",
}
"""With what parts a path. digiKam writes them all, and it and Immich read its own alone."""
LISTS = (PEOPLE, KEYWORDS, *TREES)
_IN_A_LEAF = {"|": "¦", "/": "\\"}
"""digiKam itself puts a backslash for the slash in a name."""


class Lists:
    def __init__(self, packet: xmp.Element) -> None:
        self.items = {(key, text) for key in LISTS for text in xmp.items(packet, key)}
        # A tree that castlist began would hide the others from the programs that prefer it.
        self._trees = [key for key in TREES if key == HIERARCHY or xmp.items(packet, key)]
        leaves = {path[-1] for path in map(_path, self.items) if path[:-1] == [SUGGESTED]}
        self.guesses = {leaf for leaf in leaves if leaf.endswith("?")}
        self.bare_guesses = leaves - self.guesses
        """Names that early versions suggested, and listed just as they did confirmed ones."""

    def of(self, name: str) -> set[Item]:
        """Where a name is listed, but not as a place or a pet."""
        paths = ((item, _path(item)) for item in self.items)
        return {
            item
            for item, path in paths
            if path[-1] == _leaf(name, item[0])
            and (len(path) == 1 or path[0].casefold() not in NOT_PEOPLE)
        }

    def names(self) -> set[str]:
        return {_path(item)[-1] for item in self.items}

    def confirming(self, name: str, seen: bool, without: Iterable[Item]) -> list[Item]:
        """What a confirmed name lacks. A voice is a keyword, but not a person in the image."""
        wanted = [(PEOPLE, name)] * seen + [(KEYWORDS, name), *self._filed("People", name)]
        there = {key for key, _ in self.of(name).difference(without)}
        return [item for item in wanted if item[0] not in there]

    def suggesting(self, name: str) -> list[Item]:
        return [(KEYWORDS, f"{name}?"), *self._filed(SUGGESTED, f"{name}?")]

    def _filed(self, top: str, name: str) -> list[Item]:
        return [(key, f"{top}{TREES[key]}{_leaf(name, key)}") for key in self._trees]


def _path(item: Item) -> list[str]:
    key, text = item
    return [part.strip() for part in text.split(TREES[key])] if key in TREES else [text]


def _leaf(name: str, key: str) -> str:
    return name.replace(TREES[key], _IN_A_LEAF[TREES[key]]) if key in TREES else name
