"""Adding and removing tiers and annotations by the rules that keep ELAN able to load the file.

Each function takes many annotations at once and passes over the document a fixed number of times.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals
from elan_mouthgest.corpus.ledger import set_property
from elan_mouthgest.corpus.times import Annotation
from elan_mouthgest.corpus.vocabularies import allowed_values
from elan_mouthgest.corpus.xmlfile import (
    Element,
    child_with,
    discard,
    element,
    insert,
    insert_section,
    storable,
)

_LAST_ID = "lastUsedAnnotationId"
_SLOT_REFS = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")


def add_tier(
    document: Document,
    name: str,
    kind: str,
    participant: str = "",
    annotator: str = "",
    parent: str | None = None,
) -> str:
    """Returns the tier's name, which is numbered if `name` is taken."""
    name = storable(name)
    if document.version < (2, 4):  # Names are XML ids there.
        name, annotator = re.sub(r"[^\w.-]", "_", name), ""
    options = (name if number == 1 else f"{name}-{number}" for number in count(1))
    free = next(option for option in options if document.find_tier(option) is None)
    tier = element(
        "TIER",
        ANNOTATOR=annotator or None,
        LINGUISTIC_TYPE_REF=kind,
        PARENT_REF=parent,
        PARTICIPANT=participant or None,
        TIER_ID=free,
    )
    insert_section(document.root, tier)
    document.edited()
    return free


def add_aligned(document: Document, tier: str, rows: Sequence[tuple[int, int, str]]) -> list[str]:
    """Add annotations from (start, end, value), each with two slots of its own. Returns their ids."""
    if not rows:
        return []
    slots = _add_slots(document, [time for start, end, _ in rows for time in (start, end)])
    links = [dict(zip(_SLOT_REFS, slots[2 * k : 2 * k + 2], strict=True)) for k in range(len(rows))]
    return _add(document, tier, "ALIGNABLE_ANNOTATION", [(row[0], row[2]) for row in rows], links)


def add_children(document: Document, tier: str, values: dict[str, str]) -> None:
    """Give parent annotations, by id, one child each that covers them."""
    if not values:
        return
    parents = [
        each for each in document.annotations(document.tier(tier).get("PARENT_REF", "")) if each.id in values
    ]
    rows = [(parent.start_ms, values[parent.id]) for parent in parents]
    if document.constraint(tier) == "Time_Subdivision":
        links = [{ref: parent.node.get(ref, "") for ref in _SLOT_REFS} for parent in parents]
        _add(document, tier, "ALIGNABLE_ANNOTATION", rows, links)
    else:
        _add(document, tier, "REF_ANNOTATION", rows, [{"ANNOTATION_REF": parent.id} for parent in parents])


def set_values(document: Document, tier: str, changes: Iterable[tuple[Annotation, str]]) -> None:
    entries = allowed_values(document, tier) or {}
    for annotation, value in changes:
        if annotation.value != value:
            _fill(annotation.node, value, entries.get(value))
            document.edited()


def remove(document: Document, annotations: Sequence[Annotation]) -> None:
    """Remove annotations, and the time slots that only they used."""
    if not annotations:
        return
    slots = {annotation.node.get(ref) for annotation in annotations for ref in _SLOT_REFS}
    for annotation in annotations:
        wrapper = annotation.node.getparent()
        assert wrapper is not None
        discard(wrapper)
    slots -= {node.get(ref) for node in document.root.iter("ALIGNABLE_ANNOTATION") for ref in _SLOT_REFS}
    for slot in list(document.time_order.iterchildren("TIME_SLOT")):
        if slot.get("TIME_SLOT_ID") in slots:
            discard(slot)
    document.edited()


def children_by_parent(document: Document, tier: str | None) -> dict[str, Annotation]:
    return (
        {child.node.get("ANNOTATION_REF", ""): child for child in document.annotations(tier)} if tier else {}
    )


def built_upon(document: Document, tier: str, own_child: str | None = None) -> set[str]:
    """The ids on `tier` that something depends on, apart from our own child tier."""
    dependants = Intervals(
        annotation
        for name in document.tier_names
        if name != own_child and tier in document.timeline.lineage(name)[1:]
        for annotation in document.annotations(name)
    )
    linked = {
        target
        for link in document.root.iterfind("REF_LINK_SET/*")
        for attribute in ("REF1", "REF2", "REFS")
        for target in link.get(attribute, "").split()
    }
    linked |= {
        parent for parent, child in children_by_parent(document, own_child).items() if child.id in linked
    }
    return {
        each.id
        for each in document.annotations(tier)
        if each.id in linked or each.node.get("EXT_REF") or dependants.overlapping(each)
    }


def _add(
    document: Document, tier: str, tag: str, rows: list[tuple[int, str]], links: list[dict[str, str]]
) -> list[str]:
    entries, parent = allowed_values(document, tier) or {}, document.tier(tier)
    later = document.annotations(tier)[::-1]
    ids = _take_ids(document, len(rows))
    for k in sorted(range(len(rows)), key=lambda k: rows[k][0]):
        start_ms, value = rows[k]
        while later and later[-1].start_ms <= start_ms:
            later.pop()
        node = element(tag, ANNOTATION_ID=ids[k], **links[k])
        _fill(node, value, entries.get(value))
        insert(parent, element("ANNOTATION", node), later[-1].node.getparent() if later else None)
    document.edited()
    return ids


def _fill(node: Element, value: str, entry: str | None) -> None:
    text = node.find("ANNOTATION_VALUE")
    if text is None:
        node.append(text := element("ANNOTATION_VALUE"))
    text.text = storable(value)
    if entry:
        node.set("CVE_REF", entry)
    elif "CVE_REF" in node.attrib:
        del node.attrib["CVE_REF"]


def _take_ids(document: Document, wanted: int) -> list[str]:
    nodes = document.root.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
    last = child_with(document.header, "PROPERTY", "NAME", _LAST_ID)
    used = [node.get("ANNOTATION_ID", "") for node in nodes]
    numbers = _numbers_after("a", used if last is None else [*used, f"a{(last.text or '').strip()}"])
    ids = [f"a{next(numbers)}" for _ in range(wanted)]
    if ids and document.version >= (2, 4):
        set_property(document.header, _LAST_ID, ids[-1][1:])
    return ids


def _add_slots(document: Document, times: list[int]) -> list[str]:
    """Each goes before the first old aligned slot that is later. Appended slots can crash ELAN."""
    old = document.timeline.slots
    numbers = _numbers_after("ts", old)
    nodes = list(document.time_order.iterchildren("TIME_SLOT"))
    ids, position = [""] * len(times), 0
    for k in sorted(range(len(times)), key=times.__getitem__):
        while position < len(nodes) and (old[nodes[position].get("TIME_SLOT_ID", "")] or 0) <= times[k]:
            position += 1
        ids[k] = f"ts{next(numbers)}"
        slot = element("TIME_SLOT", TIME_SLOT_ID=ids[k], TIME_VALUE=str(times[k]))
        insert(document.time_order, slot, nodes[position] if position < len(nodes) else None)
    return ids


def _numbers_after(prefix: str, names: Iterable[str]) -> Iterator[int]:
    numbered = re.compile(f"{prefix}([0-9]{{1,18}})").fullmatch
    return count(1 + max((int(match[1]) for name in names if (match := numbered(name))), default=0))
