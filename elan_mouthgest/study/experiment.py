"""Running the cells of a grid, each once."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.files import replacing
from elan_mouthgest.inventory import OUTCOMES, Inventory
from elan_mouthgest.learning.card import model_id, read_card
from elan_mouthgest.learning.folds import Rows
from elan_mouthgest.learning.model import Model, choose_device, load_model
from elan_mouthgest.learning.paper_training import PaperTrainer
from elan_mouthgest.learning.pretrained import starting_network
from elan_mouthgest.records import Progress, Span, no_progress, part_of
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.classes import MAX_CLASSES, describe_counts
from elan_mouthgest.study.examples import (
    Example,
    clips_of,
    features_of,
    in_classes,
    read_examples,
    require_enough,
)
from elan_mouthgest.study.grid import Cell, Grid, read_grid
from elan_mouthgest.study.labels import Omissions, Source
from elan_mouthgest.study.tables import CUTS, CutResult, Row, Table, write_results
from elan_mouthgest.study.validation import Truth, start_from, validate_compact, validate_paper
from elan_mouthgest.study.work import FORMAT_VERSION, Work, fingerprint
from elan_mouthgest.text import fold


@dataclass(frozen=True)
class ExperimentReport:
    """`text` is the content of results.md in `output`."""

    output: Path
    tables: tuple[Table, ...]
    text: str
    cells_run: int
    cells_reused: int
    omissions: Omissions


@dataclass(frozen=True, eq=False)
class _Data:
    """What all cells share. `cuts` holds the examples on their own spans, then on the hand's."""

    cuts: tuple[list[Example], list[Example]]
    inventory: Inventory
    truth: Truth
    folds: Rows
    settings: Settings
    output: Path


def run_experiment(
    path: Path | str,
    files: Sequence[str | Path] = (),
    label_tier: str | None = None,
    output: Path | None = None,
    device: str | None = None,
    progress: Progress = no_progress,
) -> ExperimentReport:
    """Run the grid in the file `path`. The other arguments override what it says."""
    path, omissions = Path(path), Omissions()
    grid, settings, comparisons = read_grid(path, device)
    if not files and not grid.files:
        raise UsageError(
            f'{path} names no files. Add "files:" to it, or name them after it on the command line.'
        )
    asked = dict.fromkeys(cell for comparison in comparisons for cell in comparison.cells.values())
    for start in {cell.start for cell in asked if cell.network != "compact"}:
        starting_network(1, start)  # A bad checkpoint should not come to light hours later.
    output = output or grid.output or Path(f"{path.stem}-results")
    source = Source(label_tier) if label_tier else Source(grid.label_tier, grid.annotator)
    examples = read_examples(files or grid.files, settings, source, omissions)
    data = _prepare(examples, grid, settings, output, omissions)

    # A cell that is also scored on the hand cut serves for its twin that is not.
    serving = {
        cell: twin if (twin := cell.model_copy(update={"hand_cut": True})) in asked else cell
        for cell in asked
    }
    stored = {cell: output / "cells" / f"{_key(cell, data)}.json" for cell in serving.values()}
    try:
        (output / "cells").mkdir(parents=True, exist_ok=True)
        missing = [cell for cell, file in stored.items() if not file.exists()]
        for done, cell in enumerate(missing):
            _run(cell, data, stored[cell], part_of(progress, done / len(missing), 1 / len(missing)))
        results = {cell: _read(file, data.truth) for cell, file in stored.items()}
        rows = {
            cell: Row(cell, stored[twin].stem, results[twin][: 1 + cell.hand_cut])
            for cell, twin in serving.items()
        }
        tables = tuple(
            Table(each.name, each.varied, {values: rows[cell] for values, cell in each.cells.items()})
            for each in comparisons
        )
        method = _method(
            grid, data, any(cell.hand_cut for cell in asked), any(c.network == "compact" for c in asked)
        )
        text = write_results(output, tables, data.cuts[0], method)
    except OSError as error:
        raise MouthGestError(f"{output} cannot be written: {error.strerror}.") from error
    return ExperimentReport(output, tables, text, len(missing), len(stored) - len(missing), omissions)


def _prepare(
    examples: list[Example], grid: Grid, settings: Settings, output: Path, omissions: Omissions
) -> _Data:
    examples, inventory = in_classes(examples, grid.inventory, grid.min_count, None, omissions)
    if not grid.outcomes:
        omissions.spans.update(
            f'"{each.label}", not a gesture' for each in examples if each.label in OUTCOMES
        )
        examples = [each for each in examples if each.label not in OUTCOMES]
        require_enough(examples, omissions)
    truth = Truth.of(examples, inventory.labels)
    if grid.participants_apart and len(set(truth.people)) < 2:
        raise MouthGestError(
            "All labels are of one participant, so folds cannot keep participants apart. "
            'Add "participants_apart: no" to the grid; its figures then say nothing about other signers.'
        )
    hand = [replace(each, span=each.sign or each.span) for each in examples]
    if grid.hand_shift_ms:
        shifts = (
            np.random.default_rng(0).choice([-grid.hand_shift_ms, grid.hand_shift_ms], len(examples)).tolist()
        )
        hand = [
            replace(each, span=Span(each.span.start_ms + shift, each.span.end_ms + shift))
            for each, shift in zip(examples, shifts, strict=True)
        ]
    return _Data(
        (examples, hand), inventory, truth, truth.folds(grid.folds, grid.participants_apart), settings, output
    )


def _key(cell: Cell, data: _Data) -> str:
    hand = [each.span for each in data.cuts[1]] if cell.hand_cut else None
    model = model_id(data.settings.model) if cell.network == "compact" else None
    return fingerprint(data.cuts[0], cell, data.inventory, data.folds.tolist(), hand, model)


