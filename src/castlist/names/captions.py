"""The people in a caption: who is there, in what order, where, and who is only spoken of."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from heapq import merge

from castlist.core.text import Mention, Place, Source
from castlist.names.aliases import likeness
from castlist.names.positions import SENTENCE_END, find_places
from castlist.names.prose import Name
from castlist.names.spelling import name_words

_NOT_SHOWN = (
    r"(?:not (?:pictured|shown|seen|present|visible|in (?:the )?(?:photo|picture|frame))"
    r"|unseen|out of (?:frame|shot)|off[ -]camera|absent)"
)
_TITLES = r"(?:(?!(?:and|with|as|at|in|to|by|while|during|before|after)\b)[\w.'’-]+\ ){0,6}"
_ABSENT_AFTER = re.compile(
    rf"(?:,[^,()]{{1,40}})?(?:,| ?[(\[]|,? (?:who )?(?:is|was)) ?{_NOT_SHOWN}(?=[,.;)\]]|$)",
    re.IGNORECASE,
)
_ABSENT_LIST = re.compile(
    rf"\b(?:{_NOT_SHOWN}(?: from (?:the )?\w+)?(?::| are| is| were| was| [–—-])|missing:)",
    re.IGNORECASE,
)
_OTHER_NAME = re.compile(r"\b(?:known as|nicknamed?|alias|aka|a\.k\.a\.) [\"“]?$", re.IGNORECASE)
_ABSENT_BEFORE = re.compile(
    rf"""(?:\b(?:the|his|her|their)\ late(?!\ \d)
      | \b(?:posters?|banners?|placards?|statues?|busts?|effig(?:y|ies)|murals?|masks?|cutouts?)
        \ (?:of|showing|depicting|with\ (?:\w+\ ){{1,2}}of)
      | \b(?:hold|held|carr|kiss|display|past|beside|beneath|under|near|next\ to|front\ of)\w*
        \ (?:up\ )?(?:\w+\ ){{0,2}}(?:photo(?:graph)?|picture|portrait|image|painting)s?\ of
      | \b(?:funeral|grave|tomb|coffin|casket|memory|death|murder|killing|assassination)\ (?:of|for)
      | \b(?:named\ (?:after|for)|memorial\ (?:to|for)|vigil\ for|USS)
    )\ {_TITLES}$""",
    re.IGNORECASE | re.VERBOSE,
)
_SPOKEN_OF = re.compile(
    rf"""\b(?:(?:wife|husband|widow|mother|father|sons?|daughters?|brother|sister|relatives?|family
        |supporters?|fans?|opponents?|critics?|policies|home|house|office|trial|release)\ of
      |(?:lawyer|attorney|spokes\w+)\ for|against|about|according\ to
    )\ {_TITLES}$""",
    re.IGNORECASE | re.VERBOSE,
)
_INDIRECT = 0.35
"""The strength of a name that the caption only speaks of: "wife of ...", "...'s travel ban"."""
_BACKGROUND = 0.6
"""That of a name which first comes after the opening sentence, where the story is told."""
_CONTEXT = 40


def read_caption(text: str, names: Sequence[Name], source: Source = "caption") -> list[Mention]:
    """One mention for each person, however often the caption returns to them."""
    names = [
        name
        for index, name in enumerate(names)
        if not (index and _OTHER_NAME.search(text, names[index - 1].end, name.start))
    ]
    places = find_places(text, names) if source == "caption" else {}
    absent = _absent_spans(text)
    opening = SENTENCE_END.search(text, names[0].end) if names else None
    people: list[Mention] = []
    holders: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        later = bool(opening and name.start > opening.start())
        before = text[max(name.start - 120, names[index - 1].end if index else 0) : name.start]
        mention = _mention(text, name, before, source, places.get(index), later)
        if (at := bisect_right(absent, (name.start, len(text)))) and name.start < absent[at - 1][1]:
            mention = replace(mention, role="absent", place=None)
        offered, sought = _index_keys(mention.name)
        sharing = merge(*(holders[key] for key in sought))
        same = next((i for i in sharing if _same(people[i], mention)), len(people))
        if same == len(people):
            people.append(mention)
        else:
            people[same] = _joined(people[same], mention)
        for key in offered:
            insort(holders[key], same)
    if source != "caption":
        return people
    present = [i for i, person in enumerate(people) if person.role == "subject"]
    present.sort(key=lambda i: people[i].strength <= _INDIRECT)
    order = {index: rank for rank, index in enumerate(present)}
    return [replace(person, order=order.get(index)) for index, person in enumerate(people)]


def excerpt(text: str, start: int, end: int) -> str:
    """The words around a name, for a person to check."""
    left = text.rfind(" ", 0, max(start - _CONTEXT, 0)) + 1
    right = text.find(" ", end + _CONTEXT)
    return ("…" if left else "") + (text[left:] if right < 0 else text[left:right] + "…")


def _absent_spans(text: str) -> list[tuple[int, int]]:
    """From each "Not pictured:" to the end of its sentence."""
    ends = [*(end.start() for end in SENTENCE_END.finditer(text)), len(text)]
    return [(cue.end(), ends[bisect_left(ends, cue.end())]) for cue in _ABSENT_LIST.finditer(text)]


def _mention(
    text: str, name: Name, before: str, source: Source, place: Place | None, later: bool
) -> Mention:
    detail = excerpt(text, name.start, name.end)
    after = text[name.end : name.end + 120]
    if place:
        return Mention(name.name, source, place=place, detail=detail)
    if _ABSENT_AFTER.match(after) or _ABSENT_BEFORE.search(before):
        return Mention(name.name, source, "absent", strength=name.score, detail=detail)
    indirect = _SPOKEN_OF.search(before) or re.match(r"['’]s\b|s?['’] ", after)
    weight = _INDIRECT if indirect else _BACKGROUND if later else 1.0
    return Mention(name.name, source, strength=round(name.score * weight, 3), detail=detail)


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
    if is_wife and later.strength > _BACKGROUND:
        return False
    first, second = name_words(earlier.name), name_words(later.name)
    if len(second) == 1:
        return second[0] in first
    if len(first) == 1:
        return first[0] == second[-1]
    return first[0] == second[0] and likeness(earlier.name, later.name) >= 0.9


def _joined(earlier: Mention, later: Mention) -> Mention:
    name = max(earlier.name, later.name, key=lambda name: len(name_words(name)))
    if later.place and not earlier.place:
        return replace(later, name=name)
    if later.role == "absent" and not earlier.place and earlier.strength <= _INDIRECT:
        return replace(later, name=name)
    return replace(earlier, name=name, strength=max(earlier.strength, later.strength))
