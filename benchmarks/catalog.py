"""What a large catalog costs: linking it, searching it, deciding on it and adding to it.

    python benchmarks/catalog.py NEWS/photos LARGE.db --faces 100000

All but 100 of the photos are labelled, and multiplied as in synthetic.py. The 100 are then added,
and the result is compared with a full link. Prints one JSON object.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from photos import copy_news
from synthetic import enlarge
from timing import CASTLIST, quickest, timed

from castlist import Catalog
from castlist.people.ids import inherit

LINK = """
import sys, castlist, castlist.people.relink
castlist.people.relink.relink_all(castlist.Catalog(sys.argv[1]).database)
"""
ADDED = 100


def milliseconds(act, inputs):
    """The median, after one call that loads what a running process would have loaded."""
    times = []
    for each in inputs:
        start = time.perf_counter()
        act(each)
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times[1:]))


def first_line(*call):
    """The seconds until a command starts to print."""
    start = time.perf_counter()
    with subprocess.Popen([*map(str, call)], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
        return round(time.perf_counter() - start, 2)


def real_catalog(photos, home):
    """The photos and their catalog, but for those to add, which wait in a folder of their own."""
    if not (home / "real.db").exists():
        paths = copy_news(photos / "captions.csv", None, home / "photos")
        rows = (home / "photos/captions.csv").read_text().splitlines(keepends=True)
        for path in paths[-ADDED:]:
            target = home / "added" / path.relative_to(home / "photos")
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
        (home / "photos/captions.csv").write_text("".join(rows[:-ADDED]))
        (home / "added/captions.csv").write_text("".join([rows[0], *rows[-ADDED:]]))
        Catalog(home / "real.db").label(home / "photos", manifest=home / "photos/captions.csv")
    return home / "real.db"


def agreement(one, other, folders):
    """The percentage of rows with the same name, and with the same person, in both catalogs."""
    theirs = {row.id: row for row in other.rows(folders)}
    pairs = [(row, theirs[row.id]) for row in one.rows(folders)]
    matched = inherit({}, Counter((a.person, b.person) for a, b in pairs), 0).people
    names = [a.name == b.name for a, b in pairs]
    people = [matched.get(a.person) == b.person for a, b in pairs]
    same = {"name": names, "person": people, "both": list(map(min, names, people))}
    return {what: round(100 * statistics.fmean(rows), 2) for what, rows in same.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--faces", type=int, default=100_000)
    options = parser.parse_args()
    home, large = options.large.resolve().parent, options.large
    if not (made := home / f"unlinked-{options.faces}.db").exists():
        enlarge(real_catalog(options.photos, home), large, options.faces, options.faces < 2e5)
        large.rename(made)
    catalog = Catalog(shutil.copyfile(made, large))
    results = {"faces": options.faces, "link": timed(sys.executable, "-c", LINK, large)[1]}
    results["people"] = quickest(*CASTLIST, "people", "--catalog", large, runs=1)
    results["people starts"] = first_line(*CASTLIST, "people", "--catalog", large)
    added = (home / "added", "--manifest", home / "added/captions.csv")
    results["add"] = timed(*CASTLIST, "label", *added, "--catalog", large)[1]
    if options.faces < 2e5:
        whole = Catalog(shutil.copyfile(large, home / "whole.db"))
        timed(sys.executable, "-c", LINK, whole.path)
        results["agreement"] = agreement(catalog, whole, [home / "added", home / "photos"])
        whole.path.unlink()
    rows = random.Random(0).sample([row for row in catalog.rows(home / "photos") if row.name], 15)
    results["milliseconds"] = {
        "find by name": milliseconds(catalog.find, [row.name for row in rows]),
        "find by misspelt name": milliseconds(catalog.find, [row.name[:-1] + "x" for row in rows]),
        "find by photo": milliseconds(catalog.find, [row.file for row in rows]),
        "confirm": milliseconds(
            lambda id: catalog.confirm(id, min_confidence=0), [r.id for r in rows]
        ),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
