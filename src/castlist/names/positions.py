"""Which name each position cue belongs to, and the places of the people in a list."""

import re
from collections.abc import Sequence
from dataclasses import replace

from castlist.core.text import Place
from castlist.names.cues import NUMBERS, Cue, Side, find_cues
from castlist.names.prose import Name

SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b(?:Sen|Rep|Gov|Gen|Col|Maj|Sgt|Adm|Rev|Mrs|Hon|Inc))"
    r"(?<!\b(?:Prof|Capt|Corp|Pres|Sept))(?<!\b[DRI]-\w{3})(?<!\b[DRI]-\w{4})[.!?][\"”]? (?=[A-Z\"“(])"
)
_PERSON = (
    r"(?:m[ae]n|wom[ae]n|boys?|girls?|child(?:ren)?|baby|friends?|aides?|guests?|persons?|people"
    r"|interpreters?|translators?|officials?|colleagues?|visitors?|others?)"
)
_KIN = r"(?:wife|husband|mother|father|sons?|daughters?|brothers?|sisters?|partner|family)"
_UNNAMED = re.compile(
    rf"""(?:(?P<count>{"|".join(NUMBERS)}|\d)\ |(?:an?|the)\ )?
         (?:unidentified|unknown|unnamed|name\ unknown|not\ identified|\[?\?+\]?)(?:\ \w+){{0,3}}
       | (?:(?P<several>{"|".join(NUMBERS)})|an?|another)\ (?:\w+\ )?{_PERSON}
       | (?:his|her|their|my)\ (?:{_KIN}|{_PERSON}) | me | myself | mum | mom | dad | grand[mp]a
       | the\ (?:bride|groom|(?-i:(?:[A-Z]\w+\ )?(?:President|Queen|King|Pope|Minister|Lady)))""",
    re.IGNORECASE | re.VERBOSE,
)
_SOMEONE_ELSE = re.compile(
    rf"(?:^|, )(?:and|with|as|while)\b|\b(?:and|with|by|to|at) (?:an?|his|her|their) (?:\w+ )?(?:{_PERSON}|{_KIN})\b"
)
_ATTACHED = re.compile(
    r"(?:(?:of|from|on|in) (?:the )?(?:[A-Z\d][\w.'’-]*(?: (?:of|for|the))* ?){1,7})?"
)
_ASIDE = re.compile(r"\([^()]*\)|\[\s*\]")
_SEPARATOR = re.compile(r"[,;]| and |^and | & ")
# A lower-case word before a title that shows a clause has begun: "listen to Prime Minister ...".
_CLAUSE = re.compile(
    r"\b(?:to|with|as|at|during|after|before|while|when|who|about|by|is|are|was|were|\w+ing)\b(?<!acting)(?<![A-Z]\w{3}ing)"
)
_OFFICE = re.compile(r"\b(?:Sen|Senator|Rep|Representative|Congress(?:wo)?man|Gov|Governor)\.? $")
_MAX_GAP_WORDS = 14


def find_places(text: str, names: Sequence[Name]) -> dict[int, Place]:
    """The place of each name that has one, by its index in `names`."""
    cues = [cue for cue in find_cues(text) if not any(n.start <= cue.start < n.end for n in names)]
    cues = [cue for cue in cues if not _is_party(text, cue, cues, names)]
    letters = list(text)
    for cue in cues:
        letters[cue.start : cue.end] = " " * (cue.end - cue.start)
    bare = "".join(letters)
    places: dict[int, Place] = {}
    lists: list[dict[int, Place]] = []
    runs: Side = "left"
    leading = False
    for number, cue in enumerate(cues):
        following = next((i for i, name in enumerate(names) if name.start >= cue.end), len(names))
        owner = _owner(bare, cue, names, following - 1)
        opens_sentence = _opens_sentence(bare, cue)
        if cue.runs or (cue.place.side is None and (cue.introduces or opens_sentence)):
            runs = cue.runs or runs
            later = [c.start for c in cues[number + 1 :] if c.runs or c.introduces]
            members = _list(bare[: min(later, default=len(bare))], cue, names, owner, following)
            lists.append(
                {i: Place(runs, rank, cue.place.row, members[1]) for i, rank in members[0].items()}
            )
            continue
        leading = leading or (opens_sentence and not following)
        if cue.introduces or opens_sentence or (leading and (owner is None or owner in places)):
            near = following < len(names) and _is_title(
                bare[cue.end : names[following].start].strip(" ,:)]–—-"), True
            )
            owner = following if near else None
        if owner is not None:
            known = places.get(owner, Place())
            row = known.row or cue.place.row
            places[owner] = replace(known if known.side else cue.place, row=row)
    return _with_lists(places, lists)


def _with_lists(places: dict[int, Place], lists: list[dict[int, Place]]) -> dict[int, Place]:
    listed = {index: place for members in lists for index, place in members.items()}
    for index, place in places.items():
        if index not in listed or (place.side and listed[index].row is None and place.row):
            listed[index] = place
    return listed


