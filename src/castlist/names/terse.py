"""Names in text that is no sentence: a face tag, a keyword, a file's or a folder's name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from castlist.core.text import Mention, Text
from castlist.names.aliases import name_key
from castlist.names.inflection import uninflected
from castlist.names.lexicon import languages
from castlist.names.paths import is_telling, readable
from castlist.names.prose import prepare
from castlist.names.roles import features, predict, written_mention
from castlist.names.spelling import plain, tidy
from castlist.names.tokens import IS_HAN, Name, Passage, is_also_surname, is_given, read_passage
from castlist.names.words import ALSO_WORDS

_COUNTER = re.compile(r"\b(?:img|dsc[nf]?) \d+|\b0\d{2,}\b", re.IGNORECASE)
_TWO_WORDS = re.compile(r"^([^\W\d_]+)(?:, ?|_)([^\W\d_]+)(?![^\W\d_]| [A-Z][a-z])")
_WORD = re.compile(r"\S+")
_SURNAME = re.compile(r" ([^\W\da-z_]\w+)(?=(?: \d+)*$)")
_NO_SURNAME = ("filing", "occasion", "trip", "calendar", "interview", "picture", "thing")


def stated_mention(text: Text) -> Mention:
    """A name that somebody gave as one, spelt as they spelt it where it is a tag or the cast's."""
    name = tidy(text.text) if text.source == "people" else plain(text.text)
    return Mention(name, text.source, box=text.box, detail=plain(text.text))


def terse_prompt(text: Text) -> str:
    """The words that are read."""
    words = readable(_TWO_WORDS.sub(_given_first, text.text))
    if " " not in text.text and text.source != "keyword":  # `ada-okafor.interview`
        words = re.sub(r"[-.](?=\w)" if "_" not in text.text else r"\.(?=\w\w)", " ", words)
    words = prepare(_COUNTER.sub("", words).replace("+", " + "))
    return _capitalised(words) if words.islower() else words


def _capitalised(words: str) -> str:
    """`ada okafor at home` with the capitals that its names would have."""
    passage, letters, after_given = read_passage(words), list(words), False
    for token in passage.tokens:
        word = passage.spelt(token)
        given = is_given(word) and word not in ALSO_WORDS
        if token.has("lower") and (given or after_given):
            letters[token.start] = word[0].upper()[0]
        after_given = given
    return "".join(letters)


def apart(prompt: str, names: Sequence[Name]) -> Iterator[Name]:
    """A path runs several things together, as in `Emma Italy` and `Emma Liam Noah`.

    `Emma Winter` may be a season's photos, but an interview's name gives its people in full.
    """
    formal = any(token.has("interview", "speech") for token in read_passage(prompt).tokens)
    for name in names:
        words = list(_WORD.finditer(prompt, name.start, name.end))
        rest = _SURNAME.match(prompt, name.end)
        if (
            rest
            and len(words) == 1 == len(names)
            and not is_given(name.name)
            and _is_strange(rest[1])
        ):
            words.append(rest)
        while len(words) > 1 and _is_filed(words[0][0]) and not is_given(words[0][0]):
            del words[0]
        if is_given(words[0][0]) or uninflected(words[0][0], languages())[1]:
            while len(words) > 1 and _is_filed(words[-1][0]):
                if formal and len(words) == 2 and is_also_surname(words[-1][0]):
                    break
                del words[-1]
        several = len(words) > 2 and all(is_given(word[0]) for word in words)
        for first, last in zip(words, words, strict=True) if several else [(words[0], words[-1])]:
            start, end = first.start(), last.end()
            whole = (start, end) == (name.start, name.end)
            yield name if whole else Name(tidy(prompt[start:end]), start, end, name.score)


def terse_mentions(text: Text, passage: Passage) -> list[Mention]:
    """Only those who may be there. A folder's owner says nothing against a caption."""
    found: dict[str, Mention] = {}
    for name, own in zip(passage.names, features(passage, text, {}), strict=True):
        mention = written_mention(name, text.source, predict(own, text.source, name.roles))
        if (
            mention.role != "absent"
            and mention.strength > 0.5
            and any(map(is_telling, name.name.split()))
        ):
            found.setdefault(name_key(name.name), replace(mention, detail=text.text))
    return list(found.values())


def _is_filed(word: str) -> bool:
    return not IS_HAN.match(word) and all(t.has(*_NO_SURNAME) for t in read_passage(word).tokens)


def _is_strange(word: str) -> bool:
    return all(token.has("capital", "lower") for token in read_passage(word).tokens)


def _given_first(pair: re.Match[str]) -> str:
    """`Okafor, Ada` is one person, though `Emma, Ada` is two and `Kenya, Ada` a place."""
    first, second = pair.groups()
    is_surname = _is_strange(first) and is_telling(first) and not is_given(first)
    return f"{second} {first}" if is_surname and is_given(second) else pair[0]
