"""The linker's two steps."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import unit
from castlist.core.proposals import Evidence
from castlist.link.collection import Collection, Links
from castlist.link.likeness import Likeness
from castlist.link.neighbours import nearest


@dataclass(frozen=True, eq=False)
class Fit:
    faces: Likeness
    voices: Likeness

    def to_bytes(self) -> bytes:
        return json.dumps([self.faces.centre.tolist(), self.voices.centre.tolist()]).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fit":
        return cls(*(Likeness(np.array(centre, np.float32)) for centre in json.loads(data)))


def fit(collection: Collection) -> Fit:
    parts = (collection.faces.vectors, collection.voices.vectors)
    return Fit(
        *(Likeness(unit(v.astype("f")).mean(0) if len(v) > 9 else np.zeros(0)) for v in parts)
    )


def link(collection: Collection) -> tuple[Fit, Links]:
    fitted = fit(collection)
    return fitted, assign(collection, fitted)


def assign(collection: Collection, fit: Fit) -> Links:
    faces, voices, settled = collection.faces, collection.voices, collection.constraints
    file = np.concatenate([faces.file, voices.file]).astype(int)
    n, count = len(faces.file), len(file)
    group, members = np.arange(count), {u: {u} for u in range(count)}

    def join(a: int, b: int, forced: bool = False) -> None:
        one, two = members[group[a]], members[group[b]]
        names = {settled.named[u] for u in one | two if u in settled.named}
        split = any(
            (one & {*x} and two & {*y}) or (one & {*y} and two & {*x}) for x, y in settled.apart
        )
        if one is not two and (forced or (len(names) < 2 and not split)):
            one |= members.pop(group[b])
            group[list(two)] = group[a]

    for units in settled.together:
        for other in units[1:]:
            join(units[0], other, True)
    for start, vectors, likeness in (0, faces.vectors, fit.faces), (n, voices.vectors, fit.voices):
        if len(vectors):
            points = likeness.project(vectors)
            index, scores = nearest(points, points, 5)
            for a, k in zip(*np.nonzero(likeness.probability(scores) > 0.9), strict=True):
                join(start + a, start + index[a, k])
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    reasons: defaultdict[int, list[Evidence]] = defaultdict(list)
    by_file, own = defaultdict(list), np.full(count, -1)
    for u in sorted(range(count), key=lambda u: -faces.boxes[u, 2] if u < n else 0):
        by_file[file[u]].append(u)
    for f, units in by_file.items():
        said = [m for m in collection.files.mentions[f] if m.role != "absent"]
        for u, mention in zip(units, said, strict=False):
            votes[group[u]][mention.name] += 1
            own[u] = list(collection.files.mentions[f]).index(mention)
            reasons[u].append(Evidence(mention.source, mention.detail or mention.name))
    for u, name in settled.named.items():
        votes[group[u]][name] += count
    names: list[str | None] = [None] * count
    confidence, refused = np.zeros(count), set(settled.not_named)
    for u in range(count):
        for name, times in votes[group[u]].most_common(1):
            if (u, name) not in refused:
                names[u] = name
                confidence[u] = 1 if u in settled.named else times / (votes[group[u]].total() + 0.3)
    return Links(group, names, confidence, [reasons[u] for u in range(count)], {}, own, confidence)
