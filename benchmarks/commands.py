"""What each command that needs no model costs, whole, on a catalog of photos.

    python benchmarks/commands.py CATALOG

The catalog is copied, not changed. Each command runs once. Prints one JSON object.
"""

import json
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

from timing import CASTLIST, timed

from castlist import Catalog


def commands(catalog, work):
    named = [each for each in catalog.people(limit=1000) if (each.confidence or 0) > 0.9]
    # A report opens the files, which those of a synthetic copy are without.
    real = (p for p in named if all(row.file.exists() for row in catalog.rows(person=p.id)))
    one, two, three, four, five = islice(real, 5)
    faces = [row for row in catalog.rows(person=one.id) if row.name]
    own, report = ("--person", one.id), work / "report.html"
    return {
        "list everyone": ["people"],
        "files of two people": ["files", "--with", one.id, "--with", two.id],
        "find by name": ["find", one.name],
        "confirm": ["confirm", faces[0].id],
        "name a person": ["name", two.id, "Ada Okafor"],
        "merge": ["merge", three.id, four.id],
        "undo": ["undo"],
        "history": ["history"],
        "export everything as jsonl": ["export", "--output", work / "all.jsonl"],
        "export everything as a table": ["export", "--format", "table", "--output", work / "a.csv"],
        "import that table": ["import", work / "a.csv"],
        "export a person's report": ["export", *own, "--format", "report", "--output", report],
        "remove a file": ["remove", faces[1].file, "--yes"],
        "forget a person": ["forget", five.id, "--yes"],
    }


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        catalog = Catalog(shutil.copy(source, scratch))
        calls = commands(catalog, Path(scratch))
        timed(*CASTLIST, "people", "--catalog", catalog.path)
        results = {
            what: timed(*CASTLIST, *call, "--catalog", catalog.path)[1]
            for what, call in calls.items()
        }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main(sys.argv[1])
