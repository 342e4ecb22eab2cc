"""The reviewed tiers: one for each annotator of a signer, with a note under each decision."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, cast

from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals
from elan_mouthgest.corpus.ledger import Reviewer
from elan_mouthgest.corpus.ownership import (
    NOTE,
    REVIEWED,
    claim_entry,
    ensure_tier,
    find_entry,
    is_alone,
    own_tier,
    tier_name,
)
from elan_mouthgest.corpus.times import Annotation
from elan_mouthgest.corpus.vocabularies import declare_classes
from elan_mouthgest.corpus.xmlfile import storable
from elan_mouthgest.inventory import Inventory
from elan_mouthgest.records import Signer
from elan_mouthgest.text import fold

Seen = Literal["single", "grid", "blind", "elan"]

_NOTE = re.compile(
    r"seen=(?P<seen>single|grid|blind|elan)(?:; suggested=(?P<suggested>.*?))?"
    r"(?:; score=(?P<score>[01](?:\.[0-9]+)?))?(?:; model=(?P<model>.*?))?(?P<unsure>; unsure)?"
    r"(?:; comment=(?P<comment>.*))?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Decision:
    """What a person says a span shows, with what was suggested at the time."""

    start_ms: int
    end_ms: int
    label: str
    annotator: str
    suggested: str = ""
    score: float | None = None
    model: str = ""
    seen: Seen = "single"
    unsure: bool = False
    comment: str = ""


def annotators(document: Document, signer: Signer) -> list[str]:
    """Those who have a reviewed tier for this signer, the first annotator first."""
    return [each.name for each in _reviewers(document, signer)]


def read_decisions(document: Document, signer: Signer, annotator: str | None = None) -> list[Decision]:
    """The decisions of `annotator`, or of the first annotator."""
    for reviewer in _reviewers(document, signer):
        if annotator is None or fold(reviewer.name) == fold(annotator):
            notes = editing.children_by_parent(
                document, own_tier(document, reviewer.note_tier, reviewer.tier)
            )
            found = (each for each in document.annotations(reviewer.tier) if each.value.strip())
            return [_decision(each, notes.get(each.id), reviewer.name) for each in found]
    return []


def write_decisions(
    document: Document,
    signer: Signer,
    annotator: str,
    add: Iterable[Decision],
    remove: Iterable[Decision],
    inventory: Inventory,
) -> list[Decision]:
    """Apply changes to the annotator's tier, leaving alone whatever else is on it.

    Returns the decisions that found their place taken. Each is kept in the note of the annotation there.
    """
    add, withdrawn = list(add), {_key(each) for each in remove}
    if not add and fold(annotator) not in map(fold, annotators(document, signer)):
        return []
    declare_classes(document, inventory, (each.label for each in add))
    document.ledger.inventory = document.ledger.inventory or inventory
    reviewer = _claim_reviewer(document, signer, annotator)
    tier, note_tier = reviewer.tier, reviewer.note_tier
    notes = editing.children_by_parent(document, note_tier)
    in_use = editing.built_upon(document, tier, note_tier)
    pending = {(each.start_ms, each.end_ms): each for each in add if 0 <= each.start_ms < each.end_ms}
    revised: dict[Annotation, Decision] = {}
    stale, staying = [], []
    for old in document.annotations(tier):
        key = (old.start_ms, old.end_ms, old.value.strip())
        successor = pending.get(key[:2])
        if successor and (key in withdrawn or key[2] in ("", successor.label)):
            revised[old] = pending.pop(key[:2])  # In place, so that the user's child annotations stay.
        elif key in withdrawn and old.id not in in_use:
            stale.append(old)
            continue
        staying.append(old)
    new, displaced, occupied = _sort_out(pending.values(), staying)
    for decision, old in occupied:
        current = revised.get(old) or _decision(old, notes.get(old.id), annotator)
        remark = f"[also decided: {decision.label}, {decision.start_ms}-{decision.end_ms} ms]"
        if remark not in current.comment:
            revised[old] = replace(
                current, comment=" ".join(filter(None, (current.comment, remark, decision.comment)))
            )
    editing.set_values(document, tier, [(old, each.label) for old, each in revised.items()])
    editing.set_values(
        document,
        note_tier,
        [(notes[old.id], _note(each)) for old, each in revised.items() if old.id in notes],
    )
    editing.remove(document, stale + [notes[old.id] for old in stale if old.id in notes])
    ids = editing.add_aligned(document, tier, [_key(each) for each in new])
    unnoted = {old.id: each for old, each in revised.items() if old.id not in notes}
    unnoted |= dict(zip(ids, new, strict=True))
    editing.add_children(document, note_tier, {id_: _note(each) for id_, each in unnoted.items()})
    return displaced


def _sort_out(
    decisions: Iterable[Decision], staying: list[Annotation]
) -> tuple[list[Decision], list[Decision], list[tuple[Decision, Annotation]]]:
    """Those that fit on the tier, those that do not, and for the latter the annotation in their way."""
    index = Intervals(staying)
    new: list[Decision] = []
    displaced, occupied = [], []
    for decision in sorted(decisions, key=_key):
        if in_the_way := index.overlapping(decision):
            displaced.append(decision)
            occupied.append((decision, in_the_way[0]))
        elif new and new[-1].end_ms > decision.start_ms:
            displaced.append(decision)
        else:
            new.append(decision)
    return new, displaced, occupied


def _key(decision: Decision) -> tuple[int, int, str]:
    return decision.start_ms, decision.end_ms, decision.label


def _reviewers(document: Document, signer: Signer) -> list[Reviewer]:
    entry = find_entry(document, signer)
    recorded = [each for each in (entry.reviewers if entry else ()) if own_tier(document, each.tier)]
    # A tier that was made from our template and filled in ELAN is a reviewed tier too.
    main = own_tier(document, tier_name(REVIEWED, signer.tag))
    if main is None and is_alone(document, signer):
        main = own_tier(document, REVIEWED)
    if main and not recorded and document.annotations(main):
        name = document.tier(main).get("ANNOTATOR", "")
        return [Reviewer(name=name, tier=main, note_tier=NOTE + main.removeprefix(REVIEWED))]
    return recorded


def _claim_reviewer(document: Document, signer: Signer, annotator: str) -> Reviewer:
    reviewers = _reviewers(document, signer)
    if reviewers and not reviewers[0].name:
        reviewers[0].name = annotator
    reviewer = next((each for each in reviewers if fold(each.name) == fold(annotator)), None)
    if reviewer is None:
        reviewers.append(reviewer := Reviewer(name=annotator))
    suffix = (signer.tag,) if reviewer is reviewers[0] else (signer.tag, annotator)
    reviewer.tier = ensure_tier(document, reviewer.tier, tier_name(REVIEWED, *suffix), signer, annotator)
    reviewer.note_tier = ensure_tier(
        document, reviewer.note_tier, tier_name(NOTE, *suffix), signer, annotator, reviewer.tier
    )
    if document.version >= (2, 4) and annotator and not document.tier(reviewer.tier).get("ANNOTATOR"):
        document.tier(reviewer.tier).set("ANNOTATOR", storable(annotator))
        document.edited()
    claim_entry(document, signer).reviewers = reviewers
    return reviewer


def _note(decision: Decision) -> str:
    """Readable in ELAN. The comment comes last, so that it can hold anything."""
    parts = (
        f"seen={decision.seen}",
        decision.suggested and f"suggested={decision.suggested}",
        "" if decision.score is None else f"score={round(decision.score, 4):g}",
        decision.model and f"model={decision.model}",
        "unsure" if decision.unsure else "",
        decision.comment and f"comment={decision.comment}",
    )
    return "; ".join(filter(None, parts))


def _decision(annotation: Annotation, note: Annotation | None, annotator: str) -> Decision:
    text = note.value if note else ""
    plain = Decision(annotation.start_ms, annotation.end_ms, annotation.value.strip(), annotator, seen="elan")
    if (match := _NOTE.fullmatch(text)) is None:
        return replace(plain, comment=text)
    return replace(
        plain,
        suggested=match["suggested"] or "",
        score=float(match["score"]) if match["score"] else None,
        model=match["model"] or "",
        seen=cast(Seen, match["seen"]),
        unsure=bool(match["unsure"]),
        comment=match["comment"] or "",
    )
