"""Which spellings may be one person's name. Whether they are is for faces and voices to say."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Levenshtein

from castlist.arrays.sparse import Sparse, expand
from castlist.core.arrays import Ints
from castlist.names.spelling import fold, name_words
from castlist.names.words import GIVEN_NAMES, PARTICLES, SUFFIXES, TELLING_TITLES

_MAX_WORDS = 8
_SOUNDS, _SILENT = str.maketrans("qcwyjz", "kkviis"), str.maketrans("", "", "aeiouh")


@lru_cache(maxsize=1 << 15)
def name_key(name: str) -> str:
    """The form in which names are compared: `Bush, President George W.` is `george w bush`.

    A few titles stay: `Mrs John Smith` is not her husband, nor `Uncle Bob` `Grandpa Bob`.
    """
    words = name_words(name)
    kept = [word for word in fold(name).split() if word in TELLING_TITLES and word not in words]
    return " ".join((*kept[:1], *words)) or name


class _Parts(NamedTuple):
    words: tuple[str, ...]
    """In Latin letters, without particles."""
    sounds: tuple[str, ...]
    joined: str
    suffix: str | None
    """`jr`, `mrs` or the like."""
    latin: bool


@lru_cache(maxsize=1 << 16)
def _sound(word: str) -> str:
    """A word without what transliterations and short forms disagree on: vowels, doubled letters."""
    word = GIVEN_NAMES.get(word, word)
    if len(word) < 5:
        return word
    word = word.replace("ph", "f").replace("ff", "v" if word.endswith("off") else "f")
    letters = word.translate(_SOUNDS)
    # The last vowel stays: it is all that tells Maria from Mario.
    bare = letters[0] + letters[1:-1].translate(_SILENT) + letters[-1]
    return "".join([letter for letter, _ in groupby(bare)])


@lru_cache(maxsize=1 << 15)
def _parts(key: str) -> _Parts:
    latin = key.isascii()
    words = (key if latin else fold(anyascii(key))).split()[:_MAX_WORDS] or [key]
    suffix = words.pop() if len(words) > 1 and words[-1] in SUFFIXES else None
    suffix = words.pop(0) if len(words) > 1 and words[0] in TELLING_TITLES else suffix
    main = [w for i, w in enumerate(words) if w not in PARTICLES or i in (0, len(words) - 1)]
    return _Parts(tuple(main), tuple(map(_sound, main)), "".join(words), suffix, latin)


def likeness(a: str, b: str) -> float:
    """A rough prior that two spellings are one person's: 1 for the same key, 0 for impossible."""
    a, b = name_key(a), name_key(b)
    return 1.0 if a == b else _likeness(_parts(a), _parts(b))


def is_variant(spelling: str, name: str) -> bool:
    """Whether a spelling only shortens a name or fills it out, as a relative's would not.

    `J. Smith` and `John A. Smith` do; `John Smith Jr.`, `Peter John Smith` and `Smith John` do not.
    """
    a, b = _parts(name_key(spelling)), _parts(name_key(name))
    if not likeness(spelling, name):
        return False
    if len(a.words) == 1:
        return a.suffix in (None, b.suffix)
    initial = len(a.words[0]) == 1 or len(b.words[0]) == 1
    opens_alike = initial or a.sounds[0] == b.sounds[0] or a.joined == b.joined
    return a.suffix == b.suffix and len(b.words) > 1 and opens_alike


def _likeness(a: _Parts, b: _Parts) -> float:
    if a.suffix and b.suffix and a.suffix != b.suffix:
        return 0.0
    if not (a.latin or b.latin) and a.words == b.words:
        return 0.0  # Different characters that sound alike.
    if len(a.words) > len(b.words):
        a, b = b, a
    return _fit(a, b) * (1.0 if a.suffix == b.suffix else 0.5)


def _fit(short: _Parts, long: _Parts) -> float:
    if short.joined == long.joined:
        return 0.95
    if len(short.words) == 1:
        return _fit_word(short.words[0], long.words)
    if sorted(short.words) == sorted(long.words):
        return 0.8
    found = _align(short, long)
    if found is None:
        return 0.0
    matched = [(word, long.words[at]) for word, at in zip(short.words, found, strict=True)]
    if all(min(map(len, pair)) == 1 for pair in matched):
        return 0.0  # Only initials agree.
    score = 0.9 * 0.7 ** sum(word != other for word, other in matched)
    if 2 < len(short.words) < len(long.words) and len(short.words[1]) == 1:
        score *= 0.2  # George W. Bush and George H. W. Bush.
    return score * (0.6 if found[0] > 0 else 1) * (0.7 if found[-1] < len(long.words) - 1 else 1)


