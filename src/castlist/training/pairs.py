"""Learning from features or from a pair list."""

import logging
import os
from pathlib import Path

from castlist.core.errors import CastlistError, UsageError
from castlist.core.extras import require_extra
from castlist.core.progress import Progress
from castlist.joint.card import MODALITIES, Modality, Seen
from castlist.joint.features import Features
from castlist.joint.model import JointModel
from castlist.joint.pair_list import PairList
from castlist.joint.tracks import Tracks
from castlist.learn.examples import Examples, Source, Vectors
from castlist.learn.recipe import Recipe, Run
from castlist.models.folder import Models
from castlist.training.fitting import fit

log = logging.getLogger(__name__)


def train_on_pairs(
    pairs: Features | PairList,
    recipe: Recipe,
    run: Run,
    models: Models | None = None,
    validation: Features | PairList | None = None,
) -> JointModel:
    """`validation` only adds a figure to each epoch's history: it never chooses the model."""
    if recipe.uses_torch:
        require_extra("train", f"--method {recipe.method}", "torch")
    elif validation is not None:
        raise UsageError(f"--validation is for methods with epochs; {recipe.method} has none")
    if recipe.needs_identities:
        pairs.columns.require("identity", "training with the identity loss")
        if not (labelled := pairs.columns.filled("identity")).all():
            log.warning(
                "%d of %d pairs have no identity, and are left out", (~labelled).sum(), len(pairs)
            )
            pairs = pairs.take(labelled)
    given = [each for each in (pairs, validation) if isinstance(each, Features)]
    marks = [mark for features in given for mark in features.fingerprints.values()]
    models = (models or Models()).matching(marks)
    pairs = _usable(pairs, recipe, models, run.progress)
    examples = _examples(pairs, recipe, models, recipe.needs_identities)
    held_out = None
    if validation is not None:
        validation = _usable(validation, recipe, models, run.progress)
        held_out = _examples(validation, recipe, models, "identity" in validation.columns)
        for side in MODALITIES:
            if not held_out.sources[side].form.agrees(examples.sources[side].form):
                raise CastlistError(f"the validation {side}s come from another embedder")
    return fit(recipe, examples, Seen.of(pairs.columns, pairs.clips()), run, held_out)


def keep(model: JointModel, folder: Path) -> bool:
    """Save a finished model, and drop its checkpoints. Under `torchrun` only rank 0 does."""
    if os.environ.get("RANK", "0") != "0" and "WORLD_SIZE" in os.environ:
        return False
    model.save(folder)
    for stage in (*MODALITIES, "joint"):
        if checkpoint := Run(folder).checkpoint(stage):
            checkpoint.unlink(missing_ok=True)
    return True


def _usable(
    pairs: Features | PairList, recipe: Recipe, models: Models, progress: Progress
) -> Features | PairList:
    """Features for a head, or media for towers; without the pairs that cannot be read."""
    if isinstance(pairs, Features):
        if recipe.end_to_end:
            raise UsageError(f"{recipe.face.name} learns from media: give a pair list")
        if pairs.card is not None:
            raise UsageError("these features are in a joint space: embed them without --joint")
        return pairs
    from castlist.joint.embedding import Embedder

    embedder = Embedder(models, progress=progress)
    return embedder.readable(pairs) if recipe.end_to_end else embedder.features(pairs)


def _examples(
    pairs: Features | PairList, recipe: Recipe, models: Models, labelled: bool
) -> Examples:
    sources: dict[Modality, Source] = {}
    for side, tower in recipe.towers.items():
        if isinstance(pairs, Features):
            sources[side] = Vectors(pairs.vectors[side], pairs.fingerprints.get(side, ""))
        else:
            from castlist.learn.media_source import Media

            assert tower.media
            sources[side] = Media(pairs.files[side], tower.media, models)
    return Examples(Tracks.from_columns(pairs.columns, labelled), sources)
