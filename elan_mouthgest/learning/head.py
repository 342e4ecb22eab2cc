"""Adapting a model's linear classifier to new examples, as far as validation supports it.

The new classifier is the old one plus a correction, which a penalty keeps small.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from elan_mouthgest.learning.folds import Rows, folds_by_signer, mixed_folds, splits

NEVER = -1e4
"""The logit of a class that is neither known nor taught."""
PENALTIES = (np.inf, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01)
"""From keeping the old classifier to trusting the examples."""
_FOLDS = 4
_DIRECTIONS = 96
_WHITENING = 0.25
_HALF_TRUST = 2
"""A known class with this many examples may change half as freely as a common one."""
_BIAS_SCALE = 0.3
_MAX_STEPS = 60


@dataclass(frozen=True, eq=False)
class Head:
    """`weights` has a row for each class."""

    weights: NDArray
    bias: NDArray

    def logits(self, features: NDArray) -> NDArray:
        return features @ self.weights.T + self.bias


@dataclass(frozen=True, eq=False)
class Start:
    """The old classifier and how the new classes relate to it.

    `sources[new, old]` is true where a new class is, or takes in, an old one.
    """

    head: Head
    sources: NDArray[np.bool_]


def adapt(
    start: Start,
    features: NDArray,
    targets: Rows,
    signers: Sequence[str] | NDArray,
    ruled_out: NDArray[np.bool_] | None = None,
) -> tuple[Head, float]:
    """The adapted classifier, and the penalty that did best on both familiar and unfamiliar signers.

    `ruled_out[example, class]` is true where an example was picked for not being of that class, so that
    it says nothing about how common the class is.
    """
    handicap = 0 if ruled_out is None else NEVER * ruled_out
    centre, projection = features.mean(axis=0), _projection(start.head, features)
    reduced = np.c_[(features - centre) @ projection, np.full(len(features), _BIAS_SCALE)].astype(np.float32)
    errors = np.zeros(len(PENALTIES))
    for folds in (mixed_folds(targets, _FOLDS), folds_by_signer(signers, _FOLDS)):
        for taught, scored in splits(folds):
            first = _first_guess(start, features[taught], targets[taught])
            logits = first.logits(features) + _absent(start, targets) + handicap
            truth = np.eye(len(start.sources))[targets[scored]]
            for index, change in enumerate(
                _corrections(start, reduced[taught], logits[taught], targets[taught])
            ):
                # Squared error, since one confident mistake would dominate a mean of logarithms.
                errors[index] += np.square(
                    softmax(logits[scored] + reduced[scored] @ change, 1) - truth
                ).sum()
    best = int(errors.argmin())
    first = _first_guess(start, features, targets)
    corrections = _corrections(start, reduced, first.logits(features) + handicap, targets)
    change = next(islice(corrections, best, None))
    weights = (projection @ change[:-1]).T
    bias = _BIAS_SCALE * change[-1] - weights @ centre
    return Head(first.weights + weights, first.bias + bias), PENALTIES[best]


def _absent(start: Start, targets: Rows) -> NDArray:
    """Takes the classes without examples out of the contest, so that nothing is learned against them.

    Not so for the examples of a new class, which has to win its ground from the old ones.
    """
    is_absent = np.bincount(targets, minlength=len(start.sources)) == 0
    return NEVER * np.outer(start.sources[targets].any(axis=1), is_absent)


def _projection(head: Head, features: NDArray) -> NDArray:
    """A correction uses, with equal weight, what varies in the examples and what the old classifier reads."""
    contrasts = (head.weights - head.weights.mean(axis=0)).T
    return np.c_[_directions(features), contrasts @ _directions(features @ contrasts)] / np.sqrt(2)


def _directions(features: NDArray) -> NDArray:
    """The examples' main directions, scaled so that a penalty means the same for any network."""
    variances, axes = np.linalg.eigh(np.cov(features, rowvar=False, bias=True))
    count = min(_DIRECTIONS, len(features))
    variances, axes = variances[-count:].clip(min=0), axes[:, -count:]
    scales = (variances + 0.1 * variances.mean() + 1e-12) ** -_WHITENING
    return axes * scales / np.sqrt((variances * scales**2).sum() + 1e-12)


def _first_guess(start: Start, features: NDArray, targets: Rows) -> Head:
    """Each new class as a blend of old ones: its sources, or else those that its examples are taken for."""
    taken_for = np.eye(len(start.sources))[targets].T @ softmax(start.head.logits(features), 1)
    blend = np.where(start.sources.any(axis=1, keepdims=True), start.sources * (taken_for + 1), taken_for**2)
    totals = blend.sum(axis=1)
    blend /= np.where(totals > 0, totals, 1)[:, None]
    return Head(blend @ start.head.weights, np.where(totals > 0, blend @ start.head.bias, NEVER))


def _corrections(start: Start, reduced: NDArray, logits: NDArray, targets: Rows) -> Iterator[NDArray]:
    """The best correction under each of the penalties, each search starting from the one before."""
    truth = np.eye(len(start.sources), dtype=np.float32)[targets]
    counts, logits = truth.sum(axis=0), (logits + _absent(start, targets)).astype(np.float32)
    freedom = np.where(start.sources.any(axis=1), counts / (counts + _HALF_TRUST), counts > 0)
    # A class without examples is not corrected, and the others' corrections sum to zero. Otherwise they
    # could all rise together, which would silence it just the same.
    spread = (np.diag(freedom) - np.outer(freedom, freedom) / freedom.sum()).astype(np.float32)
    shape = (reduced.shape[1], len(spread))

    def loss(flat: NDArray, penalty: float) -> tuple[float, NDArray]:
        logs = log_softmax(logits + reduced @ (flat.reshape(shape).astype(np.float32) @ spread), 1)
        gradient = reduced.T @ (np.exp(logs) - truth) @ spread
        return penalty * flat @ flat / 2 - (logs * truth).sum(dtype=float), penalty * flat + gradient.ravel()

    flat = np.zeros(shape).ravel()
    for penalty in PENALTIES:
        if np.isfinite(penalty):
            options = {"maxiter": _MAX_STEPS, "ftol": 1e-4}
            flat = minimize(loss, flat, (penalty,), "L-BFGS-B", jac=True, options=options).x
        yield flat.reshape(shape) @ spread
