"""A cell that lists people: `Okafor, Ada; unknown man; Li, Ben (photographer)`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from castlist.core.text import Mention, Place, Reason, Text
from castlist.names.cues import find_cues
from castlist.names.lists import unnamed
from castlist.names.rows import row_of
from castlist.names.spelling import fold, is_placeholder, plain, tidy
from castlist.names.tokens import IS_HAN, Passage, is_given, read_passage
from castlist.names.words import PARTICLES, SUFFIXES

_COUPLE = re.compile(r"\b(Mr\.?|Dr\.?|[A-Z][a-z]{1,3}\.) (?:and|&) (Mrs\.?) ([^;；|\n]+)")
_ENTRY = re.compile(r"(?:(?! / \S+,)[^;；|\n、，(]|\([^()\n]*\)|\()+")
_ASIDE = re.compile(r" ?[(\[（]([^()\[\]（）]*)[)\]）]")
_HEADING = re.compile(r"^([^:：]{1,40})[:：] ?")
_TAIL = re.compile(r"(?:,| [-–—/]|(?<=\w{3})\.(?= )) ?([^,.]+\.?)$")
_REASONS: dict[str, Reason] = {
    "absent": "missing",
    "maker": "credit",
    "credit": "credit",
    "agency": "credit",
    "likeness": "topic",
}
_ROLES = ("office", "person", "kin", "guest", "pictured", "host", *_REASONS)
_DOUBTED = 0.5
_NEIGHBOURS = 4


def listed_names(cell: str) -> list[str]:
    """The entries of a list of people, in order."""
    entries = (plain(entry) for entry in _ENTRY.findall(_COUPLE.sub(r"\1 \3; \2 \3", cell)))
    parts = (part.strip(" ,/") for entry in entries for part in _without_and(entry))
    return [name.strip() for part in parts if part for name in _without_commas(part)]


def listed_mentions(text: Text) -> list[Mention]:
    """A manifest's names, in order. An entry such as `unknown` keeps its rank and names nobody."""
    entries, mentions, order = listed_names(text.text), [], 0
    for index, entry in enumerate(entries):
        name, notes = _without_notes(entry)
        name, doubted = _without_doubt(name, notes)
        passages = [read_passage(f"({note})") for note in notes]
        mention = Mention(tidy(name), text.source, detail=_around(entries, index))
        if reason := _reason(passages, read_passage(name)):
            if not is_placeholder(name):
                mentions.append(replace(mention, role="absent", reason=reason))
        elif count := _nameless(name):
            order += count
        elif not _is_a_body(name):
            strength = _DOUBTED if doubted else 1.0
            mentions.append(
                replace(mention, order=order, place=_place(passages), strength=strength)
            )
            order += 1
    return mentions


def _without_and(entry: str) -> Iterator[str]:
    """`Costa e Silva` is one person, and `Ana Costa e Rui Silva` or `Ana e Rui` two."""
    start = 0
    for found in re.finditer(r"(?<!\S)(\S{1,5}) |[和与與及]", entry):
        joint, before, after = (
            found[1] or found[0],
            entry[start : found.start()],
            entry[found.end() :],
        )
        if joint not in ("&", "+") and not (joint.islower() or IS_HAN.match(joint)):
            continue
        if before.count("(") > before.count(")") or not any(
            t.has("and") for t in read_passage(joint).tokens
        ):
            continue
        left, right = before.split(), after.split()
        if IS_HAN.match(joint):
            sure = len(before) > 1 and is_given(after[:2])
        else:
            full = len(left) > 1 and len(right) > 1 and ("," in before) == ("," in after)
            sure = (
                len(joint) > 1
                or not joint.isalpha()
                or full
                or is_placeholder(after)
                or bool(left and right and is_given(left[-1]) and is_given(right[0]))
            )
        if sure:
            yield _with_surname(before.strip(" ,"), right)
            start = found.end()
    yield entry[start:]


def _with_surname(first: str, second: Sequence[str]) -> str:
    """`Ada and Ben Okafor` are both Okafors."""
    shared = len(second) == 2 and is_given(first) and " " not in first and is_given(second[0])
    return (
        f"{first} {second[1]}"
        if shared and second[1].isalpha() and not is_given(second[1])
        else first
    )


