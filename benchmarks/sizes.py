"""Whether time and memory keep in proportion at ten times the usual size.

    python benchmarks/sizes.py DATA [TRIAL...]

`recording` is one and ten hours, a tenth of it speech. `files` is 10,000 and 100,000 small pictures
without faces, so that the cost of a file shows. `crowd` is 30 and 300 faces in one photo.
Prints one JSON object.
"""

import json
import math
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
from conversations import conversation, read_readers
from PIL import Image
from timing import CASTLIST, timed

from castlist import Catalog
from castlist.media.audio import RATE


def recording(data, folder, hours):
    talk = conversation(read_readers(data / "readers", 3), 4, seed=0).samples[: 60 * RATE]
    block = np.pad((talk * 32767).astype("<i2"), (0, 600 * RATE - len(talk))).tobytes()
    with wave.open(str(folder / "0001.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(6 * hours):
            file.writeframes(block)


def files(data, folder, count):
    random = np.random.default_rng(0)
    for number in range(count):
        (path := folder / str(number // 1000)).mkdir(exist_ok=True)
        colours = Image.fromarray(random.integers(0, 256, (2, 2, 3), np.uint8))
        colours.resize((48, 48)).save(path / f"{number}.jpg")


def crowd(data, folder, count):
    columns = math.ceil(math.sqrt(count))
    sheet = Image.new("RGB", (160 * columns, 160 * math.ceil(count / columns)))
    items = map(json.loads, (data / "news/items.jsonl").read_text().splitlines())
    faces = (
        (path, face["box"])
        for item in items
        if (path := data / "news/photos" / item["id"]).exists()
        for face in item["faces"][:1]
        if (face["score"] or 0) > 0.9
    )
    for number, (path, (x, y, w, h)) in zip(range(count), faces, strict=False):
        crop = Image.open(path).crop((x - w / 5, y - h / 5, x + 1.2 * w, y + 1.2 * h))
        sheet.paste(crop.resize((160, 160)), (160 * (number % columns), 160 * (number // columns)))
    sheet.save(folder / "0001.jpg", quality=90)


TRIALS = {"recording": (recording, 1), "files": (files, 10_000), "crowd": (crowd, 30)}


def main(data, *chosen):
    results = {}
    for name in chosen or TRIALS:
        make, usual = TRIALS[name]
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as home:
                (folder := Path(home, "1")).mkdir()
                make(Path(data), folder, size)
                catalog = Catalog(Path(home, "castlist.db"))
                cost = timed(*CASTLIST, "label", folder, "--catalog", catalog.path)[1]
                found = {"rows": sum(1 for _ in catalog.rows()), "people": len(catalog.people())}
                results[f"{name} {size}"] = cost | found
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
