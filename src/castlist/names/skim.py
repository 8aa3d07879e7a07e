"""The words of long prose that the tagger need not read. Its time goes by the token."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from castlist.names.lexicon import word_key, words_for
from castlist.names.tokens import is_given
from castlist.names.words import ALSO_WORDS

_SHORT = 16
"""Words. A shorter text is read whole: it is cheap, and often careless of capitals."""
_BESIDE = 2
"""Words kept on each side. With one, the F1 on news captions is 3 points lower."""
_WORD = re.compile(r"\S+")
_LETTERS = re.compile(r"[^\W\d_]+")
_NEVER = ("calendar", "agency", "picture", "place", "article", "at", "word", "clause", "his")


@cache
def _words(*kinds: str) -> frozenset[str]:
    return frozenset().union(*map(words_for, kinds))


@lru_cache(maxsize=1 << 15)
def _could_be_named(word: str) -> bool:
    def could(part: str) -> bool:
        if part.islower():
            return is_given(part) and part not in ALSO_WORDS
        is_short = part.isupper() and 1 < len(part) < 5
        is_initial = len(part) == 1 and f"{part}." in word
        return is_initial or is_given(part) or not (is_short or word_key(part) in _words(*_NEVER))

    return any(map(could, _LETTERS.findall(word)))


def skimmed(text: str) -> str:
    """The text with blanks for the words that neither could be in a name nor stand beside one.

    Sentences keep their full stops. A text whose names may lack capitals is left whole.
    """
    spans = [word.span() for word in _WORD.finditer(text)]
    words, named = [text[start:end] for start, end in spans], set[int]()
    if len(words) < _SHORT or not any(word.istitle() and word[1:] for word in words[1:]):
        return text
    for at, (word, following) in enumerate(pairwise([*words, ""])):
        goes_on = at - 1 in named and words[at - 1][-1].isalpha() and word[0].isupper()
        is_title = following[:1].isupper() and word_key(word) in _words("title", "office")
        if goes_on or (_could_be_named(word) and not is_title):
            named.add(at)
    letters = list(text)
    for at, (start, end) in enumerate(spans):
        if named.isdisjoint(range(at - _BESIDE, at + _BESIDE + 1)):
            end -= text[end - 1] == "."
            letters[start:end] = " " * (end - start)
    return "".join(letters)
