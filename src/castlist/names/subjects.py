"""Which names in a path say who is in the file, and not whose it is, who sent it or where it was.

One face runs through `Peter's iPhone/`, and it is seldom Peter's.
"""

import re
from collections.abc import Iterator, Sequence

from castlist.names.prose import Name
from castlist.names.words import word_set

_AND = re.compile(r",? (?:and|&) |, ")
_OTHER_PARTY = re.compile(
    r"\b(?:from|by|for|via|to|not|without|(?:grave|funeral|home|house|memory|friends?) of)"
    r" (?:(?:my|our|dr|mr|mrs|ms|prof|aunt|auntie|uncle|grandma|grandpa|cousin)\.? )*$",
    re.IGNORECASE,
)
# A message is from, and a talk by, the one who is heard in it.
_SPEECH = re.compile(
    r"\b(?:(?:message|voicemail|call|greetings?|memo|note) from"
    r"|(?:talk|lecture|speech|keynote|sermon|reading|read|told|sung|presentation|toast) by"
    r"|(?:talk(?:s|ing)?|speak(?:s|ing)?) to|(?:party|birthday|shower) for) ",
    re.IGNORECASE,
)
_POSSESSED = re.compile(r"['’]s?(?!\w)(.*)", re.IGNORECASE)
_OCCASIONS = word_set("""
    birthday bday party wedding engagement anniversary graduation christening baptism communion
    confirmation mitzvah shower prom retirement farewell leaving recital concert first last
    interview talk speech lecture toast story stories memories testimony voice voicemail message
    portrait portraits headshot headshots face visit
""")
"""What a person is at, when it is theirs. They need not be at their house, or by their dog."""
_BELONGING = re.compile(
    r" (?:phone(?! interview| call)|laptop|photography"
    r"|funeral|grave|gravestone|headstone|memorial)\b",
    re.IGNORECASE,
)
_GATHERING = re.compile(r" (?:family|reunion|wedding|clan|kids|children|cousins)\b", re.IGNORECASE)
_NAMED_AFTER = re.compile(
    r"(?: (?:high|middle|elementary|primary|state|national|international))?"
    r" (?:school|college|university|academy|hospital|airport|museum|library|stadium|theat(?:re|er)"
    r"|cent(?:re|er)|park|street|road|avenue|square|bridge|statue|monument)\b",
    re.IGNORECASE,
)


def subjects(prompt: str, names: Sequence[Name]) -> Iterator[Name]:
    """Those of the names in a path's words whose bearers may be seen or heard."""
    for group in _groups(prompt, names):
        before, after = prompt[: group[0].start], prompt[group[-1].end :]
        # `Emma school` is Emma at school, where `Thomas Jefferson High School` is nobody.
        is_place = " " in group[-1].name and _NAMED_AFTER.match(after)
        if not (is_place or _is_other_party(before) or _is_owner(before, after)):
            yield from group


def is_family(prompt: str, name: Name) -> bool:
    """Whether a surname is everybody's there, as in `Smith reunion` or `The Smiths`."""
    return prompt.endswith(" the ", 0, name.start) or bool(_GATHERING.match(prompt, name.end))


def _groups(prompt: str, names: Sequence[Name]) -> list[list[Name]]:
    """What is said around `Tom and Sarah` is said of both."""
    groups: list[list[Name]] = []
    for name in names:
        if not (groups and _AND.fullmatch(prompt, groups[-1][-1].end, name.start)):
            groups.append([])
        groups[-1].append(name)
    return groups


def _is_other_party(before: str) -> bool:
    return bool(_OTHER_PARTY.search(_SPEECH.sub("", before)))


def _is_owner(before: str, after: str) -> bool:
    if not (possessed := _POSSESSED.match(after)):
        return bool(_BELONGING.match(after))
    # In `Emma's 5th` no word is left, and `at Emma's` is her home.
    words = re.findall(r"[^\W\d]+", possessed[1].lower())
    return not _OCCASIONS.intersection(words[:2]) if words else before.lower().endswith(" at ")
