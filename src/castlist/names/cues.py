"""The words with which a caption says where someone is: `(2nd L)`, `, left,`, `front row, L-R:`."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from castlist.core.text import Place

Side: TypeAlias = Literal["left", "centre", "right"]
Row: TypeAlias = Literal["front", "middle", "back", "top", "bottom"]

_SIDES: dict[str, Side] = {"l": "left", "r": "right", "c": "centre", "m": "centre"}
_ROWS: dict[Row, str] = {
    "front": "front|foreground|seated|sitting|kneeling|(?:first|1st) row",
    "middle": "(?:middle|cent(?:er|re)|second|2nd) row",
    "back": "back|rear|background|behind|standing|(?:third|3rd|last) row",
    "top": "top|upper|above",
    "bottom": "bottom|lower|below",
}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")

_LEFT_RIGHT = r"(?:left|right|[lr]\.?)"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|\d\d?(?:st|nd|rd|th)?)"
_TO = r"\ ?(?:[-–—/]|[ -]to[ -])\ ?"
_ROW = "|".join(f"(?P<{row}>{words.replace(' ', '[ ]')})" for row, words in _ROWS.items())
_ELEMENT = re.compile(
    rf"""(?<![^\W_])(?:
        (?:(?:in|at|on)\ (?:the\ )?)?(?:{_ROW})(?:\ rows?)?
      | (?P<ordinal>{_ORDINAL})[ -]?(?:(?:from|on|to)\ (?:the\ )?)?(?P<counted>{_LEFT_RIGHT})
        (?:\ to\ {_LEFT_RIGHT})?
      | (?P<round>(?:anti-?|counter-?)?clockwise)
        (?:\ from(?:\ (?:the|top|bottom|left|right)){{1,3}})?
      | (?:from\ (?:the\ )?)?(?P<run>{_LEFT_RIGHT}){_TO}(?!(?P=run)(?!\w)){_LEFT_RIGHT}
      | from\ (?:the\ )?(?:far\ )?(?P<start>{_LEFT_RIGHT})
      | (?P<near>cent(?:er|re)[ -](?:left|right)|(?:left|right)[ -]cent(?:er|re))
      | (?P<at>(?:in|at|on|to)\ (?:the\ )?)?(?:(?:far|extreme)[ -])?
        (?P<side>left|right|cent(?:er|re)|middle|[lrc])
    )(?![^\W_]|['’]|-(?!(?:left|right|[lrc])\b)\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_JOINT = re.compile(r"[ ,-]{0,3}\(?")
_OPENS = re.compile(r"(?:^|[,;:.(\[–—-])[ ]?(?:(?:pictured|seen|shown|and)[ ])?$", re.IGNORECASE)
_CLOSES = re.compile(r" ?(?:[,;:.)\]–—]|- |$)")
_INTRODUCES = re.compile(r"[)\]]? ?:| ?(?:[–—-]|is|are|was|were|stands?|sits?) ")


class Cue(NamedTuple):
    """`runs` is the side that a list starts from, where the cue is about a list."""

    start: int
    end: int
    place: Place
    runs: Side | None = None
    introduces: bool = False
    """It ends in a colon or a verb, and so is about the names after it."""


def find_cues(text: str) -> Iterator[Cue]:
    """Each run of position words that is set off from the sentence, as "left" the verb is not."""
    for run in _runs(text):
        start, end = run[0].start(), run[-1].end()
        fields = {key: value for part in run for key, value in part.groupdict().items() if value}
        before, after = text[max(start - 12, 0) : start], text[end : end + 12]
        opens, closes = _OPENS.search(before), _CLOSES.match(after)
        introduces = bool(_INTRODUCES.match(after))
        bracketed = before.rstrip().endswith(("(", "[")) and closes
        word = fields.get("side") or fields.get("counted") or fields.get("start") or "word"
        if len(word.rstrip(".")) == 1 and not (bracketed or introduces or "start" in fields):
            continue  # An initial, a party or a grade.
        if "round" in fields or "near" in fields:
            continue  # No rank from either side follows from these.
        # "at left", "second left" and "from left" need a boundary on one side only.
        marked = fields.keys() & {"ordinal", "start"}
        ends = closes or introduces
        if (
            (opens and (ends or marked))
            or ((marked or "at" in fields) and (ends or after.startswith(" and ")))
            or "run" in fields
            or (introduces and run[0][0].lower().endswith("row"))
        ):
            yield Cue(start, end, _place(fields), _side(fields, "run", "start"), introduces)


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Neighbouring elements that add up: a row with a side, but not two sides."""
    run: list[re.Match[str]] = []
    for found in _ELEMENT.finditer(text):
        is_row = any(found[row] for row in _ROWS)
        if run and not (
            len(run) == 1
            and is_row != any(run[0][row] for row in _ROWS)
            and _JOINT.fullmatch(text, run[0].end(), found.start())
        ):
            yield run
            run = []
        run.append(found)
    if run:
        yield run


def _side(fields: dict[str, str], *keys: str) -> Side | None:
    return next((_SIDES[fields[key][0].lower()] for key in keys if key in fields), None)


def _place(fields: dict[str, str]) -> Place:
    ordinal = fields.get("ordinal", "first").lower()
    rank = _ORDINALS.index(ordinal) if ordinal in _ORDINALS else int(re.sub(r"\D", "", ordinal)) - 1
    row = next((row for row in _ROWS if row in fields), None)
    return Place(_side(fields, "side", "counted"), max(rank, 0), row)
