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
from castlist.names.words import PARTICLES, TITLES

_FLICKER, _ROLL = 0.9, 6.0
_TOGETHER = 0.5
"""Lines of one block come and go within this many seconds of each other."""
_ALIGNED = 0.025
"""And their left sides, middles or right sides lie within this share of the width."""
_MOST_LINES, _MOST_NAMES, _MOST_WORDS = 6, 2, 7
_PART = re.compile(r"\s*[|｜•│/]\s*|\s+[-–—·]\s*|\s*[–—]\s*")
_LABELLED = re.compile(r"(?P<label>[^:]+):\s*(?P<rest>.+)")
_CREDIT = re.compile(
    r"©|\b(?:by|courtesy|copyright|credits?|starring|featuring|thanks|memory|dedicated|source"
    r"|photos?|photography|video|footage|images?|music|camera|sound|producers?|director|editor)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?:\b\w{5,}\.|\b[a-z]+\.|^[^,]*\w{3}\.|[?!…])$")
_TRADE = re.compile(
    r"\w+(?:maker|ologist|alist|person)|author|writer|editor|producer|founder|analyst|attorney"
    r"|lawyer|reporter|correspondent|anchor|host|historian|scientist|engineer|teacher|student"
    r"|manager|artist|nurse|owner|resident|ceo"
)


def join_lines(lines: Iterable[Text]) -> list[Text]:
    """Mend lines that a chunk's end or a flicker broke, and stack those that show together."""
    mended = _merge(sorted(lines, key=_when), _is_repeat, _longer)
    stacked = _merge(sorted(mended, key=_when), _is_beside, _stack)
    return list(_without_roll(sorted(stacked, key=_when)))


def _without_roll(blocks: list[Text]) -> Iterator[Text]:
    """Leave out the bare names that carry on credits, one after another in the same place."""
    credit: Text | None = None
    for block in blocks:
        span, box = _when(block)
        if _heads_credits(block.text.partition("\n")[0]):
            credit = block
        elif credit:
            before, place = _when(credit)
            if span.start - before.end < _ROLL and _aligned(box, place) and box.intersection(place):
                credit = block
                continue
        yield block


def screen_mentions(text: Text, tag: Callable[[str], list[str]]) -> list[Mention]:
    """The name captions in a block. `tag` gives the people's names in a string."""
    lines = text.text.splitlines()
    if len(lines) > _MOST_LINES:
        return []
    found = [(row, *name) for row, line in enumerate(lines) for name in _names(line, tag)]
    if not 0 < len(found) <= _MOST_NAMES:
        return []
    if _is_credit(lines, *found[0][:2]):
        return []
    mentions = []
    for row, name, sure, along in found:
        box = text.box and _part(text.box, along, (row / len(lines), (row + 1) / len(lines)))
        # Along the top it is more often a logo, and under another name a firm or a relative.
        sure *= (0.6 if box and box.centre[1] < 0.2 else 1) * (1 if row == found[0][0] else 0.4)
        # A drama shows its actors' names bare and centred, over whoever is in the scene.
        if box and len(lines) == 1 and abs(box.centre[0] - 0.5) < _ALIGNED:
            sure *= 0.7
        mentions.append(
            Mention(name, "screen", span=text.span, box=box, strength=sure, detail=lines[row])
        )
    return mentions


def _part(box: Box, along: tuple[float, float], down: tuple[float, float]) -> Box:
    x, y = box.x + along[0] * box.w, box.y + down[0] * box.h
    return Box(x, y, (along[1] - along[0]) * box.w, (down[1] - down[0]) * box.h)


def _is_credit(lines: list[str], row: int, name: str) -> bool:
    """A caption puts the name first. A credit says first, in a few words, what was done."""
    before = lines[row].casefold().partition(name.split()[-1].casefold())[0]
    return bool(_CREDIT.search(before)) or any(map(_heads_credits, lines[:row]))


def _heads_credits(line: str) -> bool:
    return len(line.split()) <= 4 and bool(_CREDIT.search(line))


def _names(
    line: str, tag: Callable[[str], list[str]]
) -> Iterator[tuple[str, float, tuple[float, float]]]:
    """Each name that stands alone, how surely, and between which shares of the line."""
    if _SENTENCE_END.search(line):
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
        if not all(word[0].isupper() or word.split("-")[0] in PARTICLES for word in words):
            continue
        phrase = " ".join(title_case(word) if word.isupper() else word for word in words)
        for name in tag(phrase) or tag(f"{phrase} said so."):
            sure = _stands_alone(name, phrase) * (0.7 if index else 1.0)
            # One word may as well be a channel, or a town on the weather strip.
            if len(name_words(name)) == 1:
                sure *= (0.4 if part.isupper() else 0.6) * (len(name) > 2) * (line == part)
            if sure:
                start = line.index(part)
                yield tidy(name), sure, (start / len(line), (start + len(part)) / len(line))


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
        return 0.95
    return 0.6 if len(own) > 1 and (rest[-1] in TITLES or _TRADE.fullmatch(rest[-1])) else 0.0


def _merge(
    texts: list[Text], belongs: Callable[[Text, Text], bool], join: Callable[[Text, Text], Text]
) -> list[Text]:
    done: list[Text] = []
    showing: list[Text] = []
    for text in texts:
        over = _when(text)[0].start - _FLICKER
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
    skew = max(abs(span.start - other.start), abs(span.end - other.end))
    # The heading of credits may stay while the names under it change.
    headed = _heads_credits((first if a.y < b.y else second).text.partition("\n")[0])
    if not span.overlap(other) or (skew > _TOGETHER and not headed):
        return False
    line = min(a.h / (first.text.count("\n") + 1), b.h / (second.text.count("\n") + 1))
    apart = max(a.y - b.y - b.h, b.y - a.y - a.h)
    return apart < 0.8 * line and _aligned(a, b)


def _aligned(a: Box, b: Box) -> bool:
    return min(abs(a.x - b.x + share * (a.w - b.w)) for share in (0, 0.5, 1)) < _ALIGNED


def _stack(first: Text, second: Text) -> Text:
    upper, lower = sorted((first, second), key=lambda text: _when(text)[1].y)
    a, b = _when(upper)[1], _when(lower)[1]
    left, right, bottom = min(a.x, b.x), max(a.x + a.w, b.x + b.w), max(a.y + a.h, b.y + b.h)
    box = Box(left, a.y, right - left, bottom - a.y)
    return replace(_longer(upper, lower), text=f"{upper.text}\n{lower.text}", box=box)
