"""The mentions in a cell such as `Okafor, Ada; unknown man; Li, Ben (photographer)`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from castlist.core.text import Mention, Place, Reason, Text
from castlist.names.cells import (
    AND_SO_ON,
    HEADING,
    NUMBER,
    REASONS,
    directions,
    listed_names,
    nameless,
    without_notes,
)
from castlist.names.cues import find_cues
from castlist.names.lexicon import word_key, words_for
from castlist.names.positions import find_places
from castlist.names.roles import DOUBTED
from castlist.names.rows import row_of
from castlist.names.spelling import is_placeholder, plain, tidy
from castlist.names.tokens import Name, Passage, is_given, read_passage
from castlist.names.words import PARTICLES

_SOMEBODY, _TRADES = ("person", "kin", "family", "gallery", "body"), ("office", "follower")
_NEIGHBOURS = 4


def listed_mentions(text: Text, among_surnames: bool = False) -> list[Mention]:
    """A manifest's names, in order. An entry such as `unknown` keeps its rank and names nobody."""
    entries, mentions, order = listed_names(text.text), list[Mention](), 0
    # What takes a place, by its mention's index: a negative one for a common noun, which has none.
    written, missing, counted = dict[int, str](), False, True
    surnames = among_surnames or _are_surnames(entries)
    for index, entry in enumerate(entries):
        name, notes = without_notes(entry)
        name, doubted = _without_doubt(name, notes)
        passages = [read_passage(f"({note})") for note in notes]
        mention = Mention(tidy(name), text.source, detail=_around(entries, index))
        reason = _reason(passages, read_passage(name))
        # "Not pictured:" is said of all who follow it.
        missing = reason == "missing" if HEADING.match(entry) else missing
        if reason := reason or ("missing" if missing else None):
            if not is_placeholder(name):
                mentions.append(replace(mention, role="absent", reason=reason))
        elif count := nameless(name):
            order += count
        elif (words_for("or") - words_for("of")).intersection(name.split()[1:-1]):  # Dutch `of`
            order += 1
        elif (
            _is_a_body(name)
            or AND_SO_ON.fullmatch(name)
            or (_is_description(name) and not text.text.islower())
        ):
            counted = False
        elif _is_a_common_noun(name, surnames):
            order, counted = order + 1, False  # It may be a plural.
            written[-1 - index] = name
        else:
            strength, written[len(mentions)] = DOUBTED if doubted else 1.0, name
            mentions.append(
                replace(mention, order=order, place=_place(passages), strength=strength)
            )
            order += 1
    places = _listed_places(text.text, written)
    # Only a list that runs along the picture has a reason to keep a gap before a name.
    ranks = {index: mentions[index].order or 0 for index in written if index >= 0}
    gap = max(ranks.values(), default=0) >= len(ranks) > 0
    if gap and counted and not (places or any(each.place for each in mentions)):
        places = {index: Place("left", rank, among=order) for index, rank in ranks.items()}
    return [
        replace(each, place=each.place or places.get(index), listed=order * counted)
        for index, each in enumerate(mentions)
    ]


def _listed_places(cell: str, names: Mapping[int, str]) -> dict[int, Place]:
    """A list that says which way it runs is read as a caption would be."""
    if not directions(read_passage(cell)):
        return {}
    cell, found, start = plain(NUMBER.sub(";", cell).replace("\n", "; ")), [], 0
    for name in names.values():
        if (start := cell.find(name, start)) < 0:
            return {}
        found.append(Name(name, start, start := start + len(name), 1.0))
    passage, keys = read_passage(cell, found), list(names)
    places = find_places(passage, directions(passage), range(len(found)))
    return {keys[index]: place for index, place in places.items()}


def _without_doubt(name: str, notes: Sequence[str]) -> tuple[str, bool]:
    """`possibly Ada Okafor` and `Ada Okafor (?)` are a cataloguer's guess."""
    tokens = read_passage(name).tokens
    if len(tokens) > 1 and tokens[0].has("doubt"):
        return name[tokens[1].start :], True
    noted = any(token.has("doubt", "?") for note in notes for token in read_passage(note).tokens)
    return name.rstrip("? ") or name, noted or name.endswith("?")


def _is_description(entry: str) -> bool:
    """`others` and `her dog`, among names that have capitals."""
    known = not read_passage(entry).at(0).has("lower")
    return entry.islower() and known and not any(map(is_given, entry.split()))


def _is_a_common_noun(entry: str, among_surnames: bool = False) -> bool:
    """`Nurses`, `Old Man` and `Wife of Ada Okafor`, but not `Grandma` or `Man Ray`."""
    if is_given(entry.partition(" ")[0]) or word_key(entry) in words_for("familiar"):
        return False
    kinds = _SOMEBODY if among_surnames else (*_SOMEBODY, *_TRADES)
    for passage in map(read_passage, {entry, entry.removesuffix("s")}):
        at = int(passage.at(0).has("word", "article", "his") and not passage.at(0).has(*kinds))
        noun, after = passage.at(at), passage.at(at + 1)
        link = passage.spelt(after)
        goes_on = after.has("at", "with", "of") and link.islower() and link not in PARTICLES
        if noun.has(*kinds) and (passage.at(at + 1 + after.has("digits")).has("edge") or goes_on):
            return True
    return False


def _are_surnames(entries: Sequence[str]) -> bool:
    """Among `Meier` and `Schulz`, `Pfarrer` is no priest."""
    return all(entry.isalpha() for entry in entries) and not all(
        is_given(entry) or _is_a_common_noun(entry) for entry in entries
    )


def _is_a_body(name: str) -> bool:
    """`Okafor family` and `Group of children` are no one face."""
    tokens = read_passage(name).tokens
    several = len(tokens) > 1 and "," not in name and not any(map(is_given, name.split()))
    return several and any(token.has("family", "body") for token in tokens)


def _reason(notes: Sequence[Passage], name: Passage) -> Reason | None:
    """Why an entry is of nobody shown. `Photo Studio Okafor` says so without a note."""
    kinds = {kind for note in notes for token in note.tokens for kind in token.kinds}
    if kinds & {"guest", "pictured"} and "absent" not in kinds:
        return None
    if (
        len(name.tokens) > 1
        and name.tokens[0].has("credit", "picture", "maker")
        and not is_given(name.text.split()[0])
    ):
        return "credit"
    return next(
        (reason for kind, reason in REASONS.items() if kind in kinds),
        "credit" if "picture" in kinds else None,
    )


def _place(notes: Sequence[Passage]) -> Place | None:
    cues = [cue for note in notes for cue in find_cues(note) if cue.side]
    return Place(cues[0].side, cues[0].rank, row_of(cues[0])) if cues else None


def _around(names: Sequence[str], at: int) -> str:
    """A name among its neighbours, for a person to check."""
    start, stop = max(at - _NEIGHBOURS, 0), at + _NEIGHBOURS + 1
    return "…" * (start > 0) + "; ".join(names[start:stop]) + "…" * (stop < len(names))
