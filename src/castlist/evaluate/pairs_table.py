"""An evaluation as rows of text, for the terminal and the report alike."""

from castlist.evaluate.pairs import Evaluation, Section

_WAYS = {"face_to_voice": "face to voice", "voice_to_face": "voice to face"}
_SHOWN_SIZES = (2, 5, 10)


def checks(checked: list[str]) -> str:
    """What was compared with training, and what could not be."""
    sentences = [f"Checked against training: {', '.join(checked)}."] if checked else []
    if unchecked := [name for name in ("people", "videos") if name not in checked]:
        sentences.append(f"Not checked, for want of labels: {', '.join(unchecked)}.")
    return " ".join(sentences)


def summary(evaluation: Evaluation) -> str:
    resampled = evaluation.sections[0].verification.auc.low is not None
    intervals = ", with 95% intervals from resampling people" if resampled else ""
    return f"Protocol: {evaluation.protocol}. {checks(evaluation.checked)} Percentages{intervals}."


def table(evaluation: Evaluation) -> tuple[list[str], list[list[str]]]:
    """A header with a column for each section, and a row for each measure."""
    cells = [_cells(section) for section in evaluation.sections]
    measures = dict.fromkeys(measure for column in cells for measure in column)
    rows = [[measure, *(column.get(measure, "") for column in cells)] for measure in measures]
    return ["", *(section.name for section in evaluation.sections)], rows


def _cells(section: Section) -> dict[str, str]:
    verification = section.verification
    cells: dict[str, object] = {
        "positive trials": f"{verification.positives:,}",
        "negative trials": f"{verification.negatives:,}",
        "AUC": verification.auc,
        "AUC gain": verification.auc_gain,
        "EER": verification.eer,
    }
    for way, direction in section.directions.items():
        cells |= {f"1:{size} {_WAYS[way]}": direction.matching.get(size) for size in _SHOWN_SIZES}
        cells[f"mAP {_WAYS[way]}"] = direction.mean_average_precision
        cells[f"mAP {_WAYS[way]}, by chance"] = f"{direction.chance:.1f}"
    return {measure: str(value) for measure, value in cells.items() if value is not None}
