"""The words with which a caption says where someone is: `(2nd L)`, `, links,`, `前排左起：`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from castlist.names.lexicon import languages
from castlist.names.tokens import IS_HAN, UNKNOWN, Passage, Token

Side: TypeAlias = Literal["left", "centre", "right"]
Row: TypeAlias = Literal["front", "middle", "back", "top", "bottom"]
Pose: TypeAlias = Literal["standing", "seated", "kneeling"]

_SIDES: tuple[Side, ...] = ("left", "right", "centre")
_ROWS: tuple[Row, ...] = ("front", "back", "top", "bottom")
_POSES: tuple[Pose, ...] = ("standing", "seated", "kneeling")
_OPENING = frozenset(("ordinal", "digits", "number", "row", "round", *_ROWS, *_POSES)) | {
    form.format(side) for side in _SIDES for form in ("{}", "from_{}", "{}_letter")
}
"""The kinds of word with which a cue can start."""
_GLUE = ("at", "article", "of", "from", "to")
_MARKS = (",", ";", ":", ".", "?", "(", ")", "-", "/", "quote", "edge")
DESCRIBES = ("title", "office", "kin", "person", "maker", "his", "article", "unknown")
_HIGHEST_RANK = 30


@dataclass(frozen=True)
class Cue:
    """The tokens from `start` up to `stop`. `runs` is the side that a list starts from."""

    start: int
    stop: int
    side: Side | None = None
    rank: int = 0
    runs: Side | None = None
    row: Row | None = None
    number: int | None = None
    """Of a row, as in "second row"."""
    pose: Pose | None = None
    vague: bool = False
    """No rank from either side follows from it: "clockwise", "centre left", "to her right"."""
    ambiguous: bool = False
    letter: bool = False

    @property
    def has_row(self) -> bool:
        return bool(self.row or self.number or self.pose)

    @property
    def across(self) -> bool:
        return bool(self.side or self.runs or self.vague)


def find_cues(passage: Passage) -> list[Cue]:
    """Each run of position words that is set off from the sentence, as "left" the verb is not."""
    runs: list[Cue] = []
    for cue in _elements(passage):
        joined = _joined(passage, runs[-1], cue) if runs else None
        runs[-1:] = [joined] if joined else [*runs[-1:], cue]
    cues = [cue for run in runs if _is_set_off(passage, cue := _widened(passage, run))]
    return _without_parties(passage, cues)


def _elements(passage: Passage) -> Iterator[Cue]:
    index = 0
    while index < len(passage.tokens):
        cue = None
        if not _OPENING.isdisjoint(passage.tokens[index].kinds):
            cue = _counted(passage, index) or _row(passage, index) or _side(passage, index)
        if cue:
            yield cue
        index = cue.stop if cue else index + 1


def _past(passage: Passage, index: int, *kinds: str) -> int:
    """The first token from here that is none of these, if it comes soon."""
    return next((i for i in range(index, index + 3) if not passage.at(i).has(*kinds)), index + 3)


def _which(token: Token, prefix: str = "", suffix: str = "") -> Side | None:
    return next((side for side in _SIDES if prefix + side + suffix in token.kinds), None)


def _counted(passage: Passage, start: int) -> Cue | None:
    """ "Second row" and "2nd from left"."""
    first = passage.at(start)
    if not (first.has("ordinal", "digits") and 0 < first.value <= _HIGHEST_RANK):
        return None
    index = _past(passage, start + 1, "nth", "-", "person")
    if passage.at(index).has("row"):
        return Cue(start, index + 1, number=first.value)
    for at in range(index, _past(passage, index, *_GLUE) + 1):
        token = passage.at(at)
        letter = _which(token, suffix="_letter")
        side = _which(token, "from_") or _which(token) or letter
        # In "aged 12 on the left" and "Team 2 from left:" the digits count something else.
        bare = first.has("digits") and index == start + 1
        other = bare and not passage.at(start - 1).has(
            *_MARKS, "row", "article", "name", *_ROWS, *_POSES
        )
        if side and side != "centre" and not other:
            return Cue(start, at + 1, side, first.value - 1, letter=side == letter)
    return None


def _row(passage: Passage, start: int) -> Cue | None:
    first = passage.at(start)
    if pose := next((pose for pose in _POSES if pose in first.kinds), None):
        return Cue(start, start + 1, pose=pose, ambiguous=first.has("ambiguous"))
    named, stop = first, start + 1
    if first.has("row"):
        stop = _past(passage, stop, *_GLUE) + 1
        named = passage.at(stop - 1)
        if named.has("digits", "number") and 0 < named.value < 10:
            return Cue(start, stop, number=named.value)
    elif passage.at(stop).has("row"):
        stop += 1
        if first.has("number") and IS_HAN.match(passage.spelt(first)):
            return Cue(start, stop, number=first.value)
    whole = stop > start + 1
    row = (
        "middle"
        if whole and named.has("centre")
        else next((r for r in _ROWS if r in named.kinds), None)
    )
    return row and Cue(start, stop, row=row, ambiguous=named.has("ambiguous") and not whole)


def _side(passage: Passage, start: int) -> Cue | None:
    token, after = passage.at(start), passage.at(start + 1)
    if token.has("round"):
        return Cue(start, _past(passage, start + 1, *_GLUE), vague=True)
    runs, word = _which(token, "from_"), _which(token)
    if not (side := runs or word or _which(token, suffix="_letter")):
        return None
    follows = any(languages()[code].rank_follows_side for code in passage.languages)
    ranks = after.has("ordinal") or (follows and after.has("number", "digits"))
    if (
        ranks
        and (runs or word)
        and side != "centre"
        and not passage.at(start + 2).has("row", "nth" * (not follows))
    ):
        alone = follows or passage.at(start + 2).has(*_MARKS, "name", "is")
        if alone and after.value:
            return Cue(start, _past(passage, start + 2, "nth"), side, after.value - 1)
    if runs:
        return Cue(start, start + 1, runs=runs)
    # "To her left" and "links von Ada" are said of a person, and from whose view is not known.
    beyond = passage.at(_past(passage, start + 2, "article"))
    of_somebody = after.has("of", "from", "beside") and beyond.has("name", *DESCRIBES, "word")
    if word and (passage.at(start - 1).has("his", "owns") or (of_somebody and side != "centre")):
        return Cue(start, start + 1, vague=True)
    return Cue(start, start + 1, side, ambiguous=token.has("ambiguous"), letter=not word)


def _joined(passage: Passage, first: Cue, second: Cue) -> Cue | None:
    """Neighbours that add up: a row with a side, or with a pose, but not two sides."""
    between = passage.tokens[first.stop : second.start]
    if len(between) > 4 or not all(
        t.has(*_GLUE, ",", "-", "(", ")", ":", "/", "and") for t in between
    ):
        return None
    if first.vague and not first.has_row and len(between) < 2:
        return replace(first, stop=second.stop)  # "Clockwise from top left"
    if first.side and second.side and not first.letter and all(t.has("-") for t in between):
        return replace(first, stop=second.stop, side=None, vague=True)
    apart = any(token.has(":", "and") for token in between)
    if (
        (first.across and second.across)
        or (first.row and second.row)
        or (first.pose and second.pose)
    ):
        return None
    if (first.number and second.number) or (apart and not (first.runs or second.runs)):
        return None
    # In "Ada, left, standing Ben" and "Ada (left), front row: Ben" the two are not one person's.
    if first.side and any(token.has(")") for token in between):
        return None
    across = first if first.across else second
    return replace(
        across,
        start=first.start,
        stop=second.stop,
        row=first.row or second.row,
        number=first.number or second.number,
        pose=first.pose or second.pose,
        ambiguous=False,
    )


def _widened(passage: Passage, cue: Cue) -> Cue:
    """With the small words that belong to it: "pictured on the left", "links im Bild"."""
    start, stop = cue.start, cue.stop
    while cue.start - start < 5 and (
        passage.at(start - 1).has("at", "article", "to", "from", "pictured")
        or (
            passage.at(start - 1).has("picture") and passage.at(_back(passage, start - 2)).has("at")
        )
    ):
        start -= 1
    after = _past(passage, stop, *_GLUE)
    if after > stop and passage.at(after).has("picture"):
        stop = after + 1
    marked = any(token.has("at", "to") for token in passage.tokens[start : cue.start])
    return replace(cue, start=start, stop=stop, ambiguous=cue.ambiguous and not marked)


def _back(passage: Passage, index: int) -> int:
    return (
        index - 1 if passage.at(index).has("article") and not passage.at(index).has("at") else index
    )


def _is_set_off(passage: Passage, cue: Cue) -> bool:
    before, after = passage.at(cue.start - 1), passage.at(cue.stop)
    if cue.runs or cue.vague:
        return True
    first, last = passage.at(cue.start), passage.at(cue.stop - 1)
    # As in "far-right" and "left-wing".
    hyphened = (
        before.has("-")
        and before.end == first.start
        and not passage.at(cue.start - 2).has(*_MARKS, "name")
    ) or (
        after.has("-")
        and after.start == last.end
        and passage.at(cue.stop + 1).start == after.end
        and not passage.at(cue.stop + 1).has("name")
    )
    opens, closes = before.has(*_MARKS, "and"), after.has(*_MARKS)
    if hyphened:
        return False
    if cue.letter:
        return (
            (before.has("(") and closes)
            or (opens and after.has(":", ")"))
            or (before.has("name") and after.has(":"))
            or (cue.rank > 0 and opens and closes)
        )
    leads = after.has("name", "is", "verb", "pictured", *DESCRIBES)
    if cue.ambiguous:
        return opens and (
            closes or after.has("name") or (after.has("is") and not before.has(",", "and"))
        )
    # "..., rechts Imker Ben Li": any word may say what somebody is.
    described = passage.at(_past(passage, cue.stop, *UNKNOWN, *DESCRIBES)).has("name")
    if opens:
        return (
            described
            or closes
            or leads
            or after.has("with", "and")
            or cue.rank > 0
            or not before.has(",", "and")
        )
    attached = before.has("name", "is", "verb", "with", "person") or cue.rank > 0
    return (attached and (closes or leads or after.has("with", "and"))) or (
        cue.has_row and after.has(":")
    )


def _without_parties(passage: Passage, cues: list[Cue]) -> list[Cue]:
    """`(R)` may mean Republican where nothing else is placed, and the person holds an office."""
    lettered = [c for c in cues if c.stop == c.start + 1 and passage.at(c.start).has("party")]
    if not lettered or any(cue.across for cue in cues if cue not in lettered):
        return cues
    partisan = any(
        token.has("only_party") and passage.at(index - 1).has("(")
        for index, token in enumerate(passage.tokens)
    )
    return [
        cue
        for cue in cues
        if cue not in lettered or not (partisan or passage.at(cue.start - 3).has("legislator"))
    ]
