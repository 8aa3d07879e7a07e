"""A recipe from its sources: the method's own, then a TOML file, then single settings."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from castlist.core.errors import UsageError
from castlist.core.settings import override, read_settings
from castlist.learn.recipe import Biq, Pins, Recipe

RECIPES = Path(__file__).with_name("recipes")


def read_recipe(
    method: str | None = None, config: Path | str | None = None, settings: Sequence[str] = ()
) -> Recipe:
    """`config` is a file or a shipped recipe's name; each of `settings` is `table.key=value`."""
    file = None if config is None else _locate(Path(config))
    changes = _nested(settings)
    named = changes.get("method") or (file and _table(file).get("method"))
    named = named and override(Recipe(), {"method": named}).method
    if method and named and named != method:
        raise UsageError(f"--method is {method}, but the settings are for the method {named}")
    recipe = override(Recipe(), {"method": method or named or "default"})
    if recipe.uses_torch:
        recipe = read_settings(RECIPES / f"{recipe.method}.toml", recipe)
    if file:
        recipe = read_settings(file, recipe)
        face, voice = (
            replace(
                tower, weights=tower.weights and str(file.parent / Path(tower.weights).expanduser())
            )
            for tower in (recipe.face, recipe.voice)
        )
        recipe = replace(recipe, face=face, voice=voice)
    before, recipe = recipe, override(recipe, changes)
    _check_all_used(recipe)
    _check_changes_count(before, recipe)
    return recipe


def _check_all_used(recipe: Recipe) -> None:
    """A setting that the method never reads would pass for an ablation, and change nothing."""
    if not recipe.uses_torch and recipe != Recipe(recipe.method, recipe.seed, recipe.width):
        raise UsageError(
            f"the method {recipe.method} takes only `seed` and `width`: "
            "the other settings need --method pins or --method biq"
        )
    if recipe.method == "biq" and recipe.pins != Pins():
        raise UsageError("the method biq does not read [pins]: leave those settings out")
    if not recipe.needs_identities and recipe.biq != Biq():
        raise UsageError("the method pins does not read [biq], unless a tower has `pretrain`")


def _check_changes_count(before: Recipe, recipe: Recipe) -> None:
    """The same for single settings. A file may hold these, for runs that `--set` makes of it."""
    mining, media = recipe.pins.mining, recipe.end_to_end
    jitter = ("augment.flip", "augment.brightness", "augment.saturation", "augment.seconds")
    read_only_with = {
        "networks that read media": (jitter, media),
        "networks that read vectors": (("augment.noise",), not media),
        "face.pretrain or voice.pretrain": (
            ("pretraining.",),
            recipe.face.pretrain or recipe.voice.pretrain,
        ),
        "curriculum mining": (("pins.tau_",), mining == "curriculum"),
        "curriculum or fixed mining": (("pins.tau",), mining in ("curriculum", "fixed")),
        "a biq.quintuple_weight above 0": (
            ("margin",),
            recipe.method == "pins" or recipe.biq.quintuple_weight,
        ),
    }
    old = _flat(before)
    changed = [name for name, value in _flat(recipe).items() if value != old[name]]
    for need, (beginnings, met) in read_only_with.items():
        if not met and (unread := [name for name in changed if name.startswith(beginnings)]):
            raise UsageError(f"--set {unread[0]} would change nothing: it needs {need}")


def _flat(recipe: Recipe) -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in asdict(recipe).items():
        is_table = isinstance(value, dict)
        flat |= (
            {f"{name}.{key}": each for key, each in value.items()} if is_table else {name: value}
        )
    return flat


def _locate(config: Path) -> Path:
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    if config.is_file():
        return config
    if str(config) not in shipped:
        raise UsageError(f"{config} is neither a file nor one of the recipes {', '.join(shipped)}")
    return shipped[str(config)]


def _table(file: Path) -> Mapping[str, Any]:
    """The file's own values. One that cannot be read is left for `read_settings` to report."""
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError):
        read_settings(file, Recipe())
        raise


def _nested(settings: Sequence[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for setting in settings:
        name, sign, text = map(str.strip, setting.partition("="))
        table, _, key = name.rpartition(".")
        target = values.setdefault(table, {}) if table else values
        if not sign or not isinstance(target, dict):
            raise UsageError(f"--set {setting}: write it as KEY=VALUE or TABLE.KEY=VALUE")
        try:
            target[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            target[key] = text
    return values
