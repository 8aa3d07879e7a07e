"""Scoring the output of `align` against labelled links."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from castlist.core.arrays import Floats
from castlist.core.errors import CastlistError
from castlist.media.records import Part, Record, read_records

TRUSTED_PRECISION = 95


class Answer(Record):
    names: tuple[str | None, ...]
    confidence: tuple[Annotated[float, Field(ge=0, le=1)] | None, ...] | None = None


class TrueFace(Part):
    name: str | None
    face: bool = True
    """False where the detector fired on something else."""


class Truth(Record):
    faces: tuple[TrueFace, ...]
    absent: tuple[str, ...] = ()
    """People whom the caption names and the picture does not show."""
    not_people: tuple[str, ...] = ()


class Rule(NamedTuple):
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class LinkScores:
    """Percentages, but for the two counts."""

    items: int
    faces: int
    paper: Rule
    """By the SECLA authors' rule, under which every absent name is right whatever was answered."""
    strict: Rule
    """An absent name is right only if no face was given it."""
    accuracy: float
    """Faces with the right name, or rightly with none."""
    precision: float
    """Of the names given."""
    coverage: float
    """Of the faces that the caption names, those named rightly."""
    coverage_at_95: float
    """The most coverage that a minimum confidence gives with a precision of 95% or more."""
    calibration_error: float
    """The mean gap between confidence and precision, over ten bins of confidence."""
    curve: Floats = field(repr=False, compare=False)
    """[n, 3] each minimum confidence from the highest down, with its coverage and precision."""

    def figures(self) -> dict[str, float]:
        """All but the curve, flat and rounded."""
        flat: dict[str, float] = {}
        for key, value in vars(self).items():
            if isinstance(value, Rule):
                flat |= {f"{key}_{part}": figure for part, figure in value._asdict().items()}
            elif key != "curve":
                flat[key] = value
        return {key: round(value, 2) for key, value in flat.items()}


def evaluate_links(links: Path, truth: Path, prefix: str = "") -> dict[str, LinkScores]:
    """Score the labelled items whose id starts with `prefix`.

    The keys are `all`, and `two_or_more_faces` if there are such items.
    """
    answers = {str(row.id): (line, row) for line, row in read_records(links, Answer).items()}
    pairs = []
    for true_line, true in read_records(truth, Truth).items():
        if not str(true.id).startswith(prefix):
            continue
        if str(true.id) not in answers:
            raise CastlistError(f"{truth}, line {true_line}: {links} has no item {true.id}")
        line, answer = answers[str(true.id)]
        for key, values in ("names", answer.names), ("confidence", answer.confidence):
            if values is not None and len(values) != len(true.faces):
                raise CastlistError(
                    f"{links}, line {line}: {key} has {len(values)} entries, "
                    f"but {truth}, line {true_line} has {len(true.faces)} faces"
                )
        pairs.append((answer, true))
    if not pairs:
        which = f" whose id starts with {prefix}" if prefix else ""
        raise CastlistError(f"{truth} has no items{which}")
    subsets = {"all": pairs, "two_or_more_faces": [p for p in pairs if len(p[1].faces) > 1]}
    return {name: _score(subset) for name, subset in subsets.items() if subset}


def _score(pairs: Sequence[tuple[Answer, Truth]]) -> LinkScores:
    count: Counter[str] = Counter()
    sure, was_right = [], []
    for answer, truth in pairs:
        confidences = answer.confidence or [None] * len(answer.names)
        for name, confidence, true in zip(answer.names, confidences, truth.faces, strict=True):
            right = true.face and name == true.name
            count["boxes"] += 1
            count["faces"] += true.face
            count["right"] += right
            count["nameable"] += true.name is not None
            if name is not None:
                sure.append(1.0 if confidence is None else confidence)
                was_right.append(right)
        shown = [true.name for true in truth.faces if true.name is not None]
        caption = [*shown, *truth.absent, *truth.not_people]
        count["absent"] += len(truth.absent)
        count["not people"] += len(truth.not_people)
        count["left absent"] += sum(name not in answer.names for name in truth.absent)
        count["unused"] += sum(name not in answer.names for name in caption)

    def rule(absent_right: int, names_alone: int) -> Rule:
        right = count["right"] + absent_right
        found, true = count["boxes"] + names_alone, count["faces"] + count["absent"]
        return Rule(
            _percent(right, found), _percent(right, true), _percent(2 * right, found + true)
        )

    confidence_of, hit = np.array(sure, float), np.array(was_right, float)
    curve = _curve(confidence_of, hit, count["nameable"])
    gaps = np.bincount(np.minimum(confidence_of * 10, 9).astype(int), confidence_of - hit)
    return LinkScores(
        items=len(pairs),
        faces=count["faces"],
        paper=rule(count["absent"], count["absent"] + count["not people"]),
        strict=rule(count["left absent"], count["unused"]),
        accuracy=_percent(count["right"], count["faces"]),
        precision=_percent(hit.sum(), len(hit)),
        coverage=_percent(hit.sum(), count["nameable"]),
        coverage_at_95=float(curve[curve[:, 2] >= TRUSTED_PRECISION, 1].max(initial=0)),
        calibration_error=_percent(np.abs(gaps).sum(), len(hit)),
        curve=curve,
    )


def _curve(confidence: Floats, hit: Floats, nameable: int) -> Floats:
    """Names of equal confidence are taken together, as no minimum can part them."""
    levels, level = np.unique(-confidence, return_inverse=True)
    given, right = np.bincount(level).cumsum(), np.bincount(level, hit).cumsum()
    return np.column_stack([-levels, 100 * right / max(nameable, 1), 100 * right / given])


def _percent(part: float, whole: float) -> float:
    return 100 * float(part) / whole if whole else 0.0
