"""The times of annotations, including those that ELAN computes instead of storing."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from elan_mouthgest.corpus.xmlfile import Element, child_with
from elan_mouthgest.errors import MouthGestError

MAX_TIER_DEPTH = 100
MAX_TIME_MS = 10**13


@dataclass(frozen=True, slots=True)
class Annotation:
    id: str
    start_ms: int
    end_ms: int
    value: str
    node: Element = field(compare=False, repr=False)


class Timeline:
    """Reads tiers on demand. It is thrown away when the document is edited."""

    def __init__(self, root: Element, path: Path) -> None:
        self._root, self._path = root, path
        self._read: dict[str, list[Annotation]] = {}
        self._proposed: dict[str, int] = {}
        self.tiers: dict[str, Element] = {}
        for tier in root.iterchildren("TIER"):
            self.tiers.setdefault(tier.get("TIER_ID", ""), tier)

    def annotations(self, name: str) -> list[Annotation]:
        """The tier's annotations in order of time."""
        for link in reversed(self.lineage(name)):
            if link not in self._read:
                tier = self.tiers[link]
                found = self._aligned(tier) + self._referring(tier)
                self._read[link] = sorted(found, key=lambda each: (each.start_ms, each.end_ms))
        return self._read[name]

    def lineage(self, name: str) -> list[str]:
        """The tier, its parent and so on."""
        names = [name]
        while (parent := self.tiers[names[-1]].get("PARENT_REF")) is not None and parent in self.tiers:
            names.append(parent)
            if len(names) > MAX_TIER_DEPTH:
                raise MouthGestError(
                    f'{self._path}: the tier "{name}" depends on itself, or on more than '
                    f"{MAX_TIER_DEPTH} tiers in a row. Restore the file from a backup."
                )
        return names

    @cached_property
    def slots(self) -> dict[str, int | None]:
        """Every time slot in the file's order, with its stored time."""
        slots = self._root.iterfind("TIME_ORDER/TIME_SLOT")
        return {slot.get("TIME_SLOT_ID", ""): self._milliseconds(slot.get("TIME_VALUE")) for slot in slots}

    def _milliseconds(self, text: str | None) -> int | None:
        if not text:
            return None
        try:
            value = int(float(text))
            if abs(value) > MAX_TIME_MS:
                raise OverflowError
        except (ValueError, OverflowError):
            raise MouthGestError(
                f'{self._path} has the time "{text[:40]}", which is not a number of milliseconds.'
            ) from None
        return None if value == -1 else value  # ELAN's own mark for an unaligned slot.

    @cached_property
    def _spread(self) -> dict[str, int]:
        """Unaligned slots, spaced evenly between their aligned neighbours in the whole time order."""
        times: dict[str, int] = {}
        waiting: list[str] = []
        before = 0
        for slot, time in self.slots.items():
            if time is None:
                waiting.append(slot)
                continue
            if waiting:
                times |= _spaced(waiting, before, time)
                waiting = []
            before = time
        return times | dict.fromkeys(waiting, before)

    def _known(self, slot: str) -> int | None:
        time = self.slots[slot]
        return self._proposed.get(slot) if time is None else time

    def _aligned(self, tier: Element) -> list[Annotation]:
        nodes = list(tier.iter("ALIGNABLE_ANNOTATION"))
        edges = [(node.get("TIME_SLOT_REF1", ""), node.get("TIME_SLOT_REF2", "")) for node in nodes]
        slots = [slot for pair in edges for slot in pair]
        if lost := [slot for slot in slots if slot not in self.slots]:
            raise MouthGestError(
                f'{self._path} is damaged: the tier "{tier.get("TIER_ID")}" uses the time slot '
                f'"{lost[0]}", which does not exist. Restore the file from a backup.'
            )
        if tier.get("PARENT_REF"):
            self._subdivide(edges)
        self._proposed |= {slot: self._spread[slot] for slot in slots if self._known(slot) is None}
        return [
            _annotation(node, self._known(start) or 0, self._known(end) or 0)
            for node, (start, end) in zip(nodes, edges, strict=True)
        ]

    def _subdivide(self, edges: list[tuple[str, str]]) -> None:
        """Space each chain of unaligned slots between the known times at its ends."""
        following = dict(edges)
        for first, slot in edges:
            if (begin := self._known(first)) is None:
                continue
            chain = []
            while self._known(slot) is None and slot in following:
                chain.append(slot)
                slot = following.pop(slot)
            if chain and (end := self._known(slot)) is not None:
                self._proposed |= _spaced(chain, begin, end)

    def _referring(self, tier: Element) -> list[Annotation]:
        families = defaultdict(list)
        for node in tier.iter("REF_ANNOTATION"):
            families[node.get("ANNOTATION_REF")].append(node)
        if families and self.constraint(tier) in ("Time_Subdivision", "Included_In"):
            # The type contradicts the annotations, and ELAN then gives them no time.
            return [_annotation(node, 0, 0) for family in families.values() for node in family]
        found = []
        for parent in self._read.get(tier.get("PARENT_REF", ""), ()):
            children = _in_sequence(families.pop(parent.id, []))
            share = (parent.end_ms - parent.start_ms) / max(len(children), 1)
            cuts = [parent.start_ms + int(k * share) for k in range(len(children) + 1)]
            found += [_annotation(node, cuts[k], cuts[k + 1]) for k, node in enumerate(children)]
        # Where the parent tier is misnamed, ELAN still follows the annotations' own references.
        for reference, strays in families.items():
            if ancestor := self._aligned_ancestors.get(reference):
                found += [_annotation(node, ancestor.start_ms, ancestor.end_ms) for node in strays]
        return found

    @cached_property
    def _aligned_ancestors(self) -> dict[str | None, Annotation]:
        ancestors: dict[str | None, Annotation] = {}
        for tier in self.tiers.values():
            if not tier.get("PARENT_REF"):
                ancestors |= {each.id: each for each in self._aligned(tier)}
        for node in self._root.iter("REF_ANNOTATION"):
            if ancestor := ancestors.get(node.get("ANNOTATION_REF")):
                ancestors[node.get("ANNOTATION_ID")] = ancestor
        return ancestors

    def constraint(self, tier: Element) -> str | None:
        """How a dependent tier depends on its parent."""
        kind = self.type_of(tier)
        return None if kind is None or not tier.get("PARENT_REF") else kind.get("CONSTRAINTS")

    def type_of(self, tier: Element) -> Element | None:
        return child_with(
            self._root, "LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", tier.get("LINGUISTIC_TYPE_REF")
        )


def _annotation(node: Element, start_ms: int, end_ms: int) -> Annotation:
    value = next(node.iterchildren("ANNOTATION_VALUE"), None)
    text = "" if value is None else (value.text or "") + "".join(comment.tail or "" for comment in value)
    return Annotation(node.get("ANNOTATION_ID", ""), start_ms, end_ms, text, node)


def _spaced(slots: list[str], begin: int, end: int) -> dict[str, int]:
    step = (end - begin) // (len(slots) + 1)
    return {slot: begin + k * step for k, slot in enumerate(slots, 1)}


def _in_sequence(siblings: list[Element]) -> list[Element]:
    """Ordered by their links to the previous one; as in the file where the links are broken."""
    if len(siblings) < 2:
        return siblings
    after = {node.get("PREVIOUS_ANNOTATION") or None: node for node in siblings}
    ordered: list[Element] = []
    previous = None
    while previous in after:
        ordered.append(after.pop(previous))
        previous = ordered[-1].get("ANNOTATION_ID")
    return ordered if len(ordered) == len(siblings) else siblings
