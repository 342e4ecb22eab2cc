"""Which part of the header's record, and so which tiers, belong to a signer."""

import re

from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.editing import add_tier
from elan_mouthgest.corpus.ledger import Entry
from elan_mouthgest.corpus.vocabularies import CLASS_TYPE, DETAIL_TYPE
from elan_mouthgest.records import Signer
from elan_mouthgest.text import fold

REVIEWED = "MouthGesture"
AUTO, SCORE, NOTE = (f"{REVIEWED}_{part}" for part in ("auto", "score", "note"))
PLUGIN, PLUGIN_SCORE = f"{REVIEWED}_plugin", f"{REVIEWED}_pluginscore"


def tier_name(*parts: str) -> str:
    """Joined by underscores, and without spaces, which old formats and plugins do not allow."""
    return "_".join(word for part in parts for word in part.split())


def plugin_tag(tier: str) -> str | None:
    """The signer in the name of a plugin's suggestion tier. ELAN numbers the tiers of a repeated run."""
    match = re.fullmatch(rf"{PLUGIN}(?:_(.+?))?(?:-[0-9]+)?", tier)
    return match and (match[1] or "")


def find_entry(document: Document, signer: Signer) -> Entry | None:
    """The tiers that a signer was found by outlast a change of name, so they are tried first."""
    sources = {*signer.gloss_tiers, *signer.mouth_tiers}
    entries = document.ledger.signers
    matches = [entry for entry in entries if sources & {*entry.gloss_tiers, *entry.mouth_tiers}]
    matches += [entry for entry in entries if fold(entry.tag) == fold(signer.tag)]
    matches += [
        entry
        for entry in entries
        if signer.participant
        and fold(entry.participant) == fold(signer.participant)
        and _is_orphan(document, entry)
    ]
    return matches[0] if matches else None


def claim_entry(document: Document, signer: Signer) -> Entry:
    entry = find_entry(document, signer)
    if entry is None:
        document.ledger.signers.append(entry := Entry(tag=signer.tag))
    entry.tag, entry.participant, entry.convention = signer.tag, signer.participant, signer.convention
    entry.gloss_tiers, entry.mouth_tiers = signer.gloss_tiers, signer.mouth_tiers
    return entry


def own_tier(document: Document, name: str, parent: str | None = None) -> str | None:
    """`name` if that tier is there and has our type. The user may have deleted it and reused the name."""
    tier = document.timeline.tiers.get(name)
    if tier is None or tier.get("PARENT_REF") != parent:
        return None
    return name if tier.get("LINGUISTIC_TYPE_REF") == (DETAIL_TYPE if parent else CLASS_TYPE) else None


def ensure_tier(
    document: Document, recorded: str, name: str, signer: Signer, annotator: str, parent: str | None = None
) -> str:
    """The recorded tier, or an empty one of our type and name such as a template brings, or a new one."""
    if found := own_tier(document, recorded, parent):
        return found
    if own_tier(document, name, parent) and not document.annotations(name):
        return name
    return add_tier(
        document, name, DETAIL_TYPE if parent else CLASS_TYPE, signer.participant, annotator, parent
    )


def is_ours(document: Document, tier: str) -> bool:
    kind = document.tier(tier).get("LINGUISTIC_TYPE_REF")
    return kind in (CLASS_TYPE, DETAIL_TYPE) or tier.startswith(PLUGIN)


def is_alone(document: Document, signer: Signer) -> bool:
    """Whether nothing in the file hints at a second person: no tag such as `A`, no other participant."""
    people = {fold(document.participant(tier)) for tier in document.tier_names} - {""}
    return len(people) <= 1 and signer.tag == signer.participant


def _is_orphan(document: Document, entry: Entry) -> bool:
    return not {*entry.gloss_tiers, *entry.mouth_tiers} & set(document.tier_names)
