"""How many faces are found in photos that are turned with no tag, and alone in a large picture.

python benchmarks/hard_photos.py ../shared/data
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from castlist.core.box import Box
from castlist.faces.search import find_faces
from castlist.media.image import read_image
from castlist.models.folder import Models

DECODED = 1500, 1000
"""A JPEG of 24 megapixels is first decoded at a quarter of its size."""


def turned(models: Models, photos: list[Path]) -> None:
    faces = found = extra = 0
    for number, path in enumerate(photos):
        pixels, quarters = read_image(path), number % 3 + 1
        upright = find_faces(models, pixels)
        seen = find_faces(models, np.ascontiguousarray(np.rot90(pixels, quarters)))
        # A face counts only with its landmarks in place, so not if it is taken the wrong way up.
        offsets = np.abs(upright.landmarks[:, None] - seen.turned(-quarters).landmarks)
        same = (offsets / upright.boxes[:, None, None, 2:]).mean(axis=(2, 3)) < 0.12
        faces += len(upright)
        found += same.any(axis=1).sum()
        extra += (~same.any(axis=0)).sum()
    print(f"turned: {found} of {faces} faces in {len(photos)} photos, and {extra} others")


def small(models: Models, photos: list[Path], walls: list[Path]) -> None:
    rng = np.random.default_rng(0)
    backgrounds = [Image.fromarray(read_image(path)).resize(DECODED) for path in walls]
    for width in (30, 40, 50, 60):
        found = 0
        for number, path in enumerate(photos):
            photo = Image.fromarray(read_image(path))
            x, y, w, h = Box(*find_faces(models, np.asarray(photo)).boxes[0]).pixels(*photo.size)
            size = round(width / 2), round(width / 2 * h / w)
            head = photo.crop((x - w // 2, y - h // 2, x + w * 3 // 2, y + h * 3 // 2)).resize(size)
            wall = backgrounds[number % len(walls)].copy() if walls else Image.new("RGB", DECODED)
            wall.paste(head, corner := tuple(rng.integers(50, 900, 2).tolist()))
            centres = find_faces(models, np.asarray(wall)).centres * DECODED
            found += (np.abs(centres - corner - np.divide(size, 2)).max(axis=1) < width / 8).any()
        print(f"{width} pixels wide in 24 megapixels: {found} of {len(photos)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("walls", type=Path, nargs="*", help="backgrounds with nobody in them")
    arguments = parser.parse_args()
    news, models = sorted(arguments.data.glob("news/photos/**/*.jpg")), Models()
    turned(models, [*news[2::6], *sorted(arguments.data.glob("groups/*.jpg"))])
    small(models, news[::30], arguments.walls)


if __name__ == "__main__":
    main()
