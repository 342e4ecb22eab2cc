"""Our record in a document's header: which tiers are ours and whose, and what was written on them."""

import json
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from elan_mouthgest.corpus.xmlfile import Element, child_with, discard, element, insert, insert_section
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import Inventory
from elan_mouthgest.records import Side

FORMAT = 1
PROPERTY = "elan-mouthgest"
_CARRIER = "mouthgest-record"
"""Formats before 2.4 have no properties. There the record is the description of this vocabulary."""


class Written(NamedTuple):
    """An annotation as we left it. Any difference is a person's work."""

    start_ms: int
    end_ms: int
    value: str
    score: float = 0
    detail_checksum: int = 0
    model: str = ""
    """Empty for the model of the latest run."""


class Reviewer(BaseModel):
    name: str
    tier: str = ""
    note_tier: str = ""


class Pick(BaseModel):
    url: str
    relative_url: str
    offset_ms: int
    face: Side | None = None


class Entry(BaseModel):
    """One signer's part of the record."""

    tag: str
    participant: str = ""
    gloss_tiers: tuple[str, ...] = ()
    mouth_tiers: tuple[str, ...] = ()
    convention: str = ""
    video: Pick | None = None
    auto_tier: str = ""
    score_tier: str = ""
    model: str = ""
    settings: dict[str, str] = Field(default_factory=dict)
    fingerprint: str | None = None
    suggestions: list[Written] = Field(default_factory=list)
    reviewers: list[Reviewer] = Field(default_factory=list)
    project_added: list[Written] = Field(default_factory=list)
    project_filled: list[Written] = Field(default_factory=list)
    adopted: dict[str, str] = Field(default_factory=dict)


class Ledger(BaseModel):
    copy_of: str = ""
    inventory: Inventory | None = None
    signers: list[Entry] = Field(default_factory=list)


def read_ledger(root: Element, header: Element, path: Path) -> Ledger:
    stored = child_with(header, "PROPERTY", "NAME", PROPERTY)
    carrier = child_with(root, "CONTROLLED_VOCABULARY", "CV_ID", _CARRIER)
    if stored is not None:
        text = stored.text
    elif carrier is not None:
        text = carrier.get("DESCRIPTION") or carrier.findtext("DESCRIPTION")
    else:
        return Ledger()
    try:
        fields = json.loads(text or "")
        if fields["format"] > FORMAT:
            raise MouthGestError(f"{path} was written by a newer elan-mouthgest. Update this installation.")
        return Ledger.model_validate(fields)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise MouthGestError(
            f'{path}: the header property "{PROPERTY}" is damaged, so suggestions cannot be told from '
            "a person's work. Restore a backup, or delete that property to start with new tiers."
        ) from error


def write_ledger(root: Element, header: Element, ledger: Ledger, has_properties: bool) -> None:
    fields = {"format": FORMAT} | ledger.model_dump(mode="json", exclude_defaults=True)
    text = json.dumps(fields, separators=(",", ":"))
    carrier = child_with(root, "CONTROLLED_VOCABULARY", "CV_ID", _CARRIER)
    if has_properties:
        set_property(header, PROPERTY, text)
        if carrier is not None:
            discard(carrier)
    elif carrier is not None:
        carrier.set("DESCRIPTION", text)
    else:
        entry = element("CV_ENTRY", text=PROPERTY)
        insert_section(root, element("CONTROLLED_VOCABULARY", entry, CV_ID=_CARRIER, DESCRIPTION=text))


def set_property(header: Element, name: str, text: str) -> None:
    node = child_with(header, "PROPERTY", "NAME", name)
    if node is None:
        node = insert(header, element("PROPERTY", NAME=name))
    node.text = text
