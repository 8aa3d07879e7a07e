"""What a photo and its caption suggest about a pairing, before anyone's looks are compared.

A pairing's prior log-odds is a weighted sum of cues. The weights start from what holds for news
captions, and `Pairing.learn` moves them to what holds for the collection.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import largest, ranks, total
from castlist.link.collection import Collection, Faces
from castlist.link.roster import Roster

WEIGHTS = {
    # The name.
    "listed": 3.55,  # it is one of a caption's, whose order may mean something
    "tagged": 3.5,  # it has no rank, or has a place instead
    "later": -1.5,  # it is not the first
    "order": -1.0,  # the log of its rank
    "names": 1.8,  # the log of the number of names: a caption that lists many means them
    "too many": -0.8,  # it is not the first, times the log of the names to a subject
    "too few": 0.4,  # the log of the subjects to a name
    "as many": 0.4,  # there are several subjects, and a name for each
    "stray word": -2.0,  # one word that is part of no name, where most names are full ones
    # The name and the face.
    "left to right": 0.1,  # their ranks agree
    "off centre": -0.9,  # the name is the first, times the face's distance from the middle
    # The face.
    "smaller": 2.7,  # the log of its width over the widest face's
    "size": 1.0,  # the log of the widest face's share of the picture
    "high or low": -0.7,  # its distance from where heads usually are
    "at the edge": -1.0,
    "clear": 1.6,  # the detector's score, against the usual one
    "undetected": -2.0,  # the detector gave it no score, and others one
    "turned": 1.3,  # subjects look at each other, and bystanders at the camera
    "sharper": 0.4,  # the log of its sharpness over the sharpest face's
}
OF_THE_FACE = slice(list(WEIGHTS).index("smaller"), None)
_USUAL_SIZE = 0.22
_ENOUGH_PIXELS = 56
"""A narrower face has lost detail, for any embedder."""


@dataclass(frozen=True)
class Priors:
    weights: Mapping[str, float]
    usual_score: float | None
    """The detector's median score for a file's clearest face."""
    full_names: float
    """The share of mentions with more than one word. A family's captions have few."""

    @property
    def vector(self) -> Floats:
        return np.array([self.weights[cue] for cue in WEIGHTS])

    def reweighted(self, vector: Floats) -> "Priors":
        return replace(self, weights=dict(zip(WEIGHTS, vector.round(3).tolist(), strict=True)))


def starting_priors(faces: Faces, roster: Roster) -> Priors:
    scored = np.isfinite(faces.scores)
    best = largest(faces.file[scored], faces.scores[scored], int(faces.file.max(initial=0)) + 1)
    usual = float(np.median(best[best > 0])) if (best > 0).any() else None
    full = (roster.words[roster.name] > 1).sum() / max(len(roster.name), 1)
    return Priors(WEIGHTS, usual, round(float(full), 3))


def clarity(faces: Faces, usual: float | None) -> Floats:
    """Each detector score against the room above the usual one, whatever the detector's scale."""
    return np.nan_to_num((faces.scores - (usual or 0)) / max(1 - (usual or 0), 0.02))


def _turned(faces: Faces) -> Floats:
    """How far the nose is from between the eyes, in distances between them."""
    left_eye, right_eye, nose = faces.landmarks[:, :3, 0].T
    aside = abs(nose - (left_eye + right_eye) / 2) / np.maximum(abs(right_eye - left_eye), 1e-6)
    turned: Floats = np.nan_to_num(aside)
    return turned


def poorness(collection: Collection, usual: float | None) -> Floats:
    """0 for a face that was clearly seen, and up to 1 for one that is tiny, blurred or turned."""
    faces = collection.faces
    pixels = np.maximum(faces.boxes[:, 2] * collection.files.sizes[faces.file, 0], 1)
    small = np.nan_to_num(np.log(_ENOUGH_PIXELS / pixels))
    unclear, in_profile = (-clarity(faces, usual) - 0.4) / 2, 2 * (_turned(faces) - 0.35)
    poor: Floats = np.max([unclear, small, in_profile.clip(0, 0.8)], axis=0).clip(0, 1)
    return poor


