"""The default method: items as a collection for the linker that `label` uses."""

import numpy as np

from castlist.align.items import Aligned, Item, Items
from castlist.core.text import Mention
from castlist.core.upright import stood_up
from castlist.link.collection import Collection, Faces, Files, Voices
from castlist.link.linker import Fit, assign, link


def align_fused(items: Items, saved: bytes | None) -> tuple[bytes, list[Aligned]]:
    """Name the faces from a saved fit, or from a fit to these items."""
    collection = as_collection(items)
    if saved is None:
        fit, links = link(collection)
        saved = fit.to_bytes()
    else:
        links = assign(collection, Fit.from_bytes(saved))
    return saved, items.answers(links.mentions, links.mention_confidence)


def as_collection(items: Items) -> Collection:
    faces = [face for item in items.items for face in item.faces]
    file = np.repeat(np.arange(len(items.items)), [len(rows) for rows in items.rows])
    sizes = np.array([_size(item) for item in items.items], float).reshape(-1, 2)
    boxes = np.array([face.box or [np.nan] * 4 for face in faces], float).reshape(-1, 4)
    landmarks = np.array([face.landmarks or [np.nan] * 10 for face in faces], float)
    landmarks = landmarks.reshape(-1, 5, 2) / sizes[file, None]
    files = Files(
        labels=[str(item.id) for item in items.items],
        sizes=sizes,
        taken=np.full(len(sizes), np.nan),
        mentions=[
            [Mention(name, "names", order=order) for order, name in enumerate(item.candidates)]
            for item in items.items
        ],
    )
    return Collection(
        files,
        Faces(
            file=file,
            vectors=items.vectors,
            boxes=stood_up(boxes / np.tile(sizes[file], 2), landmarks, file, sizes),
            scores=np.array([face.score for face in faces], float),
            sharpness=np.full(len(faces), np.nan),
            spans=np.full((len(faces), 2), np.nan),
        ),
        Voices(np.zeros(0, int), np.zeros((0, 0), np.float32), ()),
    )


def _size(item: Item) -> tuple[float, float]:
    """Where the picture's size is not given, the least one that has the faces in its middle."""
    boxes = [face.box for face in item.faces if face.box]

    def around(axis: int) -> float:
        margin = min((max(box[axis], 0) for box in boxes), default=np.nan)
        far = max((box[axis] + box[axis + 2] for box in boxes), default=np.nan)
        return margin + far if margin + far > 0 else np.nan

    return item.width or around(0), item.height or around(1)
