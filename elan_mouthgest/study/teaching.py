"""Training a model on a corpus's own labels."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from elan_mouthgest.corpus import Files
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.inventory import NONE, Inventory
from elan_mouthgest.learning.card import ModelCard, model_id, read_card
from elan_mouthgest.learning.classifier import with_head
from elan_mouthgest.learning.head import adapt
from elan_mouthgest.learning.metrics import Scores
from elan_mouthgest.learning.model import Model, choose_device, load_model, save_model
from elan_mouthgest.learning.paper import PaperNetwork
from elan_mouthgest.learning.paper_training import PaperTrainer
from elan_mouthgest.learning.recipe import Recipe
from elan_mouthgest.locations import DEFAULT_MODEL
from elan_mouthgest.records import Progress, no_progress, part_of
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.classes import describe_merges
from elan_mouthgest.study.examples import (
    Example,
    clips_of,
    features_of,
    in_classes,
    read_examples,
    require_enough,
)
from elan_mouthgest.study.labels import Omissions, Source
from elan_mouthgest.study.validation import (
    Truth,
    start_from,
    untaught_logits,
    validate_compact,
    validate_paper,
)
from elan_mouthgest.study.work import Work, fingerprint
from elan_mouthgest.text import fold

FOLDS = 5


@dataclass(frozen=True)
class Check:
    """One cross-validation. With `signers_apart` it speaks for new signers, else for the labelled ones."""

    signers_apart: bool
    folds: int
    scores: Scores


@dataclass(frozen=True)
class TrainingReport:
    """`before` is how the starting model does on the same spans. `remarks` are sentences for the user."""

    output: Path
    network: str
    starting_model: str
    signers: int
    label_counts: dict[str, int]
    before: Scores
    checks: tuple[Check, ...]
    remarks: tuple[str, ...]
    omissions: Omissions


@dataclass(frozen=True, eq=False)
class _Lesson:
    """The examples in which the starting model found a face, with its features for them."""

    examples: list[Example]
    features: NDArray
    inventory: Inventory
    truth: Truth
    base: Model


def train(
    files: Files,
    output: Path | str,
    settings: Settings | None = None,
    label_tier: str | None = None,
    network: Literal["compact", "paper"] = "compact",
    annotator: str | None = None,
    progress: Progress = no_progress,
    inventory: Path | None = None,
    min_count: int | None = None,
    folds: int = FOLDS,
    recipe: Recipe | None = None,
) -> TrainingReport:
    """Write a model to `output`. `compact` starts from `settings.model`; `recipe` is for `paper`.

    With `folds=0` there is no cross-validation.
    """
    output, settings, omissions = Path(output), settings or Settings(), Omissions()
    _check_request(output, network, folds, recipe)
    base = load_model(settings.model, settings.device)
    base_name = model_id(settings.model)
    trainer = PaperTrainer(recipe or Recipe(), choose_device(settings.device)) if network == "paper" else None
    share = 0.05 if trainer else 0.8
    reading, learning = part_of(progress, 0, share), part_of(progress, share, 1 - share)

    examples = read_examples(
        files, settings, Source(label_tier, annotator), omissions, part_of(reading, 0, 0.1)
    )
    values = {example.label for example in examples}
    examples, classes = in_classes(
        examples, inventory, min_count, None if trainer else base.card.inventory, omissions
    )
    features, usable = features_of(examples, base, settings, omissions, part_of(reading, 0.1, 0.9))
    examples = list(compress(examples, usable))
    require_enough(examples, omissions)
    lesson = _Lesson(examples, features[usable], classes, Truth.of(examples, classes.labels), base)

    if trainer:
        work = Work(
            output.with_name(f"{output.name}.unfinished"),
            fingerprint(examples, trainer.recipe, classes, folds),
        )
        try:
            model, checks, usable = _train_paper(lesson, trainer, folds, work, settings, omissions, learning)
        except OSError as error:
            raise MouthGestError(f"{work.folder} cannot be written: {error.strerror}.") from error
        remarks: list[str] = []
    else:
        model, checks, remarks = _train_compact(lesson, base_name, folds, learning)
        usable = np.ones(len(examples), bool)
    save_model(Model(model.card.model_copy(update={"name": output.stem}), model.network), output)
    if trainer:
        work.remove(others_too=True)

    truth = lesson.truth.only(usable)
    start = start_from(base, classes, truth)
    before = truth.scores(truth.ranked(untaught_logits(start, lesson.features[usable])))
    if checks and all((check.scores.accuracy.value or 0) < (before.accuracy.value or 0) for check in checks):
        remarks.append(f"In cross-validation {base_name} does better than the new model. Prefer it for now.")
    return TrainingReport(
        output=output,
        network=model.card.network,
        starting_model=base_name,
        signers=len(set(truth.people)),
        label_counts=_counts(truth),
        before=before,
        checks=tuple(checks),
        remarks=(
            *describe_merges(values, classes),
            *remarks,
            *_remarks(truth, start.sources, base.card, learned_from_base=not trainer),
        ),
        omissions=omissions,
    )


def _check_request(output: Path, network: str, folds: int, recipe: Recipe | None) -> None:
    """Before the long work."""
    if network not in ("compact", "paper"):
        raise UsageError(f'There is no network "{network}". Choose compact or paper.')
    if recipe and network != "paper":
        raise UsageError(f"These options need --network paper: {', '.join(sorted(recipe.model_fields_set))}.")
    if folds == 1 or folds < 0:
        raise UsageError("Cross-validation needs at least 2 folds. Use --folds 0 to go without.")
    if output.resolve() == DEFAULT_MODEL.resolve():
        raise UsageError(f"{output} is the program's own model. Choose another name with --output.")
    if output.exists():
        try:
            read_card(output)
        except UsageError as error:
            raise UsageError(
                f"{output} exists and is not a model, so it is not replaced. Choose another name."
            ) from error
    try:
        tempfile.TemporaryFile(dir=output.parent).close()
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}.") from error


def _train_compact(
    lesson: _Lesson, base_name: str, fold_count: int, progress: Progress
) -> tuple[Model, list[Check], list[str]]:
    truth, card = lesson.truth, lesson.base.card
    start = start_from(lesson.base, lesson.inventory, truth)
    checks = []
    for step, apart in enumerate((True, False) if fold_count else ()):
        if (count := len(np.unique(folds := truth.folds(fold_count, apart)))) > 1:
            own = part_of(progress, 0.45 * step, 0.45)
            logits = validate_compact(start, [lesson.features], truth, folds, own)[0]
            checks.append(Check(apart, count, truth.scores(truth.ranked(logits))))
    head, penalty = adapt(start, lesson.features, truth.targets, truth.people, truth.ruled_out)
    fields = _provenance(lesson.inventory, truth)
    fields["training_data"] += f" Adapted from {base_name}: {card.training_data}"
    fields["participants"] = tuple(sorted({*fields["participants"], *map(fold, card.participants)}))
    model = with_head(lesson.base, head, card.model_copy(update=fields))
    unchanged = "Validation found no gain in departing from the starting model. More labels may change that."
    return model, checks, [] if np.isfinite(penalty) else [unchanged]


def _train_paper(
    lesson: _Lesson,
    trainer: PaperTrainer,
    fold_count: int,
    work: Work,
    settings: Settings,
    omissions: Omissions,
    progress: Progress,
) -> tuple[Model, list[Check], NDArray[np.bool_]]:
    recipe, truth = trainer.recipe, lesson.truth
    clips, usable = clips_of(lesson.examples, recipe.clip, settings, omissions, part_of(progress, 0, 0.1))
    require_enough(list(compress(lesson.examples, usable)), omissions)
    rows, scored = np.flatnonzero(usable), truth.only(usable)
    work = Work(work.folder, fingerprint(lesson.examples, recipe, work.key, rows.tolist()))
    trainer.normalise_by(clips[row] for row in rows)
    inputs, begin = clips, 0.1
    if recipe.freeze_trunk:
        inputs, begin = work.array("trunk", lambda: trainer.inputs(clips, part_of(progress, 0.1, 0.3))), 0.4
    apart = len(set(scored.people)) > 1
    folds = truth.folds(fold_count, apart)[rows] if fold_count else rows[:0]
    count, checks = len(np.unique(folds)), []
    last = begin + (1 - begin) * count / (count + 1)
    if count > 1:
        logits = validate_paper(
            trainer, [inputs], rows, truth, folds, work, part_of(progress, begin, last - begin)
        )
        checks.append(Check(apart, count, scored.scores(scored.ranked(logits[-1, 0]))))
    state = work.path("final.safetensors")
    trained, _ = trainer.train(
        inputs, truth.targets, len(truth.labels), rows, (), state, part_of(progress, last, 1 - last)
    )
    network = cast(PaperNetwork, trained)
    fields = _provenance(lesson.inventory, scored)
    origin = recipe.start.name if isinstance(recipe.start, Path) else recipe.start
    frozen = ", trunk frozen" if recipe.freeze_trunk else ""
    fields["training_data"] += f" From {origin}{frozen}, {recipe.epochs} epochs at the rate {recipe.rate:g}."
    card = ModelCard(name="paper", network="paper", clip=recipe.clip, **fields)
    return Model(card, network), checks, usable


def _counts(truth: Truth) -> dict[str, int]:
    counts = Counter(truth.targets.tolist())
    return {label: counts[index] for index, label in enumerate(truth.labels)}


def _provenance(inventory: Inventory, truth: Truth) -> dict[str, Any]:
    people = sorted(set(truth.people.tolist()))
    return {
        "inventory": inventory,
        "labels": truth.labels,
        "participants": tuple(people),
        "label_counts": _counts(truth),
        "training_data": f"{len(truth.targets)} labelled spans; signers: {len(people)}.",
    }


def _remarks(truth: Truth, sources: NDArray, base: ModelCard, learned_from_base: bool) -> Sequence[str]:
    counts, people, remarks = _counts(truth), set(truth.people.tolist()), []
    if len(people) == 1:
        remarks.append("All labels are of one signer, so these figures say nothing about other signers.")
    if familiar := sorted(people & set(map(fold, base.participants))):
        whose = "these figures" if learned_from_base else "its figures"
        remarks.append(f"The starting model was trained on {', '.join(familiar)}, so {whose} are too high.")
    if new := [
        label for label, old in zip(truth.labels, sources, strict=True) if counts[label] and not old.any()
    ]:
        remarks.append(f"The starting model does not know, and so gets wrong: {', '.join(new)}.")
    if learned_from_base and (absent := [label for label, count in counts.items() if not count]):
        remarks.append(f"Without examples, and kept as the starting model knows them: {', '.join(absent)}.")
    if unasked := list(compress(truth.labels, truth.unasked)):
        remarks.append(f"These figures rule out the answers that no label gives: {', '.join(unasked)}.")
    if not learned_from_base and not counts[NONE]:
        remarks.append(
            f'No span is labelled "{NONE}", so the model cannot say no. Use it with --spans mouth.'
        )
    return remarks
