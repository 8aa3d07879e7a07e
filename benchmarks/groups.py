"""Names in made-up group photos: real faces in uneven, overlapping rows, under a caption.

    python benchmarks/groups.py ../shared/data/pairs/train WORK [--seeds 100 101 102 103]

A seed is one catalog of 20 groups, in which no face comes twice, so that only the rows can name
anyone. The settings were chosen on seeds below 100. WORK keeps the scans.
"""

import argparse
import csv
import json
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from castlist import Catalog

GROUPS = 20
HEAD = 72
"""Pixels. A face is about two thirds as wide as its head's picture, and four fifths as high."""
GIVEN = "Anna Peter Maria John Helen Paul Clara Martin Laura David Susan Thomas Alice Henry Julia"
STEMS = "Ash Brad Cald Dun Elm Fair Gold Hart Kings Lang"
ENDINGS = "ford ley wood well ton"
NAMES = [f"{a} {b}{c}" for a, b, c in product(GIVEN.split(), STEMS.split(), ENDINGS.split())]
BETWEEN = {3: ["Middle row"], 4: ["Third row", "Second row"]}
BETWEEN[5] = ["Fourth row", *BETWEEN[4]]


class Head(NamedTuple):
    """The centre and the size are in heads. A bystander's row is -1."""

    row: int
    x: float
    y: float
    size: float
    hidden: bool = False


def layout(random, people, hidden):
    """Heads from the back row to the front, and from left to right.

    Rows differ in length, are 0.6 to 1.6 heads apart, and shrink towards the back. The group
    slopes and bends, people differ in height and stand unevenly, and one group in five has
    bystanders.
    """
    rows = int(np.clip(round(np.sqrt(people / 2.5) + random.uniform(-0.7, 0.7)), 1, 5))
    counts = 2 + random.multinomial(people - 2 * rows, random.dirichlet(np.full(rows, 12)))
    width = counts.max() * random.uniform(1.05, 1.6)
    slope, bend = random.normal(0, 0.04), random.normal(0, 0.4)
    uneven, shrink = random.uniform(0.05, 0.22), random.uniform(0, 0.06)
    heads, level = [], 0
    for row, count in enumerate(counts):
        step = min(width / count, random.uniform(1.2, 2.2))
        across = np.cumsum(np.maximum(step * random.lognormal(0, 0.18, count), 0.85))
        across += random.normal(0, 0.6) - (across[0] + across[-1]) / 2
        down = level + slope * across + bend * (2 * across / width) ** 2
        down += random.normal(0, uneven, count)
        sizes = (1 - shrink * (rows - 1 - row)) * random.lognormal(0, 0.05, count)
        heads += [Head(row, *each) for each in zip(across, down, sizes, strict=True)]
        level += random.uniform(0.6, 1.6)
    for index in random.choice(people, hidden, replace=False):
        heads[index] = heads[index]._replace(hidden=True)
    bystanders = [
        Head(
            -1, random.uniform(-0.7, 0.7) * width, random.uniform(-2, -1), random.uniform(0.4, 0.9)
        )
        for _ in range(random.integers(1, 4) * (random.random() < 0.2))
    ]
    return bystanders + heads


def draw(heads, faces, path):
    """Each row covers those behind it. Returns the heads' centres in pixels."""
    centres = np.array([(head.x, head.y) for head in heads])
    centres = HEAD * (centres - centres.min(axis=0) + 1.5)
    page = Image.new("RGB", tuple((centres.max(axis=0) + 2 * HEAD).astype(int)), "grey")
    for head, centre in zip(heads, centres, strict=True):
        side = round(HEAD * head.size)
        face = Image.open(next(faces)).convert("RGB").resize((side, side))
        mask = Image.new("L", face.size)
        ImageDraw.Draw(mask).ellipse((0.08 * side, 0, 0.92 * side, side), 255)
        page.paste("black" if head.hidden else face, tuple((centre - side / 2).astype(int)), mask)
    page.save(path, quality=90)
    return centres


def caption(heads, names):
    rows = max(head.row for head in heads) + 1
    lists = [
        ", ".join(name for head, name in zip(heads, names, strict=True) if head.row == row)
        for row in range(rows)
    ]
    if rows == 1:
        return f"From left to right: {lists[0]}."
    labels = ["Back row", *BETWEEN.get(rows, []), "Front row"]
    if rows == 2 and len(heads) % 2:
        labels = ["Standing", "Seated"]
    return " ".join(f"{a}, left to right: {b}." for a, b in zip(labels, lists, strict=True))


def run(seed, portraits, folder, hide):
    """Counts of names, for all groups and for those with a face hidden."""
    random, groups = np.random.default_rng(seed), {}
    faces, names = (iter(random.permutation(each).tolist()) for each in (portraits, NAMES))
    folder.mkdir(parents=True, exist_ok=True)
    # One size from each twentieth of the range, so that the faces never run out.
    for number, people in enumerate(np.linspace(6, 60, GROUPS).round().astype(int)):
        hidden = round(people / 10) if hide == "faces" else int((number + seed) % 10 == 0)
        heads = layout(random, people, hidden)
        called = [next(names) if head.row >= 0 else None for head in heads]
        groups[f"{number}.jpg"] = heads, called, draw(heads, faces, folder / f"{number}.jpg")
    with (folder / "captions.csv").open("w", newline="") as table:
        rows = [(file, caption(*group[:2])) for file, group in groups.items()]
        csv.writer(table).writerows([("file", "caption"), *rows])
    counts = {"all": Counter(), "with a face hidden": Counter()}
    catalog = Catalog(folder.with_suffix(".db"))
    catalog.label(folder, manifest=folder / "captions.csv", jobs=1)
    found = list(catalog.rows())
    for file, (heads, called, centres) in groups.items():
        tally = Counter(shown=sum(head.row >= 0 and not head.hidden for head in heads))
        for row in (row for row in found if Path(row.file).name == file):
            x, y, w, h = row.box
            truth = called[np.hypot(*(centres - (x + w / 2, y + h / 2)).T).argmin()]
            wrong = bool(row.name) and row.name != truth
            tally.update(found=bool(truth), named=bool(row.name), wrong=wrong)
            tally.update(wrong_at_90=wrong and row.confidence >= 0.9)
        for part in list(counts)[: 1 + any(head.hidden for head in heads)]:
            counts[part].update(tally)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("portraits", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[100, 101, 102, 103])
    parser.add_argument(
        "--hide",
        choices=["groups", "faces"],
        default="groups",
        help="a face in a tenth of the groups, or a tenth of the faces in each",
    )
    given = parser.parse_args()
    portraits = sorted(given.portraits.glob("*.jpg"))
    runs = [run(n, portraits, given.work / f"{given.hide}{n}", given.hide) for n in given.seeds]
    for part in runs[0]:
        n = sum((each[part] for each in runs), Counter())
        right = n["named"] - n["wrong"]
        shares = {"precision": right / max(n["named"], 1), "coverage": right / n["shown"]}
        print(part, json.dumps({key: round(100 * value, 1) for key, value in shares.items()} | n))


if __name__ == "__main__":
    main()
