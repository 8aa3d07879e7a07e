"""What the quick commands cost on a small catalog, and `label` where nothing needs decoding.

    python benchmarks/small.py NEWS/photos

Prints one JSON object.
"""

import json
import sys
import tempfile
from pathlib import Path

from photos import copy_news
from timing import CASTLIST, quickest, timed


def main(photos):
    with tempfile.TemporaryDirectory() as scratch:
        folder, catalog = Path(scratch, "photos"), ("--catalog", Path(scratch, "castlist.db"))
        copy_news(photos / "captions.csv", None, folder)

        def label(folder):
            return *CASTLIST, "label", folder, "--manifest", folder / "captions.csv", *catalog

        timed(*label(folder))
        results = {
            "help": quickest(*CASTLIST, "--help"),
            "people": quickest(*CASTLIST, "people", *catalog),
            "find": quickest(*CASTLIST, "find", "Tony Blair", *catalog),
            "unchanged": quickest(*label(folder), runs=3),
        }
        summary, results["moved"] = timed(*label(folder.rename(folder.with_name("2002"))))
        if "(0 decoded)" not in summary:
            sys.exit(f"a move was decoded again: {summary}")
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
