"""The suggestion and score tiers, and telling our own annotations from what a person made of them."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.decisions import Decision
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals, Timed, overlap_ms
from elan_mouthgest.corpus.ledger import Entry, Written
from elan_mouthgest.corpus.ownership import (
    AUTO,
    SCORE,
    claim_entry,
    ensure_tier,
    find_entry,
    own_tier,
    tier_name,
)
from elan_mouthgest.corpus.times import Annotation
from elan_mouthgest.corpus.vocabularies import declare_classes
from elan_mouthgest.inventory import NONE, Inventory
from elan_mouthgest.locations import APP_NAME
from elan_mouthgest.records import Ranking, Signer, Suggestion

_RUNNERS_UP = 3


@dataclass(frozen=True)
class _State:
    """The suggestion tier compared with the record. Times and values are compared, since ids may change."""

    intact: list[tuple[Annotation, Written]]
    by_hand: list[Annotation]
    overruled: list[Written]
    scores: dict[str, Annotation]


def write_suggestions(
    document: Document,
    signer: Signer,
    suggestions: Sequence[Suggestion],
    inventory: Inventory,
    model: str,
    fingerprint: str,
    complete: bool = True,
    settings: Mapping[str, object] | None = None,
) -> int:
    """Replace the suggestions that nobody touched, and return how many `read_suggestions` will give.

    A run that is not `complete` leaves no fingerprint, so the next one does not skip the signer.
    """
    entry = claim_entry(document, signer)
    if not own_tier(document, entry.auto_tier):
        entry.suggestions = []  # Deleting the whole tier asks for a fresh start.
    declare_classes(document, inventory, (each.label for each in suggestions))
    auto = entry.auto_tier = ensure_tier(
        document, entry.auto_tier, tier_name(AUTO, signer.tag), signer, APP_NAME
    )
    entry.score_tier = ensure_tier(
        document, entry.score_tier, tier_name(SCORE, signer.tag), signer, APP_NAME, auto
    )
    state = _state(document, entry)
    in_use = editing.built_upon(document, auto, entry.score_tier)
    replaceable, kept = {}, list(state.overruled)
    for annotation, written in state.intact:
        score = state.scores.get(annotation.id)
        if annotation.id in in_use or (score and _checksum(score.value) != written.detail_checksum):
            kept.append(written)
        else:
            replaceable[written._replace(model="")] = annotation
    wanted = _fitted(suggestions, Intervals[Timed]([*kept, *state.by_hand]))
    same = {each for each, old in replaceable.items() if each in wanted and old.id in state.scores}
    stale = [old for each, old in replaceable.items() if each not in same]
    editing.remove(document, stale + [state.scores[old.id] for old in stale if old.id in state.scores])
    new = [each for each in wanted if each not in same]
    ids = editing.add_aligned(document, auto, [each[:3] for each in new])
    editing.add_children(
        document, entry.score_tier, {id_: wanted[each] for id_, each in zip(ids, new, strict=True)}
    )
    entry.suggestions = sorted([*(each._replace(model=each.model or entry.model) for each in kept), *wanted])
    entry.model, entry.fingerprint = model, fingerprint if complete else None
    entry.settings = {key: str(value) for key, value in (settings or {}).items()}
    document.ledger.inventory = inventory
    return len(state.intact) - len(stale) + len(new)


def recorded_fingerprint(document: Document, signer: Signer) -> str | None:
    entry = _live_entry(document, signer)
    return entry.fingerprint if entry else None


def suggestion_model(document: Document, signer: Signer) -> str:
    entry = _live_entry(document, signer)
    return entry.model if entry else ""


def read_suggestions(document: Document, signer: Signer) -> list[Suggestion]:
    """Those that still have the value and times that we gave them."""
    if (entry := _live_entry(document, signer)) is None:
        return []
    state = _state(document, entry)
    suggestions = []
    for annotation, written in state.intact:
        score = state.scores.get(annotation.id)
        runners_up = parse_ranking(score.value if score else "")
        suggestions.append(
            Suggestion(written.start_ms, written.end_ms, ((written.value, written.score), *runners_up))
        )
    return suggestions


def read_corrections(document: Document, signer: Signer) -> list[Decision]:
    """What a person changed, added or deleted on the suggestion tier in ELAN. A deletion says `none`."""
    if (entry := _live_entry(document, signer)) is None:
        return []
    state = _state(document, entry)
    overruled, by_hand = Intervals(state.overruled), Intervals(state.by_hand)

    def decision(span: Timed, label: str, before: Written | None) -> Decision:
        suggested, score, model = (
            (before.value, before.score, before.model or entry.model) if before else ("", None, "")
        )
        return Decision(span.start_ms, span.end_ms, label, "", suggested, score, model, seen="elan")

    decisions = [decision(each, NONE, each) for each in state.overruled if not by_hand.overlapping(each)]
    for annotation in state.by_hand:
        before = max(
            overruled.overlapping(annotation), key=lambda each: overlap_ms(each, annotation), default=None
        )
        # A new annotation without a value is only a mark, and decides nothing yet.
        if annotation.value.strip() or before:
            decisions.append(decision(annotation, annotation.value.strip() or NONE, before))
    return sorted(decisions, key=lambda each: each.start_ms)


def format_score(ranking: Ranking) -> str:
    """Such as `0.82; MO08 0.11; none 0.04`. The number comes first, so that ELAN can sort by it."""
    others = [f"{label} {score:.2f}" for label, score in ranking[1 : 1 + _RUNNERS_UP] if score >= 0.005]
    return "; ".join([f"{ranking[0][1]:.2f}", *others])


def parse_ranking(text: str) -> Ranking:
    """The parts of a score text that have both a class and a probability."""
    matches = (re.fullmatch(r"(.+) ([01](?:\.[0-9]+)?)", part) for part in text.split("; "))
    return tuple((match[1], float(match[2])) for match in matches if match)


def _live_entry(document: Document, signer: Signer) -> Entry | None:
    entry = find_entry(document, signer)
    return entry if entry and own_tier(document, entry.auto_tier) else None


def _state(document: Document, entry: Entry) -> _State:
    unseen = {each[:3]: each for each in entry.suggestions}
    intact, by_hand = [], []
    for annotation in document.annotations(entry.auto_tier):
        if written := unseen.pop((annotation.start_ms, annotation.end_ms, annotation.value), None):
            intact.append((annotation, written))
        else:
            by_hand.append(annotation)
    scores = editing.children_by_parent(document, own_tier(document, entry.score_tier, entry.auto_tier))
    return _State(intact, by_hand, list(unseen.values()), scores)


def _fitted(suggestions: Sequence[Suggestion], occupied: Intervals[Timed]) -> dict[Written, str]:
    """The suggestions with their score texts, clear of each other and of what people did."""
    fitted, reach = {}, 0
    for suggestion in sorted(suggestions):
        if (part := occupied.free_part(suggestion)) and (start := max(part[0], reach)) < part[1]:
            text, reach = format_score(suggestion.ranking), part[1]
            score = round(float(suggestion.score), 2)
            fitted[Written(int(start), int(reach), suggestion.label, score, _checksum(text))] = text
    return fitted


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode()) & 0xFFFF
