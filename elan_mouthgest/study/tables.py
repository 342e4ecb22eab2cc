"""An experiment's results as tables and plots."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elan_mouthgest.files import replacing
from elan_mouthgest.learning.metrics import Estimate, Scores
from elan_mouthgest.learning.recipe import FRAME_MS
from elan_mouthgest.study.examples import Example
from elan_mouthgest.study.grid import Cell
from elan_mouthgest.study.plots import plot_confusion, plot_durations, plot_estimates
from elan_mouthgest.study.wording import markdown_table, markdown_text, percent, with_interval

CUTS = ("mouth", "hand")
_LEGEND = (
    "Accuracy is that of the last epoch over all folds, with a 95% interval from resampling participants. "
    '"Peak on validation" is the paper\'s figure: the best epoch, chosen on the very spans that it is '
    "scored on, and so too high."
)


@dataclass(frozen=True)
class CutResult:
    """`scores` are the last epoch's."""

    scores: Scores
    accuracy_by_epoch: tuple[float, ...]

    @property
    def peak(self) -> float | None:
        return max(self.accuracy_by_epoch) if len(self.accuracy_by_epoch) > 1 else None


@dataclass(frozen=True)
class Row:
    """`key` names the cell's files. `cuts` has the mouth cut's result, then the hand cut's if asked for."""

    cell: Cell
    key: str
    cuts: tuple[CutResult, ...]


@dataclass(frozen=True)
class Table:
    name: str
    varied: tuple[str, ...]
    rows: dict[tuple[str, ...], Row]

    def as_text(self) -> list[list[str]]:
        cuts = CUTS[: max(len(row.cuts) for row in self.rows.values())]
        heading = [*self.varied, "spans"]
        for cut in cuts:
            heading += [f"{cut} cut" if len(cuts) > 1 else "accuracy", "peak on validation"]
        lines = [heading]
        for values, row in self.rows.items():
            figures = [
                text for cut in row.cuts for text in (with_interval(cut.scores.accuracy), percent(cut.peak))
            ]
            line = [*values, str(row.cuts[0].scores.spans), *figures]
            lines.append(line + ["-"] * (len(heading) - len(line)))
        return lines


def write_results(
    folder: Path, tables: Sequence[Table], examples: Sequence[Example], method: Sequence[str]
) -> str:
    """Write results.md, results.csv and the plots. Returns the text without the links to pictures."""
    baseline = next(iter(tables[0].rows.values())).cuts[0].scores
    always = f"Always answering {baseline.majority_label} gives {percent(baseline.majority_baseline.value)}."
    parts = ["# Results", "\n".join(map(markdown_text, [*method, always, _LEGEND]))]
    for number, table in enumerate(tables, 1):
        parts += [f"## {markdown_text(table.name)}", markdown_table(table.as_text())]
        _plot(table, folder / f"comparison-{number}.png")
        parts += [f"![Accuracies](comparison-{number}.png)", _confusions(table, folder)]
    frames = _durations(examples)
    plot_durations(frames, folder / "durations.png")
    every = frames["(all)"]
    summary = f"In frames at 50 fps: mean {np.mean(every):.1f}, median {np.median(every):.1f}, "
    summary += f"75th percentile {np.percentile(every, 75):.1f}, longest {max(every):.1f}."
    parts += ["## Durations", summary, "![Box plot of the durations](durations.png)"]
    with replacing(folder / "results.md") as temporary:
        temporary.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    _write_csv(tables, folder / "results.csv")
    return "\n\n".join(part for part in parts if not part.startswith(("![", "Confusion matrices:")))


def _plot(table: Table, path: Path) -> None:
    series: dict[str, dict[str, Estimate]] = {}
    for values, row in table.rows.items():
        for cut, result in zip(CUTS, row.cuts, strict=False):
            series.setdefault(", ".join([*values[1:], f"{cut} cut"]), {})["".join(values[:1])] = (
                result.scores.accuracy
            )
    along = "".join(table.varied[:1])
    plot_estimates(series, path, table.name, along, joined=along in ("frames", "epochs"))


def _confusions(table: Table, folder: Path) -> str:
    links = []
    for values, row in table.rows.items():
        for cut, result in zip(CUTS, row.cuts, strict=False):
            name = f"cells/{row.key}-{cut}.png"
            if not (folder / name).exists():
                plot_confusion(result.scores, folder / name)
            links.append(f"[{markdown_text(', '.join([*values, f'{cut} cut']))}]({name})")
    return f"Confusion matrices: {'; '.join(links)}."


def _durations(examples: Sequence[Example]) -> dict[str, list[float]]:
    frames: dict[str, list[float]] = {"(all)": []}
    for example in sorted(examples, key=lambda example: example.label):
        for group in ("(all)", example.label):
            frames.setdefault(group, []).append((example.span.end_ms - example.span.start_ms) / FRAME_MS)
    return frames


def _write_csv(tables: Sequence[Table], path: Path) -> None:
    """Holds numbers, keywords and absolute paths only, so that no cell can be taken for a formula."""
    lines = [
        {"comparison": number, "cell": row.key, **row.cell.model_dump(exclude={"hand_cut"}), "cut": cut}
        | {
            "spans": result.scores.spans,
            "accuracy": result.scores.accuracy.value,
            "accuracy_low": result.scores.accuracy.low,
            "accuracy_high": result.scores.accuracy.high,
            "balanced_accuracy": result.scores.balanced_accuracy.value,
            "top_three_accuracy": result.scores.top_three_accuracy.value,
            "kappa": result.scores.kappa.value,
            "peak_on_validation": result.peak,
        }
        for number, table in enumerate(tables, 1)
        for row in table.rows.values()
        for cut, result in zip(CUTS, row.cuts, strict=False)
    ]
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]))
        writer.writeheader()
        writer.writerows(lines)
