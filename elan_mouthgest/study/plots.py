"""The pictures of an evaluation or an experiment. A file's suffix chooses its format."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.files import replacing
from elan_mouthgest.learning.metrics import Estimate, Scores

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
MAX_NUMBERED_CLASSES = 30
# Otherwise a label with two dollar signs is read as a formula.
_plain_text = matplotlib.rc_context({"text.parse_math": False})


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise UsageError(f"The name of the picture {path} must end in one of {', '.join(PICTURE_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise UsageError(f"The folder for {path} does not exist.")


@_plain_text
def plot_confusion(scores: Scores, path: Path, rows: str = "Label", columns: str = "Model") -> None:
    """Numbers are spans; shades are shares of the row, so that rare classes can be read too."""
    counts = np.array(scores.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    labels = [entry.label[:30] for entry in scores.classes]
    side = min(3 + 0.4 * len(labels), 24)
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(
        axes.imshow(100 * shares, cmap="Blues", vmin=0, vmax=100), label="% of the row", shrink=0.7
    )
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=columns, ylabel=rows, title=f"{scores.spans:,} spans")
    if len(labels) <= MAX_NUMBERED_CLASSES:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    _save(figure, path)


@_plain_text
def plot_durations(frames: Mapping[str, Sequence[float]], path: Path) -> None:
    """One box for each named group of durations, which are counted in frames at 50 a second."""
    figure = Figure(figsize=(7, 1.2 + 0.35 * len(frames)), layout="constrained")
    axes = figure.subplots()
    axes.boxplot(list(frames.values()), tick_labels=list(frames), orientation="horizontal", showmeans=True)
    axes.invert_yaxis()
    axes.set_xlim(left=0)
    axes.set_xlabel("Duration in frames at 50 fps (triangle: mean)")
    _save(figure, path)


@_plain_text
def plot_estimates(
    series: Mapping[str, Mapping[str, Estimate]], path: Path, title: str, varied: str, joined: bool = False
) -> None:
    """Accuracies with their intervals: one colour per series, one position per key."""
    keys = list(dict.fromkeys(key for points in series.values() for key in points))
    figure = Figure(figsize=(max(6.5, 0.9 * len(keys)), 4), layout="constrained")
    axes = figure.subplots()
    for index, (name, points) in enumerate(series.items()):
        places = np.array([keys.index(key) for key in points]) + 0.08 * (index - (len(series) - 1) / 2)
        value, low, high = 100 * np.array([(p.value, p.low, p.high) for p in points.values()], float).T
        style = "-" if joined else ""
        (line,) = axes.plot(places, value, marker="osD^v<>p"[index % 8], linestyle=style, label=name)
        axes.vlines(places, low, high, color=line.get_color(), alpha=0.6)
    axes.set_xticks(range(len(keys)), keys)
    axes.set(
        title=title, xlabel=varied, ylabel="Accuracy in %, with 95% interval", xlim=(-0.5, len(keys) - 0.5)
    )
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    try:
        with replacing(path) as temporary:
            figure.savefig(temporary, format=path.suffix[1:].lower(), dpi=110)
    except OSError as error:
        raise MouthGestError(f"{path} cannot be written: {error.strerror}.") from error
