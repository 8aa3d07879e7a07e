"""Prose made ready for the tagger, and the tagger's findings made into whole names."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from castlist.names.spelling import could_be_name, fold, plain, tidy, title_case
from castlist.names.tagger import Found
from castlist.names.words import PARTICLES, STRAY, TITLES

_TAGS = re.compile(r"</?(?:a|b|i|u|p|br|em|div|span|strong)\b[^<>]{0,300}>|https?://\S+|\*\*")
# Text that went through a tokeniser, with spaces around its punctuation.
_TOKENISED = re.compile(r" [,.](?: |$)")
_DETOKENISE = [
    (re.compile(r" (?=[,.;:!?)])|(?<=\() "), ""),
    (re.compile(r"(?<=\w) ?(['’]) (?=s\b)|(?<=\b[ODd]) (['’]) "), r"\1\2"),
    (re.compile(r"(?<!^FILE)(?<=\w) - (?=\w)"), "-"),
    (re.compile(r'" ([^"]{1,40}?) "'), r'"\1"'),
]
_CAPITALISED = r"[^\W\da-z_][\w'’-]{0,30}(?:(?<=\b\w)\.)?"
_BYLINE = rf"{_CAPITALISED}(?:\ ?[/ ]\ ?(?:(?:de|van|von|da|for|via)\ )?{_CAPITALISED}){{0,7}}"
_AGENCY = r"(?:AP|AFP|EPA|VOA|UPI|PA|NPR|Reuters|REUTERS|Getty|Corbis|Xinhua|Bloomberg|Pool|POOL)"
_CREDITED = r"""(?i:
    (?:photo(?:graph)?s?|image|picture|portrait|print|foto)(?:\ taken)?,?\ by
  | (?:photographed|scanned)\ by | (?:^|(?<=[.(])\ ?)(?:taken|shot)\ by
  | (?:photo\ )?credit(?:\ should\ read:?|s?:) | (?:photo\ )?courtesy(?:\ of)?:?
  | photographer: | copyright:? | (?<=[.!?]\ )(?:photo(?:graph)?|foto|image|picture):
)"""
_CREDIT = re.compile(
    rf"""
      \((?=[^()]{{0,150}}(?:[\w.]{{2}}\ ?/\ ?\w\w|©|\b(?:(?i:photos?|credit|courtesy)|{_AGENCY})\b))
        (?![^()]{{0,150}}\b(?:left|right|cent(?:er|re)|not\ in)\b)[^()]{{1,200}}\)
    | (?:(?<!\w){_CREDITED}\ ?©?|©|\([cC]\)(?=\ ?\d{{4}}))\ ?(?:\d{{4}},?\ )?{_BYLINE}
    | \b{_AGENCY}(?:\ (?i:photo|images))?\ ?/\ ?{_BYLINE}
    | \b(?:{_CAPITALISED}\ ){{0,2}}{_CAPITALISED}\ ?/\ ?{_AGENCY}\b
    """,
    re.VERBOSE,
)
_SHOUTED = re.compile(r"\b[^\W\da-z_]{2,}(?:(?:[ '’-]|\.? [A-Z]\.? )[^\W\da-z_]+\b)*\b")
_GIVEN_NAME = re.compile(r"\b[A-Z][a-zé]+ $")
_SMALL = frozenset("a an the and or of in on at to by for from with is are".split())  # noqa: SIM905
# What may stand between two parts of one name: a hyphen, initials, a nickname, particles.
_WITHIN = re.compile(
    rf"""[-'’]|\.?\ (?:[A-Z]\.\ ?)+|(?:\ (?i:{"|".join(sorted(PARTICLES))}))+[ -]
      |\ ?["“”]\ ?|\ ["“]\w+\ |\ ["“][\w .'-]{{1,25}}["”]\ """,
    re.VERBOSE,
)
_TAIL = re.compile(
    r"(?:-(?!led|era|style|backed|elect|owned|like|linked|allied)[a-z]{2,6}\b)?"
    r"(?:,? [JS]r\b\.?|(?<= [JS]r)\.| I{2,3}\b| IV\b)?"
)
_HEAD = re.compile(r"(?:\b[^\W\da-z_][a-z]+-|\b[OD]['’]|\b(?:al|el)-)$")
_MRS = re.compile(r"(?<!r\. and )(?<!r and )(?<!& )\bMrs\.? $")
_NICKNAME = re.compile(r' ?["“][^"“”]*["”]')
_PET = "(?:dog|cat|puppy|kitten|horse|pony)"
_PET_BEFORE = re.compile(rf"\b{_PET},? $")
_PET_AFTER = re.compile(rf", (?:the|his|her|their|our|my|a) (?:\w+ )?{_PET}(?:[,.;]|$)")


class Name(NamedTuple):
    """A whole name, and where it is in its text."""

    name: str
    start: int
    end: int
    score: float


def prepare(text: str) -> str:
    """One line of ordinary prose: no markup, no credits, and no names in capitals."""
    lines = _TAGS.sub(" ", html.unescape(html.unescape(text))).splitlines()
    kept = [line for line in map(plain, lines) if line]
    # A line break ends a sentence, unless the line was only wrapped.
    text = " ".join(
        f"{line}." if line[-1].isalnum() and after[:1].isupper() and len(line) < 60 else line
        for line, after in zip(kept, [*kept[1:], ""], strict=False)
    )
    if len(_TOKENISED.findall(text)) > 1 or text.endswith(" ."):
        for pattern, replacement in _DETOKENISE:
            text = pattern.sub(replacement, text)
    return plain(_SHOUTED.sub(_unshout, _CREDIT.sub(" ", text)))


def _unshout(found: re.Match[str]) -> str:
    words = found[0].split(" ")
    # One word alone is an abbreviation, unless it is a surname after a given name.
    surname = _GIVEN_NAME.search(found.string, max(found.start() - 20, 0), found.start())
    shouted = (len(words) > 1 or surname) and (max(map(len, words)) > 4 or len(words) > 2)
    if not (shouted and found[0].isupper()):
        return found[0]
    cased = (w if re.fullmatch("I+|IV", w) else title_case(w) for w in words)
    return " ".join(w.lower() if i and w.lower() in _SMALL else w for i, w in enumerate(cased))


def whole_names(text: str, found: Iterable[Found]) -> list[Name]:
    """Join what the tagger split, finish what it cut short, and drop titles and pets."""
    joined: list[Found] = []
    for part in found:
        if joined and _continues(text, joined[-1], part):
            last = joined.pop()
            part = Found(last.start, part.end, max(last.score, part.score))
        joined.append(part)
    names: list[Name] = []
    for start, end, score in joined:
        if head := _HEAD.search(text, max(start - 20, 0), start):
            start = head.start() if fold(head[0]) not in ("anti", "pro", "then", "ex") else start
        if tail := _TAIL.match(text, end):
            end = tail.end()
        start, end = _trimmed(text, start, end)
        if wife := _MRS.search(text, max(start - 16, 0), start):
            start = wife.start()
        name = tidy(_NICKNAME.sub("", text[start:end]).strip("\"“”'‘’ "))
        is_pet = _PET_BEFORE.search(text, max(start - 12, 0), start) or _PET_AFTER.match(text, end)
        # The tagger does not see an unreadable letter, and would make "Zo" of a damaged "Zoë".
        is_cut = "\N{REPLACEMENT CHARACTER}" in text[max(start - 1, 0) : end + 1]
        if could_be_name(name) and not (is_pet or is_cut or (names and start < names[-1].end)):
            names.append(Name(name, start, end, score))
    return names


def _continues(text: str, first: Found, second: Found) -> bool:
    gap = text[first.end : second.start]
    initial = re.search(r"(?<![\w'’])[A-Z]\.?$", text[first.start : first.end])
    single = " " not in text[first.start : first.end] or " " not in text[second.start : second.end]
    return bool(
        not gap
        or _WITHIN.fullmatch(gap)
        or (initial and gap.strip(".") == " ")
        or (gap == " " and single)
    )


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    words = list(re.compile(r"\S+").finditer(text, start, end))
    while len(words) > 2 and fold(words[0][0]) in TITLES:
        del words[0]
    while len(words) > 1 and fold(words[-1][0]) in STRAY:
        del words[-1]
    if not words:
        return start, start
    last = re.sub(r"['’]s?$|(?<![A-Z])(?<![JS]r)\.$|[,;:-]$", "", words[-1][0])
    return words[0].start(), words[-1].start() + len(last)
