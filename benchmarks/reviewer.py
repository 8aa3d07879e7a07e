"""A simulated reviewer answers the queue from the truth: how few faces must be looked at?

    python benchmarks/reviewer.py NEWS.db SCORE.py

NEWS.db is the news photos labelled with their manifest; it is copied, not changed. SCORE.py is the
scorer that comes with them. The reviewer knows only the faces that the truth names, sees only what
each question shows, and gives only answers that the page offers.
"""

import runpy
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from castlist import Catalog

PRECISION, COVERAGE = 98, 95
SCORED_EVERY = 50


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
    """Yields the questions asked, the faces looked at and the scores, up to half of the faces."""
    export = folder / "rows.jsonl"

    def scores():
        catalog.export("jsonl", export)
        return scorer["photos"](export)

    yield 0, 0, scores()
    files = (row["file"] for row in scorer["read_csv"](scorer["CAPTIONS"]))
    truth = {f.row["id"]: f for f in scorer["labelled_faces"](export, files) if f.row and f.name}
    allowed, looked, asked, scored = sum(1 for _ in catalog.rows()) // 2, set(), set(), 0
    while questions := catalog.questions():
        shown = frozenset(row.id for row in questions[0].rows)
        if len(looked | shown) > allowed:
            break
        assert (shown, questions[0].person.name) not in asked, "asked the same thing twice"
        asked.add((shown, questions[0].person.name))
        looked |= shown
        answer(catalog, questions[0], truth, scorer["is_right"])
        if len(looked) >= scored + SCORED_EVERY:
            yield len(asked), (scored := len(looked)), scores()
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
                return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
