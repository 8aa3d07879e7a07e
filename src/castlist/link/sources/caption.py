"""Names that come with a photo: in its caption, its tags or its file's name.

Each may be any face in it. The terms describe the name, the face, and how the two go together.
"""

import numpy as np

from castlist.arrays.sparse import largest, ranks, total
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.collection import Faces
from castlist.link.roster import Roster
from castlist.link.sources.candidates import Candidates, Context, Style
from castlist.link.sources.position import missed, place_probabilities
from castlist.link.sources.rows import listed_in_order, row_terms
from castlist.link.terms import WEIGHTS, Terms
from castlist.names.words import COMMON_GIVEN_NAMES


def style_of(faces: Faces, roster: Roster) -> Style:
    scored = np.isfinite(faces.scores)
    best = largest(faces.file[scored], faces.scores[scored], int(faces.file.max(initial=0)) + 1)
    usual = float(np.median(best[best > 0])) if (best > 0).any() else None
    full = (roster.words[roster.name] > 1).sum() / max(len(roster.name), 1)
    return Style(usual, round(float(full), 3))


def candidates(context: Context, mentions: Ints) -> Candidates:
    faces, roster, identities = context.collection.faces, context.roster, context.identities
    identity, mention = context.everyone(mentions)
    unit = np.zeros(len(identities), int)
    unit[identities.of_unit] = np.arange(len(faces.file))
    face, files = unit[identity], len(context.collection.files.labels)
    file, looks = faces.file[face], _appearance(faces, files, context.style.usual_score)
    across = np.nan_to_num(faces.boxes[:, 0] + faces.boxes[:, 2] / 2, nan=0.5)
    subject = (looks["smaller than the largest"] > -0.5) & (looks["clear"] > -1)
    subject &= looks["not found by the detector"] == 0

    order = np.array([-1 if m.order is None or m.place else m.order for m in roster.mentions], int)
    listed, rank, aliases = order[mention] >= 0, order[mention], roster.aliases
    full = aliases.values * (roster.words[aliases.columns] > 1)
    in_full = largest(aliases.rows, full, len(roster.keys))[roster.name] >= p.FULL_NAME
    given = np.array([key in COMMON_GIVEN_NAMES for key in roster.keys])[roster.name]
    stray = ~(in_full | given) * context.style.full_names
    # How many names come before it, stray words aside.
    before = np.cumsum(real := (order >= 0) * (1 - stray)) - real
    before = (before - before[np.searchsorted(roster.file, roster.file)])[mention]
    everyone = np.maximum(total(roster.file, order >= 0, files), 1)[file]
    names = np.maximum(total(roster.file, real, files), 1)[file]
    subjects = np.maximum(total(faces.file, subject, files), 1)[file]
    # Bystanders take no place in a row of subjects, and fit no name by theirs.
    from_left = ranks(2 * faces.file + subject, across)[face] / np.maximum(subjects - 1, 1)
    steps_off = abs(from_left - np.minimum(rank / np.maximum(everyone - 1, 1), 1)) * (subjects - 1)
    in_step = np.where(subject[face], np.maximum(1 - 2 * steps_off, -1), -1)

    strength = roster.strength[mention]
    place = place_probabilities(roster, faces.boxes[face], mention)
    placed = place > 0
    # Where all names but one have a place, and there is a face for each, so has that one.
    has_place = np.array([bool(m.place) for m in roster.mentions])
    have_places = total(roster.file, has_place, files)[file]
    shown = total(faces.file, looks["smaller than the largest"] > -1, files)[file]
    last = listed & (everyone == 1) & (have_places > 0) & (have_places + 1 == shown)
    in_order = listed_in_order(context, mention, face)
    terms = {
        "named with the photo": 1,
        "listed in the order of the faces": np.nan_to_num(in_order),
        "the others have their places": p.LAST_UNPLACED * last,
        "in the place given": p.PLACE_WEIGHT * placed * (1 + np.log(place + ~placed)),
        "not named first": rank > 0,
        "named later still": np.log(np.maximum(rank, 1)),
        "a list of names": listed * np.log(np.minimum(np.sqrt(names * everyone), p.LONG_LIST)),
        "earlier names fill the picture": listed & (before > subjects - 0.5),
        "a name for each subject": listed & (subjects > 1) & (abs(subjects - names) < 0.5),
        "a stray word": listed * stray[mention],
        "left to right": (listed & (subjects > 1) & (everyone > 1)) * in_step,
        "named first, off centre": ((rank == 0) & np.isnan(in_order)) * 2 * abs(across[face] - 0.5),
        **{name: feature[face] for name, feature in looks.items()},
    }
    # Where a caption lists a whole row, the row's layout says all.
    counted, in_rows = row_terms(context, identity, mention, faces.boxes[face])
    own, terms = Terms.of(len(face), terms | in_rows), {}
    own.features[counted, : -len(in_rows)] = 0
    odds = np.exp(own.log_odds(WEIGHTS))
    terms["their face may have been missed"] = missed(odds, place, mention, file) * ~counted
    terms["may be no name"] = np.log(strength) - np.log1p(p.WEAK_MENTION * (1 - strength))
    return Candidates(identity, mention, mention, own.beside(terms))


def _appearance(faces: Faces, files: int, usual_score: float | None) -> dict[str, Floats]:
    """What makes a face look like a subject. What is unknown counts neither for it nor against."""
    undetected = np.isnan(faces.scores) & (usual_score is not None)
    width, height = np.maximum(np.nan_to_num(faces.boxes[:, 2:], nan=p.USUAL_FACE), 1e-6).T
    x, y = (faces.boxes[:, :2] + faces.boxes[:, 2:] / 2).T
    widest = largest(faces.file, np.where(undetected, width / 2, width), files)[faces.file]
    # The detector's score is read against the room above its usual one, whatever its scale.
    usual = usual_score or 0
    clear = np.nan_to_num((faces.scores - usual) / max(1 - usual, p.NEGLIGIBLE))
    sharpness = faces.sharpness + 1e-9
    sharpest = largest(faces.file, np.nan_to_num(sharpness), files, 1e-9)[faces.file]
    return {
        "smaller than the largest": np.log(width / widest).clip(-2, 0),
        "a close-up": np.log((widest * np.sqrt(height / width) / p.USUAL_FACE).clip(0.5, 2)),
        "high or low": np.nan_to_num(abs(y - p.USUAL_HEIGHT)),
        "at the edge": 1.0 * ((np.minimum(x, 1 - x) < width) & (width < 2 * p.USUAL_FACE)),
        "clear": clear.clip(-2, 1),
        "not found by the detector": 1.0 * undetected,
        "in focus": p.SHARPNESS * np.nan_to_num(np.log(sharpness / sharpest).clip(-2) + 0.5),
    }
