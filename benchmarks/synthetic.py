"""Make a large catalog by perturbing the faces of a real one.

    python benchmarks/synthetic.py REAL.db LARGE.db FACES

Each copy of the real catalog is a new set of people: all its vectors are turned by one random
rotation about their mean, which keeps who resembles whom, and its names get new surnames. Its files
are the real ones under other paths, which do not exist.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from castlist import Catalog
from castlist.core.box import Box
from castlist.core.observations import Face
from castlist.store import files, observations, texts

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in ("ar", "el", "in", "os")]


def ending(copy):
    return SYLLABLES[copy % len(SYLLABLES)] + SYLLABLES[copy // len(SYLLABLES)]


def renamed(reading, copy):
    mentions = tuple(
        replace(each, name=" ".join(word + ending(copy) for word in each.name.split()))
        for each in reading.mentions
    )
    text = replace(reading.text, text="; ".join(each.name for each in mentions))
    return texts.Reading(texts.digest(text), text, mentions)


def enlarge(real, large, wanted, thumbnails=True):
    """Write a catalog of about `wanted` faces, not yet linked."""
    shutil.copyfile(real, large)
    catalog, random = Catalog(large), np.random.default_rng(0)
    with catalog.database.read() as db:
        media = files.get_media(db, observations.scanned_media(db))
        faces = observations.faces_of(db, media)
        said = {n: texts.readings_of(db, n) for n in media}
        pictures = dict(db.execute("SELECT row, jpeg FROM thumbnails")) if thumbnails else {}
    mean = faces.vectors.mean(axis=0)
    spread, axes = np.linalg.eigh(np.cov(faces.vectors.T))
    scale = np.sqrt(np.maximum(spread, 1e-12))
    white = (faces.vectors - mean) @ axes / scale
    for copy in range(1, round(wanted / len(white))):
        # Turning neighbouring axes into each other keeps the spread of the real vectors.
        turned = [
            block @ np.linalg.qr(random.normal(size=(block.shape[1],) * 2))[0]
            for block in np.array_split(white, 8, axis=1)
        ]
        vectors = (np.hstack(turned) * scale) @ axes.T + mean
        with catalog.database.write() as db:
            for n, source in media.items():
                content = files.Content(f"{copy:04}{source.content.identity}", 1)
                new = files.put_media(db, content, source.shape)
                own = [
                    Face(
                        Box(*faces.boxes[i]),
                        faces.scores[i],
                        faces.landmarks[i],
                        faces.sharpness[i],
                        vectors[i : i + 1],
                        pictures.get(faces.rows[i], b""),
                    )
                    for i in np.flatnonzero(faces.media == n)
                ]
                observations.add_faces(db, new, content, own)
                path = Path(f"/copies/{copy}", *source.paths[0].parts[-5:])
                file = files.put_file(db, path, Path("/copies"), new, "1 0", "", None)
                texts.put_texts(db, new, file, [renamed(each, copy) for each in said[n]])
    return catalog


if __name__ == "__main__":
    from castlist.people.relink import relink_all

    relink_all(enlarge(sys.argv[1], sys.argv[2], int(sys.argv[3])).database)
