"""Check that a paper's towers can overfit a few dozen real pairs, and time them.

    python benchmarks/face_voice_towers.py ../shared/data/pairs/train.csv pins-paper
    python benchmarks/face_voice_towers.py ../shared/data/pairs/train.csv biq-paper --device cuda

Each recording is cut to `--seconds`, so that every epoch hears the same sound. The figures come
from the exported ONNX graphs. It fails below an AUC of 95.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from castlist.core.roc import Roc
from castlist.joint.clips import read_voice
from castlist.joint.columns import Columns
from castlist.joint.inputs import as_features
from castlist.joint.pair_list import PairList
from castlist.learn.recipe import Run
from castlist.media.audio import RATE
from castlist.models.folder import Models
from castlist.training.pairs import train_on_pairs
from castlist.training.recipe_files import read_recipe


def first_pairs(table: Path, count: int, seconds: float, folder: Path) -> PairList:
    """One pair from each of the first videos, with the middle of its sound copied into `folder`."""
    listed = PairList.read(table)
    firsts = np.unique(listed.columns.codes("video"), return_index=True)[1][:count]
    files = listed.take(np.isin(np.arange(len(listed)), firsts)).files
    if len(firsts) < count:
        sys.exit(f"{table} has only {len(firsts)} videos")
    cuts, length = [folder / f"{row}.wav" for row in range(count)], round(seconds * RATE)
    for source, cut in zip(files["voice"], cuts, strict=True):
        sound = read_voice(source)
        wavfile.write(cut, RATE, sound[max(len(sound) - length, 0) // 2 :][:length])
    return PairList({**files, "voice": cuts}, Columns(count, {"identity": np.arange(count)}))


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("recipe", choices=["pins-paper", "biq-paper"])
    parser.add_argument("--pairs", type=int, default=24)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    count = options.pairs
    pairs = first_pairs(options.table, count, options.seconds, folder)
    # The papers' rates and schedules suit a hundred thousand tracks, not a few dozen steps.
    short_run = {
        "pins-paper": [f"pins.tracks={options.batch}", "training.rate=3e-2"],
        "biq-paper": [
            *(f"biq.identities={options.batch}", "biq.samples=1"),
            *("training.optimiser=adam", "training.rate=3e-4"),
        ],
    }
    settings = [
        *("workers=0", "face.pretrain=false", "voice.pretrain=false"),
        *(f"training.epochs={options.epochs}", "training.schedule=cosine"),
        *("training.weight_decay=0", f"augment.seconds={options.seconds}"),
        *(*short_run[options.recipe], *options.set),
    ]
    steps = []

    def progress(what: str, done: float, total: float) -> None:
        if what == "joint epochs":
            steps.append((time.perf_counter(), time.process_time()))
            print(f"epoch {done:.1f} of {total}", end="\r", file=sys.stderr, flush=True)

    recipe = read_recipe(None, options.recipe, settings)
    model = train_on_pairs(pairs, recipe, Run(None, options.device, progress))
    vectors = as_features(pairs, Models(), model, jobs=1).vectors
    scores = vectors["face"] @ vectors["voice"].T
    auc = 100 * Roc(scores.ravel(), np.eye(count, dtype=bool).ravel()).auc_and_eer()[0]
    found = (scores.argmax(1) == np.arange(count)).sum()
    first, last = model.card.history[0], model.card.history[-1]
    wall, processor = options.batch * (len(steps) - 1) / np.subtract(steps[-1], steps[0])
    print(f"loss {first['loss']:.3f} to {last['loss']:.3f} in {len(steps)} steps")
    print(f"1:2 accuracy in the last epoch's batches {100 * last['training_1_of_2']:.1f}")
    print(f"AUC {auc:.1f}; {found} of {count} faces rank their own voice first")
    print(f"{wall:.1f} pairs a second; {processor:.1f} for each second of processor time")
    sys.exit(int(auc < 95))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
