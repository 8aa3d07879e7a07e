"""A passage with all its names: the tagger's, and those that only the passage gives away.

A name that is missed in a list would move everyone after it by a place.
"""

import re
from collections.abc import Iterator, Sequence

from castlist.names.inflection import uninflected
from castlist.names.lexicon import languages, word_key, words_for
from castlist.names.roles import SURE
from castlist.names.spelling import could_be_name, tidy, title_case
from castlist.names.tokens import (
    IS_HAN,
    Name,
    Passage,
    Token,
    is_also_surname,
    is_given,
    read_passage,
)
from castlist.names.words import ALSO_WORDS, PARTICLES

_GIVEN, _LISTED = 0.9, 0.85
"""The scores of a name that opens with a known given name, and of one that stands in a list."""
_NOT_PEOPLE = (
    "deity",
    "agency",
    "unknown",
    "from_left",
    "from_right",
    "left",
    "right",
    "row",
    "greeting",
    "thanks",
    "person",
    "filler",
)
_NOUNS = ("office", "kin", "interview", "speech", "occasion", "picture", "likeness", "trip")
_LONE_WORD = 4
"""The power of the tagger's score for one strange word: of those it scores 0.85, half are names."""
_BARE_CAPITAL, _NO_CAPITAL = 0.85, 0.5
"""The most for one strange word whose capital any noun would have, and for one that has none. The
tagger gives 0.99 to `Suffragette being arrested`, and 0.96 to the `pails` of a milkmaid."""
_NEXT_WORD = re.compile(r" (\w+)(?![\w-]| \d| [A-Z])")
_WORD_BEFORE = re.compile(r"(?<![\w'’-])(\w+) $")
_WORD_AFTER = re.compile(r" (\w{2,})(?=[,.;:)]| \(|$)")
_SIDES = ("left", "right", "centre", "left_letter", "right_letter", "centre_letter")


def with_names(text: str, tagged: Sequence[Name], spoken: bool = False) -> Passage:
    names = [name for name in tagged if not _is_nobody(name)]
    passage = read_passage(text, names, spoken)
    if missed := list(_missed(passage)):
        passage = read_passage(text, sorted([*names, *missed], key=lambda name: name.start), spoken)
    names = [_plainest(passage, index) for index in range(len(passage.names))]
    kept = [
        name
        for name, at in zip(names, passage.name_positions, strict=True)
        if not _is_alias(passage, at)
    ]
    return (
        passage._replace(names=names)
        if len(kept) == len(names)
        else read_passage(text, kept, spoken)
    )


def completed(text: str, names: Sequence[Name], spoken: bool = False) -> list[Name]:
    """In prose, one word of a name takes the given name before it or the surname after it.

    A given name that was `spoken` may be misheard, and so be in no list: `Fio Marchbanks`.
    """
    whole = list(names)
    for index, name in enumerate(names):
        if " " in name.name or not name.name.istitle():
            continue
        start = whole[index - 1].end if index else 0
        stop = names[index + 1].start if index + 1 < len(names) else len(text)
        before = _WORD_BEFORE.search(text, max(start, name.start - 30), name.start)
        after = _WORD_AFTER.match(text, name.end, stop)
        if before and _is_strange(before[1]) and not is_given(name.name) and is_given(before[1]):
            whole[index] = name._replace(name=f"{before[1]} {name.name}", start=before.start(1))
        elif after and _is_strange(after[1]) and (spoken or is_given(name.name)):
            whole[index] = name._replace(name=f"{name.name} {after[1]}", end=after.end(1))
    return whole


def as_prose(passage: Passage, spoken: bool = False) -> Passage:
    """In a sentence, unlike a folder's name, capitals say which words belong to a name."""
    names = [
        _with_surname(passage, at)._replace(
            score=min(name.score, 1.0 if spoken else _most(passage, at))
        )
        for name, at in zip(passage.names, passage.name_positions, strict=True)
    ]
    return passage if names == passage.names else read_passage(passage.text, names, spoken)


def _with_surname(passage: Passage, at: int) -> Name:
    """`Anna Winter`, where the tagger saw a season. Not so in `Emma Summer 1985`."""
    name = passage.names[passage.at(at).value]
    after = _NEXT_WORD.match(passage.text, name.end)
    if not after or " " in name.name or not is_given(name.name) or passage.at(at + 1).has("name"):
        return name
    # `Lucy Beach at low tide` is a place, but `Strand` is none in an English sentence.
    own = (words_for(kind, code) for kind in ("landmark", "thing") for code in passage.languages)
    is_place = len(passage.tokens) > 2 and any(word_key(after[1]) in words for words in own)
    if is_place or not is_also_surname(after[1]):
        return name
    return name._replace(name=f"{name.name} {after[1]}", end=after.end())


def _most(passage: Passage, at: int) -> float:
    """The highest score that the way in which a name is written allows."""
    name, before = passage.names[passage.at(at).value], passage.at(at - 1)
    lone = " " not in name.name and not (is_given(name.name) or IS_HAN.match(name.name))
    if not lone or before.has("title", "office", "kin"):
        return 1.0
    if passage.text[name.start].islower():
        return 1.0 if passage.text.islower() else _NO_CAPITAL
    nouns = any(languages()[code].capital_nouns for code in passage.languages)
    placed = any(token.has(*_SIDES, "from_left", "from_right") for token in passage.tokens)
    return _BARE_CAPITAL if (nouns or before.has("edge", ".")) and not placed else 1.0


