"""Measure how well faces are grouped and named.

    python benchmarks/link_photos.py ../shared WORK [MEASURE...]

WORK keeps the catalog of the news photos. A second run links again without scanning.
"""

import csv
import json
import runpy
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
from link import DLIB, part, read_news
from link_people import label, main

from castlist import Catalog
from castlist.align.items import Items, as_jsonl
from castlist.core.text import Mention
from castlist.link.collection import Collection, Faces, Files, Voices
from castlist.link.linker import assign, link
from castlist.people.load import load


@cache
def scorers(shared):
    return runpy.run_path(str(shared / "tools/score.py"))


def aligned(shared, work, collection):
    news, links = shared / "data/news", link(collection)[1]
    items = Items.read(news / "items.jsonl", news / "faces.npy")
    output = work / "links.jsonl"
    output.write_text(as_jsonl(items.answers(links.mentions, links.mention_confidence)))
    return {year or "all": scorers(shared)["news"](output, year) for year in ("", "2002", "2003")}


def align(shared, work):
    return aligned(shared, work, read_news(shared / "data/news"))


def turned(news):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(128, 128)))[0]
    return replace(news, faces=replace(news.faces, vectors=37 * news.faces.vectors @ turn))


def rotated(shared, work):
    return aligned(shared, work, turned(read_news(shared / "data/news")))["all"]


def bare(vectors):
    """A collection of vectors alone, each from a file of its own."""
    count = len(vectors)

    def unknown(*shape):
        return np.full((count, *shape), np.nan)

    return Collection(
        Files([""] * count, unknown(2), unknown(), [()] * count),
        Faces(np.arange(count), vectors, unknown(4), unknown(), unknown(), unknown(2)),
        Voices(np.zeros(0, int), np.zeros((0, 0)), ()),
    )


def b_cubed(groups, truth):
    pairs, sizes, people = Counter(zip(groups, truth, strict=True)), Counter(groups), Counter(truth)
    precision = sum(n * n / sizes[group] for (group, _), n in pairs.items()) / len(truth)
    recall = sum(n * n / people[person] for (_, person), n in pairs.items()) / len(truth)
    figures = precision, recall, 2 * precision * recall / (precision + recall)
    return dict(
        zip(
            ("precision", "recall", "f1"),
            np.round(np.multiply(100, figures), 1).tolist(),
            strict=True,
        )
    )


def embedders(shared, work):
    clips = np.load(shared / "data/mavceleb/v1.npz")
    return {
        kind: b_cubed(link(bare(clips[kind]))[1].groups.tolist(), clips["identity"].tolist())
        for kind in ("face", "voice")
    }


def differing(one, two, rows):
    """The percentage of `rows` of `one` with another name shown, or other company, in `two`."""
    names = [np.where(links.confidence >= 0.5, links.names, None) for links in (one, two)]
    pairs = Counter(zip(one.groups[rows].tolist(), two.groups.tolist(), strict=True))
    kept = {}
    for (old, new), count in pairs.most_common():
        if old not in kept and new not in {group for group, _ in kept.values()}:
            kept[old] = new, count
    return {
        "names": round(100 * float((names[0][rows] != names[1]).mean()), 2),
        "groups": round(100 - 100 * sum(count for _, count in kept.values()) / len(rows), 2),
    }


def shuffled(shared, work):
    news, _ = part(read_news(shared / "data/news"), np.arange(3000))
    other, rows = part(news, np.random.default_rng(0).permutation(3000))
    fit, links = link(news)
    return {
        "another order": differing(links, link(other)[1], rows),
        "from the stored fit": differing(links, assign(other, fit), rows),
    }


def small(shared, work):
    """Many tiny collections, each of a few photos from one day's news, linked by itself."""
    news, figures = read_news(shared / "data/news"), {}
    news = replace(news, faces=replace(news.faces, calibration=DLIB))
    truth = [face for _, item in scorers(shared)["news_items"]() for face in item["faces"]]
    for size, count in (3, 100), (30, 30):
        guesses, groups, people, nameable = [], [], [], 0
        for start in range(5000, 5000 + 50 * count, 50):
            few, rows = part(news, np.arange(start, start + size))
            links = link(few)[1]
            for face, row in enumerate(rows):
                if links.mention_confidence[face] >= 0.5:
                    name = few.files.mentions[few.faces.file[face]][links.mentions[face]].name
                    guesses.append((links.mention_confidence[face], name == truth[row]["name"]))
                if truth[row]["person"]:
                    nameable += 1
                    groups.append((start, links.groups[face]))
                    people.append((start, truth[row]["person"]))
        figures[size] = scorers(shared)["trust"](guesses, nameable) | {
            "groups": b_cubed(groups, people)
        }
    return figures


