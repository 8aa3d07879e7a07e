"""Training SECLA or SECLA-B on a corpus, and naming faces with the result."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load, save
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from torch import Tensor

from castlist.core.arrays import Floats, Ints, unit
from castlist.core.errors import CastlistError
from castlist.core.progress import Progress, silent
from castlist.learn.device import seeded
from castlist.learn.secla.corpus import NONAME, Captioned, Corpus
from castlist.learn.secla.known import Known, Split, split_known
from castlist.learn.secla.network import Projectors
from castlist.learn.secla.settings import Secla, SeclaB
from castlist.learn.secla.tasks import Bootstrap, Captions
from castlist.learn.trainer import train

CHECKPOINTS = ("easy.checkpoint", "all.checkpoint")
"""The files that training keeps in its folder, one for each stage."""
_OUT_OF_REACH = 100
"""A gap in score that leaves no share of a softmax."""


@dataclass(frozen=True, eq=False)
class SeclaModel:
    network: Projectors
    settings: Secla

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        settings: Secla,
        device: str = "auto",
        checkpoints: Path | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train in one stage, or in two if the settings are `SeclaB`'s."""
        items = [item for item in corpus.items if item.faces]
        check_trainable(items, settings)
        model = cls.untrained(corpus, settings)
        network, tables = model.network, model.inputs(corpus)
        about = {**asdict(settings), "items or vectors": corpus.digest()}

        def run(task: Captions, stage: int, epochs: int) -> None:
            if epochs and task.items:
                batches = math.ceil(len(task.items) / settings.batch)
                epochs = max(epochs, math.ceil(settings.least_steps / batches))
            train(
                task,
                replace(settings.training, epochs=epochs),
                seed=settings.seed,
                device=device,
                checkpoint=checkpoints / CHECKPOINTS[stage] if checkpoints else None,
                about=about,
                progress=progress,
                label=("epochs on easy items", "epochs")[stage],
            )
            network.cpu()

        task = Captions(network, *tables, items, settings)
        if isinstance(settings, SeclaB):
            stages = settings.stages
            easy = _easy(items, settings)
            run(Captions(network, *tables, easy, settings), 0, stages.easy_epochs)
            if stages.second == "none":
                return model
            names = {name for item in easy for name in item.names}
            if stages.second == "pipeline":
                splits = model.split(replace(corpus, items=items), names, stages.match == "mutual")
                task.items = [rest for _, rest in splits if rest.faces]
            else:
                task = Bootstrap(network, *tables, items, settings)
                splits = model.split(replace(corpus, items=easy), names, mutual=False)
                task.remember(Known(matched for matched, _ in splits))
        run(task, 1, settings.training.epochs)
        return model

    @classmethod
    def untrained(cls, corpus: Corpus, settings: Secla) -> Self:
        with seeded(settings.seed):
            network = Projectors(corpus.faces.shape[1], corpus.names.shape[1], settings.network)
        network.noname.copy_(torch.as_tensor(corpus.names[NONAME]))
        if settings.network.standardise:
            network.face_input.fit(torch.as_tensor(corpus.faces))
            network.name_input.fit(torch.as_tensor(corpus.names))
        return cls(network, settings)

    def to_bytes(self) -> bytes:
        """The weights, as safetensors."""
        return save(self.network.state_dict())

    @classmethod
    def from_bytes(cls, data: bytes, settings: Secla) -> Self:
        weights = load(data)
        network = Projectors(len(weights["noface"]), len(weights["noname"]), settings.network)
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise CastlistError("the saved weights do not fit the saved settings") from error
        return cls(network, settings)

    def inputs(self, corpus: Corpus) -> tuple[Tensor, Tensor]:
        """The corpus's faces and names as the network takes them."""
        faces, names = (torch.as_tensor(table).float() for table in (corpus.faces, corpus.names))
        own = self.network.noname
        # Far above what another processor's rounding does, and far below what other weights do.
        if names[NONAME].shape != own.shape or (names[NONAME] - own).norm() > 0.01 * own.norm():
            raise CastlistError(
                f"{self.settings.network.name_model} is not the name model that was trained with"
            )
        return self.network.face_input(faces), self.network.name_input(names)

    def scores(self, corpus: Corpus) -> Iterator[Floats]:
        """For each item, its faces' dot products with NONAME and then with each of its names."""
        with torch.no_grad():
            faces, names = self.network(*self.inputs(corpus))
        face_table, name_table = faces.numpy(), names.numpy()
        if self.settings.loss.kind != "softmax":
            face_table, name_table = unit(face_table), unit(name_table)
        for item in corpus.items:
            yield face_table[list(item.faces)] @ name_table[[NONAME, *item.names]].T

    def split(self, corpus: Corpus, known: set[int], mutual: bool) -> Iterator[Split]:
        for item, scores in zip(corpus.items, self.scores(corpus), strict=True):
            yield split_known(item, scores.tolist(), known, mutual)

    def choose(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """For each face of each item, the index of its name in the item, or -1, and how sure.

        The confidence is a softmax over the item's names and NONAME, and is not calibrated.
        """
        choices, confidence = [np.zeros(0, int)], [np.zeros(0)]
        for scores in self.scores(corpus):
            if not self.settings.loss.noname:
                scores[:, 0] = scores.min(initial=0) - _OUT_OF_REACH
            best = _one_to_one(scores) if self.settings.one_to_one else scores.argmax(1)
            choices.append(best - 1)
            confidence.append(softmax(scores, 1)[np.arange(len(best)), best])
        return np.concatenate(choices), np.concatenate(confidence)


def check_trainable(items: Sequence[Captioned], settings: Secla) -> None:
    """Cheap, so that it can come before the names' features are computed."""
    if sum(bool(item.faces and item.names) for item in items) < 2:
        raise CastlistError(
            "SECLA learns by contrast, so it needs at least two items with a face and a name; "
            "use the method fused, or load a trained model"
        )
    if isinstance(settings, SeclaB) and not _easy(items, settings):
        raise CastlistError(
            f"SECLA-B starts from items whose faces and names both number "
            f"{settings.stages.easy}, and there are none; set stages.easy, or use another method"
        )


def _easy(items: Sequence[Captioned], settings: SeclaB) -> list[Captioned]:
    return [item for item in items if len(item.faces) == len(item.names) == settings.stages.easy]


def _one_to_one(scores: Floats) -> Ints:
    """The columns with the highest total, where only the first can be taken more than once."""
    gain = np.maximum(scores[:, 1:] - scores[:, :1], 0)
    faces, names = linear_sum_assignment(gain, maximize=True)
    best = np.zeros(len(scores), int)
    best[faces] = np.where(gain[faces, names] > 0, names + 1, 0)
    return best
