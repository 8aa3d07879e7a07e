"""Names in a subtitle cue: its speaker's label, and what people say as they take turns."""

import re
from collections.abc import Sequence

from castlist.core.text import Mention, Role, Text
from castlist.names.captions import excerpt
from castlist.names.prose import Name
from castlist.names.spelling import could_be_name, fold, tidy
from castlist.names.words import COMMON_GIVEN_NAMES, ROLES, SOUNDS, SPEAKERS, STRAY

_TITLE = r"(?:(?:Dr|Mr|Mrs|Ms|Prof|Professor|Doctor|Senator|Minister|President)\.? )?"
_THANKS = (
    r"(?:thanks|thank you)(?: (?:so|very) much| a lot| again)?"
    r"(?: for (?:that|this|having me|joining us|coming|being here))?"
)
_CLAUSE = r"(?:^|(?<=[.,!?] )|(?:now|and|so|let['’]s go) )"
# What is said before a name, and after one: whom it names, and a rough probability that it does.
_BEFORE: list[tuple[Role, float, str]] = [
    ("speaker", 0.9, r"my name(?: is|['’]s)"),
    ("speaker", 0.85, r"(?:i['’]m|i am)(?: your host,?)?"),
    ("speaker", 0.5, r"(?:hello|hi|good \w+)[,.!]? (?:this is|it['’]s)"),
    ("previous speaker", 0.7, rf"{_THANKS},?"),
    ("next speaker", 0.7, rf"{_CLAUSE}(?:over|back) to(?: you,?)?"),
    ("next speaker", 0.7, r"(?:hand|turn|pass)(?:ing)? (?:it )?over to|go ahead,?"),
    ("next speaker", 0.6, r"please welcome|welcome,|joined (?:\w+ )?by|let['’]s hear from"),
    ("next speaker", 0.6, r"(?:our|my) (?:next )?guest (?:\w+ )?is"),
]
_AFTER: list[tuple[Role, float, str]] = [
    ("previous speaker", 0.6, rf", {_THANKS}\b"),
    ("next speaker", 0.6, r", (?:over to you|go ahead|what do you think|welcome)\b"),
    ("next speaker", 0.6, r" (?:reports|has more)\b"),
]
_LEADS = [(role, odds, re.compile(rf"\b(?i:{words}) {_TITLE}$")) for role, odds, words in _BEFORE]
_FOLLOWS = [(role, odds, re.compile(words, re.IGNORECASE)) for role, odds, words in _AFTER]
_ANY = re.compile(
    rf"\b(?i:{'|'.join(words for *_, words in _BEFORE)}) [^\W\da-z_]|\bmy name is "
    rf"|\b[A-Z][\w'’-]{{1,30}}(?i:{'|'.join(words for *_, words in _AFTER)})"
)
_QUOTED = re.compile(r"\b(?:said|says|told \w+|goes|asked)\b[^.!?]{0,30}$")
_NOT_PEOPLE = {"god", "jesus", "christ", "lord", "heaven"}
_CODE = re.compile(r"(?:s|sp|spk|spkr|speaker)?\d+")
_LONE_WORD = 0.3
"""The strength of `Okafor:` before a cue's words, which is written as `Ingredients:` is."""


def label_mentions(cue: Text) -> list[Mention]:
    """The label, unless it is a role, a code, initials, or castlist's own suggestion: `Ada?`."""
    label = re.sub(r"\s*[(\[][^()\[\]]*[)\]]$", "", cue.speaker or "")
    words = fold(label).split()
    initials = label.isupper() and (len(label) < 3 or not re.search("[AEIOUY]|[^ -~]", label))
    several = re.search(r"(?i) and | & |/|['’]s ", label)
    if not could_be_name(label) or initials or several or set(words[1:-1]) & STRAY:
        return []
    # "TAXI DRIVER" is more often a part than a name.
    strength = 0.5 if len(words) > 1 and words[-1] in ROLES else 1.0
    if cue.lead and label.istitle() and len(words) == 1 and words[0] not in COMMON_GIVEN_NAMES:
        strength = _LONE_WORD
    detail = f"labelled “{cue.speaker}”"
    return [
        Mention(tidy(label), "subtitle", "speaker", span=cue.span, strength=strength, detail=detail)
    ]


def is_a_speaker(label: str) -> bool:
    """Whether a label can only say who speaks: `MAN 2`, `S04` or `Ada Okafor`, not `Warning`."""
    words = fold(label).split()
    if not words or SOUNDS.intersection(words):
        return False
    parts = [word in SPEAKERS or bool(_CODE.fullmatch(word)) for word in words]
    return all(parts) or (label.isupper() and parts[0]) or words[0] in COMMON_GIVEN_NAMES


def has_spoken_cue(words: str) -> bool:
    """Whether a cue is worth the tagger's time. Few are."""
    return bool(_ANY.search(" ".join(words.split())))


def spoken_mentions(cue: Text, text: str, names: Sequence[Name]) -> list[Mention]:
    mentions = []
    for name in names:
        before, after = text[max(name.start - 60, 0) : name.start], text[name.end :]
        if re.match(r"['’]s\b", after) or fold(name.name) in _NOT_PEOPLE or _QUOTED.search(before):
            continue  # "I'm Ada's brother", "he said, I'm Peter"
        cues = [(role, odds) for role, odds, lead in _LEADS if lead.search(before)]
        cues += [(role, odds) for role, odds, follow in _FOLLOWS if follow.match(after)]
        for role, odds in cues[:1]:
            detail = f"says “{excerpt(text, name.start, name.end)}”"
            strength = round(odds * name.score, 3)
            mentions.append(
                Mention(
                    name.name, "subtitle", role, span=cue.span, strength=strength, detail=detail
                )
            )
    return mentions
