"""Turning the plain tiers that ELAN makes of the plugin's results into suggestions like any others."""

import hashlib
from collections.abc import Sequence

from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals
from elan_mouthgest.corpus.ownership import (
    PLUGIN,
    PLUGIN_SCORE,
    claim_entry,
    find_entry,
    plugin_tag,
    tier_name,
)
from elan_mouthgest.corpus.suggestions import parse_ranking, read_suggestions, write_suggestions
from elan_mouthgest.corpus.times import Annotation
from elan_mouthgest.inventory import Inventory
from elan_mouthgest.records import Signer, Suggestion
from elan_mouthgest.text import fold

PLUGIN_MODEL = "ELAN plugin"


def adopt_plugin_tiers(document: Document, signers: Sequence[Signer], inventory: Inventory) -> int:
    """Copy each plugin tier that is new or changed to its signer's suggestions. Returns how many tiers."""
    adopted = 0
    for tier in document.tier_names:
        if plugin_tag(tier) is None or (signer := _owner(document, tier, signers)) is None:
            continue
        labels = document.annotations(tier)
        digest = hashlib.sha256(repr([_key(each) for each in labels]).encode()).hexdigest()[:16]
        entry = find_entry(document, signer)
        if labels and (entry is None or entry.adopted.get(tier) != digest):
            _adopt(document, signer, tier, document.ledger.inventory or inventory)
            claim_entry(document, signer).adopted[tier] = digest
            adopted += 1
    return adopted


def unassigned_plugin_tiers(document: Document, signers: Sequence[Signer]) -> list[str]:
    """A message for each plugin tier whose signer is unknown."""
    return [
        f'{document.source}: the tier "{tier}" does not say whose it is. In ELAN, set its participant '
        f"to one of: {', '.join(signer.participant or signer.tag for signer in signers)}."
        for tier in document.tier_names
        if plugin_tag(tier) is not None and _owner(document, tier, signers) is None
    ]


def _owner(document: Document, tier: str, signers: Sequence[Signer]) -> Signer | None:
    tag = plugin_tag(tier) or ""
    # The whole suffix comes first: "ber-12" is a participant, not a repeated run for "ber".
    for name in filter(None, (document.participant(tier), tier[len(PLUGIN) + 1 :], tag)):
        for signer in signers:
            if fold(tier_name(name)) in (fold(tier_name(signer.tag)), fold(tier_name(signer.participant))):
                return signer
    only = signers[0] if len(signers) == 1 else None
    return only if only and (not tag or only.tag == only.participant) else None


def _adopt(document: Document, signer: Signer, tier: str, inventory: Inventory) -> None:
    """The score tier tells what the plugin said, so differences on the other tier are a person's work."""
    labels = document.annotations(tier)
    score_tier = document.find_tier(PLUGIN_SCORE + tier.removeprefix(PLUGIN))
    said = [
        Suggestion(each.start_ms, each.end_ms, ranking)
        for each in (document.annotations(score_tier) if score_tier else ())
        if (ranking := parse_ranking(each.value))
    ] or [Suggestion(each.start_ms, each.end_ms, ((each.value, 0.0),)) for each in labels if each.value]
    covered = Intervals(said)
    earlier = [each for each in read_suggestions(document, signer) if not covered.overlapping(each)]
    write_suggestions(document, signer, earlier + said, inventory, PLUGIN_MODEL, "", complete=False)

    entry = claim_entry(document, signer)
    original, now = {(each.start_ms, each.end_ms, each.label) for each in said}, set(map(_key, labels))
    in_use = editing.built_upon(document, entry.auto_tier, entry.score_tier)
    changed = original - now
    gone = [
        each
        for each in document.annotations(entry.auto_tier)
        if _key(each) in changed and each.id not in in_use
    ]
    scores = editing.children_by_parent(document, entry.score_tier)
    editing.remove(document, gone + [scores[each.id] for each in gone if each.id in scores])
    taken = Intervals(document.annotations(entry.auto_tier))
    corrections = [
        _key(each) for each in labels if _key(each) not in original and not taken.overlapping(each)
    ]
    editing.add_aligned(document, entry.auto_tier, corrections)


def _key(annotation: Annotation) -> tuple[int, int, str]:
    return annotation.start_ms, annotation.end_ms, annotation.value