def photo_cues(
    collection: Collection, roster: Roster, priors: Priors, face: Ints, mention: Ints
) -> Floats:
    """[pair, cue] for pairs of a face and a mention of the same photo, in the order of WEIGHTS."""
    faces, files = collection.faces, len(collection.files.labels)
    own = _face_cues(faces, files, priors.usual_score)
    across = np.nan_to_num(faces.boxes[:, 0] + faces.boxes[:, 2] / 2, nan=0.5)
    subject = (own["smaller"] > -0.5) & (own["clear"] > -1) & (own["undetected"] == 0)

    order = np.array([-1 if m.order is None or m.place else m.order for m in roster.mentions], int)
    aliases = roster.aliases
    in_full = largest(
        aliases.rows, aliases.values * (roster.words[aliases.columns] > 1), len(roster.keys)
    )
    stray = (in_full[roster.name] < 0.3) * min(priors.full_names / 0.7, 1)
    file, listed, rank = faces.file[face], order[mention] >= 0, order[mention]
    everyone = np.maximum(total(roster.file, order >= 0, files), 1)[file]
    names = np.maximum(total(roster.file, (order >= 0) * (1 - stray), files), 1)[file]
    subjects = np.maximum(total(faces.file, subject, files), 1)[file]
    # Bystanders take no place in a row of subjects, and fit no name by theirs.
    from_left = ranks(2 * faces.file + subject, across)[face] / np.maximum(subjects - 1, 1)
    steps_off = abs(from_left - np.minimum(rank / np.maximum(everyone - 1, 1), 1)) * (subjects - 1)
    in_step = np.where(subject[face], np.maximum(1 - 2 * steps_off, -1), -1)
    cues = {
        "listed": listed,
        "tagged": ~listed,
        "later": rank > 0,
        "order": np.log(np.maximum(rank, 1)),
        "names": listed * np.log(np.minimum(np.sqrt(names * everyone), 6)),
        "too many": (rank > 0) * np.log(np.maximum(names / subjects, 1)),
        "too few": listed * np.log(np.clip(subjects / names, 1, 4)),
        "as many": listed & (subjects > 1) & (abs(subjects - names) < 0.5),
        "stray word": listed * stray[mention],
        "left to right": (listed & (subjects > 1) & (everyone > 1)) * in_step,
        "off centre": (rank == 0) * 4 * abs(across[face] - 0.5),
    }
    table = np.empty((len(face), len(WEIGHTS)), np.float32)
    for column, cue in enumerate(WEIGHTS):
        table[:, column] = cues[cue] if cue in cues else own[cue][face]
    return table


def _face_cues(faces: Faces, files: int, usual_score: float | None) -> dict[str, Floats]:
    """What is unknown of a face counts neither for it nor against it."""
    undetected = np.isnan(faces.scores) & (usual_score is not None)
    width, height = np.maximum(np.nan_to_num(faces.boxes[:, 2:], nan=_USUAL_SIZE), 1e-6).T
    x, y = (faces.boxes[:, :2] + faces.boxes[:, 2:] / 2).T
    widest = largest(faces.file, np.where(undetected, width / 2, width), files)[faces.file]
    sharpness = np.nan_to_num(faces.sharpness) + 1e-9
    return {
        "smaller": np.log(width / widest).clip(-2, 0),
        "size": np.log(widest * np.sqrt(height / width) / _USUAL_SIZE).clip(-0.7, 0.7),
        "high or low": np.nan_to_num(3 * abs(y - 0.35)),
        "at the edge": 1.0 * ((np.minimum(x, 1 - x) < 0.8 * width) & (width < 0.4)),
        "clear": clarity(faces, usual_score).clip(-2, 1),
        "undetected": 1.0 * undetected,
        "turned": _turned(faces).clip(0, 0.7),
        "sharper": np.log(sharpness / largest(faces.file, sharpness, files)[faces.file]).clip(-2),
    }
