"""What `embed`, `train` and `evaluate` accept alike: features, or a pair list to make them from."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from castlist.core.errors import CastlistError
from castlist.core.progress import Progress, silent
from castlist.joint.features import Features
from castlist.joint.model import JointModel
from castlist.joint.pair_list import PairList
from castlist.models.folder import Models


def read_pairs(path: Path, where: Sequence[str] = ()) -> Features | PairList:
    """The rows that meet the `COLUMN=VALUE` conditions."""
    suffix = path.suffix.lower()
    if suffix == ".npz" or (suffix not in (".xlsx", ".ods") and zipfile.is_zipfile(path)):
        pairs: Features | PairList = Features.load(path)
    else:
        pairs = PairList.read(path)
    if not (kept := pairs.columns.where(where)).any():
        cause = f"none meets all of {', '.join(where)}" if len(kept) else "it has none"
        raise CastlistError(f"{path}: too few pairs: {cause}")
    return pairs if kept.all() else pairs.take(kept)


def as_features(
    pairs: Features | PairList,
    models: Models,
    joint: JointModel | None = None,
    progress: Progress = silent,
    jobs: int | None = None,
) -> Features:
    """In the joint model's space, if there is one. Pairs that cannot be read are left out."""
    if isinstance(pairs, Features):
        return joint.project(pairs) if joint else pairs
    from castlist.joint.embedding import Embedder

    return Embedder(models, joint, progress, jobs).features(pairs)
