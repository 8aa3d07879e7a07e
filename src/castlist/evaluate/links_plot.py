"""The plot of precision against coverage, as the minimum confidence falls."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from castlist.core.errors import UsageError
from castlist.evaluate.links import TRUSTED_PRECISION, LinkScores


def plot_links(scores: Mapping[str, LinkScores], path: Path) -> None:
    """One curve for each entry, in the format that the file's extension names."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError(f"{path}: a plot's name should end in .png, .svg or .pdf")
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for label, score in scores.items():
        _, coverage, precision = score.curve.T
        axes.plot(coverage, precision, marker="o", markevery=slice(-1, None), label=label)
    axes.axhline(TRUSTED_PRECISION, color="grey", linestyle=":")
    axes.set(xlabel="coverage (%)", ylabel="precision (%)", xlim=(0, 101))
    axes.set_ylim(min(50, *(score.precision - 2 for score in scores.values())), 101)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower left")
    figure.savefig(path, dpi=150)
