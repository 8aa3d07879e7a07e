"""What each way of running the face embedder costs, and how well it tells people apart.

    python benchmarks/face_forms.py NEWS

Uses the labelled faces in NEWS/photos, up to eight of each person who has at least two.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path
from unittest import mock

import numpy as np

from castlist.core.arrays import unit
from castlist.faces.align import align
from castlist.faces.embed import embed
from castlist.media.image import read_image
from castlist.models import folder, runtime

FORMS = {"as saved": [], "winograd": ["winograd"], "int8": ["quantise_pictures"]}
EACH = 8


def labelled_crops(models, news):
    people = defaultdict(list)
    with (news / "items.jsonl").open() as items, (news / "truth.jsonl").open() as truths:
        for item, truth in zip(map(json.loads, items), map(json.loads, truths), strict=True):
            if (path := news / "photos" / item["id"]).exists():
                for face, label in zip(item["faces"], truth["faces"], strict=True):
                    if face["landmarks"] and label["face"] and label["person"]:
                        points = np.reshape(face["landmarks"], (5, 2))
                        size = item["width"], item["height"]
                        people[label["person"]].append((path, points / size))
    return [
        (person, align(models, read_image(path), points))
        for person, faces in people.items()
        if len(faces) > 1
        for path, points in faces[:EACH]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("news", type=Path)
    models = folder.Models(device="cpu")
    people, crops = zip(*labelled_crops(models, parser.parse_args().news), strict=True)
    pairs = np.triu_indices(len(people), 1)
    same = np.equal.outer(people, people)[pairs]
    print(f"{len(people)} faces, {same.sum()} pairs of one person")
    print("form      ms a face  kept at 1% false  at 0.1%")
    for name, steps in FORMS.items():
        folder._sessions.clear()
        with mock.patch.object(runtime, "rewrites", return_value=steps):
            embed(models, crops[:1])
        start = time.process_time()
        vectors = embed(models, crops)
        cost = (time.process_time() - start) / len(crops) * 1000
        points = unit(vectors - vectors.mean(axis=0))
        scores = (points @ points.T)[pairs]
        accepted = (scores[same] > np.quantile(scores[~same], [[0.99], [0.999]])).mean(axis=1)
        print(f"{name:8}  {cost:9.1f}  {accepted[0]:16.1%}  {accepted[1]:7.1%}")


if __name__ == "__main__":
    main()