def _is_strange(word: str) -> bool:
    return word.istitle() and read_passage(word, spoken=True).at(0).has("capital")


def _is_nobody(name: Name) -> bool:
    tokens = read_passage(name.name, spoken=True).tokens
    # The tagger takes some rare words for people, and a language file knows better.
    common = len(tokens) == 1 and (name.score < SURE or name.name.islower())
    if common and tokens[0].has(*_NOUNS) and not is_given(name.name):
        return True
    return all(token.has(*_NOT_PEOPLE) for token in tokens) and not is_given(name.name)


def _is_alias(passage: Passage, at: int) -> bool:
    """ "Ada Okafor, known as Didi" is one person."""
    at -= passage.at(at - 1).has("quote")
    return passage.at(at - 1).has("alias") and any(
        passage.at(at - n).has("name") for n in range(2, 8)
    )


def _plainest(passage: Passage, index: int) -> Name:
    name = passage.names[index]
    spelt = (
        " ".join(word if word in PARTICLES else title_case(word) for word in name.name.split())
        if name.name.islower()
        else name.name
    )
    # Another script says which language a name is in, whatever words stand around it.
    codes = passage.languages if spelt[:1] < "\u0370" else languages()
    plain, case = uninflected(spelt, codes)
    if not case and _owns_what_follows(passage, index):
        plain, case = plain[:-1], "owns"
    lone = " " not in plain and not (is_given(plain) or IS_HAN.match(plain))
    return name._replace(
        name=plain,
        case=case,
        score=max(
            name.score ** (_LONE_WORD if lone else 1),
            _GIVEN * (" " in plain and is_given(plain.split()[0])),
        ),
    )


def _owns_what_follows(passage: Passage, index: int) -> bool:
    """`Ada Kleins Anwalt`: where the verb comes second, an opening name is followed by no noun."""
    name = passage.names[index]
    if not re.search(r" .*[^s]s$", name.name):
        return False
    opens = passage.at(passage.name_positions[index] - 1).has("edge", ".", ":")
    owned = (languages()[code].owned for code in passage.languages)
    return opens and any(each and re.compile(each).match(passage.text, name.end) for each in owned)


def _missed(passage: Passage) -> Iterator[Name]:
    tokens, index, listing = passage.tokens, 0, False
    while index < len(tokens):
        listing = tokens[index].has("from_left", "from_right", "row") or (
            listing and not tokens[index].has(".")
        )
        stop = _run(passage, index)
        if stop > index:
            start, end = tokens[index].start, tokens[stop - 1].end
            spelt = passage.text[start:end]
            # Of a damaged "Zoë", only "Zo" is left.
            whole = "\N{REPLACEMENT CHARACTER}" not in passage.text[max(start - 1, 0) : end + 1]
            if whole and could_be_name(spelt) and (score := _score(passage, index, stop, listing)):
                yield Name(tidy(spelt), start, end, score)
        index = max(stop, index + 1)


def _run(passage: Passage, start: int) -> int:
    """Where the capitalised unknown words that start here end. A given name starts them anew."""

    def is_part(token: Token) -> bool:
        han = token.has("lower") and bool(IS_HAN.match(passage.spelt(token)))
        return token.has("capital") or (han and is_given(passage.spelt(token)))

    stop = start
    while is_part(passage.at(stop)) and stop - start < 6:
        if (
            stop > start
            and is_given(passage.spelt(passage.at(stop)))
            and not is_given(passage.spelt(passage.at(start)))
        ):
            break
        stop += 1
        joint = passage.at(stop)
        joins = (joint.has("-") and joint.start == passage.at(stop - 1).end) or passage.spelt(
            joint
        ) in PARTICLES
        stop += joins and is_part(passage.at(stop + 1))
    return stop


def _score(passage: Passage, start: int, stop: int, listing: bool) -> float:
    before, after = passage.at(start - 1), passage.at(stop)
    first = passage.spelt(passage.at(start))
    if (
        before.has("name", "(")
        or after.has("name")
        or (before.has("-") and before.end == passage.at(start).start)
    ):
        return 0.0
    entry = (
        listing
        and before.has(",", ";", ":", "and", "title", "office")
        and after.has(",", ";", "and", ".", "edge", "(")
    )
    placed = after.has("(") and passage.at(stop + 1).has(*_SIDES)
    if IS_HAN.match(first):
        return _LISTED * (entry or placed)
    inflected = uninflected(
        passage.text[passage.at(start).start : passage.at(stop - 1).end], passage.languages
    )[1]
    if (is_given(first) or inflected) and (stop > start + 1 or word_key(first) not in ALSO_WORDS):
        return _GIVEN
    # Where the others have one word each, so may this one.
    spelt = passage.text[passage.at(start).start : passage.at(stop - 1).end]
    like = " " in spelt or all(" " not in name.name for name in passage.names)
    like = like and not (before.has(",") and after.has(";"))
    return _LISTED * (entry and like and not before.has("office") and _are_plain(passage))


def _are_plain(passage: Passage) -> bool:
    """Whether no name is followed by a description, which this entry could be as well."""
    return not any(
        passage.at(at + 1).has(",")
        and passage.at(at + 2).has("lower", "office", "article", "place")
        and not passage.at(at + 3).has("name")
        for at in passage.name_positions[:-1]
    )
