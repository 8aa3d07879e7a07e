"""The role reader: a token classifier that says what each name is doing, from the words themselves.

It understands wording that is in no language file. `roles` weighs it against the kinds of word.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.text import Text
from castlist.models.folder import Models
from castlist.models.spec import Role
from castlist.names.spoken import WITHDRAWN
from castlist.names.tagger import Tagging, split, token_odds
from castlist.names.tokens import Name, Passage

_PIECE = 250
"""Letters that are read together, unless one sentence has more. Few fitted cases are longer."""
_AFTER = 60
"""Letters that are read after a caption's last name. The rest is left out, to save time."""


def reading_roles(models: Models) -> tuple[Role, ...]:
    """The models that read prose. A folder with its own tagger may be offline, and fetches none."""
    offline = models.folder_lacks("role_reader") and not models.folder_lacks("name_tagger")
    if offline and models.to_download("role_reader"):
        return ("name_tagger",)
    return "name_tagger", "role_reader"


def heading(text: Text) -> str:
    """What the reader is told before the words: where they stand, and what they follow."""
    setting = "title" if "recording" in text.follows else text.source
    kinds = (
        kind.replace("_", " ") for kind in text.follows if kind not in ("recording", WITHDRAWN)
    )
    return f"{', '.join((setting, *kinds))}: "


def with_roles(models: Models, passages: Mapping[Text, Passage]) -> dict[Text, Passage]:
    """Each name with its roles."""
    named = {text: passage for text, passage in passages.items() if passage.names}
    if not named or "role_reader" not in reading_roles(models):
        return dict(passages)
    labels = models.preprocessing("role_reader", Tagging).labels
    asked = {text: list(_questions(text, passage)) for text, passage in named.items()}
    windows: dict[str, list[tuple[Ints, Floats]]] = {q[0]: [] for qs in asked.values() for q in qs}
    pieces = split(models, "role_reader", list(windows))
    every = [(prompt, window) for prompt, own in pieces.items() for window in own]
    for prompt, window, odds in token_odds(models, "role_reader", every):
        windows[prompt].append((np.array(window.offsets), odds))

    def read(name: Name, prompt: str, shift: int) -> Name:
        for offsets, odds in windows[prompt]:
            own = (offsets[:, 0] < name.end + shift) & (offsets[:, 1] > name.start + shift)
            if own.any():
                return name._replace(
                    roles=dict(zip(labels, odds[own].mean(0).tolist(), strict=True))
                )
        return name

    return dict(passages) | {
        text: passage._replace(
            names=[read(name, *q) for name, q in zip(passage.names, asked[text], strict=True)]
        )
        for text, passage in named.items()
    }


def _questions(text: Text, passage: Passage) -> Iterator[tuple[str, int]]:
    """For each name, the sentences in which it is read, and how far that moves it."""
    cuts, lead = [0], heading(text)
    ends = [token.end for token in passage.tokens if token.has(".", "?")]
    for end, following in pairwise([*ends, len(passage.text)]):
        if following - cuts[-1] > _PIECE:
            cuts.append(end)
    rest = passage.text.find(" ", passage.names[-1].end + _AFTER)
    if text.source != "caption" or rest < 0:
        rest = len(passage.text)
    cuts = [*(cut for cut in cuts if cut < rest), rest]
    for name in passage.names:
        at = bisect_right(cuts, name.start)
        yield lead + passage.text[cuts[at - 1] : cuts[at]], len(lead) - cuts[at - 1]
