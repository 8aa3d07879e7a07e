"""Time an epoch of SECLA on the news benchmark, with the names' features already computed.

python benchmarks/secla.py NEWS [--epochs N] [--threads N] [--cache DIR]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from face_name import CACHE, cached_features

from castlist.align.items import Items
from castlist.align.methods import align


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("news", type=Path)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=CACHE)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    ends = []

    def note(what, done, total):
        if what == "epochs" and done == int(done):
            ends.append((time.perf_counter(), time.process_time()))

    # One epoch more, since only the time from one epoch's end to the next is measured.
    align(
        Items.read(options.news / "items.jsonl", options.news / "faces.npy"),
        "secla",
        config={"least_steps": 0, "training": {"epochs": options.epochs + 1}},
        device="cpu",
        progress=note,
        features=cached_features(options.cache),
    )
    wall, cpu = np.median(np.diff(ends, axis=0), axis=0)
    print(f"castlist, batch 20: wall {wall:.2f} s, CPU {cpu:.2f} s an epoch")


if __name__ == "__main__":
    main()
