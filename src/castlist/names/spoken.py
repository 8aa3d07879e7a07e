"""Names in a subtitle cue: its speaker's label, and what people say as they take turns."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from castlist.core.span import Span
from castlist.core.text import Mention, Role, Text
from castlist.names.captions import excerpt
from castlist.names.roles import features, predict
from castlist.names.spelling import MAX_PROSE, could_be_name, fold, plain, tidy
from castlist.names.tokens import EDGE, IS_HAN, Name, Passage, Token, is_given, read_passage
from castlist.names.words import COMMON_GIVEN_NAMES, ROLES, SOUNDS, SPEAKERS, STRAY

_TURNS: tuple[Role, ...] = ("speaker", "previous speaker", "next speaker", "participant")
_LEAST = 0.2
"""The probability under which a role is not worth a mention. A full name needs half of it, since
it may be what "Thanks, Ada" is short for."""
NEXT_TO_A_NAME = ("i_am", "this_is", "here", "greeting", "thanks", "back_to", "invite", "welcome")
_BEFORE_A_NAME = ("hand_over", "introduce", "that_was")
_SLIGHT = (",", "title", "office", "article", "filler", "to")
_BEARING = {"asks_name": (1, 10.0), "reads_aloud": (3, 20.0), "picture": (1, 10.0)}
"""For how many cues, and seconds, these bear on what is said next."""
WITHDRAWN = "withdrawn"
"""Marks a cue after which, within `_GIVING_UP` cues and seconds, somebody is said to be gone."""
_GIVING_UP = (4, 10.0)
_CODE = re.compile(r"(?:p|s|sp|spk|spkr|speaker)?\d+|[a-z]")
_LONE_WORD = 0.3
"""The strength of `Okafor:` before a cue's words, which is written as `Ingredients:` is."""


def label_mentions(cue: Text) -> list[Mention]:
    """The label, unless it is a role, a code, initials, or castlist's own suggestion: `Ada?`."""
    label = re.sub(r"\s*[(\[][^()\[\]]*[)\]]$", "", cue.speaker or "")
    words = fold(label).split()
    initials = label.isupper() and (len(label) < 3 or not re.search("[AEIOUY]|[^ -~]", label))
    several = re.search(r"(?i) and | & |/|['’]s ", label)
    lettered = all(word in SPEAKERS or _CODE.fullmatch(word) for word in words)  # `Speaker B`
    if not could_be_name(label) or initials or several or lettered or set(words[1:-1]) & STRAY:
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


def in_context(texts: Iterable[Text]) -> list[Text]:
    """A file's texts, with each cue told whether it `follows` a question or a letter's opening.

    A cue is also told if its hand-over is withdrawn: "Ada, are you there?" "No, we have lost her."
    """
    placed: list[Text] = []
    last: deque[tuple[int, Span]] = deque(maxlen=_GIVING_UP[0])
    recent: deque[tuple[Span, set[str]]] = deque(maxlen=max(n for n, _ in _BEARING.values()))
    for text in texts:
        if text.source == "subtitle" and (span := text.span):
            follows = tuple(
                kind
                for kind, (cues, seconds) in _BEARING.items()
                for before, kinds in list(recent)[-cues:]
                if kind in kinds and before.start <= span.start < before.end + seconds
            )
            tokens = read_passage(text.text[:MAX_PROSE], spoken=True).tokens
            recent.append((span, {kind for token in tokens for kind in token.kinds}))
            text = replace(text, follows=tuple(dict.fromkeys(follows)))
            for at, before in last if any(token.has("gone") for token in tokens) else ():
                if before.start <= span.start < before.end + _GIVING_UP[1]:
                    marks = dict.fromkeys((*placed[at].follows, WITHDRAWN))
                    placed[at] = replace(placed[at], follows=tuple(marks))
            last.append((len(placed), span))
        placed.append(text)
    return placed


def fluent(words: str) -> str:
    """Without false starts: `R-Rebecca`."""
    return re.sub(r"\b(\w{1,3})- ?(?=\1\w)", "", words)


def has_spoken_cue(cue: Text) -> bool:
    """Whether a cue is worth the tagger's time. Few are."""
    passage = read_passage(words := plain(cue.text[:MAX_PROSE]), spoken=True)
    titled = any(token.has("title", "office") for token in passage.tokens)
    if "asks_name" in cue.follows or any(token.has("my_name") for token in passage.tokens):
        return True
    tokens, cued = (
        [
            token
            for token in passage.tokens
            if not token.has(*_SLIGHT) or token.has(*NEXT_TO_A_NAME)
        ],
        False,
    )
    for before, token, after in zip([EDGE, *tokens], tokens, [*tokens[1:], EDGE], strict=False):
        word, cued = passage.spelt(token), cued or token.has(*_BEFORE_A_NAME)
        opens = before.has("edge", ".", "?")
        closes = after.has(".", "?", "edge") or _is_closed(passage, token)
        given = is_given(word) and (words.islower() or not word.islower())
        capital = token.has("capital") and (closes or not opens or after.has("capital"))
        if given or capital or (token.has("lower") and IS_HAN.match(word)):
            set_off = closes and (opens or "," in words[before.end : token.start])
            if (
                cued
                or set_off
                or (after.has("capital") and (given or (opens and _is_closed(passage, after))))
                or (titled and after.has("capital"))
                or before.has(*NEXT_TO_A_NAME)
                or after.has(*NEXT_TO_A_NAME)
            ):
                return True
    return False


def _is_closed(passage: Passage, token: Token) -> bool:
    return passage.text[token.end : token.end + 1] in ",，"


def _is_full(name: str) -> bool:
    return " " in name or bool(IS_HAN.match(name))


def _is_given_up(passage: Passage, name: Name) -> bool:
    """Whether the name's sentence, or a later one, says that somebody is gone."""
    stops = (t.end for t in passage.tokens if t.has(".", "?") and t.end <= name.start)
    start = max(stops, default=0)
    return any(token.has("gone") and token.start >= start for token in passage.tokens)


def spoken_mentions(cue: Text, passage: Passage) -> list[Mention]:
    """Somebody who is spoken to may have spoken last or be about to, and so has two mentions."""
    mentions = []
    for name, own in zip(passage.names, features(passage, cue, {}), strict=True):
        roles = predict(own, cue.source, name.roles)
        # One doubtful phrase is to name nobody, and so counts as if it had to be right twice.
        borne_out = name.score * sum(roles[role] for role in _TURNS)
        detail = f"says “{excerpt(passage.text, name.start, name.end)}”"
        if WITHDRAWN in cue.follows or _is_given_up(passage, name):
            roles["next speaker"] = 0.0
        mentions += [
            Mention(name.name, cue.source, role, span=cue.span, strength=strength, detail=detail)
            for role in _TURNS
            if (strength := round(roles[role] * borne_out, 3)) >= _LEAST / (1 + _is_full(name.name))
        ]
    return mentions
