"""SECLA and SECLA-B on items. Importing this imports PyTorch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from castlist.align.items import Aligned, Items
from castlist.core.arrays import Floats
from castlist.core.progress import Progress
from castlist.learn.device import pick_device
from castlist.learn.secla.bert import name_features
from castlist.learn.secla.corpus import Captioned, Corpus
from castlist.learn.secla.model import SeclaModel, check_trainable
from castlist.learn.secla.settings import Secla

NameFeatures: TypeAlias = Callable[[Sequence[str], str, str, Progress], Floats]
"""Has the arguments and the result of `castlist.learn.secla.bert.name_features`."""


def align_secla(
    items: Items,
    settings: Secla,
    weights: bytes | None,
    *,
    device: str,
    checkpoints: Path | None,
    progress: Progress,
    features: NameFeatures | None,
) -> tuple[bytes, list[Aligned]]:
    """Name the faces with `weights`, or with weights trained on these items."""
    pick_device(device)
    names, captioned = number_names(items)
    if weights is None:
        check_trainable(captioned, settings)
    table = (features or name_features)(names, settings.network.name_model, device, progress)
    corpus = Corpus(items.vectors, table, captioned)
    if weights is None:
        model = SeclaModel.fit(corpus, settings, device, checkpoints, progress)
    else:
        model = SeclaModel.from_bytes(weights, settings)
    return model.to_bytes(), items.answers(*model.choose(corpus))


def number_names(items: Items) -> tuple[list[str], list[Captioned]]:
    """The distinct names of the items that have faces, and those items, with names from 1 up."""
    row_of: dict[str, int] = {}
    captioned = [
        Captioned(faces, [row_of.setdefault(name, len(row_of) + 1) for name in item.candidates])
        for item, faces in zip(items.items, items.rows, strict=True)
        if faces
    ]
    return list(row_of), captioned
