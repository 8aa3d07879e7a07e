"""How many likely matches the search for neighbours finds among many faces.

    python benchmarks/neighbours.py REAL.db 1000000 [--faiss]

Each person of a real catalog is copied many times, and each copy is mirrored in a random choice of
the principal axes. That keeps a person's faces as near to each other as they were, and leaves two
people nothing in common that an index could use. A likely match is one of a face's ten nearest that
is the same person with a probability over 0.1. `--faiss` also runs FAISS's fast-scan inverted file,
with as many cells and probes. Prints one JSON object.
"""

import argparse
import json
import time
from dataclasses import replace

import numpy as np

from castlist import Catalog
from castlist.arrays import neighbours
from castlist.arrays.sparse import renumber
from castlist.arrays.vectors import project
from castlist.link.parameters import NEIGHBOURS
from castlist.people.index import stored_fit
from castlist.store import observations, proposals

QUERIES = 3000


def mirrored(points, people, copies):
    random, mean = np.random.default_rng(0), points.mean(axis=0)
    axes = np.linalg.eigh(np.cov(points.T))[1].astype(np.float32)
    along, shape = (points - mean) @ axes, (people.max() + 1, len(axes))
    signs = (random.choice(np.float32([-1, 1]), shape)[people] for _ in range(copies))
    return np.vstack([project(along * each @ axes.T + mean) for each in signs])


def by_faiss(points, k, least):
    import faiss

    cells, width = len(points) // neighbours.CELL, points.shape[1]
    index = faiss.index_factory(width, f"IVF{cells},PQ{width // 2}x4fs,RFlat")
    inverted = faiss.extract_index_ivf(index)
    inverted.nprobe, inverted.cp.niter = neighbours.PROBES, neighbours.CELL_ROUNDS
    index.train(points[:: neighbours.CELL_SAMPLE].copy())
    index.add(points)
    return index.search(points, k)[1]


def by_castlist(points, k, least):
    return neighbours.approximate(points, points, k, least)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("real")
    parser.add_argument("faces", type=int)
    parser.add_argument("--faiss", action="store_true")
    options = parser.parse_args()
    with Catalog(options.real).database.read() as db:
        rows, vectors = observations.vectors_of(db, "face")
        person, likeness = proposals.person_of_each(db, rows.tolist()), stored_fit(db).faces
    people = renumber(np.array([person[row] for row in rows.tolist()]))
    copies = round(options.faces / len(rows))
    points = mirrored(project(vectors), people, copies)
    likeness = replace(likeness, people=copies * likeness.people)
    # Those who are alone have no match to find.
    sizes = np.tile(np.bincount(people)[people], copies)
    asked = np.random.default_rng(1).choice(np.flatnonzero(sizes > 1), QUERIES, replace=False)
    nearest, scores = (each[:, 1:] for each in neighbours.exact(points[asked], points, 11))
    likely = likeness.probability(scores) > 0.1
    kinds = {"likely matches": likely, "of people seen twice": likely & (sizes[asked, None] == 2)}
    results = {"faces": len(points)}
    for search in (by_castlist, by_faiss)[: 1 + options.faiss]:
        wall, processor = time.perf_counter(), time.process_time()
        index = search(points, NEIGHBOURS + 1, likeness.hopeless(len(points)))
        found = (index[asked, None, :] == nearest[:, :, None]).any(axis=2)
        results[search.__name__.removeprefix("by_")] = {
            "seconds": round(time.perf_counter() - wall, 1),
            "cpu_seconds": round(time.process_time() - processor, 1),
            **{kind: round(100 * float(found[own].mean()), 1) for kind, own in kinds.items()},
        }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