def _run(cell: Cell, data: _Data, file: Path, progress: Progress) -> None:
    work = Work(data.output / "unfinished", file.stem)
    rows, logits = (_run_compact if cell.network == "compact" else _run_paper)(cell, data, work, progress)
    truth = data.truth.only(rows)
    ranked = truth.ranked(logits)
    content = {
        "format_version": FORMAT_VERSION,
        "cell": cell.model_dump(mode="json"),
        "rows": rows.tolist(),
        "ranked": ranked[-1].tolist(),
        "accuracy_by_epoch": (ranked[..., 0] == truth.targets).mean(axis=2).T.tolist(),
    }
    with replacing(file) as temporary:
        temporary.write_text(json.dumps(content), encoding="utf-8")
    work.remove()


def _run_compact(cell: Cell, data: _Data, work: Work, progress: Progress) -> tuple[Rows, NDArray]:
    base = load_model(data.settings.model, data.settings.device)
    # It sees as many frames as it was trained on, spread over the cell's window.
    clip = base.card.clip.model_copy(update=cell.clip.model_dump(include={"region", "sampling", "window_ms"}))
    model = Model(base.card.model_copy(update={"clip": clip}), base.network)
    cuts, rows = _each_cut(cell, data, partial(features_of, model=model), part_of(progress, 0, 0.8))
    truth = data.truth.only(rows)
    start = start_from(model, data.inventory, truth)
    logits = validate_compact(
        start, [each[rows] for each in cuts], truth, data.folds[rows], part_of(progress, 0.8, 0.2)
    )
    return rows, logits[None]


def _run_paper(cell: Cell, data: _Data, work: Work, progress: Progress) -> tuple[Rows, NDArray]:
    trainer = PaperTrainer(cell, choose_device(data.settings.device), probe=cell.network == "probe")
    cuts, rows = _each_cut(cell, data, partial(clips_of, spec=cell.clip), part_of(progress, 0, 0.1))
    trainer.normalise_by(cuts[0][row] for row in rows)
    begin = 0.6 if trainer.frozen else 0.1
    for index, clips in enumerate(cuts if trainer.frozen else ()):
        own = part_of(part_of(progress, 0.1, 0.5), index / len(cuts), 1 / len(cuts))
        cuts[index] = work.array(CUTS[index], partial(trainer.inputs, clips, own))
    return rows, validate_paper(
        trainer, cuts, rows, data.truth, data.folds[rows], work, part_of(progress, begin, 1 - begin)
    )


def _each_cut(
    cell: Cell, data: _Data, read: Callable[..., tuple[NDArray, NDArray]], progress: Progress
) -> tuple[list[NDArray], Rows]:
    """What `read` gives for each cut, and the rows that are usable in all of them."""
    omissions, count = Omissions(), 1 + cell.hand_cut
    results = [
        read(
            examples,
            settings=data.settings,
            omissions=omissions,
            progress=part_of(progress, n / count, 1 / count),
        )
        for n, examples in enumerate(data.cuts[:count])
    ]
    if omissions.failures:
        # Going on would store figures from part of the corpus as finished.
        raise MouthGestError(f"{omissions.failures[0]} Mend or leave out that file; finished cells are kept.")
    usable = np.all([filled for _, filled in results], axis=0)
    require_enough(list(compress(data.cuts[0], usable)), omissions)
    if len(np.unique(data.folds[usable])) < 2:
        raise MouthGestError(
            "A face was found for only one fold's participants, so nothing can be validated."
        )
    return [values for values, _ in results], np.flatnonzero(usable)


def _read(file: Path, truth: Truth) -> tuple[CutResult, ...]:
    try:
        content = json.loads(file.read_text(encoding="utf-8"))
        if content["format_version"] > FORMAT_VERSION:
            raise MouthGestError(f"{file} was written by a newer elan-mouthgest. Update this program.")
        scored = truth.only(np.array(content["rows"]))
        return tuple(
            CutResult(scored.scores(np.array(ranked)), tuple(by_epoch))
            for ranked, by_epoch in zip(content["ranked"], content["accuracy_by_epoch"], strict=True)
        )
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise MouthGestError(f"{file} is damaged. Delete it to run that cell again.") from error


def _method(grid: Grid, data: _Data, with_hand_cut: bool, with_compact: bool) -> list[str]:
    examples, people = data.cuts[0], set(data.truth.people.tolist())
    division = (
        "keep participants apart" if grid.participants_apart else "mix participants, as a random split does"
    )
    counts, folds = Counter(each.label for each in examples), len(np.unique(data.folds))
    sentences = [
        f"{len(examples):,} spans of {len(people)} participants, in {folds} folds that {division}.",
        f"Classes: {describe_counts(counts, MAX_CLASSES)}.",
    ]
    if with_hand_cut and grid.hand_shift_ms:
        sentences.append(
            f"The hand cut is simulated: each span is moved {grid.hand_shift_ms} ms earlier or later."
        )
    elif with_hand_cut:
        same = sum(
            not each.sign or each.sign.start_ms + each.sign.end_ms == each.span.start_ms + each.span.end_ms
            for each in examples
        )
        sentences.append(
            f"The hand cut is the gloss that overlaps each span most. For {same:,} spans there is none, "
            "or its midpoint is the span's own."
        )
    if with_compact and (familiar := people & set(map(fold, read_card(data.settings.model).participants))):
        sentences.append(f"The model that compact starts from was trained on {', '.join(sorted(familiar))}.")
    return sentences
