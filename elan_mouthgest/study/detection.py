"""How well written suggestions pick out the gestures among labelled spans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE, OTHER, OUTCOMES
from elan_mouthgest.learning.metrics import Estimate, share
from elan_mouthgest.records import Suggestion

REAL_GESTURE_RATE = 0.1
"""The share of signs with a mouth gesture in transcripts of the Public DGS Corpus."""
CONFIDENT = 0.8


@dataclass(frozen=True)
class Judged:
    """A labelled span with the suggestion on it, if any; or a suggestion with the label under it."""

    signer: str
    truth: str
    suggestion: Suggestion | None

    @property
    def right(self) -> bool:
        return self.suggestion is not None and self.suggestion.label == self.truth

    @property
    def marked(self) -> bool:
        return self.suggestion is not None and self.suggestion.label not in OUTCOMES

    @property
    def confident(self) -> bool:
        return self.suggestion is not None and self.suggestion.score >= CONFIDENT


@dataclass(frozen=True)
class Detection:
    """`marked` is the share of each kind of span without a gesture that was given one."""

    suggestions: int
    unjudged_suggestions: int
    confident_suggestions: int
    gestures: int
    precision: Estimate
    precision_at_one_in_ten: Estimate
    confident_precision: Estimate
    confident_precision_at_one_in_ten: Estimate
    found: Estimate
    found_with_any_class: Estimate
    marked: dict[str, Estimate]


def detection(spans: Sequence[Judged], suggestions: Sequence[Judged], unjudged: int) -> Detection:
    """`suggestions` are those that lie on a labelled span; of the `unjudged` others nothing is known."""
    signers = [span.signer for span in spans]
    is_gesture = np.array([span.truth not in OUTCOMES for span in spans])
    marked = [span.marked for span in spans]

    def marked_among(*outcomes: str) -> Estimate:
        return share(marked, signers, [span.truth in outcomes for span in spans])

    # Weighted so that the labelled spans count as if one in ten were a gesture, which needs both kinds.
    weights = np.zeros(len(suggestions))
    if 0 < (rate := is_gesture.mean()) < 1:
        on_gesture = [judged.truth not in OUTCOMES for judged in suggestions]
        weights = np.where(on_gesture, REAL_GESTURE_RATE / rate, (1 - REAL_GESTURE_RATE) / (1 - rate))
    right, owners = [judged.right for judged in suggestions], [judged.signer for judged in suggestions]
    confident = np.array([judged.confident for judged in suggestions], bool)
    return Detection(
        suggestions=len(suggestions) + unjudged,
        unjudged_suggestions=unjudged,
        confident_suggestions=int(confident.sum()),
        gestures=int(is_gesture.sum()),
        precision=share(right, owners),
        precision_at_one_in_ten=share(right, owners, weights),
        confident_precision=share(right, owners, confident),
        confident_precision_at_one_in_ten=share(right, owners, weights * confident),
        found=share([span.right for span in spans], signers, is_gesture),
        found_with_any_class=share(marked, signers, is_gesture),
        marked={outcome: marked_among(outcome) for outcome in (NONE, MOUTHING, OTHER, HIDDEN)}
        | {f"{NONE}, {MOUTHING} or {OTHER}": marked_among(NONE, MOUTHING, OTHER)},
    )
