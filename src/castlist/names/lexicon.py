"""The words of each language, by kind, from the files in `languages/`.

A phrase's words are joined by `_`. `a|b` is either word, `a?` a word that may be left out, `stem*`
a word with any short ending and `*end` a compound. A final `.` marks an abbreviation.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

from anyascii import anyascii

EVERY_LANGUAGE = "mul"
HAN = "\u3400-\u9fff\uf900-\ufaff"
# The last code points of the Latin and the Greek letters, whose accents people leave out.
_LATIN_END, GREEK_END = "\u02ff", "\u03ff"
_LONGEST_ENDING, _SHORTEST_STEM = 4, 3
_SPELT = ("given", "surname", "also_surname", "familiar", "or", "not")
"""Kinds that no token has: `words_for` gives their words."""
_CHARACTERS = re.compile(f"[{HAN}]|[^{HAN}]+")


class Inflection(NamedTuple):
    """One case of one gender: endings as `written>plain`, with `!` on those that only it has."""

    case: str
    given: str
    family: str = ""


@dataclass(frozen=True)
class Language:
    name: str
    words: dict[str, str]
    ordinals: Sequence[str] = ()
    numbers: Sequence[str] = ()
    rank_follows_side: bool = False
    capital_nouns: bool = False
    owned: str = ""
    """A pattern for what shows that a full name's last `s` is a genitive, at a sentence's start."""
    inflections: Sequence[dict[str, str]] = ()
    catalogue: dict[str, Any] = field(default_factory=dict)
    """The words of a table's header."""


class Sense(NamedTuple):
    """What a phrase is in one language. `value` is that of a number or an ordinal."""

    language: str
    kind: str
    value: int
    abbreviated: bool


@dataclass(slots=True)
class Node:
    """In a trie of phrases, word by word."""

    senses: list[Sense] = field(default_factory=list)
    following: dict[str, "Node"] = field(default_factory=dict)


@cache
def languages() -> dict[str, Language]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return {path.stem: Language(**tomllib.loads(path.read_text("utf-8"))) for path in paths}


@lru_cache(maxsize=4096)
def unaccented(letter: str) -> str:
    if letter <= _LATIN_END or "\u1e00" <= letter <= "\u1eff" or letter in "’‘":
        return anyascii(letter)
    if letter <= GREEK_END or letter in "ёЁ":
        return "".join(c for c in unicodedata.normalize("NFD", letter) if c.isalpha())
    return letter


def word_key(word: str) -> str:
    """A word as it is looked up. One letter keeps its accent, which tells `è` from `e`."""
    lower = word.lower()
    return lower if lower.isascii() or len(word) == 1 else "".join(map(unaccented, lower))


@cache
def words_for(kind: str, language: str | None = None) -> frozenset[str]:
    """The plain single words of a kind, in one language or in all."""
    chosen = [each for code, each in languages().items() if language in (None, code)]
    words = (word.rstrip(".") for each in chosen for word in each.words.get(kind, "").split())
    return frozenset(word_key(word) for word in words if word.isalpha())


@cache
def phrases() -> Node:
    root = Node()
    for code, language in languages().items():
        listed = [(kind, 0, text) for kind, text in language.words.items()]
        listed += [("ordinal", n, text) for n, text in enumerate(language.ordinals, 1)]
        listed += [("number", n, text) for n, text in enumerate(language.numbers, 1)]
        for kind, value, text in listed:
            for phrase in text.split() if kind not in _SPELT else ():
                for words in _spelt_out(phrase.rstrip(".")):
                    node = root
                    for key in words:
                        if key not in node.following:
                            node.following[key] = Node()
                        node = node.following[key]
                    node.senses.append(Sense(code, kind, value, phrase.endswith(".")))
    return root


def _spelt_out(phrase: str) -> Iterator[list[str]]:
    """The keys of each wording that the phrase allows."""
    slots = [slot.rstrip("?").split("|") + [""] * slot.endswith("?") for slot in phrase.split("_")]
    keys = [[[*map(word_key, _CHARACTERS.findall(word))] for word in slot] for slot in slots]
    return filter(None, ([*chain(*words)] for words in product(*keys)))


@lru_cache(maxsize=1 << 16)
def patterns(word: str) -> tuple[str, ...]:
    """Every way in which a language file could write this word, the exact one first."""
    key = word_key(word)
    shortest = max(len(key) - _LONGEST_ENDING, _SHORTEST_STEM)
    stems = (key[:end] + "*" for end in range(shortest, len(key) + 1))
    ends = ("*" + key[start:] for start in range(_SHORTEST_STEM, min(len(key), 40) - 2))
    return (key, *filter(_wildcards().__contains__, (*stems, *ends)))


@cache
def _wildcards() -> frozenset[str]:
    found, nodes = set[str](), [phrases()]
    for node in nodes:
        found.update(word for word in node.following if "*" in word)
        nodes += node.following.values()
    return frozenset(found)