def _align(short: _Parts, long: _Parts) -> list[int] | None:
    """Where each word of the shorter name stands in the longer, in order; None if one does not."""

    def agree(index: int, at: int) -> bool:
        word, other = short.words[index], long.words[at]
        if word == other:
            return True
        if len(word) == 1 or len(other) == 1:
            # A first initial stands for a first name, a middle one for a middle name.
            in_place = (index == 0) == (at == 0) and index < len(short.words) - 1
            return in_place and word[0] == other[0]
        return short.sounds[index] == long.sounds[at] and _respelt(word, other)

    found: list[int] = []
    for index in range(len(short.words)):
        rest = range(found[-1] + 1 if found else 0, len(long.words))
        if (at := next((at for at in rest if agree(index, at)), None)) is None:
            return None
        found.append(at)
    return found


def _respelt(a: str, b: str) -> bool:
    """Of two words that sound alike: Bill and William, or Muhammad and Mohammed."""
    short_form = GIVEN_NAMES.get(a, a) == GIVEN_NAMES.get(b, b)
    return short_form or Levenshtein.distance(a, b) <= max(len(a), len(b)) // 4


def _fit_word(word: str, words: tuple[str, ...]) -> float:
    if len(word) == 1:
        return 0.0
    if word == words[-1]:
        return 0.6
    if GIVEN_NAMES.get(word, word) == GIVEN_NAMES.get(words[0], words[0]):
        return 0.4 if word == words[0] else 0.3
    return 0.2 if word in words else 0.0


def alias_pairs(keys: Sequence[str]) -> list[tuple[int, int, float]]:
    """The pairs `i < j` of `name_key`s that may be one person's, with their `likeness`.

    Only names that share two words, or the whole of the shorter one, are compared, so the time
    grows with the number of pairs found. The relation is not transitive.
    """
    parts = [_parts(key) for key in keys]
    # Hashes in arrays take a tenth of the memory. Two that clash only add a pair to compare.
    (seeker, sought), (offerer, offered) = (_hashes(parts, way) for way in (_seeks, _offers))
    start, end = (np.searchsorted(offered, sought, side) for side in ("left", "right"))
    which, at = expand(start, end - start)
    one, two = seeker[which], offerer[at]
    candidates = Sparse.of(np.minimum(one, two)[one != two], np.maximum(one, two)[one != two])
    scored = (
        (i, j, 1.0 if keys[i] == keys[j] else _likeness(parts[i], parts[j]))
        for i, j in zip(candidates.rows.tolist(), candidates.columns.tolist(), strict=True)
    )
    return [pair for pair in scored if pair[2]]


def _hashes(
    names: Sequence[_Parts], blocks: Callable[[_Parts], Iterable[tuple[str, ...]]]
) -> tuple[Ints, Ints]:
    """For every block of every name, the name's index and the block's hash, sorted by hash."""
    hashes, counts = array("q"), [0]
    for name in names:
        hashes.extend(map(hash, blocks(name)))
        counts.append(len(hashes))
    order = np.argsort(hashes)
    return np.repeat(np.arange(len(names)), np.diff(counts))[order], np.asarray(hashes)[order]


def _offers(name: _Parts) -> Iterator[tuple[str, ...]]:
    """Every way in which a name as short as this one, or shorter, could point to it."""
    yield ("", name.joined)
    yield from ((GIVEN_NAMES.get(word, word),) for word in name.words)
    for first, second in combinations(name.sounds, 2):
        yield (first, second)
        yield (second, first)
    yield from ((name.words[0][0], sound) for sound in name.sounds[1:])
    if len(name.words[0]) == 1:
        yield from (("initial", name.words[0], sound) for sound in name.sounds[1:])


def _seeks(name: _Parts) -> Iterator[tuple[str, ...]]:
    yield ("", name.joined)
    if len(name.words) == 1:
        yield (GIVEN_NAMES.get(name.words[0], name.words[0]),)
    else:
        yield (name.sounds[0], name.sounds[-1])
        yield ("initial", name.words[0][0], name.sounds[-1])


def fullest(names: Iterable[str]) -> str:
    """The spelling to show for one person: the commonest full name, without titles or capitals."""
    counts = Counter(names)
    by_key: Counter[str] = Counter()
    for name, count in counts.items():
        by_key[name_key(name)] += count

    def rank(name: str) -> tuple[bool, int, bool, bool, int, bool, int, str]:
        words = name_words(name)
        return (
            sum(len(word) > 1 for word in words) > 1,
            by_key[name_key(name)],
            tuple(fold(name).split()) == words,
            not (name.isupper() or name.islower()),
            len(words),
            not name.isascii(),
            counts[name],
            name,
        )

    return max(counts, key=rank)
