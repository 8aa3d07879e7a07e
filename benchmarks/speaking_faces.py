"""How well the lips alone, without the voices, say who speaks in clips of one known speaker.

    castlist label ../shared/data/drama/clips --cast ../shared/data/drama/cast --catalog drama.db
    python benchmarks/speaking_faces.py drama.db ../shared/data/drama/truth.csv

Only tracks that were given a name count, and that name is taken as right.
"""

import argparse
import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from castlist import Catalog
from castlist.store.observations import track_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("truth", type=Path)
    arguments = parser.parse_args()
    clips = csv.DictReader(arguments.truth.read_text(encoding="utf-8").splitlines())
    speakers = {
        clip["file"]: clip["speakers"]
        for clip in clips
        if "|" not in clip["speakers"] and not clip["portrait_source"]
    }
    rows = [
        row for row in Catalog(arguments.catalog).rows() if row.name and row.file.name in speakers
    ]
    heard, given = np.zeros(2), np.zeros(2)
    odds: tuple[list[float], list[float]] = [], []
    with closing(sqlite3.connect(arguments.catalog)) as db:
        numbers = dict(db.execute("SELECT id, n FROM rows"))
        for row in rows:
            if row.kind == "face" and (track := track_of(db, numbers[row.id])):
                start, end, chance = track.speaking.T
                right = int(row.name == speakers[row.file.name])
                heard[right] += (end - start) @ (chance > 0)
                given[right] += (end - start) @ (chance > 0.5)
                odds[right].append(track.synchrony.sum())
    print(f"attributed time that is the speaker's  {given[1] / given.sum():.1%}")
    print(f"on-screen speech attributed            {given[1] / heard[1]:.1%} of {heard[1]:.0f} s")
    print(f"listeners' time attributed             {given[0] / heard[0]:.1%} of {heard[0]:.0f} s")
    for who, found in zip(("listeners", "speakers"), odds, strict=True):
        print(f"{who}' log-odds, quartiles  {np.quantile(found, [0.25, 0.5, 0.75]).round(1)}")


if __name__ == "__main__":
    main()
