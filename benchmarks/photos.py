"""Time `castlist label` on photos beside its peers, on the same files, models and cores.

    python benchmarks/photos.py NEWS/captions.csv --face-recognition OTHER/bin/python

There are two sets: the news photos with their manifest, and camera-sized JPEGs made from them.
Each program is timed as a whole command, after one run on two photos that warms every cache.
Prints one JSON object.
"""

import argparse
import csv
import json
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from timing import CASTLIST, timed

import castlist
from castlist.core.box import Box

PEERS = Path(__file__).with_name("photo_peers.py")
CAMERAS = [(4032, 3024), (4928, 3264), (5472, 3648), (6000, 4000)]
ON_OUR_MODELS = "loop", "opencv"
LOOP_SIDE = 1600
OPENCV_DEFAULT_THRESHOLD = 0.9


def enlarge(sources, folder):
    """Each photo at 15% to 100% of a 12 to 24 megapixel frame, with a sensor's grain over all.

    The grain gives the files a camera's size, and so a camera file's cost of decoding.
    """
    random = np.random.default_rng(0)
    folder.mkdir()
    grain = random.integers(0, 13, (*CAMERAS[-1][::-1], 1), np.uint8).repeat(3, axis=2)
    for number, source in enumerate(sources):
        width, height = CAMERAS[number % len(CAMERAS)]
        photo = cv2.imread(str(source))
        frame = cv2.resize(cv2.resize(photo, (4, 3), interpolation=cv2.INTER_AREA), (width, height))
        scale = random.uniform(0.15, 1) * min(width / photo.shape[1], height / photo.shape[0])
        photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        y, x = random.integers(0, np.subtract(frame.shape[:2], photo.shape[:2]) + 1)
        frame[y : y + photo.shape[0], x : x + photo.shape[1]] = photo
        frame = cv2.add(frame, grain[:height, :width])
        cv2.imwrite(str(folder / f"{number:04}.jpg"), frame, [cv2.IMWRITE_JPEG_QUALITY, 92])
    return sorted(folder.iterdir())


def share_found(catalog, paths, theirs, threshold):
    """The percentage of a peer's faces, from this score on, on which castlist has a box."""
    ours = defaultdict(list)
    for row in castlist.Catalog(catalog).rows():
        ours[row.file].append(row.box)
    hits = []
    for path, faces in zip(paths, theirs, strict=True):
        with Image.open(path) as image:
            boxes = [Box(*np.divide(box, image.size * 2)) for box in ours[path]]
        wanted = [Box(*face[:4]) for face in faces if face[4] >= threshold]
        hits += [any(face.iou(box) > 0.3 for box in boxes) for face in wanted]
    return {"faces": len(hits), "found": round(100 * sum(hits) / max(len(hits), 1), 2)}


def compare(paths, label, peers, work, models):
    """`label` is what castlist is given; each peer is a call that lacks only its list of photos."""
    listing, catalog = work / "photos.txt", work / "castlist.db"
    command = [*CASTLIST, "label", "--models", models, "--catalog"]
    timed(*command, work / "warm.db", *paths[:2])
    ours = timed(*command, catalog, *label)[1]
    results = {"photos": len(paths), "castlist": ours}
    for name, (python, *arguments) in peers.items():
        for chosen in (paths[:2], paths):
            listing.write_text("\n".join(map(str, chosen)))
            output, theirs = timed(python, PEERS, name, listing, *arguments)
        results[name] = theirs | {
            "ratio": round(theirs["seconds"] / ours["seconds"], 2),
            "all_its_faces": share_found(catalog, paths, json.loads(output), 0),
            "its_sure_faces": share_found(
                catalog, paths, json.loads(output), OPENCV_DEFAULT_THRESHOLD
            ),
        }
    return results


def copy_news(manifest, count, folder):
    """The first `count` photos and their rows, so that every program sees those alone."""
    with manifest.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[:count]
    for row in rows:
        (folder / row["file"]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(manifest.parent / row["file"], folder / row["file"])
    with (folder / manifest.name).open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    return [folder / row["file"] for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("manifest", type=Path, help="the news photos' captions.csv")
    parser.add_argument("--models", type=Path, default=os.environ.get("CASTLIST_MODELS"))
    parser.add_argument("--face-recognition", metavar="PYTHON", help="a Python that has it")
    parser.add_argument("--news", type=int, metavar="N", help="use the first N; default: all")
    parser.add_argument("--large", type=int, default=200, metavar="N", help="make N large JPEGs")
    options = parser.parse_args()
    if options.models is None:
        parser.error("give --models, or set CASTLIST_MODELS")
    models, results = options.models.resolve(), {}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch).resolve()
        if options.news != 0:
            paths = copy_news(options.manifest, options.news, news := work / "news/photos")
            peers = dict.fromkeys(ON_OUR_MODELS, (sys.executable, models))
            if options.face_recognition:
                peers["face_recognition"] = [options.face_recognition]
            label = [news, "--manifest", news / options.manifest.name]
            results["news"] = compare(paths, label, peers, news.parent, models)
        if options.large:
            sources = copy_news(options.manifest, options.large, work / "large/sources")
            paths = enlarge(sources, large := work / "large/photos")
            peers = dict.fromkeys(ON_OUR_MODELS, (sys.executable, models, LOOP_SIDE))
            results["large"] = compare(paths, [large], peers, large.parent, models)
            results["large"]["megabytes_each"] = round(
                np.mean([path.stat().st_size for path in paths]) / 1e6, 1
            )
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
