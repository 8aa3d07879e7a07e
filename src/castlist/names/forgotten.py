"""Keeping forgotten names out of stored text, while knowing them by a salted hash alone."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from castlist.core.text import Mention, Text
from castlist.names.aliases import name_key
from castlist.names.spelling import fold

BLANK = "\N{FULL BLOCK}" * 3
_LONGEST = 8
# Chinese and Japanese are written without spaces, so each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
_fold = lru_cache(maxsize=1 << 16)(fold)


def _hash(salt: bytes, words: Sequence[str], identity: str) -> bytes:
    """Order is ignored, so that `Okafor_Ada` goes with `Ada Okafor`."""
    spelt = " ".join([identity, *sorted(map(_fold, words))])
    return hashlib.blake2b(spelt.encode(), key=salt, digest_size=16).digest()


def name_hashes(salt: bytes, name: str, identity: str = "") -> set[bytes]:
    """The name as written, and without its titles. With an `identity`, for that one file."""
    return {_hash(salt, _WORD.findall(spelling), identity) for spelling in (name, name_key(name))}


@dataclass(frozen=True)
class Forgotten:
    salt: bytes
    hashes: set[bytes]

    def blank(
        self, identity: str, text: Text, mentions: Sequence[Mention]
    ) -> tuple[Text, tuple[Mention, ...]]:
        """The text and its mentions, without any name that was forgotten."""
        if not self.hashes:
            return text, tuple(mentions)
        kept = [each for each in mentions if not self._holds(identity, each.name)]
        spared = [each.name for each in kept]
        blanked = replace(
            text,
            text=self._blank(identity, text.text, spared),
            speaker=text.speaker and self._blank(identity, text.speaker, spared),
        )
        return blanked, tuple(
            replace(each, detail=self._blank(identity, each.detail, spared)) for each in kept
        )

    def _holds(self, identity: str, name: str) -> bool:
        """`Tom Hanks Jr` holds `Tom Hanks`, but `Laura Bush` is not a forgotten `Bush`."""
        if any(self.hashes & name_hashes(self.salt, name, scope) for scope in ("", identity)):
            return True
        return any(words > 1 for _, _, words in self._found(identity, name))

    def _found(self, identity: str, text: str) -> Iterator[tuple[int, int, int]]:
        """The start, end and number of words of each forgotten name."""
        matches, at = list(_WORD.finditer(text)), 0
        words = [match[0] for match in matches]
        while at < len(words):
            for count in range(min(_LONGEST, len(words) - at), 0, -1):
                run = words[at : at + count]
                if any(_hash(self.salt, run, scope) in self.hashes for scope in ("", identity)):
                    yield matches[at].start(), matches[at + count - 1].end(), count
                    break
            at += count

    def _blank(self, identity: str, text: str, spared: Sequence[str]) -> str:
        others = [found.span() for name in spared for found in re.finditer(re.escape(name), text)]
        for start, end, _ in reversed(list(self._found(identity, text))):
            if not any(first <= start and end <= last for first, last in others):
                text = text[:start] + BLANK + text[end:]
        return text
