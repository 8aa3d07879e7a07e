"""The face-voice protocols: verification, matching and retrieval, for each choice of negatives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from castlist.core.arrays import Floats, unit
from castlist.core.errors import CastlistError, UsageError
from castlist.core.progress import Progress, silent
from castlist.evaluate.overlap import Protocol, check_overlap
from castlist.evaluate.ranking import GALLERY_SIZES, rank
from castlist.evaluate.resampling import Estimate, mean_over_people
from castlist.evaluate.trials import Labels, all_trials
from castlist.evaluate.verification import Verification, verify
from castlist.joint.card import MODALITIES, Seen
from castlist.joint.columns import Columns, fold
from castlist.joint.features import Features

_LETTERS = {"G": "gender", "N": "nationality", "A": "age"}
_USUAL = ("U", "G", "N", "A", "GN", "GNA")


@dataclass(frozen=True)
class Direction:
    """Faces as queries among voices, or the reverse."""

    queries: int
    matching: dict[int, Estimate]
    """Accuracy among N candidates, where chance is 1 / N."""
    mean_average_precision: Estimate
    chance: float


@dataclass(frozen=True)
class Section:
    name: str
    verification: Verification
    matched_on: tuple[str, ...] = ()
    language: str | None = None
    heard: bool | None = None
    """Whether training had this language, if it said which it had."""
    directions: dict[str, Direction] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluation:
    protocol: Protocol
    checked: list[str]
    """Which of people, videos and recordings could be compared with training's."""
    sections: list[Section]


def evaluate_pairs(
    features: Features,
    matches: Sequence[str] = (),
    protocol: Protocol = "unseen-unheard",
    training: Seen | None = None,
    rival: Features | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score vectors that are in one space.

    Each of `matches` is columns with commas between, or letters of GNA; by default, those of the
    papers that the columns allow. `training` adds to what the model recorded of its own.
    """
    for given in filter(None, (features, rival)):
        _check_space(given)
    columns = features.columns
    columns.require("identity", "evaluation")
    if rival and any(
        rival.columns.cells(key) != columns.cells(key) for key in ("identity", "video")
    ):
        raise CastlistError("the features to compare with are not of the same pairs, in order")
    seen = (training or Seen()) | (features.card.seen if features.card else Seen())
    people, videos = [[name] for name in columns.values("identity")], columns.values("video")
    checked = check_overlap(protocol, seen, people, videos, features.clips())
    if rival and rival.card:
        check_overlap(protocol, rival.card.seen, people, videos, rival.clips())
    wanted: list[tuple[tuple[str, ...], str | None]] = [
        (names, None) for names in dict.fromkeys([(), *_matches(matches, columns)])
    ]
    heard = [fold(language) for language in seen.languages]
    if len(languages := columns.values("language")) > 1 or heard:
        wanted += [((), language) for language in languages]
    sections = []
    for done, (names, language) in enumerate(wanted):
        is_heard = fold(language) in heard if language and heard else None
        if section := _section(features, rival, names, language, is_heard):
            sections.append(section)
        elif not done:
            raise CastlistError(
                "too few pairs: a test needs two people, and someone who is in two videos"
            )
        elif matches and names:
            raise CastlistError(f"no two people in different videos agree in {', '.join(names)}")
        progress("protocols", done + 1, len(wanted))
    return Evaluation(protocol, checked, sections)


def _check_space(features: Features) -> None:
    widths = {vectors.shape[1] for vectors in features.vectors.values()}
    if len(widths) > 1 or len(set(features.fingerprints.values()) - {""}) > 1:
        raise UsageError("these faces and voices are not in one space: give --joint DIR")


def _matches(given: Sequence[str], columns: Columns) -> list[tuple[str, ...]]:
    matches = []
    for match in given or _USUAL:
        if match not in columns and set(match) <= {*_LETTERS, "U"}:
            names = tuple(_LETTERS[letter] for letter in match if letter != "U")
        else:
            names = tuple(name.strip() for name in match.split(","))
        if given or all(name in columns for name in names):
            for name in names:
                columns.require(name, f"--match {match}")
            matches.append(names)
    return matches


def _section(
    features: Features,
    rival: Features | None,
    names: tuple[str, ...],
    language: str | None,
    heard: bool | None,
) -> Section | None:
    """None where there are no trials of one kind. Rows with a blank that matters are left out."""
    kept = np.all([features.columns.filled(name) for name in ("identity", *names)], axis=0)
    if language:
        kept &= features.columns.equal("language", language)
    if not kept.any():
        return None
    columns = features.columns.take(kept)
    groups = columns.codes(*names) if names else np.zeros(columns.rows, np.int32)
    labels = Labels(columns.codes("identity"), columns.videos(), groups)
    trials = all_trials(labels)
    if trials.same.all() or not trials.same.any():
        return None
    faces, voices = (unit(features.vectors[side][kept]) for side in MODALITIES)
    rival_scores = None
    if rival:
        rival_scores = trials.scores(*(unit(rival.vectors[side][kept]) for side in MODALITIES))
    verification = verify(trials, trials.scores(faces, voices), rival_scores)
    both = {"face_to_voice": (faces, voices), "voice_to_face": (voices, faces)}
    directions = {way: found for way in both if (found := direction(*both[way], labels))}
    title = f"same {' and '.join(names)}" if names else "all"
    if language:
        title = language + {True: ", heard", False: ", unheard", None: ""}[heard]
    return Section(title, verification, names, language, heard, directions)


def direction(queries: Floats, gallery: Floats, labels: Labels) -> Direction | None:
    ranking = rank(queries, gallery, labels)
    if not len(ranking.queries):
        return None
    people = labels.people[ranking.queries]
    matching = {
        int(size): mean_over_people(accuracy[possible], people[possible])
        for size, accuracy in zip(GALLERY_SIZES, ranking.matching.T, strict=True)
        if (possible := np.isfinite(accuracy)).any()
    }
    precision = mean_over_people(ranking.average_precision, people)
    return Direction(len(people), matching, precision, round(100 * float(ranking.chance.mean()), 2))