def _is_party(text: str, cue: Cue, cues: list[Cue], names: Sequence[Name]) -> bool:
    """Whether `(R)` may mean Republican: nothing else is placed, and the person holds an office."""
    if text[cue.start : cue.end] != "R":
        return False
    if any(other.place.side and text[other.start : other.end] != "R" for other in cues):
        return False
    holder = next((name for name in names if 0 <= cue.start - name.end <= 3), None)
    office = holder and _OFFICE.search(text, max(holder.start - 16, 0), holder.start)
    return bool(office or re.search(r"\([DI](?:\)|-[A-Z])", text))


def _opens_sentence(bare: str, cue: Cue) -> bool:
    before = bare[max(cue.start - 40, 0) : cue.start].rstrip(" ([")
    return not before or bool(re.search(r"(?:[a-z]{3}\.|[;:])$", before))


def _owner(bare: str, cue: Cue, names: Sequence[Name], previous: int) -> int | None:
    """The name before a cue, if only that person's own description stands between them."""
    if previous < 0:
        return None
    whole = bare[names[previous].end : cue.start]
    gap = " ".join(_ASIDE.sub(" ", whole).strip(" ,([–—-").split())
    first = "" if whole.lstrip().startswith(",") else gap.split(",")[0]
    described = _ATTACHED.fullmatch(first) or first in ("is", "was", "pictured", "seen", "shown")
    if not described or len(gap.split()) > _MAX_GAP_WORDS or ";" in gap:
        return None
    ended = SENTENCE_END.search(whole + "A") and not re.search(r"\b[A-Z]\w{0,4}\.\W*$", whole)
    return None if ended or _SOMEONE_ELSE.search(gap) else previous


def _is_title(piece: str, introduced: bool = False) -> bool:
    """Whether the words before a name only say who that is."""
    if introduced:
        piece = re.sub(r"^(?:is|are|was|were|stands?|sits?)\b", "", piece)
    clause = _CLAUSE.search(piece) and not piece.lstrip()[:1].isupper()
    return (
        len(piece.split()) <= _MAX_GAP_WORDS and not clause and not SENTENCE_END.search(piece + "A")
    )


def _unnamed(pieces: Sequence[str]) -> int:
    """How many places the pieces of a list take without naming anybody."""
    found = filter(None, (_UNNAMED.fullmatch(piece.strip(" .:)")) for piece in pieces))
    counts = ((each["count"] or each["several"] or "1").lower() for each in found)
    return sum(int(count) if count.isdigit() else NUMBERS.index(count) + 1 for count in counts)


def _step(gap: str) -> int | None:
    """The places from one name of a list to the next, or None where the list has ended."""
    gap = " ".join(_ASIDE.sub(" ", gap).split())
    if SENTENCE_END.search(gap + " A") and not re.search(r"\b[A-Z]\w{0,4}\.$", gap):
        return None
    own, *between = _SEPARATOR.split(f" {gap} ")
    if not between or not _ATTACHED.fullmatch(own.strip()) or not _is_title(between[-1]):
        return None
    pieces = [piece.strip() for piece in between[:-1] if piece.strip()]
    # "his wife, Laura" is one person, and a verb between two commas starts the sentence proper.
    if (
        pieces
        and not between[-1].strip()
        and gap.endswith(",")
        and re.match("his |her |their |my ", pieces[-1])
    ):
        pieces.pop()
    if ";" not in gap and any(
        piece[0].islower()
        and _CLAUSE.search(piece)
        and not _UNNAMED.fullmatch(piece)
        and len(piece.split()) > 2
        and re.match(r"\w+ (?:to|with|as|at|during|after|before|in|for|on)\b", piece)
        for piece in pieces
    ):
        return None
    return 1 + _unnamed(pieces)


def _list(
    bare: str, cue: Cue, names: Sequence[Name], owner: int | None, following: int
) -> tuple[dict[int, int], int | None]:
    """Each member's rank, and the length of the list unless someone else stands among them."""
    names = [name for name in names if name.end <= len(bare)]

    def step(index: int) -> int | None:
        return _step(bare[names[index].end : names[index + 1].start])

    joins = re.search(r"\b(?:by|with)[ ,(]*$", bare[max(cue.start - 12, 0) : cue.start])
    if owner is not None and not cue.introduces and not joins:
        first, rank = owner, 0  # "Ada, from left, Ben and Cy", or "Ada, Ben and Cy (L-R)"
        while first and step(first - 1):
            first -= 1
    elif following < len(names):
        lead = re.sub(
            r"^[\W]*(?:(?:are|is|were)\b)?",
            "",
            bare[cue.end : names[following].start].replace("?", "unknown"),
        )
        if SENTENCE_END.search(lead + "A"):
            return {}, None
        first, rank = following, _unnamed(_SEPARATOR.split(lead)[:-1])
    else:
        return {}, None
    ranks, index = {first: rank}, first
    while index + 1 < len(names) and (places := step(index)):
        index += 1
        ranks[index] = rank = rank + places
    rest = re.split(r"[.:]", _ASIDE.sub(" ", bare[names[index].end :][:200]))[0]
    after = [" ".join(piece.split()[:3]) for piece in _SEPARATOR.split(rest)[1:3]]
    open_ended = joins or re.search(r"\b(?:to|with|others)\b", rest[:30])
    return ranks, None if open_ended else rank + 1 + _unnamed(after)
