"""Lines of on-screen text as blocks, and the name captions among them.

A name caption is a name that stands alone, perhaps beside a title or above one. A headline has
its name inside a sentence, and credits say what was done by whom or list many names.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from castlist.core.box import Box
from castlist.core.span import Span
from castlist.core.text import Mention, Text
from castlist.names.spelling import could_be_name, fold, name_words, tidy, title_case
from castlist.names.words import PARTICLES, ROLES, TITLES

_TOGETHER = 0.9
"""Lines of one block come and go within this many seconds of each other."""
_MOST_LINES, _MOST_NAMES, _MOST_WORDS = 4, 2, 7
_PART = re.compile(r"\s*[|｜•│/]\s*|\s+[-–—·]\s*|\s*[–—]\s*")
_LABELLED = re.compile(r"(?P<label>[^:]+):\s*(?P<rest>.+)")
_CREDIT = re.compile(
    r"©|\b(?:by|courtesy|copyright|credits?|starring|featuring|thanks|in memory|dedicated|presents)\b"
    r"|^(?:source|photos?|video|footage|images?|music|camera)\s*(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?:\w{3}\.|[?!…,])$")


def join_lines(lines: Iterable[Text]) -> list[Text]:
    """Mend lines that a chunk's end or a flicker broke, and stack those that show together."""
    mended = _merge(sorted(lines, key=_when), _is_repeat, _longer)
    stacked = _merge(sorted(mended, key=_when), _is_beside, _stack)
    return sorted(stacked, key=_when)


def screen_mentions(text: Text, tag: Callable[[str], list[str]]) -> list[Mention]:
    """The name captions in a block. `tag` gives the people's names in a string."""
    lines = text.text.splitlines()
    if len(lines) > _MOST_LINES or _CREDIT.search(text.text):
        return []
    found = [(row, *name) for row, line in enumerate(lines) for name in _names(line, tag)]
    if len(found) > _MOST_NAMES:
        return []
    # Captions sit below a face. What is written along the top is more often a logo.
    placed = 0.6 if text.box and text.box.centre[1] < 0.2 else 1.0
    shown = " / ".join(lines)
    return [
        Mention(name, "screen", span=text.span, box=text.box, strength=strength, detail=shown)
        for row, name, sure in found
        # Under another name, it is likelier to be a firm's or a relative's.
        for strength in [sure * placed * (1.0 if row == found[0][0] else 0.4)]
    ]


def _names(line: str, tag: Callable[[str], list[str]]) -> Iterator[tuple[str, float]]:
    if _SENTENCE_END.search(line) and "," not in line[:-1]:
        return
    if labelled := _LABELLED.fullmatch(line):
        # "GUEST: Ada Okafor" is a caption, and "OKAFOR: We will win" a quotation.
        if could_be_name(labelled["label"]):
            return
        line = labelled["rest"]
    for index, part in enumerate(_PART.split(line)):
        words = _leading(re.split(r"[,(\[]", part)[0].split())
        if not 0 < len(words) <= _MOST_WORDS or not could_be_name(" ".join(words)):
            continue
        if not all(word[0].isupper() or word in PARTICLES for word in words):
            continue
        phrase = " ".join(title_case(word) if word.isupper() else word for word in words)
        for name in tag(phrase) or tag(f"{phrase} said so."):
            if sure := _stands_alone(name, phrase):
                yield tidy(name), sure * (0.7 if index else 1.0)


def _leading(words: list[str]) -> list[str]:
    """A name in capitals, without the title that follows it in small letters."""
    shouted = next((n for n, word in enumerate(words) if not word.isupper()), len(words))
    return words[:shouted] if shouted > 1 and len(words[shouted - 1]) > 2 else words


def _stands_alone(name: str, phrase: str) -> float:
    """How likely a phrase is to be this name's caption, and no sentence about its bearer."""
    own, words = name_words(name), name_words(phrase)
    if not own or words[: len(own)] != own or re.search(r"['’]s\b", phrase):
        return 0.0
    rest = words[len(own) :]
    if not rest:
        return 0.95 if len(own) > 1 else 0.5
    return 0.6 if len(own) > 1 and (rest[-1] in TITLES or rest[-1] in ROLES) else 0.0


def _merge(
    texts: list[Text], belongs: Callable[[Text, Text], bool], join: Callable[[Text, Text], Text]
) -> list[Text]:
    done: list[Text] = []
    showing: list[Text] = []
    for text in texts:
        over = _when(text)[0].start - _TOGETHER
        done += [other for other in showing if _when(other)[0].end < over]
        showing = [other for other in showing if _when(other)[0].end >= over]
        while other := next((other for other in showing if belongs(other, text)), None):
            showing.remove(other)
            text = join(other, text)
        showing.append(text)
    return done + showing


def _when(text: Text) -> tuple[Span, Box]:
    assert text.span is not None and text.box is not None
    return text.span, text.box


def _is_repeat(first: Text, second: Text) -> bool:
    return fold(first.text) == fold(second.text) and _when(first)[1].iou(_when(second)[1]) > 0.5


def _longer(first: Text, second: Text) -> Text:
    a, b = _when(first)[0], _when(second)[0]
    return replace(first, span=Span(min(a.start, b.start), max(a.end, b.end)))


def _is_beside(first: Text, second: Text) -> bool:
    (span, a), (other, b) = _when(first), _when(second)
    if max(abs(span.start - other.start), abs(span.end - other.end)) > _TOGETHER:
        return False
    line = min(a.h / (first.text.count("\n") + 1), b.h / (second.text.count("\n") + 1))
    apart = max(a.y - b.y - b.h, b.y - a.y - a.h)
    shared = min(a.x + a.w, b.x + b.w) - max(a.x, b.x)
    return apart < 0.8 * line and shared > 0.5 * min(a.w, b.w)


def _stack(first: Text, second: Text) -> Text:
    upper, lower = sorted((first, second), key=lambda text: _when(text)[1].y)
    a, b = _when(upper)[1], _when(lower)[1]
    left, right, bottom = min(a.x, b.x), max(a.x + a.w, b.x + b.w), max(a.y + a.h, b.y + b.h)
    box = Box(left, a.y, right - left, bottom - a.y)
    return replace(_longer(upper, lower), text=f"{upper.text}\n{lower.text}", box=box)
