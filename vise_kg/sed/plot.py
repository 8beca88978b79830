"""The confusion plot."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vise_kg.files.locations import PathLike
from vise_kg.files.results import save_plot

_MAX_CLASSES_WITH_COUNTS = 40


def plot_confusion(scores: Mapping[str, Any], path: PathLike) -> None:
    """Draw the result of `evaluate`. Shades are shares of the true class, so that small classes show."""
    from matplotlib.figure import Figure

    counts, names = np.array(scores["confusion"]), [row["class"][:40] for row in scores["classes"]]
    shares, side = counts / np.maximum(counts.sum(1, keepdims=True), 1), min(3 + 0.5 * len(names), 30)
    figure = Figure(figsize=(side + 1, side), dpi=150, layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=1), label="share of the true class", shrink=0.8)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlabel="predicted", ylabel="true", title=f"type F1 {scores['type_f1']:.3f} on {scores['posts']:,} posts")
    for row, column in np.argwhere(counts) if len(names) <= _MAX_CLASSES_WITH_COUNTS else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=8)
    save_plot(figure, path)
