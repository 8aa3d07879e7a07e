"""A passage with all its names: the tagger's, and those that only the passage gives away.

A name that is missed in a list would move everyone after it by a place.
"""

from collections.abc import Iterator, Sequence

from castlist.names.inflection import uninflected
from castlist.names.lexicon import languages, word_key
from castlist.names.spelling import could_be_name, tidy, title_case
from castlist.names.tokens import IS_HAN, Name, Passage, Token, is_given, read_passage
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
)
_SIDES = ("left", "right", "centre", "left_letter", "right_letter", "centre_letter")


def with_names(text: str, tagged: Sequence[Name], spoken: bool = False) -> Passage:
    names = [name for name in tagged if not _is_nobody(name.name)]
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


def _is_nobody(name: str) -> bool:
    return all(token.has(*_NOT_PEOPLE) for token in read_passage(name, spoken=True).tokens)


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
    return name._replace(
        name=plain,
        case=case,
        score=max(name.score, _GIVEN * (" " in plain and is_given(plain.split()[0]))),
    )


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
