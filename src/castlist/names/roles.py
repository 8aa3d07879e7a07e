"""What a name is doing in its text, with a probability: a multinomial logistic regression.

`scripts/fit_roles.py` fits `roles.json` on the labelled cases in `scripts/role_cases/`.
"""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_args

from castlist.core.text import Mention, Place, Reason, Role, Source, Text
from castlist.names.context import Context
from castlist.names.tokens import Name, Passage

WEIGHTS = Path(__file__).with_name("roles.json")
SURE = 0.99
"""The tagger's score from which a strange word is seldom a place."""
DOUBTED = 0.5
"""What is left of a name that its writer only guesses."""
_LEAST = 0.7
"""Under this an unplaced name counts as absent: in cross-validation, 44% of those from 0.5 are."""
_WRITTEN_WEIGHTS, _SPOKEN_WEIGHTS = (0.4, 0.6), (0.55, 0.5)
"""Of the regression and the role reader: chosen by the log loss on development cases."""
_FLOOR = 1e-6
_ONE_SURE = 0.8
"""The most that either reader can give a name against the other."""
_THERE = ("subject", "host")
_REASONS: tuple[Reason, ...] = get_args(Reason)


def features(passage: Passage, text: Text, places: Mapping[int, Place]) -> list[set[str]]:
    """For each name. Captions and labels share their features, and each has a copy of its own."""
    context = Context(passage, text.source == "subtitle", places)
    found = []
    for index in range(len(passage.names)):
        own = {"always", *context.features(index)}
        if text.source == "subtitle":
            alone = [each for each in own if each.startswith("alone")]
            own |= {f"follows {kind} {a}" for kind in text.follows for a in ("", *alone)}
        elif text.source == "caption":
            if index in places:
                own.add("listed" if places[index].among else "placed")
            elif any(place.side and not place.among for place in places.values()):
                own.add("another is placed")
            own |= {f"caption: {each}" for each in own}
        else:
            label = set(context.label_features(index))
            if passage.names[index].score >= SURE and "beside away" not in label:
                label |= {f"sure {each}" for each in label if each.startswith("strange")}
            above = [kind for kind in text.follows if kind != "recording"]
            label |= {f"under {kind} {a}" for kind in above for a in label if "bare" in a}
            label |= {f"under {kind}" for kind in above}
            own |= {f"label: {each}" for each in own | label}
            setting = "title" if "recording" in text.follows else text.source
            own |= {f"{setting}: {each}" for each in ("always", *label)}
        found.append(own)
    return found


@cache
def _tables() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def predict(own: Iterable[str], source: Source, read: Mapping[str, float]) -> dict[str, float]:
    """The probability of each role: a geometric mean with the role reader's, if it has `read`."""
    table = _tables()["spoken" if source == "subtitle" else "written"]
    rows = [row for feature in own if (row := table["weights"].get(feature))]
    odds = [math.exp(math.fsum(column)) for column in zip(*rows, strict=True)]
    kinds = _shares(dict(zip(table["roles"], odds, strict=True)))
    if not read:
        return kinds
    if source == "subtitle":
        return _pooled(kinds, read, _SPOKEN_WEIGHTS)
    # Whether somebody is there is pooled first. Role by role, "a credit" and "a topic" would
    # cancel each other, and leave a subject that neither reader thinks likely.
    each = presence(kinds), presence(read)
    first, second = ({"there": own, "not": 1 - own} for own in each)
    there = _pooled(first, second, _WRITTEN_WEIGHTS)["there"]
    # Where only one of the two is sure, the text is unlike those that they were fitted on.
    there = min(there, max((1 + min(each)) / 2, _ONE_SURE))
    both = _pooled(kinds, read, _WRITTEN_WEIGHTS)
    scales = {True: there / presence(both), False: (1 - there) / (1 - presence(both))}
    return {role: share * scales[role in _THERE] for role, share in both.items()}


def _pooled(
    kinds: Mapping[str, float], read: Mapping[str, float], weights: tuple[float, float]
) -> dict[str, float]:
    """Logarithmic pooling: p is proportional to kinds^a * read^b."""
    return _shares(
        {
            role: (share + _FLOOR) ** weights[0] * (read.get(role, 0) + _FLOOR) ** weights[1]
            for role, share in kinds.items()
        }
    )


def _shares(odds: Mapping[str, float]) -> dict[str, float]:
    total = sum(odds.values())
    return {role: each / total for role, each in odds.items()}


def presence(roles: Mapping[str, float]) -> float:
    """The probability that the bearer of a written name is there."""
    return sum(roles.get(role, 0) for role in _THERE)


def written_mention(
    found: Name, source: Source, roles: Mapping[str, float], placed: bool = False
) -> Mention:
    name, score = found.name, found.score
    present = presence(roles)
    if (present < 0.5) if placed else (present * score < _LEAST):
        reason = max(_REASONS, key=roles.__getitem__)
        return Mention(
            name, source, "absent", strength=round(score * (1 - present), 3), reason=reason
        )
    hosts = roles["host"] > roles["subject"] and source != "caption"
    role: Role = "host" if hosts else "subject"
    return Mention(name, source, role, strength=round(score * present, 3))
