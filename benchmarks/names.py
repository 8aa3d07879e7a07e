"""The name tagger of CASTLIST_MODELS, or the default: its F1 for people by word, and its time.

    python benchmarks/names.py DATA [--only languages|captions] [--sentences N]

DATA has `languages/ner` and `captions/news.txt`. The tagger is given running text, and a word
counts as found if it starts inside a name. A language's F1 is the mean over its test sets.
Time is CPU time on one thread, after loading.
"""

import argparse
import csv
import re
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from castlist.core.text import Text
from castlist.models.folder import Models
from castlist.names.mentions import find_mentions
from castlist.names.tagger import find_people

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from people_head.corpora import read_columns

LABELS = Path(__file__).with_name("caption-people.csv")


def inside(starts, spans):
    return [any(span[0] <= start < span[1] for span in spans) for start in starts]


def scores(pairs):
    """Precision, recall and F1, from whether each word is a person's and was found."""
    right = sum(true and found for true, found in pairs)
    true, found = (sum(column) for column in zip(*pairs, strict=True))
    return 100 * right / max(found, 1), 100 * right / true, 200 * right / (true + found)


def show(name, pairs):
    precision, recall, f1 = scores(pairs)
    print(f"{name:42} precision {precision:.1f}  recall {recall:.1f}  F1 {f1:.1f}", flush=True)
    return f1


def languages(models, folder, most):
    by_language = defaultdict(list)
    for path in sorted(folder.glob("*/*-test.*")):
        sentences = read_columns(path)[:most]
        found = find_people(models, [sentence.text for sentence in sentences])
        pairs = [
            (tag.endswith("PER"), hit)
            for (_, spans, tags), people in zip(sentences, found, strict=True)
            for tag, hit in zip(tags, inside([start for start, _ in spans], people), strict=True)
        ]
        by_language[path.name[:2]].append(show(f"{path.parent.name}/{path.name}", pairs))
    means = {language: mean(each) for language, each in sorted(by_language.items())}
    print(*(f"{name} {f1:.1f}" for name, f1 in means.items()), f"mean {mean(means.values()):.1f}")


def captions(models, path):
    lines = path.read_text(encoding="utf-8").splitlines()
    find_mentions(models, [Text("caption", "Ada Okafor warms up.")])
    start = time.process_time()
    found = find_people(models, lines)
    print(f"{len(lines)} captions in {time.process_time() - start:.1f} s")
    pairs = []
    with LABELS.open(encoding="utf-8") as file:
        for row in csv.DictReader(line for line in file if not line.startswith("#")):
            line = int(row["line"]) - 1
            people = [[int(end) for end in span.split("-")] for span in row["people"].split()]
            starts = [word.start() for word in re.finditer(r"[^\W\d_]+", lines[line])]
            pairs += zip(inside(starts, people), inside(starts, found[line]), strict=True)
    show("English captions", pairs)
    start = time.process_time()
    find_mentions(models, [Text("caption", line) for line in lines])
    print(f"with their roles and places, in {time.process_time() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["languages", "captions"])
    parser.add_argument("--sentences", type=int, help="only the first so many of each test set")
    given = parser.parse_args()
    models = Models(device="cpu")
    if given.only != "captions":
        languages(models, given.data / "languages/ner", given.sentences)
    if given.only != "languages":
        captions(models, given.data / "captions/news.txt")


if __name__ == "__main__":
    main()
