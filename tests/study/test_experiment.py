import csv
from pathlib import Path

import pytest

from elan_mouthgest.errors import UsageError
from elan_mouthgest.learning.metrics import score
from elan_mouthgest.study import run_experiment
from elan_mouthgest.study.grid import read_grid
from elan_mouthgest.study.plots import plot_confusion

EXAMPLES = Path(__file__).parents[2] / "examples"
GRID = """
files: example
label tier: Label
output: results
hand_shift_ms: 100
common: {network: probe, frames: 3, epochs: 4}
comparisons:
  Sampling | <b>$x$:
    Sampling: [Stretched, continuous]
  Cuts:
    network: [probe, compact]
    hand_cut: yes
"""


@pytest.fixture
def grid(tmp_path):
    def write(text):
        (tmp_path / "grid.yaml").write_text(text)
        return tmp_path / "grid.yaml"

    return write


def test_a_grid_gives_tables_and_plots_and_is_not_run_twice(run, labelled, grid, tmp_path):
    first = run("experiment", grid(GRID)).stdout
    assert "3 run, 0 already finished" in first and "18 spans of 2 participants, in 2 folds" in first
    assert "hand cut is simulated" in first and "peak on validation" in first and r"Sampling \| \<b>" in first
    results = tmp_path / "results"
    assert {path.name for path in results.iterdir()} == {
        *("results.md", "results.csv", "comparison-1.png", "comparison-2.png", "durations.png", "cells")
    }
    assert len(list(results.glob("cells/*.png"))) == 5
    rows = list(csv.DictReader((results / "results.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["cut"] for row in rows] == ["mouth", "mouth", "mouth", "hand", "mouth", "hand"]
    assert all(float(row["peak_on_validation"]) >= float(row["accuracy"]) for row in rows[:4])
    assert rows[4]["peak_on_validation"] == ""

    again = run_experiment(grid(GRID + "  Region:\n    network: compact\n    region: whole face\n"))
    assert (again.cells_run, again.cells_reused) == (1, 3)
    assert first.split("## Durations")[0] == again.text.split("## Region")[0]

    labelled.write_text(labelled.read_text().replace(">Big Mouth<", ">tight<", 1))
    changed = GRID.split("comparisons")[0] + "comparisons: {Cuts: {network: compact, hand_cut: yes}}"
    assert run_experiment(grid(changed)).cells_run == 1


def test_one_participant_needs_mixed_folds(run, label, grid):
    label({"HUGE": "a", "TREE": "a", "FALL": "b", "STORM": "b"})
    text = "files: example\nlabel_tier: Label\noutput: out\n"
    text += "comparisons: {One: {network: compact, hand_cut: yes}}\n"
    assert "participants_apart: no" in run("experiment", grid(text), status=1).stderr
    output = run("experiment", grid(text + "participants_apart: no")).stdout
    assert "10 folds that mix participants" in output and "For 4 spans" in output


def test_the_papers_grid_holds_its_four_tables():
    grid, _, tables = read_grid(EXAMPLES / "paper-grid.yaml")
    assert (grid.folds, grid.min_count, [len(table.cells) for table in tables]) == (10, 52, [6, 2, 6, 3])
    assert [{cell.rate for cell in table.cells.values()} for table in tables] == [
        {3e-4},
        {3e-5},
        {3e-5},
        {3e-5},
    ]
    assert [cell.clip.window_ms for cell in tables[2].cells.values()] == [380, 500, 580, 700, 780, 900]
    laptop = read_grid(EXAMPLES / "laptop-grid.yaml")[2]
    assert {cell.network for table in laptop for cell in table.cells.values()} == {"probe"}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ("{regoin: mouth}", 'comparison "One" has the unknown key "regoin"'),
        ("{frames: [19, many]}", 'found "many"'),
        ("{frames: []}", "is empty"),
        (f"{{seed: {list(range(30))}, frames: {list(range(10, 40))}}}", "more than 500 cells"),
        ("{frames: 19}", "names no files"),
    ],
)
def test_a_wrong_grid_is_refused_before_any_work(grid, choices, message):
    with pytest.raises(UsageError, match=message):
        run_experiment(grid(f"comparisons:\n  One: {choices}"))


def test_labels_are_drawn_as_text(tmp_path):
    plot_confusion(score([r"$\nothing$", "b"], [["b"], ["b"]], ["P", "P"]), tmp_path / "matrix.svg")
    assert r"$\nothing$" in (tmp_path / "matrix.svg").read_text()