def _without_commas(entry: str) -> list[str]:
    """`Ada Okafor, Ben Li` is two people, and `Okafor, Ada` or `García López, Ana María` one."""
    parts = re.split(r",(?![^()]*\))", entry)
    words = [
        [w for w in fold(_ASIDE.sub("", part)).split() if w.isalpha() and len(w) > 1]
        for part in parts
    ]
    if (
        len(parts) == 2
        and all(words)
        and not is_given(words[0][0])
        and all(map(is_given, words[1]))
    ):
        return [entry]
    whole = (
        (sum(w not in PARTICLES for w in each) > 1 and not _is_note(part))
        or is_placeholder(part)
        or (is_given(part.strip()) and (len(parts) > 2 or bool(IS_HAN.match(part.strip()))))
        for part, each in zip(parts, words, strict=True)
    )
    return [part for part in parts if part.strip()] if all(whole) else [entry]


def _without_notes(entry: str) -> tuple[str, list[str]]:
    """The name, and what is said of it in brackets, before a colon or after a comma."""
    notes = [note for note in _ASIDE.findall(entry) if not re.search(r"\d{4}", note)]
    name = _ASIDE.sub(lambda aside: "" if aside[1] in notes else aside[0], entry).strip()
    if (heading := _HEADING.match(name)) and name[heading.end() :]:
        notes, name = [*notes, heading[1]], name[heading.end() :]
    while (tail := _TAIL.search(name)) and _is_note(tail[1]):
        notes, name = [*notes, tail[1]], name[: tail.start()]
    parts = [part.strip() for part in name.split(",")]
    words = parts[0].split()
    # "Ada Okafor, U.S. Army" is not inverted, and "Okafor, Ada, weaver" has a trade.
    direct = (
        len(parts) > 1
        and len(words) > 1
        and any(map(is_given, words[:-1]))
        and not any(map(is_given, parts[1].split()))
    )
    keep = 1 if direct else 2
    extra = [
        part
        for part in parts[keep:]
        if len(part) > 4
        and not re.search(r"\d", part)
        and fold(part) not in SUFFIXES
        and (direct or not is_given(part))
    ]
    if extra:
        notes, name = [*notes, *extra], ", ".join(part for part in parts if part not in extra)
    return name or entry, notes


def _without_doubt(name: str, notes: Sequence[str]) -> tuple[str, bool]:
    """`possibly Ada Okafor` and `Ada Okafor (?)` are a cataloguer's guess."""
    tokens = read_passage(name).tokens
    if len(tokens) > 1 and tokens[0].has("doubt"):
        return name[tokens[1].start :], True
    noted = any(token.has("doubt", "?") for note in notes for token in read_passage(note).tokens)
    return name.rstrip("? ") or name, noted or name.endswith("?")


def _is_a_body(name: str) -> bool:
    """`Okafor family` and `Group of children` are no one face."""
    tokens = read_passage(name).tokens
    several = len(tokens) > 1 and "," not in name and not any(map(is_given, name.split()))
    return several and any(token.has("family", "body") for token in tokens)


def _is_note(words: str) -> bool:
    """Whether the words after a comma give a role or a position, and no part of the name."""
    passage = read_passage(f"({words})")
    if any(map(is_given, words.split())) or is_placeholder(words):
        return False
    return bool(find_cues(passage)) or passage.at(1).has(*_ROLES)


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
        (reason for kind, reason in _REASONS.items() if kind in kinds),
        "credit" if "picture" in kinds else None,
    )


def _nameless(entry: str) -> int:
    """The places that an entry takes without naming anybody."""
    passage = read_passage(entry)
    described = len(passage.tokens) > 1 and passage.tokens[0].has("article", "number", "his")
    count = (
        unnamed(passage, passage.tokens)
        if described and entry[-1:].islower() and entry.split()[-1].islower()
        else 0
    )
    return count or int(is_placeholder(entry))


def _place(notes: Sequence[Passage]) -> Place | None:
    cues = [cue for note in notes for cue in find_cues(note) if cue.side]
    return Place(cues[0].side, cues[0].rank, row_of(cues[0])) if cues else None


def _around(names: Sequence[str], at: int) -> str:
    """A name among its neighbours, for a person to check."""
    start, stop = max(at - _NEIGHBOURS, 0), at + _NEIGHBOURS + 1
    return "…" * (start > 0) + "; ".join(names[start:stop]) + "…" * (stop < len(names))
