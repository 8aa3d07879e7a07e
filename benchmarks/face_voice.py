"""Every face-voice method and ablation over three seeds: the table in docs/face-voice.md.

    python benchmarks/face_voice.py ../shared/data WORK

Features and finished runs are kept in the second folder, so a run that was stopped goes on.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from castlist.cli.train import Method
from castlist.core.roc import Roc
from castlist.evaluate.trials import Labels, all_trials
from castlist.joint.columns import Columns
from castlist.joint.features import Features
from castlist.joint.inputs import as_features, read_pairs
from castlist.learn.recipe import Run
from castlist.models.folder import Models
from castlist.training.pairs import train_on_pairs
from castlist.training.recipe_files import read_recipe

PINS = [
    *(f"pins.mining={mining}" for mining in ("random", "semi-hard", "hardest")),
    *(f"pins.mining=fixed pins.tau={tau}" for tau in (0.3, 0.5, 0.8)),
    "pins.loss=softmax",
    "face.frozen=true",
    *(f"margin={margin}" for margin in (0.2, 0.4, 0.8)),
]
BIQ = [
    *(f"head={head}" for head in ("none", "sfc", "dfc", "dfc-r")),
    "biq.quintuple_weight=0",
    "biq.identity_weight=0",
    *(f"margin={margin}" for margin in (0.2, 1.0)),
]
# A method or a shipped recipe, its changed settings, and the data that it runs on.
ROWS = [
    ("cca", "", ("pairs", "mavceleb")),
    ("default", "", ("pairs", "mavceleb")),
    ("pins", "", ("pairs",)),
    ("biq", "", ("mavceleb",)),
    *(("pins-scratch", settings, ("pairs",)) for settings in ("", *PINS)),
    *(("biq-scratch", settings, ("mavceleb",)) for settings in ("", *BIQ)),
]
SETS = "pairs", "mavceleb"
FOLDS = 5


def aucs(joint: Features) -> list[float]:
    """Across videos: against all other people, and against those of the same gender."""
    people, videos, genders = map(joint.columns.codes, ("identity", "video", "gender"))
    trials = all_trials(Labels(people, videos, np.zeros_like(people)))
    scores = (joint.vectors["face"] @ joint.vectors["voice"].T)[trials.faces, trials.voices]
    alike = genders[trials.faces] == genders[trials.voices]
    roc = Roc(scores, trials.same)
    return [100 * float(roc.auc_and_eer(weights)[0]) for weights in (None, alike)]


def splits(name: str, data: Path, work: Path) -> list[tuple[Features, Features]]:
    if name == "mavceleb":
        features = Features.load(data / "mavceleb/v1.npz")
        fold = np.unique(features.columns.cells("identity"), return_inverse=True)[1] % FOLDS
        return [(features.take(fold != k), features.take(fold == k)) for k in range(FOLDS)]
    for part in ("train", "test"):
        if not (work / f"{part}.npz").exists():
            as_features(read_pairs(data / f"pairs/{part}.csv"), Models()).save(work / f"{part}.npz")
    return [(Features.load(work / "train.npz"), Features.load(work / "test.npz"))]


def run(base: str, settings: list[str], parts: list[tuple[Features, Features]]) -> list[float]:
    recipe = read_recipe(*((base, None) if base in list(Method) else (None, base)), settings)
    figures = []
    for training, test in parts:
        if not recipe.needs_identities:
            videos = {"video": training.columns.arrays["video"]}
            training = replace(training, columns=Columns(len(training), videos))
        figures.append(aucs(train_on_pairs(training, recipe, Run()).project(test)))
    return np.mean(figures, axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=SETS, help="give the columns of one set")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    record = options.work / "results.json"
    done = json.loads(record.read_text()) if record.exists() else {}
    chosen = [options.only] if options.only else SETS
    parts = {name: splits(name, options.data, options.work) for name in chosen}
    for base, settings, names in ROWS:
        flag = "--method" if base in list(Method) else "--config"
        command = " --set ".join([f"{flag} {base}", *settings.split()])
        cells = []
        for name in parts:
            keys = [f"{name} {command} {seed}" for seed in range(options.seeds * (name in names))]
            for seed, key in enumerate(keys):
                if key not in done:
                    done[key] = run(base, [*settings.split(), f"seed={seed}"], parts[name])
                    record.write_text(json.dumps(done, indent=1))
            figures = np.array([done[key] for key in keys]).T
            cells += [f"{row.mean():.1f} ± {row.std():.1f}" for row in figures] or ["", ""]
        print("|", " | ".join([f"`{command}`", *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
