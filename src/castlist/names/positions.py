"""Which name each position cue belongs to, and the places of the people in a list."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from castlist.core.text import Place
from castlist.names.cues import NUMBERS, Cue, Side, find_cues
from castlist.names.prose import Name

SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|Lt|St|Jr|Sr|Co|Fr))"
    r"(?<!\b(?:Sen|Rep|Gov|Gen|Col|Maj|Sgt|Adm|Rev|Mrs|Hon|Inc))(?<!\b(?:Prof|Capt|Corp|Pres))"
    r"[.!?][\"”]? +(?=[A-Z\"“(])"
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
    r"(?:^|, )(?:and|with|as|while)\b"
    rf"|\b(?:and|with|by|to|at) (?:an?|his|her|their) (?:\w+ )?(?:{_PERSON}|{_KIN})\b"
)
_ATTACHED = re.compile(
    r"(?:(?:of|from|on|in) (?:the )?(?:[A-Z\d][\w.'’-]*+(?: (?:of|for|the))* ?){1,7})?"
)
_ASIDE = re.compile(r"\([^()]*\)|\[\s*\]")
_SEPARATOR = re.compile(r"[,;]| and |^and | & ")
# Words that show that a clause has begun, before a title or between two commas.
_CLAUSE = re.compile(
    r"\b(?:to|with|as|at|during|after|before|while|when|who|about|by|is|are|was|were)\b"
)
_PREDICATE = re.compile(r"[a-z]+ (?:to|with|as|during|after|before)\b")
_VERB = re.compile(r"^\W*(?:(?:is|are|was|were|stands?|sits?)\b)?")
_OFFICE = re.compile(r"\b(?:Sen|Senator|Rep|Representative|Congress(?:wo)?man|Gov|Governor)\.? $")
_MAX_GAP_WORDS = 14
_MAX_LISTS = 50
"""Text with more lists than this is not about one picture."""


def find_places(text: str, names: Sequence[Name]) -> dict[int, Place]:
    """The place of each name that has one, by its index in `names`."""
    named = {at for name in names for at in range(name.start, name.end)}
    cues = _without_parties(text, [c for c in find_cues(text) if c.start not in named], names)
    if sum(bool(cue.runs or cue.introduces) for cue in cues) > _MAX_LISTS:
        return {}
    letters = list(text)
    for cue in cues:
        letters[cue.start : cue.end] = " " * (cue.end - cue.start)
    bare = "".join(letters)
    places: dict[int, Place] = {}
    listed: dict[int, Place] = {}
    runs: Side = "left"  # A later row runs the way that the first one did.
    cues_lead = False
    for number, cue in enumerate(cues):
        following = bisect_left(names, cue.end, key=lambda name: name.start)
        opens = _opens_sentence(bare, cue)
        owner = None if opens else _owner(bare, cue, names, following - 1)
        if cue.runs or (cue.place.side is None and (cue.introduces or opens)):
            runs = cue.runs or runs
            stop = next((c.start for c in cues[number + 1 :] if c.runs or c.introduces), None)
            ranks, among = _list(bare[:stop], cue, names, owner, following)
            listed |= {i: Place(runs, rank, cue.place.row, among) for i, rank in ranks.items()}
            continue
        cues_lead = cues_lead or (opens and not following)  # "(L) Ada, (R) Ben"
        if (cue.introduces or opens or cues_lead) and (owner is None or owner in places):
            gap = bare[cue.end : names[following].start] if following < len(names) else None
            owner = following if gap is not None and _is_title(_VERB.sub("", gap)) else None
        if owner is not None:
            known = places.get(owner, Place())
            row = known.row or cue.place.row
            places[owner] = replace(known if known.side else cue.place, row=row)
    return places | listed


def _without_parties(text: str, cues: list[Cue], names: Sequence[Name]) -> list[Cue]:
    """`(R)` may mean Republican where nothing else is placed, and the person holds an office."""
    if any(cue.place.side and text[cue.start : cue.end] != "R" for cue in cues):
        return cues
    partisan = re.search(r"\([DI](?:\)|-[A-Z])", text)
    after_office = {
        name.end + gap
        for name in names
        if _OFFICE.search(text, max(name.start - 16, 0), name.start)
        for gap in range(4)
    }
    return [
        cue
        for cue in cues
        if text[cue.start : cue.end] != "R" or not (partisan or cue.start in after_office)
    ]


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
    return None if SENTENCE_END.search(whole) or _SOMEONE_ELSE.search(gap) else previous


def _is_title(piece: str) -> bool:
    """Whether the words before a name only say who that is."""
    clause = _CLAUSE.search(piece) and not piece.lstrip()[:1].isupper()
    return len(piece.split()) <= _MAX_GAP_WORDS and not clause and not _ends_sentence(piece)


def _ends_sentence(gap: str) -> bool:
    """Whether a sentence ends in the words before a name."""
    return bool(SENTENCE_END.search(f"{gap} A"))


def _unnamed(pieces: Sequence[str]) -> int:
    """How many places the pieces of a list take without naming anybody."""
    found = filter(None, (_UNNAMED.fullmatch(piece.strip(" .:)")) for piece in pieces))
    counts = ((each["count"] or each["several"] or "1").lower() for each in found)
    return sum(int(count) if count.isdigit() else NUMBERS.index(count) + 1 for count in counts)


def _step(gap: str) -> int | None:
    """The places from one name of a list to the next, or None where the list has ended."""
    gap = " ".join(_ASIDE.sub(" ", gap).split())
    own, *between = (piece.strip() for piece in _SEPARATOR.split(f" {gap} "))
    if not between or _ends_sentence(gap) or not _ATTACHED.fullmatch(own):
        return None
    *pieces, title = between
    if not _is_title(title) or (";" not in gap and any(map(_PREDICATE.match, pieces))):
        return None
    if pieces and gap.endswith(",") and re.match("(?:his|her|their|my) ", pieces[-1]):
        pieces.pop()  # "his wife, Laura" is one person.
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
        index, rank = owner, 0  # "Ada, from left, Ben and Cy", or "Ada, Ben and Cy (L-R)"
        while index and step(index - 1):
            index -= 1
    elif following < len(names):
        lead = _VERB.sub("", bare[cue.end : names[following].start].replace("?", "unknown"))
        if _ends_sentence(lead):
            return {}, None
        index, rank = following, _unnamed(_SEPARATOR.split(lead)[:-1])
    else:
        return {}, None
    ranks = {index: rank}
    while index + 1 < len(names) and (places := step(index)):
        index += 1
        ranks[index] = rank = rank + places
    rest = re.split(r"[.:]", _ASIDE.sub(" ", bare[names[index].end :][:200]))[0]
    after = [" ".join(piece.split()[:3]) for piece in _SEPARATOR.split(rest)[1:3]]
    open_ended = joins or re.search(r"\b(?:to|with|others)\b", rest[:30])
    return ranks, None if open_ended else rank + 1 + _unnamed(after)
