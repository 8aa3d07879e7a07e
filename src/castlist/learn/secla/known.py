"""The names that SECLA-B's first stage has met, their faces, and matching them in other items."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from castlist.learn.secla.corpus import Captioned
from castlist.learn.secla.network import Projectors


class Split(NamedTuple):
    matched: Captioned
    """Known names, and the face that each took."""
    rest: Captioned


def split_known(
    item: Captioned, scores: Sequence[Sequence[float]], known: Container[int], mutual: bool
) -> Split:
    """Each known name takes its best face.

    `scores` has a row for each of the item's faces: NONAME's score, then each name's.
    """
    faces, names = [], []
    for column, name in enumerate(item.names, 1):
        if name in known:
            own = [row[column] for row in scores]
            best = own.index(max(own))
            if not mutual or own[best] >= max(scores[best]):
                faces.append(item.faces[best])
                names.append(name)
    rest = Captioned(
        [face for face in item.faces if face not in faces],
        [name for name in item.names if name not in names],
    )
    return Split(Captioned(faces, names), rest)


class Known:
    """Each name of the easy items, with the faces that it took there."""

    def __init__(self, matches: Iterable[Captioned]) -> None:
        faces_of = defaultdict(list)
        for faces, names in matches:
            for face, name in zip(faces, names, strict=True):
                faces_of[name].append(face)
        self.names: Sequence[int] = list(faces_of)
        self.faces: Sequence[list[int]] = list(faces_of.values())

    @torch.no_grad()
    def prototypes(
        self,
        kind: str,
        network: Projectors,
        faces: Tensor,
        names: Tensor,
        random: np.random.Generator,
    ) -> Tensor:
        """One input vector for each name: a random, the mean, the medoid or the best face."""
        chosen = faces[[rows[0] for rows in self.faces]]
        for index, (name, rows) in enumerate(zip(self.names, self.faces, strict=True)):
            if len(rows) == 1:
                continue
            own = faces[rows]
            if kind == "mean":
                chosen[index] = own.mean(0)
            elif kind == "random":
                chosen[index] = own[int(random.integers(len(rows)))]
            elif kind == "medoid":
                distances = torch.cat(
                    [torch.cdist(part, own).sum(1) for part in torch.split(own, 1024)]
                )
                chosen[index] = own[distances.argmin()]
            else:
                projected, target = network(own, names[[name]])
                chosen[index] = own[(projected @ target[0]).argmax()]
        return chosen
