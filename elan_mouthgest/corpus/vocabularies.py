"""Our tier types and controlled vocabulary, in the form that each version of the format wants."""

import hashlib
from collections.abc import Iterable

from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.xmlfile import Element, child_with, element, insert, insert_section
from elan_mouthgest.inventory import Inventory

CLASS_TYPE = "mouthgest-class"
DETAIL_TYPE = "mouthgest-detail"
VOCABULARY = "mouthgest-classes"
_ABOUT = "Mouth gestures, and what else a mouth may show"
_UNDETERMINED = "http://cdb.iso.org/lg/CDB-00130975-001"


def vocabulary(document: Document) -> Inventory | None:
    """The inventory that this document's suggestions, or else its decisions, were made with."""
    return document.ledger.inventory


def entry_id(value: str) -> str:
    """Derived from the value, because ELAN rewrites an annotation's text from the entry with its id."""
    return "cveid_" + hashlib.sha256(value.encode()).hexdigest()[:16]


def declare_classes(document: Document, inventory: Inventory, values: Iterable[str] = ()) -> None:
    """Make sure of our types, and of an entry for each label and each of `values`. Entries are only added."""
    _ensure(document, "CONSTRAINT", "STEREOTYPE", "Symbolic_Association", DESCRIPTION="1-1 association")
    for name, attributes in {
        CLASS_TYPE: {"TIME_ALIGNABLE": "true", "CONTROLLED_VOCABULARY_REF": VOCABULARY},
        DETAIL_TYPE: {"TIME_ALIGNABLE": "false", "CONSTRAINTS": "Symbolic_Association"},
    }.items():
        _ensure(
            document, "LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", name, GRAPHIC_REFERENCES="false", **attributes
        )
    multilingual = document.version >= (2, 8)
    ours = _ensure(
        document, "CONTROLLED_VOCABULARY", "CV_ID", VOCABULARY, DESCRIPTION=None if multilingual else _ABOUT
    )
    known, descriptions = _entries(ours), inventory.descriptions
    missing = [value for value in dict.fromkeys([*descriptions, *values]) if value and value not in known]
    language = _language(document, ours) if multilingual and missing else None
    for value in missing:
        description = descriptions.get(inventory.label_of(value) or "", "")
        if language:
            text = element("CVE_VALUE", text=value, DESCRIPTION=description, LANG_REF=language)
            insert(ours, element("CV_ENTRY_ML", text, CVE_ID=entry_id(value)))
        else:
            insert(ours, element("CV_ENTRY", text=value, DESCRIPTION=description))
        document.edited()


def allowed_values(document: Document, tier: str) -> dict[str, str | None] | None:
    """The values in a tier's vocabulary with their entry ids, or None if it takes any text."""
    kind = document.timeline.type_of(document.tier(tier))
    name = None if kind is None else kind.get("CONTROLLED_VOCABULARY_REF")
    found = child_with(document.root, "CONTROLLED_VOCABULARY", "CV_ID", name) if name else None
    return None if found is None else _entries(found)


def _entries(vocabulary: Element) -> dict[str, str | None]:
    plain: dict[str, str | None] = {entry.text or "": None for entry in vocabulary.iterchildren("CV_ENTRY")}
    return plain | {
        value.text or "": entry.get("CVE_ID")
        for entry in vocabulary.iterchildren("CV_ENTRY_ML")
        for value in entry.iterchildren("CVE_VALUE")
    }


def _language(document: Document, ours: Element) -> str:
    if (described := ours.find("DESCRIPTION")) is not None:
        return described.get("LANG_REF", "und")
    # ELAN silently drops the entries of a language without a definition.
    present = child_with(document.root, "LANGUAGE", "LANG_ID", "und")
    name = "und" if present is None or present.get("LANG_DEF") else "und-x-mouthgest"
    _ensure(document, "LANGUAGE", "LANG_ID", name, LANG_DEF=_UNDETERMINED, LANG_LABEL="undetermined (und)")
    insert(ours, element("DESCRIPTION", text=_ABOUT, LANG_REF=name), next(iter(ours), None))
    return name


def _ensure(document: Document, tag: str, key: str, name: str, **attributes: str | None) -> Element:
    found = child_with(document.root, tag, key, name)
    if found is None:
        found = insert_section(document.root, element(tag, **{key: name}, **attributes))
        document.edited()
    return found
