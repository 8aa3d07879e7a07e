"""Prose made ready for the tagger, and the tagger's findings made into whole names."""

import html
import re
from collections.abc import Iterable, Iterator

from castlist.names.lexicon import HAN, words_for
from castlist.names.spelling import could_be_name, fold, plain, tidy, title_case
from castlist.names.tagger import Found
from castlist.names.tokens import IS_HAN, Name, is_given, read_passage
from castlist.names.words import PARTICLES, STRAY

_TAGS = re.compile(r"</?(?:a|b|i|u|p|br|em|div|span|strong)\b[^<>]{0,300}>|https?://\S+|\*\*")
# Text that went through a tokeniser, with spaces around its punctuation.
_TOKENISED = re.compile(r" [,.](?: |$)")
_DETOKENISE = [
    (re.compile(r" (?=[,.;:!?)])|(?<=\() "), ""),
    (re.compile(r"(?<=\w) ?(['’]) (?=s\b)|(?<=\b[ODd]) (['’]) "), r"\1\2"),
    (re.compile(r"(?<!^FILE)(?<=\w) - (?=\w)"), "-"),
    (re.compile(r'" ([^"]{1,40}?) "'), r'"\1"'),
]
_SHOUTED = re.compile(r"\b[^\W\da-z_]{2,}(?:(?:[ '’-]|\.? [A-Z]\.? )[^\W\da-z_]+\b)*\b")
_GIVEN_NAME = re.compile(r"\b[A-Z][a-zé]+ $")
_SMALL = words_for("and") | words_for("of") | words_for("with") | words_for("at", "en")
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
_SAINT = re.compile(r" Ste?\. [A-Z]\w+(?=[,.;)]| \(| [a-z]|$)")
_NICKNAMED = re.compile(r' ["“][A-Z][\w .\'-]{1,25}["”](?: [A-Z]\w+){1,2}')
"""What the tagger may drop of `Ada "Didi" Okafor`."""
_JOINT = re.compile(r"(?<= )\w{1,3}(?= )|(?<=[^\W\d]{4})\.(?= )")
_HEAD = re.compile(r"(?:\b[^\W\da-z_][a-z]+-|\b[OD]['’]|\b(?:al|el)-)$")
_MRS = re.compile(r"(?<!r\. and )(?<!r and )(?<!& )\bMrs\.? $")
_NICKNAME = re.compile(r' ?["“][^"“”]*["”]|[][]')
_LEADING = ("title", "office", "about", "credit", "maker", "picture", "from_left", "from_right")


def prepare(text: str) -> str:
    """One line of ordinary prose: no markup, and no names in capitals."""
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
    return plain(_SHOUTED.sub(_unshout, text))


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
    """Join what the tagger split, finish what it cut short, and drop titles."""
    joined: list[Found] = []
    for part in found:
        if joined and _continues(text, joined[-1], part):
            last = joined.pop()
            part = Found(last.start, part.end, max(last.score, part.score))
        joined.extend(_parted(text, part))
    names: list[Name] = []
    for start, end, score in joined:
        if saint := _SAINT.match(text, end - 3 if text.endswith(" St", 0, end) else end):
            end = saint.end()
        if " " not in text[start:end] and (rest := _NICKNAMED.match(text, end)):
            end = rest.end()
        if head := _HEAD.search(text, max(start - 20, 0), start):
            start = head.start() if fold(head[0]) not in ("anti", "pro", "then", "ex") else start
        if tail := _TAIL.match(text, end):
            end = tail.end()
        start, end = _trimmed(text, start, end)
        if wife := _MRS.search(text, max(start - 16, 0), start):
            start = wife.start()
        name = tidy(_NICKNAME.sub("", text[start:end]).strip("\"“”'‘’ "))
        # The tagger does not see an unreadable letter, and would make "Zo" of a damaged "Zoë".
        is_cut = "\N{REPLACEMENT CHARACTER}" in text[max(start - 1, 0) : end + 1]
        if could_be_name(name) and not (is_cut or (names and start < names[-1].end)):
            names.append(Name(name, start, end, score))
    return names


def _parted(text: str, found: Found) -> Iterator[Found]:
    """`Ana Gil y Luis Paz` and `Ana y Luis` are two people, and `José Ortega y Gasset` is one.

    Nor does a name run on into the next sentence.
    """
    start = found.start
    for joint in _JOINT.finditer(text, found.start, found.end):
        left, right = text[start : joint.start()].split(), text[joint.end() : found.end].split()
        full = len(right) > 1 and right[0] not in PARTICLES and len(left) > 1
        stops = joint[0] == "." and left and is_given(left[-1])
        if stops or (joint[0] in words_for("and") and left and (full or is_given(right[0]))):
            yield Found(start, joint.start() - (not stops), found.score)
            start = joint.end() + 1
    yield found._replace(start=start)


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
    while len(words) > 2 and _is_leading(words[0][0]):
        del words[0]
    # A trade before the name, as in "ranger Ada Okafor" and `果农廖春生`.
    while len(words) > 2 and words[-1][0][0].isupper() and _is_small(words[0][0]):
        del words[0]
    # `de Tomás Vega` has lost what it belongs to, and `Kees Mulder apetrots` has gained a word.
    if len(words) > 2 and words[0][0] in PARTICLES and is_given(words[1][0]):
        del words[0]
    if len(words) > 2 and words[-2][0].istitle() and re.fullmatch("[a-z]{6,}", words[-1][0]):
        del words[-1]
    if re.fullmatch(f"[{HAN}]{{5,}}", text[start:end]) and is_given(text[end - 3 : end]):
        return end - 3, end
    while len(words) > 1 and fold(words[-1][0]) in STRAY:
        del words[-1]
    if not words:
        return start, start
    if IS_HAN.match(text, start) and len(inner := read_passage(text[start:end]).tokens) > 1:
        titled = inner[-1].has("title") and inner[-1].start > 1
        return start, start + inner[-1].start if titled else end
    # `Max-Planck-Institut` is written as one word.
    bearer, _, tail = text[start : words[-1].end()].rpartition("-")
    if "-" in bearer and any(token.has("landmark") for token in read_passage(tail).tokens):
        return start, start + len(bearer)
    last = re.sub(r"['’]s?$|(?<![A-Z])(?<![JS]r)\.$|[,;:-]$", "", words[-1][0])
    return words[0].start(), words[-1].start() + len(last)


def _is_small(word: str) -> bool:
    return word.islower() and word not in PARTICLES and not is_given(word)


def _is_leading(word: str) -> bool:
    tokens = read_passage(word).tokens
    initial = len(word) < 3 or (word.isupper() and "." in word)
    return bool(tokens) and tokens[0].has(*_LEADING) and not (initial or is_given(word))
