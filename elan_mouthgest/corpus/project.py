"""Copying accepted gestures to the project's own mouth tier, in the project's own codes."""

from collections.abc import Iterable

from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.decisions import Decision
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals, coincide
from elan_mouthgest.corpus.ledger import Entry, Written
from elan_mouthgest.corpus.ownership import claim_entry, is_ours
from elan_mouthgest.corpus.signers import for_signer, label_tier
from elan_mouthgest.corpus.vocabularies import allowed_values
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import OUTCOMES, default_inventory
from elan_mouthgest.records import Signer
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold


def write_project_tier(
    document: Document, signer: Signer, decisions: Iterable[Decision], settings: Settings
) -> list[str]:
    """Bring the tier in line with all of a signer's `decisions`. Returns what could not be written, and why.

    Only empty places are filled, and only what we wrote and nobody changed is ever taken back.
    """
    if (name := for_signer(settings.project_tier, signer)) is None:
        return []
    try:
        tier = label_tier(document, signer, name)
    except MouthGestError as error:
        return [str(error)]
    if tier is None or is_ours(document, tier):
        return [f'{document.source} has no tier "{name}" of the project\'s own for {signer.name}.']
    wanted, refused = _coded(document, tier, decisions, settings)
    entry = claim_entry(document, signer)
    _take_back(document, tier, entry, Intervals(wanted))
    refused += _fill_in(document, tier, entry, wanted)
    return [
        f'"{each.value}" at {each.start_ms / 1000:.2f} s was not written to "{tier}": {reason}.'
        for each, reason in sorted(refused)
    ]


def _coded(
    document: Document, tier: str, decisions: Iterable[Decision], settings: Settings
) -> tuple[list[Written], list[tuple[Written, str]]]:
    inventory = document.ledger.inventory or default_inventory()
    codes = {fold(label): code for label, code in settings.project_codes.items()}
    allowed = allowed_values(document, tier)
    spelling = {fold(value): value for value in allowed or ()}
    wanted, refused = [], []
    for decision in decisions:
        label = inventory.label_of(decision.label) or decision.label
        code = codes.get(fold(decision.label)) or codes.get(fold(label))
        if decision.unsure or (code is None and label in OUTCOMES):
            continue
        row = Written(decision.start_ms, decision.end_ms, code or decision.label)
        if allowed is None or row.value in allowed:
            wanted.append(row)
        elif fold(row.value) in spelling:
            wanted.append(row._replace(value=spelling[fold(row.value)]))
        else:
            refused.append((row, "it is not in that tier's vocabulary; map it under project_codes"))
    return sorted(wanted), refused


def _take_back(document: Document, tier: str, entry: Entry, wanted: Intervals[Written]) -> None:
    in_use = editing.built_upon(document, tier)
    present = {Written(each.start_ms, each.end_ms, each.value): each for each in document.annotations(tier)}
    undone = {
        each
        for each in (*entry.project_added, *entry.project_filled)
        if not any(coincide(each, row) and each.value == row.value for row in wanted.overlapping(each))
    }
    free = {each for each in undone if each in present and present[each].id not in in_use}
    editing.set_values(document, tier, [(present[each], "") for each in entry.project_filled if each in free])
    editing.remove(document, [present[each] for each in entry.project_added if each in free])
    entry.project_added = [each for each in entry.project_added if each not in undone]
    entry.project_filled = [each for each in entry.project_filled if each not in undone]


def _fill_in(document: Document, tier: str, entry: Entry, wanted: list[Written]) -> list[tuple[Written, str]]:
    kind = document.constraint(tier)
    present = Intervals(document.annotations(tier))
    parents = Intervals(document.annotations(document.tier(tier).get("PARENT_REF", "")) if kind else ())
    earlier = Intervals([*entry.project_added, *entry.project_filled])
    filled, children, refused = [], {}, []
    aligned: list[Written] = []
    for row in wanted:
        there, above = present.overlapping(row), parents.overlapping(row)
        match = next((each for each in there if coincide(each, row)), None)
        parent = next((each for each in above if coincide(each, row)), None)
        # What we wrote once is not written again after a person changed or deleted it.
        if (match and match.value == row.value) or any(
            coincide(each, row) for each in earlier.overlapping(row)
        ):
            continue
        if match and not match.value.strip():
            filled.append((match, row.value))
            entry.project_filled.append(Written(match.start_ms, match.end_ms, row.value))
        elif there or (aligned and aligned[-1].end_ms > row.start_ms):
            refused.append((row, "the tier is not empty there"))
        elif kind is None or (
            kind == "Included_In"
            and any(each.start_ms <= row.start_ms and row.end_ms <= each.end_ms for each in above)
        ):
            aligned.append(row)
        elif parent and kind != "Included_In" and not present.overlapping(parent):
            children[parent.id] = row.value
            entry.project_added.append(Written(parent.start_ms, parent.end_ms, row.value))
        else:
            refused.append((row, "its parent tier has no matching annotation there"))
    editing.set_values(document, tier, filled)
    editing.add_aligned(document, tier, [row[:3] for row in aligned])
    editing.add_children(document, tier, children)
    entry.project_added += aligned
    return refused
