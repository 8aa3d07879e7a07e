"""`align`: choosing the method, and loading and saving what it learns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast, get_args

from castlist.align.items import Aligned, Items, as_jsonl
from castlist.align.saved import Aligner, Description, Method
from castlist.core.errors import CastlistError, UsageError
from castlist.core.extras import require_extra
from castlist.core.progress import Progress, silent
from castlist.core.saving import replacing
from castlist.learn.given import Given, check_changes_count
from castlist.learn.secla.settings import Secla, SeclaB

if TYPE_CHECKING:
    from castlist.align.secla import NameFeatures

Config: TypeAlias = Path | str | Mapping[str, Any] | None

RECIPES = Path(__file__).with_name("recipes")


def align(
    items: Items,
    method: Method | None = None,
    *,
    output: Path | None = None,
    config: Config = None,
    changes: Sequence[str] = (),
    save: Path | None = None,
    load: Path | None = None,
    device: str = "auto",
    progress: Progress = silent,
    features: "NameFeatures | None" = None,
) -> list[Aligned]:
    """Give each face one of its item's names, or none, and write the rows to `output`.

    `method` is by default `fused`, or that of `config` or of the model in the folder `load`.
    `config` is a TOML file, its contents or a shipped recipe's name, and each of `changes` is
    `table.key=value`. Training keeps checkpoints in `save`, and resumes from them. `features`
    stands in for BERT, for a caller that keeps the names' features between runs.
    """
    if load and (save or config or changes):
        raise UsageError("a loaded model is used as it is: leave out --save, --config and --set")
    loaded = Aligner.load(load) if load else None
    if loaded:
        _check_loaded(loaded.description, method, items)
        method, config = loaded.description.method, loaded.description.settings
    method, settings = settings_for(method, config, changes)
    if settings is None and device == "cuda":
        raise UsageError("fused runs on the CPU: --device cuda is for secla and secla-b")
    if output:  # Now, so that a path that cannot be made fails before the training does its work.
        output.parent.mkdir(parents=True, exist_ok=True)
    if save:
        if not len(items.vectors):
            raise CastlistError("the items have no faces, so there is no model to save")
        save.mkdir(parents=True, exist_ok=True)

    checkpoints: tuple[str, ...] = ()
    if settings is None:
        from castlist.align.fused import align_fused

        weights, aligned = align_fused(items, loaded.weights if loaded else None)
    else:
        require_extra("train", f"the method {method}", "torch", "transformers")
        from castlist.align.secla import align_secla
        from castlist.learn.ranks import rank
        from castlist.learn.secla.model import CHECKPOINTS

        weights, aligned = align_secla(
            items,
            settings,
            loaded.weights if loaded else None,
            device=device,
            checkpoints=save,
            progress=progress,
            features=features,
        )
        if rank():
            return aligned
        checkpoints = CHECKPOINTS

    if output:
        with replacing(output) as file:
            file.write(as_jsonl(aligned).encode())
    if save:
        kept = asdict(settings) if settings else {}
        Aligner(Description(method, items.vectors.shape[1], kept), weights).save(save)
        for name in checkpoints:
            (save / name).unlink(missing_ok=True)
    return aligned


def settings_for(
    method: Method | None, config: Config, changes: Sequence[str] = ()
) -> tuple[Method, Secla | None]:
    """The method, and its defaults with `config` and `changes` put in. `fused` has none."""
    given = Given(RECIPES, config, changes)
    method = cast(Method, given.method(method, get_args(Method)) or "fused")
    if method == "fused":
        if given.file or given.table or given.changes:
            raise UsageError("fused has no settings: --config and --set are for secla and secla-b")
        return method, None
    before = given.configured(SeclaB() if method == "secla-b" else Secla())
    check_changes_count(before, settings := given.changed(before))
    return method, settings


def _check_loaded(saved: Description, method: Method | None, items: Items) -> None:
    if method not in (None, saved.method):
        raise UsageError(f"the saved model's method is {saved.method}, not {method}")
    count, width = items.vectors.shape
    if count and width != saved.face_width:
        raise CastlistError(
            f"the saved model was trained on vectors of width {saved.face_width}, and these have "
            f"width {width}: they come from another embedder"
        )
