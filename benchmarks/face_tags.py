"""Measure how face tags are fitted to faces, however their writer measured them.

    python benchmarks/face_tags.py ../shared WORK

The tags are the boxes that Berg et al.'s detector gave the news photos, and the faces are
castlist's. A crop is applied to the boxes, not to the pixels. WORK keeps the detections.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

from PIL import Image, ImageOps

from castlist.core.box import Box
from castlist.faces.search import find_faces, look_in
from castlist.media.image import read_photo
from castlist.media.marks import look_alike, look_of
from castlist.media.regions import Region
from castlist.models.folder import Models
from castlist.scan.tags.fit import fit, on_faces
from castlist.scan.tasks import least_seen


def detect(news, models):
    """Each photo's tags and faces, and the detector's score in boxes where it found none."""
    rng = random.Random(0)
    for item in map(json.loads, (news / "items.jsonl").read_text().splitlines()):
        if not (path := news / "photos" / item["id"]).exists():
            continue
        pixels, sides = read_photo(path, 1, 1280).pixels, (item["width"], item["height"]) * 2
        tags = [Box(*(n / s for n, s in zip(f["box"], sides, strict=True))) for f in item["faces"]]
        faces = [Box(*box) for box in find_faces(models, pixels).boxes.tolist()]
        w, h = (side * rng.uniform(0.5, 1) for side in tags[0][2:])
        drawn = (Box(rng.uniform(0, 1 - w), rng.uniform(0, 1 - h), w, h) for _ in range(5))
        empty = [b for b in drawn if not any(b.intersection(each) for each in faces + tags)]
        missed = [tag for tag in tags if not any(tag.iou(face) > 0.1 for face in faces)]
        scores = [
            [float(look_in(models, pixels, box).scores[0]) for box in boxes]
            for boxes in (empty, missed)
        ]
        yield {"id": item["id"], "size": sides[:2], "tags": tags, "faces": faces, "scores": scores}


def written(tags, size, orientation=1, shown=False, corner=False):
    """The regions as castlist reads them from a writer with these habits."""
    applied = size[::-1] if orientation > 4 and not shown else size
    for number, tag in enumerate(tags):
        x, y, w, h = tag if shown else tag.stored(orientation)
        x, y = (x, y) if corner else (x + w / 2, y + h / 2)
        box = Box(x - w / 2, y - h / 2, w, h)
        yield Region(str(number), box, applied=applied, corner=Box(x, y, w, h))


def cropped(faces, size, rng, scale=1):
    w, h = rng.uniform(0.5, 1), rng.uniform(0.5, 1)
    x, y = rng.uniform(0, 1 - w), rng.uniform(0, 1 - h)
    moved = {n: Box((f.x - x) / w, (f.y - y) / h, f.w / w, f.h / h) for n, f in faces.items()}
    inside = {n: face for n, face in moved.items() if all(0 < at < 1 for at in face.centre)}
    return (size[0] * w * scale, size[1] * h * scale), inside


def cases(tags, faces, size, rng):
    for turn in (1, 3, 6):
        yield f"as stored, orientation {turn}", written(tags, size, turn), turn, size, faces
    for turn in (3, 6):
        yield f"as shown, orientation {turn}", written(tags, size, turn, True), turn, size, faces
    yield "from the corner", written(tags, size, corner=True), 1, size, faces
    yield "size stated wrongly", written(tags, (4000, 3000)), 1, size, faces
    yield "cropped", written(tags, size), 1, *cropped(faces, size, rng)
    yield "cropped and halved", written(tags, size), 1, *cropped(faces, size, rng, 0.5)
    yield "mirrored", written(tags, size), 1, size, {n: f.upright(2) for n, f in faces.items()}


def fitting(photos):
    rng, counts = random.Random(0), defaultdict(Counter)
    for photo in photos:
        tags = [Box(*box) for box in photo["tags"]]
        faces = dict(enumerate(Box(*box) for box in photo["faces"]))
        truth = on_faces(tags, faces)
        for name, regions, turn, size, there in cases(tags, faces, tuple(photo["size"]), rng):
            regions = list(regions)
            found = fit(regions, turn, size, there).faces
            count = counts[name]
            count["tags on faces"] += sum(face in there for face in truth.values())
            count.update("right" if truth.get(t) == f else "wrong" for t, f in found.items())
            literal = on_faces([region.upright(turn) for region in regions], there)
            count["wrong if taken literally"] += sum(truth.get(t) != f for t, f in literal.items())
    return counts


def looks(news, photos, work):
    """How often a picture is taken for the one that a region was written for."""
    counts, own = Counter(), []
    for photo in photos[::4]:
        own.append(look_of(path := news / "photos" / photo["id"], 1))
        with Image.open(path) as image:
            w, h = image.size
            edits = {
                "halved": image.reduce(2),
                "saved again": image,
                "mirrored": ImageOps.mirror(image),
                "a fifth cropped": image.crop((w // 5, 0, w, h)),
            }
            for name, edit in edits.items():
                edit.save(work / "edit.jpg", quality=70)
                counts[name] += look_alike(own[-1], look_of(work / "edit.jpg", 1))
    others = [look_alike(*pair) for pair in combinations(own, 2)]
    return {"photos": len(own), **counts, "pairs": len(others), "pairs alike": sum(others)}


def main(shared, work):
    news, kept, models = shared / "data/news", work / "face-tags.json", Models()
    if not kept.exists():
        work.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(list(detect(news, models))))
    photos = json.loads(kept.read_text())
    for name, count in fitting(photos).items():
        print(name, dict(count))
    for number, name in enumerate(("background", "missed faces")):
        scores = [score for photo in photos for score in photo["scores"][number]]
        seen = sum(score >= least_seen(models) for score in scores)
        print(f"{name}: a face in {seen} of {len(scores)} boxes")
    print(looks(news, photos, work))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
