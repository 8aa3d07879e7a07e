"""What a photo and its caption suggest about a pairing, before anyone's looks are compared.

A pairing's prior log-odds is a weighted sum of cues. The weights start from what holds for news
captions, and `link.pairing.learn` moves them to what holds for the collection.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.collection import Collection, Faces
from castlist.link.roster import Roster
from castlist.link.tally import largest, ranks, total

WEIGHTS = {
    "listed": 3.2,  # the name is one of a caption's, whose order may mean something
    "later": -1.9,  # it is not the first
    "order": -1.0,  # the log of its rank
    "names": 1.0,  # the log of the number of names: a caption that lists many means them
    "room": 0.5,  # it is not the first, times the log of the number of faces
    "off centre": -1.0,  # it is the first, times the face's distance from the middle
    "left to right": 0.1,  # its rank agrees with the face's rank from the left
    "tagged": 3.5,  # the name has no rank, or has a place instead
    "one word": -1.2,
    "smaller": 2.5,  # the log of the face's width over the widest face's
    "size": 1.0,  # the log of its share of the picture
    "clear": 1.4,  # the detector's score, against the usual one
    "undetected": -1.6,  # the detector gave this face no score, and others one
    "turned": 1.1,  # subjects look at each other, and bystanders at the camera
    "sharper": 0.3,  # the log of its sharpness over the sharpest face's
}
_USUAL_SIZE = 0.22


@dataclass(frozen=True)
class Priors:
    weights: Mapping[str, float] = field(default_factory=lambda: dict(WEIGHTS))
    usual_score: float | None = None
    """The detector's median score for a file's clearest face."""

    @property
    def vector(self) -> Floats:
        return np.array([self.weights[cue] for cue in WEIGHTS])

    def reweighted(self, vector: Floats) -> "Priors":
        return Priors(dict(zip(WEIGHTS, vector.round(3).tolist(), strict=True)), self.usual_score)


def usual_score(faces: Faces) -> float | None:
    scored = np.isfinite(faces.scores)
    best = largest(faces.file[scored], faces.scores[scored], int(faces.file.max(initial=0)) + 1)
    return float(np.median(best[best > 0])) if (best > 0).any() else None


def clarity(faces: Faces, usual: float | None) -> Floats:
    """Each detector score against the room above the usual one, whatever the detector's scale."""
    return np.nan_to_num((faces.scores - (usual or 0)) / max(1 - (usual or 0), 0.02))


def poorness(faces: Faces, usual: float | None) -> Floats:
    """0 for a face that was clearly seen, and up to 1 for one that is tiny, blurred or turned."""
    poor: Floats = ((-clarity(faces, usual) - 0.4) / 2).clip(0, 1)
    return poor


def photo_cues(
    collection: Collection, roster: Roster, usual: float | None, face: Ints, mention: Ints
) -> Floats:
    """[pair, cue] for pairs of a face and a mention of the same photo, in the order of WEIGHTS."""
    faces, files = collection.faces, len(collection.files.labels)
    undetected = np.isnan(faces.scores) & (usual is not None)
    width, height = np.maximum(np.nan_to_num(faces.boxes[:, 2:], nan=_USUAL_SIZE), 1e-6).T
    across = np.nan_to_num(faces.boxes[:, 0] + width / 2, nan=0.5)
    widest = largest(faces.file, np.where(undetected, width / 2, width), files)[faces.file]
    sharpness = np.nan_to_num(faces.sharpness) + 1e-9
    sharpest = largest(faces.file, sharpness, files)[faces.file]
    (left_eye, right_eye, nose) = faces.landmarks[:, :3, 0].T
    turned = abs(nose - (left_eye + right_eye) / 2) / np.maximum(abs(right_eye - left_eye), 1e-6)

    file = faces.file[face]
    order = np.array([-1 if m.order is None or m.place else m.order for m in roster.mentions], int)
    listed, rank = order[mention] >= 0, order[mention]
    names = np.maximum(total(roster.file, order >= 0, files), 1)[file]
    everyone = np.bincount(faces.file, minlength=files)[file]
    from_left = 2 * ranks(faces.file, across)[face] / np.maximum(everyone - 1, 1) - 1
    from_first = np.minimum(2 * rank / np.maximum(names - 1, 1) - 1, 1)
    # In a crowd, each step along the row is a smaller part of the whole.
    in_step = (1 - abs(from_left - from_first) * np.maximum(everyone - 1, 1)).clip(-2, 1)
    cues = {
        "listed": listed,
        "later": rank > 0,
        "order": np.log(np.maximum(rank, 1)),
        "names": listed * np.log(names),
        "room": (rank > 0) * np.log(np.maximum(total(faces.file, ~undetected, files), 1))[file],
        "off centre": (rank == 0) * 4 * abs(across[face] - 0.5),
        "left to right": (listed & (everyone > 1) & (names > 1)) * in_step,
        "tagged": ~listed,
        "one word": listed & (roster.words[roster.name[mention]] == 1),
        "smaller": np.log(width / widest).clip(-2, 0)[face],
        "size": np.log(np.sqrt(widest**2 * height / width) / _USUAL_SIZE).clip(-0.7, 0.7)[face],
        "clear": clarity(faces, usual).clip(-2, 1)[face],
        "undetected": undetected[face],
        "turned": np.nan_to_num(turned).clip(0, 0.7)[face],
        "sharper": np.log(sharpness / sharpest).clip(-2, 0)[face],
    }
    return np.stack([cues[cue] for cue in WEIGHTS], axis=1, dtype=np.float32)
