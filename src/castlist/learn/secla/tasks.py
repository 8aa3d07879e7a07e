"""What the trainer runs: SECLA's loss on captioned items, and SECLA-B's second stage."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from castlist.learn import ranks
from castlist.learn.secla.corpus import NONAME, Captioned
from castlist.learn.secla.known import Known, split_known
from castlist.learn.secla.losses import (
    Sets,
    caption_loss,
    dot_products,
    face_name_loss,
    face_prototype_loss,
)
from castlist.learn.secla.network import Projectors
from castlist.learn.secla.settings import Secla, SeclaB
from castlist.learn.trainer import Task

Batch: TypeAlias = Sequence[Captioned]
_NOFACE = 0
"""Its row among a batch's projected faces."""


class Captions(Task[Batch]):
    """Learns from which caption goes with which photo, and nothing else."""

    faces: Tensor
    names: Tensor

    def __init__(
        self, network: Projectors, faces: Tensor, names: Tensor, items: Batch, settings: Secla
    ) -> None:
        """`faces` and `names` are a corpus's tables, as the network takes them."""
        super().__init__()
        self.network, self.items, self.settings = network, items, settings
        self.register_buffer("faces", torch.cat([faces, network.noface[None]]), persistent=False)
        self.register_buffer("names", names, persistent=False)
        self.noface_row = len(faces)
        self.noname = [NONAME] if settings.loss.noname else []

    def batches(self, epoch: int, random: np.random.Generator) -> list[Batch]:
        order, size = random.permutation(len(self.items)).tolist(), self.settings.batch
        shuffled = [self.items[index] for index in order]
        return [shuffled[start : start + size] for start in range(0, len(order), size)]

    def loss(self, batch: Batch) -> Tensor:
        face_rows, name_rows, items = self.localise(batch)
        faces, names, scores = self.project(face_rows, name_rows)
        return self.caption_loss(faces, names, scores, items)

    def localise(self, batch: Batch) -> tuple[list[int], list[int], Batch]:
        """The rows that a batch needs, each once, and the batch as numbered among those."""
        faces, names, items = [self.noface_row], {NONAME: NONAME}, []
        for own_faces, own_names in batch:
            local = [names.setdefault(name, len(names)) for name in own_names]
            items.append(Captioned(range(len(faces), len(faces) + len(own_faces)), local))
            faces += own_faces
        return faces, list(names), items

    def project(self, face_rows: list[int], name_rows: list[int]) -> tuple[Tensor, Tensor, Tensor]:
        """The projected faces, the projected names, and their scores [face, name]."""
        faces, names = self.network(_take(self.faces, face_rows), _take(self.names, name_rows))
        faces, names = ranks.gather(faces), ranks.gather(names)
        return faces, names, dot_products(faces, names, self.settings.loss)

    def caption_loss(self, faces: Tensor, names: Tensor, scores: Tensor, items: Batch) -> Tensor:
        usable = [item for item in items if item.faces and (item.names or self.noname)]
        if not usable:
            return scores.new_zeros(())
        noface = [_NOFACE] if self.settings.loss.noface else []
        shown = Sets.of(faces, [[*item.faces, *noface] for item in usable])
        said = Sets.of(names, [[*item.names, *self.noname] for item in usable])
        return caption_loss(scores, shown, said, self.settings.loss)


class Bootstrap(Captions):
    """Known names take their best faces and are held to their prototypes; the rest is as before."""

    settings: SeclaB

    def remember(self, known: Known) -> None:
        """Give each known name a row for its prototype, after the faces."""
        self.known = known
        self.prototype = {name: len(self.faces) + row for row, name in enumerate(known.names)}
        self.faces = functional.pad(self.faces, (0, 0, 0, len(known.names)))

    def batches(self, epoch: int, random: np.random.Generator) -> list[Batch]:
        self.faces[self.noface_row + 1 :] = self.known.prototypes(
            self.settings.stages.prototype, self.network, self.faces, self.names, random
        )
        return super().batches(epoch, random)

    def loss(self, batch: Batch) -> Tensor:
        face_rows, name_rows, items = self.localise(batch)
        prototype = {}
        for name, row in enumerate(name_rows):
            if row in self.prototype:
                prototype[name] = len(face_rows)
                face_rows.append(self.prototype[row])
        faces, names, scores = self.project(face_rows, name_rows)
        table, stages = scores.tolist(), self.settings.stages
        splits = []
        for item in items:
            own = [[table[face][name] for name in (NONAME, *item.names)] for face in item.faces]
            splits.append(split_known(item, own, prototype, stages.match == "mutual"))
        loss = self.caption_loss(faces, names, scores, [split.rest for split in splits])
        matched = [split.matched for split in splits if split.matched.names]
        if not matched:
            return loss
        noface = [_NOFACE] if stages.noface else []
        found = Sets.of(faces, [[*item.faces, *noface] for item in matched])
        said = Sets.of(names, [[*item.names, *self.noname] for item in matched])
        typical = Sets.of(faces, [[prototype[n] for n in item.names] + noface for item in matched])
        return (
            loss
            + stages.face_name * face_name_loss(scores, found, said, typical)
            + stages.face_prototype * face_prototype_loss(faces @ faces.T, found, typical)
        )


def _take(table: Tensor, rows: list[int]) -> Tensor:
    """This rank's share of the rows."""
    return table.index_select(0, torch.from_numpy(ranks.share(np.array(rows))).to(table.device))
