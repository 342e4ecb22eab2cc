"""Cross-validation of either network. Every example's logits come from a model that has not seen it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from elan_mouthgest.inventory import MOUTHING, NONE, OUTCOMES, GestureClass, Inventory
from elan_mouthgest.learning.classifier import head_of
from elan_mouthgest.learning.folds import Rows, folds_by_signer, mixed_folds, splits
from elan_mouthgest.learning.head import NEVER, Start, adapt
from elan_mouthgest.learning.metrics import Scores, score
from elan_mouthgest.learning.model import Model
from elan_mouthgest.learning.paper_training import PaperTrainer
from elan_mouthgest.records import Progress, no_progress, part_of
from elan_mouthgest.study.classes import known_labels
from elan_mouthgest.study.examples import Example
from elan_mouthgest.study.work import Work


@dataclass(frozen=True, eq=False)
class Truth:
    """The examples' labels as indices into `labels`, who signed each, and which are `Example.is_marked`."""

    labels: tuple[str, ...]
    targets: Rows
    people: NDArray[np.str_]
    marked: NDArray[np.bool_]

    @classmethod
    def of(cls, examples: Sequence[Example], labels: tuple[str, ...]) -> "Truth":
        targets = np.array([labels.index(example.label) for example in examples], np.int64)
        people = np.array([example.person for example in examples])
        return cls(labels, targets, people, np.array([example.is_marked for example in examples], bool))

    def only(self, rows: NDArray) -> "Truth":
        return Truth(self.labels, self.targets[rows], self.people[rows], self.marked[rows])

    @property
    def ruled_out(self) -> NDArray[np.bool_]:
        """Reviewing marked gestures must not teach that most signs have a gesture."""
        is_no_gesture = np.isin(self.labels, [NONE, MOUTHING])
        return np.outer(self.marked & ~is_no_gesture[self.targets], is_no_gesture)

    @property
    def unasked(self) -> NDArray[np.bool_]:
        """Outcomes that no label names. A tier of gestures alone is not marked down for lacking `none`."""
        counts = np.bincount(self.targets, minlength=len(self.labels))
        return (counts == 0) & np.isin(self.labels, list(OUTCOMES))

    def folds(self, count: int, apart: bool) -> Rows:
        return folds_by_signer(self.people, count) if apart else mixed_folds(self.targets, count)

    def ranked(self, logits: NDArray) -> Rows:
        """Along the last axis, the three likeliest labels."""
        return np.argsort(-np.where(self.unasked, -np.inf, logits), axis=-1, kind="stable")[..., :3]

    def scores(self, ranked: Rows) -> Scores:
        names = np.array(self.labels)
        return score(names[self.targets].tolist(), names[ranked].tolist(), self.people.tolist(), self.labels)


def start_from(model: Model, inventory: Inventory, truth: Truth) -> Start:
    classes = {gesture.name: gesture for gesture in inventory.classes}
    sources = [
        known_labels(classes.get(label, GestureClass(name=label)), model.card.inventory)
        for label in truth.labels
    ]
    head = head_of(model)
    # A label that the model was never taught is nothing to start from.
    named = np.array([np.isin(model.card.labels, list(each)) for each in sources]) & (head.bias > NEVER / 2)
    return Start(head, named)


def untaught_logits(start: Start, features: NDArray) -> NDArray:
    """What the starting model says, under the new classes' names. A merged class adds up its sources."""
    logits = start.head.logits(features)
    columns = [
        logsumexp(logits[:, old], axis=1) if old.any() else np.full(len(logits), NEVER)
        for old in start.sources
    ]
    return np.stack(columns, axis=1)


def validate_compact(
    start: Start, cuts: Sequence[NDArray], truth: Truth, folds: Rows, progress: Progress = no_progress
) -> NDArray:
    """Logits of shape (cuts, examples, labels). Only the first cut is learned from."""
    logits = np.zeros((len(cuts), len(folds), len(truth.labels)), np.float32)
    divisions = list(splits(folds))
    for done, (taught, scored) in enumerate(divisions):
        progress(done / len(divisions))
        known = truth.only(taught)
        head, _ = adapt(start, cuts[0][taught], known.targets, known.people, known.ruled_out)
        logits[:, scored] = [head.logits(features[scored]) for features in cuts]
    return logits


def validate_paper(
    trainer: PaperTrainer,
    cuts: Sequence[NDArray],
    rows: Rows,
    truth: Truth,
    folds: Rows,
    work: Work,
    progress: Progress = no_progress,
) -> NDArray:
    """Logits of shape (epochs, cuts, rows, labels). `rows` are the usable ones; `folds` divides those."""
    logits = np.zeros((trainer.recipe.epochs, len(cuts), len(rows), len(truth.labels)), np.float32)
    divisions = list(splits(folds))

    def run(number: int, taught: Rows, scored: Rows) -> NDArray:
        state = work.path(f"fold{number}.safetensors")
        own = part_of(progress, number / len(divisions), 1 / len(divisions))
        watched = tuple(inputs[rows[scored]] for inputs in cuts)
        _, history = trainer.train(
            cuts[0], truth.targets, len(truth.labels), rows[taught], watched, state, own
        )
        return history

    for number, (taught, scored) in enumerate(divisions):
        history = work.array(f"fold{number}", partial(run, number, taught, scored))
        work.path(f"fold{number}.safetensors").unlink(missing_ok=True)
        logits[:, :, scored] = history.reshape(len(history), len(cuts), len(scored), -1)
    return logits
