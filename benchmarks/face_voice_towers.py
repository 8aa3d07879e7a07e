"""Check that a paper's towers can overfit a few dozen real pairs, and time them.

    python benchmarks/face_voice_towers.py ../shared/data/pairs/train.csv pins-paper
    python benchmarks/face_voice_towers.py ../shared/data/pairs/train.csv biq-paper --device cuda

The figures come from the exported ONNX graphs, on whole clips. It fails below an AUC of 95.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from castlist.evaluate.verification import Roc
from castlist.joint.columns import Columns
from castlist.joint.inputs import as_features
from castlist.joint.pair_list import PairList
from castlist.learn.recipe import Run
from castlist.models.folder import Models
from castlist.training.pairs import train_on_pairs
from castlist.training.recipe_files import read_recipe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("recipe", choices=["pins-paper", "biq-paper"])
    parser.add_argument("--pairs", type=int, default=24)
    parser.add_argument("--epochs", type=int, default=40)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    listed, count = PairList.read(options.table), options.pairs
    videos = listed.columns.codes("video")
    firsts = np.isin(np.arange(len(listed)), np.unique(videos, return_index=True)[1][:count])
    pairs = PairList(listed.take(firsts).files, Columns(count, {"identity": np.arange(count)}))
    # The papers' rates suit a hundred thousand tracks. A few dozen steps need Adam.
    batch = {
        "pins-paper": [f"pins.tracks={options.batch}"],
        "biq-paper": [f"biq.identities={options.batch}", "biq.samples=1"],
    }
    settings = [
        *("workers=0", "face.pretrain=false", "voice.pretrain=false"),
        *(*batch[options.recipe], f"training.epochs={options.epochs}"),
        *("training.optimiser=adam", "training.rate=1e-4", "training.schedule=cosine"),
        *("training.weight_decay=0", "augment.seconds=2", *options.set),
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
    main()
