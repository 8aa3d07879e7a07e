"""From examples to a joint model, by any method."""

import logging

import numpy as np

from castlist.core.errors import CastlistError
from castlist.core.extras import require_extra
from castlist.joint.card import Card, Seen
from castlist.joint.closed_form import fit_closed_form
from castlist.joint.model import JointModel
from castlist.learn.examples import Examples, Vectors
from castlist.learn.recipe import Recipe, Run

log = logging.getLogger(__name__)

FEWEST_TRACKS = 8


def fit(
    recipe: Recipe, examples: Examples, seen: Seen, run: Run, validation: Examples | None = None
) -> JointModel:
    _check(recipe, examples)
    tracks = examples.tracks
    inputs = {side: source.form for side, source in examples.sources.items()}
    if recipe.uses_torch:
        require_extra("train", f"--method {recipe.method}", "torch")
        from castlist.learn.joint_training import train_towers

        networks, used, history = train_towers(recipe, examples, validation, run)
        card = Card(recipe.name, inputs, len(tracks), used, history, seen)
        return JointModel(card, dict(networks.items()))
    means = {
        side: tracks.means(side, source.vectors)
        for side, source in examples.sources.items()
        if isinstance(source, Vectors)
    }
    closed = fit_closed_form(
        means,
        tracks.videos,
        width=recipe.width,
        seed=recipe.seed,
        baseline=recipe.method == "cca",
        progress=run.progress,
    )
    settings: dict[str, object] = {"seed": recipe.seed, "width": recipe.width}
    settings["choices"] = [choice._asdict() for choice in closed.choices]
    if closed.auc is None:
        log.warning("Too few people to cross-validate: the model will say little of any others")
    else:
        settings["cross_validated_auc"] = round(100 * closed.auc, 2)
    card = Card(recipe.method, inputs, len(tracks), settings, seen=seen)
    return JointModel(card, dict(closed.projections.items()))


def _check(recipe: Recipe, examples: Examples) -> None:
    tracks = examples.tracks
    if len(tracks) < FEWEST_TRACKS:
        raise CastlistError(
            f"too few pairs: training needs {FEWEST_TRACKS} speaking tracks, and got {len(tracks)}"
        )
    if recipe.method == "pins" and not np.ptp(tracks.videos):
        raise CastlistError("too few videos: pins takes negatives from others, and there is one")
    if tracks.identities is not None and not np.ptp(tracks.identities):
        raise CastlistError("too few identities: the identity loss needs two, and there is one")
    for side, source in examples.sources.items():
        if isinstance(source, Vectors) and np.ptp(source.vectors, axis=0).max() < 1e-6:
            raise CastlistError(f"every {side} vector is the same: there is nothing to learn")
