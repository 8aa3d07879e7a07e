"""How a name is written: its case, its accents, its titles and the order of its parts."""

import re
import unicodedata
from functools import lru_cache

from castlist.names.lexicon import GREEK_END, unaccented
from castlist.names.tokens import read_passage
from castlist.names.words import HONOURS, PARENTS, PARTICLES, ROLES, SOUNDS, STRAY, SUFFIXES, TITLES

MAX_PROSE = 20_000
"""Letters of a caption or a description that are read: ten times what IPTC's field can hold."""
MAX_NAMES = 2_000
"""The people that a manifest, or a file's own list, may give one file."""

_LONGEST_TAG = 12  # words

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\ufeff]"
)
_BARE = re.compile("[A-Za-z ]*").fullmatch
"""As most names are, which then need none of the slower patterns."""
_POSSESSIVE = re.compile(r"(?<=\w)['’]s?$", re.IGNORECASE)
_ASIDE = re.compile(r"\((?![^()]*\d{4})[^()]*(?:\)|$)|\"[^\"]*\"|“[^“”]*”")
_BREAK = re.compile(r"[\s.,;:_/·・\-‐‑–—()\[\]\"“”!?]+")
_YEARS = re.compile(r"(?:[a-z]{1,6}\.? ?)?\d{4}[\d ?–-]*")
_NOBODY = re.compile(r"ignored|none|nobody|n a|f{8,}")
"""What programs write for a face without a name."""
_ANYONE = (
    "person",
    "guest",
    "article",
    "number",
    "digits",
    "several",
    "of",
    "-",
    "(",
    ")",
    ",",
    ".",
    "?",
)
_ANYBODY = (ROLES - PARENTS) | {"new", "cluster", "family", "relatives", "portrait"}
_NUMERAL = re.compile(r"[IVX]{2,5}\.?")


def plain(text: str) -> str:
    """One line in one Unicode form, without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def title_case(word: str) -> str:
    """`O'BRIEN` as `O'Brien`, and `mcdonald` as `McDonald`."""
    cased = re.sub(r"(?<=\w)['’]S$", lambda found: found[0].lower(), word.title())
    return re.sub(r"^Mc(\w)", lambda found: f"Mc{found[1].upper()}", cased)


def tidy(name: str) -> str:
    """A name as it is shown: given name first, and no word in capitals but initials."""
    words = given_first(plain(name).strip(" ,;:-–—")).split()
    shouted = all(word.isupper() for word in words)
    for index, word in enumerate(words):
        if word.isupper() and "." not in word[:-1] and not _NUMERAL.fullmatch(word):
            if 0 < index < len(words) - 1 and len(word) > 1 and word.lower() in PARTICLES:
                words[index] = word.lower()
            elif len(word) > 2 or (shouted and re.search("[AEIOUY]", word)):
                words[index] = title_case(word)
    return " ".join(words)


def given_first(name: str) -> str:
    """`Okafor, Ada` as `Ada Okafor`. The comma before `Jr.` or `1901-1980` is no such comma."""
    if "," not in name:
        return name
    parts = [part for part in map(str.strip, name.split(",")) if part]
    tails = [
        part
        for part in parts
        if fold(part) in SUFFIXES
        or fold(part).replace(" ", "") in HONOURS
        or _YEARS.fullmatch(part)
    ]
    rest = [part for part in parts if part not in tails]
    return " ".join([rest[1], rest[0], *tails]) if len(rest) == 2 else " ".join(rest + tails)


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation. Other scripts stay as they are."""
    if _BARE(text):
        return " ".join(text.lower().split())
    if not text.isascii():
        text = "".join(map(unaccented, unicodedata.normalize("NFKC", plain(text))))
    return _BREAK.sub(" ", text.casefold().replace("'", "").replace("`", "")).strip()


@lru_cache(maxsize=1 << 15)
def name_words(name: str) -> tuple[str, ...]:
    """The folded words of a name, given name first, without titles or stray words."""
    bare = name if _BARE(name) else _POSSESSIVE.sub("", _ASIDE.sub(" ", name).strip()) or name
    words = fold(given_first(bare)).split()
    while len(words) > 1 and (words[0] in TITLES or words[0] == "the"):
        del words[0]
    while len(words) > 2 and (words[-1] in STRAY or words[-1] in HONOURS):
        del words[-1]
    if len(words) > 1:
        words[-1] = SUFFIXES.get(words[-1], words[-1])
    return tuple(words)


def is_placeholder(entry: str) -> bool:
    """Whether an entry in a list of people only says that somebody is there: `unknown man`, `?`."""
    if not re.search(r"\w", entry) or _NOBODY.fullmatch(fold(entry)):
        return True
    tokens = read_passage(entry).tokens
    # `Ada (surname unknown)` names somebody, and `unknown man in a hat` does not.
    first = next(
        (token for token in tokens if not token.has(*_ANYONE, "lower") or token.has("unknown")),
        None,
    )
    return bool(first and first.has("unknown"))


def names_somebody(tag: str) -> bool:
    """Whether a face tag is a name. `Grandma` is one; a program's `Person 3` or a guess is not."""
    return (
        any(word not in _ANYBODY for word in re.findall(r"[^\W\d]+", fold(tag)))
        and len(tag.split()) <= _LONGEST_TAG
        and not re.search(r"\ufffd|\?\s*$", tag)
        and not is_placeholder(tag)
        and not _is_numbered(tag)
    )


def _is_numbered(tag: str) -> bool:
    """`Personne 3`, as a program calls a face in any language."""
    tokens = read_passage(tag).tokens
    return len(tokens) == 2 and tokens[0].has("person") and tokens[1].has("digits")


def could_be_name(label: str) -> bool:
    """Whether a label is more than a role, a code or a sound: not `MAN 2`, `S04` or `music`."""
    words = fold(label).split()
    return (
        0 < len(words) <= 8
        and not re.search(r"[\d\ufffd?@#=]", label)
        and any(word not in ROLES and word not in STRAY for word in words)
        and any(word not in TITLES for word in words)
        and not SOUNDS.intersection(words)
        and (sum(map(str.isalpha, label)) > 1 or label > GREEK_END)
    )
