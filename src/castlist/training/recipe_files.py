"""A recipe from its sources: the method's own, then a TOML file, then single settings."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
    recipe = override(recipe, changes)
    _check_all_used(recipe)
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
