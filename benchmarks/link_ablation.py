"""Switch each of the linker's rules off in turn, and measure what is lost.

    python benchmarks/link_ablation.py ../shared WORK

WORK holds the catalogs of `link_photos.py photos spread ages` and `link_drama.py own_cast`. For the
second embedder, make another WORK with it. A rule that moves no figure has a case in `tests/link`.
"""

import runpy
import sys
from functools import cache
from pathlib import Path
from unittest import mock

from link_photos import ages_figures, ages_truth

from castlist import Catalog
from castlist.link import parameters
from castlist.link.linker import link
from castlist.people.load import load

OFF = {
    "nothing": {},
    "score normalisation": {"COHORT_SKIPPED": 99},
    "the exaggerated cohort": {"EXAGGERATION": 1},
    "tiny faces": {"TINY_FACE": 0},
    "short speech": {"HALF_HEARD": 0},
    "the gain of a loose cluster": {"LEAST_RADIUS": 1},
    "the bar of a tight cluster": {"ESTABLISHED": 1e9},
    "the cap on the prior": {"LIKELIEST_STRAY": 99},
    "different names": {"OTHER_NAME": 1},
    "seen together": {"SEEN_TOGETHER": 0},
    "strays excused": {"STRAYS": 0},
    "plain spellings": {"EXTRA_WORD": 1},
    "sharpness": {"SHARPNESS": 0},
    "learning the captions' habits": {"STIFFNESS": 1e9},
    "a misgrouped file": {"MISGROUPED": 1e-9},
}


class Scanned:
    """A catalog's collection, and each unit's exported rows."""

    def __init__(self, path):
        catalog = Catalog(path)
        with catalog.database.read() as db:
            loaded, ids = load(db), dict(db.execute("SELECT n, id FROM rows"))
        records = {row.id: row.record() for row in catalog.rows()}
        self.collection = loaded.collection
        self.records = [[records[ids[row]] for row in rows] for rows in loaded.rows]

    def linked(self):
        links = link(self.collection)[1]
        answers = zip(self.records, links.groups, links.names, links.confidence, strict=True)
        return [
            row | {"person": group, "name": name if sure >= 0.5 else None, "confidence": sure}
            for rows, group, name, sure in answers
            for row in rows
        ]


def main(shared, work):
    scorers = runpy.run_path(str(shared / "tools/score.py"))["photos"].__globals__
    read = cache(scorers["read_jsonl"])
    scorers["read_jsonl"] = lambda given: given if isinstance(given, list) else read(given)
    names = "photos", "spread", "ages", "own_cast"
    photos, spread, ages, drama = (Scanned(work / f"{name}.db") for name in names)
    for rule, values in OFF.items():
        with mock.patch.dict(vars(parameters), values):
            figures = (
                scorers["photos"](photos.linked()),
                scorers["spread"](spread.linked()),
                ages_figures(ages.collection, ages_truth(shared), [2]),
                scorers["drama"](drama.linked()),
            )
        print(rule, *(list(each.values()) for each in figures), sep=" | ", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
