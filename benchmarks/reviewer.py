"""A simulated reviewer answers the queue from the truth: how few faces must be looked at?

    python benchmarks/reviewer.py NEWS.db SCORE.py

NEWS.db is the news photos labelled with their manifest; it is copied, not changed. SCORE.py is the
scorer that comes with them. The reviewer knows only the faces that the truth names, sees only what
each question shows, and gives only answers that the page offers. It stops at 98% precision and
95% coverage, and fails if that took more than 30% of the faces.
"""

import runpy
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from castlist import Catalog

PRECISION, COVERAGE, SHARE = 98, 95, 0.3
SHARES = (0.1, 0.2, 0.25, 0.3, 0.35, 0.4)
"""The shares of the faces after which the names are scored."""


def answer(catalog, question, truth, is_right):
    person, ids = question.person, [row.id for row in question.rows]

    def fitting(name):
        return [row for row in ids if row in truth and is_right(name, truth[row])]

    known = Counter(truth[row].person or truth[row].name for row in ids if row in truth)
    names = [person.name, *known, *(truth[row].name for row in ids if row in truth)]
    if name := next((name for name in names if name and fitting(name)), None):
        right = fitting(name)
        catalog.answer(dict.fromkeys(right, name), [row for row in ids if row not in right])
    elif person.status == "confirmed":
        catalog.reject(ids)
    else:
        catalog.ignore(person.id)


def review(catalog, scorer, folder):
    """Yields the questions asked, the faces looked at and the scores, at each of `SHARES`."""
    export = folder / "rows.jsonl"

    def scores():
        catalog.export("jsonl", export)
        return scorer["photos"](export)

    yield 0, 0, scores()
    files = (row["file"] for row in scorer["read_csv"](scorer["CAPTIONS"]))
    truth = {f.row["id"]: f for f in scorer["labelled_faces"](export, files) if f.row and f.name}
    faces, looked, asked = sum(1 for _ in catalog.rows()), set(), set()
    for share in SHARES:
        while questions := catalog.questions():
            shown = frozenset(row.id for row in questions[0].rows)
            if len(looked | shown) > share * faces:
                break
            assert (shown, questions[0].person.name) not in asked, "asked the same thing twice"
            asked.add((shown, questions[0].person.name))
            looked |= shown
            answer(catalog, questions[0], truth, scorer["is_right"])
        yield len(asked), len(looked), scores()


def main(source, scorer):
    with tempfile.TemporaryDirectory() as folder:
        catalog = Catalog(shutil.copy(source, folder))
        faces = sum(1 for _ in catalog.rows())
        print(f"{faces} faces\nquestions  looked at   share  precision  coverage")
        for asked, looked, scores in review(catalog, runpy.run_path(scorer), Path(folder)):
            precision, coverage = scores["precision"], scores["coverage"]
            print(f"{asked:9} {looked:10} {looked / faces:7.1%} {precision:10} {coverage:9}")
            if precision >= PRECISION and coverage >= COVERAGE:
                return int(looked > SHARE * faces)
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
