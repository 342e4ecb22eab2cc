"""How well one set of labels matches another, with intervals from resampling signers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLINGS = 2000
ENOUGH_EXAMPLES = 5
"""A class with fewer is left out of `common_class_accuracy`, where one span would sway the mean."""


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. There is no figure without cases, and no interval from one signer."""

    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class ClassScores:
    label: str
    examples: int
    predicted: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Scores:
    """`confusion` has true labels as rows and given ones as columns, in the order of `classes`."""

    spans: int
    signers: int
    accuracy: Estimate
    balanced_accuracy: Estimate
    common_class_accuracy: Estimate
    top_three_accuracy: Estimate
    kappa: Estimate
    majority_label: str
    majority_baseline: Estimate
    classes: tuple[ClassScores, ...]
    confusion: tuple[tuple[int, ...], ...]


def score(
    truths: Sequence[str],
    rankings: Sequence[Sequence[str]],
    signers: Sequence[str],
    order: Sequence[str] = (),
) -> Scores:
    """Score at least one ranking, likeliest label first. `order` is that of the classes in the result."""
    given = [ranking[0] for ranking in rankings]
    seen = {*truths, *given}
    labels = [label for label in dict.fromkeys([*order, *sorted(seen)]) if label in seen]
    position = {label: index for index, label in enumerate(labels)}
    rows, columns = (np.array([position[label] for label in side]) for side in (truths, given))
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (rows, columns), 1)

    right = rows == columns
    one_hot = np.eye(len(labels), dtype=bool)
    tallies = np.stack([one_hot[rows], one_hot[columns], one_hot[rows] & right[:, None]], axis=1)
    examples, predicted, hits = tallies.sum(axis=0)
    among_three = [truth in ranking[:3] for truth, ranking in zip(truths, rankings, strict=True)]
    ranked = any(len(ranking) > 1 for ranking in rankings)
    return Scores(
        spans=len(truths),
        signers=len(set(signers)),
        accuracy=share(right, signers),
        balanced_accuracy=estimate(tallies, signers, _mean_recall),
        common_class_accuracy=estimate(tallies * (examples >= ENOUGH_EXAMPLES), signers, _mean_recall),
        top_three_accuracy=share(among_three, signers) if ranked else Estimate(None),
        kappa=estimate(tallies, signers, _kappa),
        majority_label=labels[examples.argmax()],
        majority_baseline=share(rows == examples.argmax(), signers),
        classes=tuple(
            ClassScores(label, count, times, hit / times if times else None, hit / count if count else None)
            for label, count, times, hit in zip(
                labels, examples.tolist(), predicted.tolist(), hits.tolist(), strict=True
            )
        ),
        confusion=tuple(map(tuple, confusion.tolist())),
    )


def share(hits: ArrayLike, signers: Sequence[str], among: ArrayLike = 1) -> Estimate:
    """The share of cases that are hits. `among` selects the cases that count, or weighs them."""
    weights = np.broadcast_to(np.asarray(among, float), len(signers))
    tallies = np.stack([np.asarray(hits, float) * weights, weights], axis=1)
    return estimate(tallies, signers, lambda sums: sums[:, 0] / sums[:, 1])


def estimate(tallies: NDArray, signers: Sequence[str], figure: Callable[[NDArray], NDArray]) -> Estimate:
    """A `figure` of the sum of the cases' tallies. It is called with one such sum per row.

    One signer's spans resemble each other, so it is signers that are drawn with replacement.
    """
    if not len(signers):
        return Estimate(None)
    names, owners = np.unique(signers, return_inverse=True)
    sums = np.zeros((len(names), *tallies.shape[1:]))
    np.add.at(sums, owners, tallies)
    draws = np.random.default_rng(0).multinomial(len(names), [1 / len(names)] * len(names), RESAMPLINGS)
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(figure(sums.sum(axis=0)[None])[0])
        resampled = figure(np.tensordot(draws, sums, axes=1))
    if not np.isfinite(value):
        return Estimate(None)
    if np.count_nonzero(sums.reshape(len(names), -1).any(axis=1)) < 2:
        return Estimate(value)
    low, high = np.percentile(resampled[np.isfinite(resampled)], [2.5, 97.5]).tolist()
    return Estimate(value, low, high)


def _mean_recall(sums: NDArray) -> NDArray:
    examples, _, hits = sums.swapaxes(0, 1)
    return np.nansum(hits / examples, axis=1) / np.count_nonzero(examples, axis=1)


def _kappa(sums: NDArray) -> NDArray:
    examples, predicted, hits = sums.swapaxes(0, 1)
    total = examples.sum(axis=1)
    by_chance = (examples * predicted).sum(axis=1) / total**2
    return (hits.sum(axis=1) / total - by_chance) / (1 - by_chance)
