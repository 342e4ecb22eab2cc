"""Dividing examples for cross-validation. A division gives each example the number of its fold."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def folds_by_signer(signers: Sequence[str] | NDArray, count: int) -> Rows:
    """Folds of similar size that keep each signer's examples together. Fewer signers give fewer folds."""
    _, owners, sizes = np.unique(signers, return_inverse=True, return_counts=True)
    fold_of_signer, filled = np.zeros(len(sizes), np.intp), np.zeros(count, int)
    for signer in np.argsort(-sizes, kind="stable"):
        fold_of_signer[signer] = filled.argmin()
        filled[fold_of_signer[signer]] += sizes[signer]
    return fold_of_signer[owners]


def mixed_folds(targets: Rows, count: int, seed: int = 0) -> Rows:
    """Folds that ignore who signs, with each class spread evenly over them."""
    order = np.lexsort((np.random.default_rng(seed).random(len(targets)), targets))
    return np.argsort(order) % count


def splits(folds: Rows) -> Iterator[tuple[Rows, Rows]]:
    """The rows to learn from and the rows to score, for each fold. A single fold gives nothing."""
    if len(numbers := np.unique(folds)) > 1:
        for number in numbers:
            yield np.flatnonzero(folds != number), np.flatnonzero(folds == number)


def balanced(targets: Rows, random: np.random.Generator) -> Rows:
    """Shuffled rows in which every class has the median number of examples, by repeating or omitting some."""
    members = [np.flatnonzero(targets == target) for target in np.unique(targets)]
    median = round(np.median([len(rows) for rows in members]))
    return random.permutation(
        np.concatenate([np.resize(random.permutation(rows), median) for rows in members])
    )
