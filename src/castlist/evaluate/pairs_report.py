"""An evaluation as one HTML file, with its plots inside it."""

import base64
import io
import warnings
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from castlist.core.arrays import unit
from castlist.core.saving import replacing
from castlist.evaluate.pairs import Evaluation
from castlist.evaluate.pairs_table import summary, table
from castlist.evaluate.ranking import GALLERY_SIZES
from castlist.joint.card import MODALITIES, Card
from castlist.joint.features import Features

_PEOPLE_SHOWN, _PAIRS_SHOWN = 8, 40
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "castlist", "text.parse_math": False}
_CHANCE: Any = {"color": "0.6", "linestyle": ":", "label": "chance"}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Faces and voices</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1rem }}
div {{ overflow-x: auto }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }}
th, td {{ padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left }}
tbody th {{ font-weight: normal }}
section {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 1rem }}
figure {{ margin: 1rem 0 0; max-width: 34rem }}
figcaption {{ font-weight: 600 }}
img {{ width: 100% }}
</style>
<h1>Faces and voices</h1>
<p>{about}</p>
<div><table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table></div>
<section>{figures}</section>
</html>
"""


def write_report(
    path: Path, evaluation: Evaluation, card: Card | None, features: Features | None
) -> None:
    """The card adds the plots by epoch, and the features add the t-SNE plot."""
    header, rows = table(evaluation)
    model = f"Method: {card.method}, trained on {card.pairs:,} tracks. " if card else ""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        plots = [*_results(evaluation), *_epochs(card.history if card else [])]
        plots += _neighbourhoods(features) if features else ()
        figures = "\n".join(_figure(title, axes) for title, axes in plots)
    page = _PAGE.format(
        about=escape(model + summary(evaluation)),
        header="".join(f'<th scope="col">{escape(cell)}</th>' for cell in header),
        rows="\n".join(
            f'<tr><th scope="row">{escape(measure)}</th>'
            + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
            + "</tr>"
            for measure, *cells in rows
        ),
        figures=figures,
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(4.4, 3.7), layout="constrained").add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _figure(title: str, axes: Axes) -> str:
    axes.legend(frameon=False, fontsize="small")
    drawing = io.BytesIO()
    axes.figure.figure.savefig(drawing, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
    return f'<figure><figcaption>{title}</figcaption><img alt="{title}" src="{source}"></figure>'


def _results(evaluation: Evaluation) -> Iterator[tuple[str, Axes]]:
    axes = _axes("false acceptance (%)", "true acceptance (%)")
    for section in evaluation.sections:
        axes.plot(*100 * np.array(section.verification.roc), label=section.name)
    axes.plot([0, 100], [0, 100], **_CHANCE)
    yield "Verification (ROC)", axes
    for way in evaluation.sections[0].directions:
        axes = _axes("candidates, N", "accuracy (%)")
        for section in evaluation.sections:
            matching = section.directions[way].matching if way in section.directions else {}
            values = [estimate.value for estimate in matching.values()]
            axes.plot(list(matching), values, marker=".", label=section.name)
        axes.plot(GALLERY_SIZES, 100 / GALLERY_SIZES, **_CHANCE)
        axes.set_ylim(0, 100)
        yield f"1:N matching, {way.replace('_', ' ')}", axes


def _epochs(history: list[dict[str, float]]) -> Iterator[tuple[str, Axes]]:
    for title, label, ending, scale in (
        ("Distances by epoch", "mean distance in training batches", "_distance", 1),
        ("1:2 accuracy by epoch", "accuracy (%)", "_1_of_2", 100),
    ):
        if names := [name for name in (history[0] if history else ()) if name.endswith(ending)]:
            axes = _axes("epoch", label)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            for name in names:
                values = [scale * epoch.get(name, np.nan) for epoch in history]
                axes.plot(range(1, len(values) + 1), values, ".-", label=name.removesuffix(ending))
            yield title, axes


def _neighbourhoods(features: Features) -> Iterator[tuple[str, Axes]]:
    """The people with the most pairs, each in a colour. The report does not name them."""
    from sklearn.manifold import TSNE

    people = features.columns.codes("identity")
    random = np.random.default_rng(0)
    rows = [
        random.permutation(np.flatnonzero(people == person))[:_PAIRS_SHOWN]
        for person in np.argsort(-np.bincount(people), kind="stable")[:_PEOPLE_SHOWN]
    ]
    shown = np.concatenate(rows)
    points = unit(np.vstack([features.vectors[side][shown] for side in MODALITIES]))
    tsne = TSNE(perplexity=min(30, (len(points) - 1) / 3), init="random", random_state=0)
    places = tsne.fit_transform(points).reshape(2, -1, 2)
    colours = [f"C{number}" for number, own in enumerate(rows) for _ in own]
    axes = _axes("", "")
    for side, marker, (x, y) in zip(MODALITIES, "ox", places.transpose(0, 2, 1), strict=True):
        axes.scatter(x, y, s=16, c=colours, marker=marker, alpha=0.8)
        axes.scatter([], [], s=16, c="0.3", marker=marker, label=side)
    axes.set(xticks=[], yticks=[])
    yield f"t-SNE of {len(rows)} people, by colour", axes
