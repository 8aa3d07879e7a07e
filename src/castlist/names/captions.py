"""The people in a caption: who is there, in what order, where, and who is only spoken of."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from heapq import merge

from castlist.core.text import Mention, Text
from castlist.names.aliases import likeness
from castlist.names.cues import DESCRIBES, find_cues
from castlist.names.lexicon import word_key, words_for
from castlist.names.positions import find_places
from castlist.names.roles import DOUBTED, features, predict, written_mention
from castlist.names.spelling import name_words
from castlist.names.tokens import Passage

_CONTEXT = 40
_REACH = 7
"""Tokens from `or` to the other name, as in `or else her younger sister, Bea`."""
_OTHERS = ("with", "and", "person", "kin", "unknown", "several", "family", "body", "row")


def read_caption(text: Text, passage: Passage) -> list[Mention]:
    """One mention for each person, however often a caption or a title returns to them."""
    if not passage.names:
        return []
    cues = find_cues(passage) if text.source == "caption" else []
    everyone = range(len(passage.names))
    placed = find_places(passage, cues, everyone)
    found = features(passage, text, placed)
    mentions = [
        written_mention(name, text.source, predict(own, text.source, name.roles), i in placed)
        for i, (name, own) in enumerate(zip(passage.names, found, strict=True))
    ]
    either = _alternatives(passage)
    mentions = [
        _qualified(mention, passage, at, at in either)
        for mention, at in zip(mentions, passage.name_positions, strict=True)
    ]
    # "Ada, widow of Ben, left" places Ada.
    places = find_places(passage, cues, {i for i in everyone if mentions[i].role != "absent"})
    # "Ada, seated" tells her from nobody in a portrait.
    if len(everyone) == 1 and not any(token.has(*_OTHERS) for token in passage.tokens):
        places = {i: place for i, place in places.items() if place.side or not place.pose}
    people = _once_each(
        replace(mention, place=places.get(i), detail=excerpt(passage.text, name.start, name.end))
        for i, (mention, name) in enumerate(zip(mentions, passage.names, strict=True))
    )
    if text.source != "caption":
        return people
    present = [index for index, person in enumerate(people) if person.role == "subject"]
    order = {index: rank for rank, index in enumerate(present)}
    return [replace(person, order=order.get(index)) for index, person in enumerate(people)]


def _spelt(passage: Passage, index: int, kind: str) -> bool:
    return word_key(passage.spelt(passage.at(index))) in words_for(kind)


def _alternatives(passage: Passage) -> set[int]:
    """The tokens of the names in `Ada, Bea or her cousin Cy` and `Ada or her twin`."""
    found: set[int] = set()
    for at in reversed(passage.name_positions):
        after = at + 1 + passage.at(at + 1).has("is", "his")  # German `Ada sein oder`
        after += 3 * (passage.at(after).has("(") and passage.at(after + 1).has("?"))
        after += passage.at(after).has(",")
        if after in found or _is_beside_a_missed_name(passage, at):
            found.add(at)
        # Spanish `o` is an article in Portuguese.
        word = word_key(passage.spelt(passage.at(after)))
        if not any(word in words_for("or", code) for code in passage.languages or [None]):
            continue
        for other in range(after + 1, after + _REACH):
            token = passage.at(other)
            if token.has("name", "his", "kin"):
                found |= {at, other}
            if token.has("name", ".", ";", "edge"):
                break
    return found


def _is_beside_a_missed_name(passage: Passage, at: int) -> bool:
    """`Ada or Bea`, where the tagger found only one. Dutch `of` and Spanish `o` prove nothing."""
    return any(
        _spelt(passage, at + step, "or")
        and not passage.at(at + step).has("of", "article")
        and passage.at(at + 2 * step).has("capital")
        for step in (1, -1)
    )


def _qualified(mention: Mention, passage: Passage, at: int, is_alternative: bool) -> Mention:
    """`not Ada` is absent. `possibly Ada` and `Ada (?)` are guesses, and `Ada or Bea` is less."""
    if mention.role == "absent":
        return mention
    before = at - 1
    while passage.at(before).has(*DESCRIBES) and not _spelt(passage, before, "not"):
        before -= 1
    if _spelt(passage, before, "not"):
        return replace(mention, role="absent", reason="missing")
    is_guess = passage.at(before).has("doubt") or (
        passage.at(at + 1).has("(") and passage.at(at + 2).has("?")
    )
    share = DOUBTED ** (2 if is_alternative else is_guess)
    return replace(mention, strength=round(mention.strength * share, 3))


def _once_each(mentions: Iterable[Mention]) -> list[Mention]:
    people: list[Mention] = []
    holders: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for mention in mentions:
        offered, sought = _index_keys(mention.name)
        sharing = merge(*(holders[key] for key in sought))
        same = next((i for i in sharing if _same(people[i], mention)), len(people))
        if same == len(people):
            people.append(mention)
        else:
            people[same] = _joined(people[same], mention)
        for key in offered:
            insort(holders[key], same)
    return people


def excerpt(text: str, start: int, end: int) -> str:
    """The words around a name, for a person to check."""
    left = text.rfind(" ", 0, max(start - _CONTEXT, 0)) + 1
    right = text.find(" ", end + _CONTEXT)
    return ("…" if left else "") + (text[left:] if right < 0 else text[left:right] + "…")


def _index_keys(name: str) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """What a name is filed under, and where to look for earlier ones that may be the `_same`."""
    words = name_words(name) or ("",)
    each: list[tuple[str, ...]] = [(word,) for word in words]
    if len(words) == 1:
        return [*each, ("", words[0])], each
    whole: list[tuple[str, ...]] = [(words[0], words[-1]), (words[0], "".join(words))]
    return each + whole, [*whole, ("", words[-1])]


def _same(earlier: Mention, later: Mention) -> bool:
    """A caption gives a name in full and then in part. Two places are two people."""
    if earlier.place and later.place and earlier.place != later.place:
        return False
    is_wife = later.name.startswith("Mrs") and not earlier.name.startswith("Mrs")
    if is_wife and later.role != "absent":
        return False
    first, second = name_words(earlier.name), name_words(later.name)
    if len(second) == 1:
        return second[0] in first
    if len(first) == 1:
        return first[0] == second[-1]
    if first[: len(second)] == second[: len(first)] and "-" in earlier.name + later.name:
        return True
    return first[0] == second[0] and likeness(earlier.name, later.name) >= 0.9


def _joined(earlier: Mention, later: Mention) -> Mention:
    name = max(earlier.name, later.name, key=lambda name: len(name_words(name)))
    if bool(later.place) != bool(earlier.place):
        return replace(later if later.place else earlier, name=name)
    # The first mention says why the name is there. Only "not pictured" overrules it.
    return replace(later if later.reason == "missing" and not earlier.place else earlier, name=name)
