"""How far two annotators agree, in the two ways of Brumm & Grigat 2020, section 2."""

from dataclasses import dataclass
from pathlib import Path

from elan_mouthgest import corpus
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import default_inventory, read_inventory
from elan_mouthgest.learning.metrics import Estimate, Scores, score, share
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.classes import inventory_of
from elan_mouthgest.study.labels import (
    Files,
    Label,
    LabelledSigner,
    Omissions,
    Source,
    labelled_signers,
    reviewed_labels,
    tier_labels,
)
from elan_mouthgest.text import fold


@dataclass(frozen=True)
class Agreement:
    """`scores` covers every pair of annotations, with the first annotator's as the rows."""

    scores: Scores
    both_in_classes: Estimate
    both_in_classes_spans: int
    first_in_classes: Estimate
    first_in_classes_spans: int
    only_first: int
    only_second: int
    omissions: Omissions


def compare_annotators(
    files: Files,
    against: str,
    settings: Settings | None = None,
    label_tier: str | None = None,
    annotator: str | None = None,
    inventory: Path | None = None,
) -> Agreement:
    """Compare the labels with those of `against`, which is a tier or a reviewer's name. No video is read."""
    omissions = Omissions()
    given = read_inventory(inventory) if inventory else None
    pairs: list[tuple[str, str, str]] = []
    first_count = second_count = 0
    for entry in labelled_signers(files, settings or Settings(), Source(label_tier, annotator), omissions):
        with omissions.surviving():
            others = _second_labels(entry, against, omissions)
            pairs += [(one.value, other.value, entry.person) for one, other in _paired(entry.labels, others)]
            first_count, second_count = first_count + len(entry.labels), second_count + len(others)
    if not second_count:
        advice = (
            omissions.failures[0]
            if omissions.failures
            else "Give a tier's or a reviewer's name to --against."
        )
        raise MouthGestError(f'No labelled signer also has labels under "{against}". {advice}')
    if not pairs:
        raise MouthGestError(f'No annotation under "{against}" lies on one of the first annotator\'s.')

    values = [value for pair in pairs for value in pair[:2]]
    default = default_inventory()
    scheme = given or inventory_of(values, default)
    # The paper's figures are about values outside its ten classes, so these do not become classes here.
    classes = set(
        default.gestures if not given and set(default.gestures) <= set(scheme.gestures) else scheme.gestures
    )
    first, second = ([scheme.label_of(pair[side]) or fold(pair[side]) for pair in pairs] for side in (0, 1))
    people = [pair[2] for pair in pairs]
    same = [one == other for one, other in zip(first, second, strict=True)]
    first_in = [label in classes for label in first]
    both_in = [inside and label in classes for inside, label in zip(first_in, second, strict=True)]
    return Agreement(
        scores=score(first, [[label] for label in second], people, scheme.labels),
        both_in_classes=share(same, people, both_in),
        both_in_classes_spans=sum(both_in),
        first_in_classes=share(same, people, first_in),
        first_in_classes_spans=sum(first_in),
        only_first=first_count - len(pairs),
        only_second=second_count - len(pairs),
        omissions=omissions,
    )


def _second_labels(entry: LabelledSigner, against: str, omissions: Omissions) -> list[Label]:
    document, signer = entry.document, entry.signer
    if fold(against) in map(fold, corpus.annotators(document, signer)):
        return reviewed_labels(document, signer, against, omissions)
    tier = corpus.label_tier(document, signer, against)
    return tier_labels(document, tier, omissions) if tier else []


def _paired(first: list[Label], second: list[Label]) -> list[tuple[Label, Label]]:
    """Annotations that are each other's best match, so that none is counted twice."""
    firsts, seconds = corpus.Intervals(first), corpus.Intervals(second)
    matches = ((one, seconds.match(one)) for one in first)
    return [(one, other) for one, other in matches if other and firsts.match(other) is one]
