"""Parting a cell that lists people into its entries, and an entry into a name and its notes."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from castlist.core.text import Reason
from castlist.names.cues import Cue, find_cues
from castlist.names.lists import unnamed
from castlist.names.spelling import fold, is_placeholder, plain
from castlist.names.tokens import IS_HAN, Passage, is_given, read_passage
from castlist.names.words import PARTICLES, SUFFIXES

_COUPLE = re.compile(r"\b(Mr\.?|Dr\.?|[A-Z][a-z]{1,3}\.) (?:and|&) (Mrs\.?) ([^;；|\n]+)")
_ENTRY = re.compile(r"(?:(?! / \S+,)[^;；|\n、，(]|\([^()\n]*\)|\()+")
_ASIDE = re.compile(r" ?[(\[（]([^()\[\]（）]*)[)\]）]")
NUMBER = re.compile(r"(?<![^\s;])(?:\(\d\d?\)|\d\d?[.)]) (?=[^\W\da-z][^\W\d])(?![^()]*\))")
_QUOTED = re.compile(r"""\[["'](.*)["']\]""")
"""A program's list, as it is written into a cell."""
_SUBDIVISION = re.compile(r"(?<=\S)--\w.*")
"""As in the subject heading `Okafor, Ada--Portraits`."""
HEADING = re.compile(r"^([^:：]{1,40})[:：] ?")
_TAIL = re.compile(r"(?:,| [-–—/]|(?<=\w{3})\.(?= )) ?([^,.]+\.?)$")
REASONS: dict[str, Reason] = {
    "absent": "missing",
    "maker": "credit",
    "credit": "credit",
    "agency": "credit",
    "likeness": "topic",
}
_ROLES = ("office", "person", "kin", "guest", "pictured", "host", *REASONS)
AND_SO_ON = re.compile(r",? ?\b(?:etc\.?|et cetera|(?:et al|usw|ecc|enz|itd)\.)(?= ?(?:;|$))")
_PAIR = re.compile(r"([\w-]+) ?, ?([\w-]+)")


def listed_names(cell: str) -> list[str]:
    """The entries of a list of people, in order."""
    cell = NUMBER.sub(";", _COUPLE.sub(r"\1 \3; \2 \3", _without_directions(cell)))
    cell = AND_SO_ON.sub(";etc", cell)
    if quoted := _QUOTED.fullmatch(cell.strip()):
        cell = re.sub(r"""["'], ?["']""", ";", quoted[1])
    entries = (plain(_SUBDIVISION.sub("", entry)) for entry in _ENTRY.findall(cell))
    parts = (part.strip(" ,/:") for entry in entries for part in _without_and(entry))
    return [name.strip() for part in parts if part for name in _without_commas(part)]


def couples_in(column: Collection[str]) -> dict[str, str]:
    """The cells such as `Emma, Liam` that are two people, each as `Emma; Liam`.

    `Martin, Paul` looks the same, so the column must have other names, and none surname first.
    """
    pairs = {
        cell
        for cell in column
        if (two := _PAIR.fullmatch(cell)) and all(map(is_given, two.groups()))
    }
    others = [name for cell in {*column} - pairs for name in listed_names(cell)] if pairs else []
    names = [name for name, _ in map(without_notes, others) if not is_placeholder(name)]
    if not names or any("," in name for name in names):
        return {}
    return {cell: cell.replace(",", ";") for cell in pairs}


def directions(passage: Passage) -> list[Cue]:
    """`From left:`, `(v. r.)` and `Back row:`, but not the initials of `L. R. Okafor`."""

    def is_marked(cue: Cue) -> bool:
        first, after = passage.at(cue.start), passage.at(cue.stop)
        words = passage.text[first.start : passage.at(cue.stop - 1).end]
        plainly = not re.fullmatch(r"(?:[A-Z]\.? ?)+", words) or passage.at(cue.start - 1).has("(")
        return bool((cue.runs and plainly) or ((cue.runs or cue.has_row) and after.has(":")))

    return [cue for cue in find_cues(passage) if not cue.side and is_marked(cue)]


def _without_directions(cell: str) -> str:
    passage = read_passage(cell)
    for cue in reversed(directions(passage)):
        start = cue.start - passage.at(cue.start - 1).has("(")
        stop = cue.stop + passage.at(cue.stop).has(")")
        before, after = cell[: passage.at(start).start], cell[passage.at(stop - 1).end :]
        cell = f"{before.rstrip().removesuffix('.')};{after.lstrip('.:： ')}"
    return cell


def _without_and(entry: str) -> Iterator[str]:
    """`Costa e Silva` is one person, and `Ana Costa e Rui Silva` or `Ana e Rui` two."""
    start = 0
    for found in re.finditer(r"(?<!\S)(\S{1,5}) |[和与與及/]", entry):
        joint, before, after = (
            found[1] or found[0],
            entry[start : found.start()],
            entry[found.end() :],
        )
        if joint not in ("&", "+", "/", "-") and not (joint.islower() or IS_HAN.match(joint)):
            continue
        kinds = {kind for token in read_passage(joint).tokens for kind in token.kinds}
        if before.count("(") > before.count(")") or not kinds & {"and", "with", "/", "-"}:
            continue
        last = _without_commas(before)[-1] if before.strip(" ,") else ""
        left, right = last.split(), after.split()
        full = len(left) > 1 and len(right) > 1 and ("," in last) == ("," in after)
        if IS_HAN.match(joint):
            sure = len(before) > 1 and is_given(after[:2])
        elif "and" not in kinds:
            named = full and all(word[0].isupper() for word in right[:2]) and not _is_note(after)
            sure = (named and ("-" not in kinds or is_given(right[0]))) or (
                "with" in kinds and len(left) > 1 and after.islower()
            )
        else:
            sure = (
                len(joint) > 1
                or not joint.isalpha()
                or full
                or is_placeholder(after)
                or is_placeholder(last)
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
    if IS_HAN.match(entry) and all(map(is_given, entry.split())):
        return entry.split()
    parts: list[str] = []
    for part in re.split(r",(?![^()]*\))", entry):
        trade = part.islower() and not (entry.islower() or any(map(is_given, part.split())))
        noted = (trade and len(part) > 5) or _is_note(part)
        described = fold(part) in SUFFIXES or (noted and not nameless(part.strip()))
        parts[-1:] = [f"{parts[-1]},{part}"] if parts and described else [*parts[-1:], part]
    words = [_ASIDE.sub("", part).partition(",")[0].replace(".", ". ").split() for part in parts]
    spelt = [[w for w in each if len(w) > 1 and "." not in w and w[0].isalpha()] for each in words]
    opens = [bool(each) and is_given(each[0]) for each in spelt]
    if len(parts) == 2 and all(spelt) and not opens[0] and all(map(is_given, spelt[1])):
        return [entry]
    paired = len(parts) > 2 and opens == [False, True] * (len(parts) // 2)
    if paired and all(len(each) == 1 for each in spelt):  # `Okafor, Ada, Li, Ben`
        return [f"{one},{two}" for one, two in zip(parts[::2], parts[1::2], strict=True)]

    initials = all(any(re.fullmatch(r"\w\.", word) for word in each) for each in words)

    def is_whole(at: int) -> bool:
        # `De Luca` may be all of a surname, but `Al Okafor` beside `Ben Li` is not.
        direct = at > 0 or any(opens)
        counted = [w for w in spelt[at] if fold(w) not in PARTICLES or (direct and w.istitle())]

        alone = opens[at] and (len(parts) > 2 or bool(IS_HAN.match(spelt[at][0])))
        return len(counted) + initials > 1 or alone or is_placeholder(parts[at])

    return [p for p in parts if p.strip()] if all(map(is_whole, range(len(parts)))) else [entry]


def without_notes(entry: str) -> tuple[str, list[str]]:
    """The name, and what is said of it in brackets, before a colon or after a comma."""
    notes = [note for note in _ASIDE.findall(entry) if not re.search(r"\d{4}", note)]
    name = _ASIDE.sub(lambda aside: "" if aside[1] in notes else aside[0], entry).strip()
    if (heading := HEADING.match(name)) and name[heading.end() :]:
        notes, name = [*notes, heading[1]], name[heading.end() :]
    while (tail := _TAIL.search(name)) and _is_note(tail[1]):
        notes, name = [*notes, tail[1]], name[: tail.start()]
    name = _without_alias(name)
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


def _without_alias(name: str) -> str:
    """`Ada Okafor née Li` is the `Ada Okafor` of other rows."""
    tokens = [] if name.istitle() else read_passage(name).tokens
    for token, after in pairwise(tokens[2:]):
        if token.has("alias") and name[token.start].islower() and name[after.start].isupper():
            return name[: token.start].rstrip(" ,")
    return name


def _is_note(words: str) -> bool:
    """Whether the words after a comma give a role or a position, and no part of the name."""
    passage = read_passage(f"({words})")
    if any(map(is_given, words.split())) or is_placeholder(words):
        return False
    return bool(find_cues(passage)) or passage.at(1).has(*_ROLES)


def nameless(entry: str) -> int:
    """The places that an entry takes without naming anybody."""
    passage = read_passage(entry)
    described = len(passage.tokens) > 1 and passage.tokens[0].has(
        "article", "number", "digits", "his"
    )
    count = (
        unnamed(passage, passage.tokens)
        if described and entry[-1:].islower() and entry.split()[-1].islower()
        else 0
    )
    return count or int(is_placeholder(entry))
