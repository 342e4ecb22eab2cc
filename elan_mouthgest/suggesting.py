"""From probabilities to the annotations that are worth a person's time."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE, OTHER, OUTCOMES
from elan_mouthgest.records import Prediction, Ranking, Span, Suggestion

_MAX_PAUSE_MS = 320
"""Signs further apart than this are not neighbours."""
_HELD = 0.5
"""A gesture goes on while it keeps this share of the probability that it needed, or had at its peak."""
_MIN_SCAN_MS = 160
_BLUR_MS = 80
"""A clip sees a gesture this much before its middle frame does."""


def ranked(labels: Sequence[str], probabilities: Sequence[float] | np.ndarray) -> Ranking:
    return tuple(sorted(zip(labels, map(float, probabilities), strict=True), key=lambda pair: -pair[1]))


def given_a_mark(ranking: Ranking, mark_odds: float) -> Ranking:
    """The ranking for a span that a person has marked as a gesture, which rules out rest and mouthing."""
    weights = {
        label: (score + 1e-12) * (mark_odds if label in (OTHER, HIDDEN) else 1)
        for label, score in ranking
        if label not in (NONE, MOUTHING)
    }
    return ranked(list(weights), np.array(list(weights.values())) / sum(weights.values()))


def suggestion_for(prediction: Prediction, threshold: float, mark_odds: float) -> Suggestion | None:
    """A marked span always gets its best class; any other only a gesture that reaches the threshold."""
    span, ranking = prediction.span, prediction.ranking
    if not ranking:
        return None
    if span.kind == "mouth":
        return Suggestion(span.start_ms, span.end_ms, given_a_mark(ranking, mark_odds))
    best = next(pair for pair in ranking if pair[0] not in OUTCOMES)
    if best[1] < threshold:
        return None
    return Suggestion(span.start_ms, span.end_ms, _led_by(best[0], ranking))


def pauses(spans: Sequence[Span]) -> dict[int, Span]:
    """By the index of each sign that closely follows another, the time between the two."""
    return {
        index: Span(min(before.end_ms, after.start_ms), after.start_ms)
        for index, (before, after) in enumerate(pairwise(spans), 1)
        if before.kind == after.kind == "hand" and after.start_ms - before.end_ms <= _MAX_PAUSE_MS
    }


def joined(
    each: Sequence[Suggestion | None], between: dict[int, Prediction], threshold: float
) -> list[Suggestion]:
    """The spans' suggestions, as one where signs show a gesture that is held in the `pauses` between them."""
    runs: list[list[Suggestion]] = []
    for index, (before, one) in enumerate(pairwise([None, *each])):
        if one is None:
            continue
        in_pause = dict(between[index].ranking) if index in between else {}
        if before and before.label == one.label and in_pause.get(one.label, -1) >= _HELD * threshold:
            runs[-1].append(one)
        else:
            runs.append([one])
    return [_merged(run) for run in runs]


def scanned(
    windows: Sequence[Span], probabilities: np.ndarray, labels: Sequence[str], threshold: float
) -> list[Suggestion]:
    """The gestures in a row of adjoining windows. A window without a face has probabilities of zero."""
    of_gestures = probabilities * [label not in OUTCOMES for label in labels]
    best, scores = of_gestures.argmax(axis=1), of_gestures.max(axis=1)
    leader = np.where((scores >= _HELD * threshold) & (scores > 0), best, -1)
    suggestions = []
    for label, members in groupby(range(len(windows)), key=leader.__getitem__):
        run = np.array(list(members))
        peak = run[scores[run].argmax()]
        if label < 0 or scores[peak] < threshold:
            continue
        strong = run[scores[run] >= _HELD * scores[peak]]
        start_ms, end_ms = windows[strong[0]].start_ms, windows[strong[-1]].end_ms
        if end_ms - start_ms >= _MIN_SCAN_MS:
            ranking = _led_by(labels[label], ranked(labels, probabilities[peak]))
            trim = min(_BLUR_MS, max(0, end_ms - start_ms - _MIN_SCAN_MS - _BLUR_MS) // 2)
            suggestions.append(Suggestion(start_ms + trim, end_ms - trim, ranking))
    return suggestions


def _led_by(label: str, ranking: Ranking) -> Ranking:
    return tuple(sorted(ranking, key=lambda pair: pair[0] != label))


def _merged(run: list[Suggestion]) -> Suggestion:
    labels = [label for label, _ in run[0].ranking]
    mean = np.mean([[dict(sign.ranking)[label] for label in labels] for sign in run], axis=0)
    return Suggestion(run[0].start_ms, run[-1].end_ms, _led_by(run[0].label, ranked(labels, mean)))