def labelled(shared, work, manifest, scorer="photos", scored=None):
    """Label the news photos under a manifest. They are scanned once, for every measure."""
    photos, scan = shared / "data/news/photos", work.parent / "scan"
    if not scan.with_suffix(".db").exists():
        label(scan, photos)
    rows = label(work, photos, scan.with_suffix(".db"), manifest=manifest)
    (work / "rows.jsonl").write_text("\n".join(json.dumps(row.record()) for row in rows))
    return scorers(shared)[scorer](work / "rows.jsonl", scored or photos / "captions.csv")


def photos(shared, work):
    return labelled(shared, work, shared / "data/news/photos/captions.csv")


def spread(shared, work):
    return labelled(shared, work, shared / "data/news/photos/captions-two-thirds.csv", "spread")


def ages_truth(shared):
    """Each photo's person, under a made-up name."""
    with (shared / "data/ages/truth.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    words = {r["file"]: "".join("bcdfghklmn"[int(d)] + "a" for d in r["person"]) for r in rows}
    return {file: f"Xa{word} Yo{word}son" for file, word in words.items()}


def ages_figures(collection, truth, thirds=range(3)):
    """With no names; and with a name on each third of the photos in turn, on the others."""
    files = collection.files
    who, figures = [truth[files.labels[file]] for file in collection.faces.file], {}
    groups = link(collection)[1].groups.tolist()
    people = Counter(group for group, _ in set(zip(groups, who, strict=True)))
    for third in thirds:
        told = set(sorted(truth)[third::3])
        said = [[Mention(truth[file], "names", order=0)] * (file in told) for file in files.labels]
        links = link(replace(collection, files=replace(files, mentions=said)))[1]
        others = [
            n for n, file in enumerate(collection.faces.file) if files.labels[file] not in told
        ]
        right = [links.names[n] == who[n] for n in others if links.confidence[n] >= 0.5]
        figures[third] = [round(100 * sum(right) / len(of), 1) for of in (right, others)]
        figures[third].append(b_cubed(links.groups.tolist(), who)["recall"])
    return {
        "most people in a group": max(people.values()),
        "groups": b_cubed(groups, who),
        "precision, coverage and group recall": figures,
    }


def ages(shared, work):
    label(work, shared / "data/ages/photos")
    with Catalog(work.with_suffix(".db")).database.read() as db:
        return ages_figures(load(db).collection, ages_truth(shared))


def cue(rank, count):
    if rank in (0, count - 1):
        return "right" if rank else "left"
    if 2 * rank == count - 1:
        return "centre"
    nearer, side = min((rank, "left"), (count - 1 - rank, "right"))
    return f"{['second', 'third', 'fourth', 'fifth'][nearer - 1]} from {side}"


def places(shared, work):
    """Photos with several named faces, under captions that place them in a random order."""
    folder, random, captions = shared / "data/news/photos", np.random.default_rng(0), {}
    for item, truth in scorers(shared)["news_items"]():
        faces = [
            face["person"] if face["name"] else None for face in truth["faces"] if face["face"]
        ]
        named = [f"{name}, {cue(rank, len(faces))}," for rank, name in enumerate(faces) if name]
        if len(named) > 1 and (folder / item["id"]).exists():
            *most, last = random.permutation(named)
            captions[item["id"]] = f"{' '.join(most)} and {last} attend a ceremony on Monday."
    for name, root in ("captions.csv", f"{folder}/"), ("scored.csv", ""):
        with (work / name).open("w", newline="") as table:
            rows = [(root + file, caption) for file, caption in captions.items()]
            csv.writer(table).writerows([("file", "caption"), *rows])
    figures = labelled(shared, work, work / "captions.csv", scored=work / "scored.csv")
    return figures | {"photos": len(captions)}


if __name__ == "__main__":
    main(__doc__, [align, rotated, embedders, shuffled, small, photos, spread, places, ages])
