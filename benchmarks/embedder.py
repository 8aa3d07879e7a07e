"""What integers save the face embedder, and how far they move its vectors.

python benchmarks/embedder.py ../shared/data
"""

import argparse
import csv
import time
from pathlib import Path

import msgspec
import numpy as np

from castlist.core.arrays import unit
from castlist.faces.align import align
from castlist.faces.embed import embed
from castlist.faces.search import find_faces
from castlist.media.image import read_image
from castlist.models.folder import Models


class Exact(Models):
    def spec(self, role):
        return msgspec.structs.replace(super().spec(role), int8=None)


def crops_in(path, models):
    pixels = read_image(path)
    return [align(models, pixels, points) for points in find_faces(models, pixels).landmarks]


def compare(title, crops, forms):
    """Each form's vectors. The forms take turns, so that both meet the same load."""
    seconds, vectors = np.zeros(len(forms)), [[] for _ in forms]
    for start in range(0, len(crops), 16):
        for n, models in enumerate(forms):
            seconds[n] -= time.process_time()
            vectors[n].extend(unit(embed(models, crops[start : start + 16]).vectors))
            seconds[n] += time.process_time()
    exact, rounded = np.array(vectors)
    cosines, costs = (exact * rounded).sum(axis=1), 1000 * seconds / len(crops)
    print(
        f"{title}: {len(crops)} faces, {costs[1]:.1f} ms each against {costs[0]:.1f}; "
        f"cosine {cosines.mean():.3f} on average, and at least {cosines.min():.3f}"
    )
    return exact, rounded


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, forms = parser.parse_args().data, (Exact(device="cpu"), Models(device="cpu"))
    for models in forms:
        embed(models, [])
    photos = sorted(data.glob("news/photos/**/*.jpg"))[::8]
    news = [crop for path in photos for crop in crops_in(path, models)]
    compare("news", news, forms)
    compare("at a quarter of the brightness", [crop // 4 for crop in news[::3]], forms)
    with (data / "ages/truth.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    faces = [
        (r["person"], c)
        for r in rows
        for c in crops_in(data / "ages/photos" / r["file"], models)[:1]
    ]
    people, crops = zip(*faces, strict=True)
    exact, rounded = compare("FG-NET", crops, forms)
    same, pairs = np.equal.outer(people, people), ~np.eye(len(people), dtype=bool)
    for title, a, b in (
        ("exact", exact, exact),
        ("integers", rounded, rounded),
        ("mixed", exact, rounded),
    ):
        scores = a @ b.T
        found = scores[same & pairs] > np.quantile(scores[~same], 0.999)
        print(f"{title}: {found.mean():.1%} of true pairs pass where 0.1% of false ones do")


if __name__ == "__main__":
    main()
