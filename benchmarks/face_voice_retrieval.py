"""Time retrieval mAP and 1:N matching on many vectors, and report the peak memory.

python benchmarks/face_voice_retrieval.py [ROWS]
"""

import resource
import sys
import time

import numpy as np

from castlist.core.arrays import unit
from castlist.evaluate.pairs import direction
from castlist.evaluate.trials import Labels


def main(rows: int = 20_000) -> None:
    random = np.random.default_rng(0)
    people = random.integers(250, size=rows, dtype=np.int32)
    videos = people * 20 + random.integers(20, size=rows, dtype=np.int32)
    centres = random.standard_normal((250, 256), np.float32)[people]
    faces, voices = unit(centres + 2 * random.standard_normal((2, rows, 256), np.float32))
    labels = Labels(people, videos, np.zeros_like(people))
    for way, sides in {"face to voice": (faces, voices), "voice to face": (voices, faces)}.items():
        wall, processor = time.perf_counter(), time.process_time()
        found = direction(*sides, labels)
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(f"{way}: mAP {found.mean_average_precision}, {wall:.1f} s ({processor:.1f} s of CPU)")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / per_megabyte:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
