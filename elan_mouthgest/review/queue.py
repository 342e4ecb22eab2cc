"""Which items the annotator meets, in which order, and what a key does to them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal

from elan_mouthgest.corpus.decisions import Decision, Seen
from elan_mouthgest.inventory import Inventory
from elan_mouthgest.review.items import SHORTEST_SPAN_MS, Change, Item, Track
from elan_mouthgest.text import fold

State = Literal["all", "open", "decided", "changed", "unsure", "commented"]
Order = Literal["time", "class", "least sure"]


@dataclass(frozen=True)
class Selection:
    """The filters and the order. An empty text lets everything through."""

    file: str = ""
    person: str = ""
    label: str = ""
    gloss: str = ""
    state: State = "all"
    order: Order = "time"
    signs: bool = False
    blind: bool = False


@dataclass(frozen=True)
class Draft:
    """What the next decision on the current item will carry besides its class."""

    start_ms: int
    end_ms: int
    unsure: bool = False
    comment: str = ""


@dataclass(frozen=True)
class Step:
    """What one key did: the unit of undo."""

    item: Item
    changes: tuple[tuple[Track, Change], ...]


class Queue:
    """Filters apply when they are set, so that an item stays within reach after it has been decided."""

    def __init__(self, inventory: Inventory, annotator: str, record: Callable[[Track, Change], None]) -> None:
        self.inventory = inventory
        self.annotator = annotator
        self.tracks: list[Track] = []
        self.selection = Selection()
        self.items: list[Item] = []
        self.position = 0
        self.draft = Draft(0, 0)
        self.in_detour = False
        self._record = record
        self._done: list[Step] = []
        self._undone: list[Step] = []

    @property
    def current(self) -> Item | None:
        return self.items[self.position] if self.items else None

    @property
    def decided_count(self) -> int:
        return sum(item.decision is not None for item in self.items)

    def all_items(self) -> Iterable[Item]:
        return chain.from_iterable(track.items for track in self.tracks)

    def add(self, tracks: Iterable[Track]) -> None:
        """Take more tracks in without disturbing the annotator."""
        self.tracks = sorted([*self.tracks, *tracks], key=lambda track: track.path)
        self.refresh()

    def refresh(self) -> None:
        """Filter and order again after the items have changed, and stay on the current one."""
        current = self.current
        if self.in_detour:
            return
        self.items = self._selected(keep=current)
        if current is None:
            self._go_to_open(0)
        else:
            self.position = self.items.index(current)

    def select(self, selection: Selection) -> None:
        """Set filters and order. A new order starts from its top; a new filter keeps the item if it can."""
        current = self.current if selection.order == self.selection.order else None
        self.selection, self.in_detour = selection, False
        self.items = self._selected()
        if current in self.items:
            self.position = self.items.index(current)
        else:
            self.position = 0
            self._go_to_open(0)

    def detour(self, items: Sequence[Item]) -> None:
        """Show just these items until the next `select`."""
        self.items, self.in_detour = list(items), True
        self._go(0)

    def show(self, item: Item) -> None:
        """Go to an item, even one that the filters hide."""
        if item not in self.items:
            self.items, self.in_detour = self._selected(keep=item), False
        self._go(self.items.index(item))

    def move(self, steps: int) -> bool:
        """Skip forward or go back. False at either end."""
        possible = 0 <= self.position + steps < len(self.items)
        if possible:
            self._go(self.position + steps)
        return possible

    def next_open(self) -> None:
        """Stay, if the current item is open; else go on to the next that is."""
        self._go_to_open(self.position)

    def upcoming(self, count: int) -> list[Item]:
        """The items that the next keys can lead to, the likeliest first."""
        if self.current is None:
            return []
        following = self.items[self.position + 1 :]
        ahead = following
        if self.current.decision is None:
            ahead = [item for item in following + self.items[: self.position] if item.decision is None]
        behind = self.items[max(0, self.position - 1) : self.position]
        return list(dict.fromkeys([*ahead[:2], *following[:1], *ahead[2:count], *behind]))

    def class_of(self, item: Item) -> str:
        """The class that an item stands in now: as decided, else as suggested."""
        value = item.decision.label if item.decision else item.suggested
        return self.inventory.label_of(value) or value

    def accept(self) -> bool:
        """Take the suggestion, or leave an earlier decision as it is. False if there is nothing to accept."""
        item = self.current
        if item is None:
            return False
        if item.decision is not None:
            self._advance(was_open=False)
        elif item.suggested and not self.selection.blind:
            self.decide(item.suggested)
        else:
            return False
        return True

    def decide(self, label: str) -> None:
        if (item := self.current) is None:
            return
        earlier = item.decision
        decision = self._decision(item, label, self.draft, "blind" if self.selection.blind else "single")
        self._do(item, [(item.track, Change((decision,), (earlier,) if earlier else ()))])
        self._advance(was_open=earlier is None)

    def accept_all(self, items: Sequence[Item]) -> int:
        """Accept what was seen in a grid, as one step. Returns how many."""
        made = []
        for item in items:
            # One by one, since each decision can narrow the room of the next.
            if item.decision is None:
                decision = self._decision(item, item.suggested, _draft_of(item), "grid")
                made.append((item.track, self._apply(item.track, Change((decision,)))))
        if made:
            self._remember(Step(items[0], tuple(made)))
            self.reread_draft()
        return len(made)

    def clear(self) -> None:
        """Make the current item undecided again."""
        if (item := self.current) and item.decision:
            self._do(item, [(item.track, Change(remove=(item.decision,)))])
            self.reread_draft()

    def set_edges(self, start_ms: int, end_ms: int) -> bool:
        """False if the span would become too short, or leave the item."""
        edges = self.current.track.fit(self.current, start_ms, end_ms) if self.current else None
        if edges is None or edges[1] - edges[0] < SHORTEST_SPAN_MS:
            return False
        self.amend(start_ms=edges[0], end_ms=edges[1])
        return True

    def amend(self, **fields: Any) -> None:
        """Change the draft, and with it the item's decision if there is one."""
        self.draft = replace(self.draft, **fields)
        if (item := self.current) and item.decision:
            self._do(item, [(item.track, Change((replace(item.decision, **fields),), (item.decision,)))])

    def restore(self, changes: Sequence[tuple[Track, Change]]) -> None:
        """Bring back decisions that a file has lost, as one step."""
        for track, change in changes:
            track.offer_past(change.add)
        self.refresh()
        self._do(self.current or next(iter(self.all_items())), changes)
        self.reread_draft()

    def undo(self) -> Step | None:
        return self._revert(self._done, self._undone)

    def redo(self) -> Step | None:
        step = self._revert(self._undone, self._done)
        if step and any(change.remove and not change.add for _, change in step.changes):
            self._advance(was_open=True)
        return step

    def reread_draft(self) -> None:
        if self.current:
            self.draft = _draft_of(self.current)

    def _revert(self, source: list[Step], target: list[Step]) -> Step | None:
        """Take back the last step of `source`, and return it."""
        if not source:
            return None
        step = source.pop()
        made = [(track, self._apply(track, change.reversed())) for track, change in reversed(step.changes)]
        target.append(Step(step.item, tuple(made)))
        self.show(step.item)
        return step

    def _do(self, item: Item, changes: Sequence[tuple[Track, Change]]) -> None:
        made = tuple((track, self._apply(track, change)) for track, change in changes)
        if any(change for _, change in made):
            self._remember(Step(item, made))

    def _remember(self, step: Step) -> None:
        self._done.append(step)
        self._undone.clear()

    def _apply(self, track: Track, change: Change) -> Change:
        if made := track.apply(change):
            self._record(track, made)
        return made

    def _decision(self, item: Item, label: str, draft: Draft, seen: Seen) -> Decision:
        score = None if item.score is None else round(item.score, 2)
        return Decision(
            *(draft.start_ms, draft.end_ms, label, self.annotator, item.suggested, score, item.model),
            seen=seen,
            unsure=draft.unsure,
            comment=draft.comment,
        )

    def _advance(self, was_open: bool) -> None:
        """New work leads to the next open item; going over old work leads to the next one of any kind."""
        if was_open or not self.move(1):
            self._go_to_open(self.position + 1)

    def _go_to_open(self, first: int) -> None:
        around = chain(range(first, len(self.items)), range(min(first, len(self.items))))
        self._go(next((index for index in around if self.items[index].decision is None), self.position))

    def _go(self, position: int) -> None:
        self.position = position
        self.reread_draft()

    def _selected(self, keep: Item | None = None) -> list[Item]:
        items = [item for item in self.all_items() if item is keep or self._passes(item)]
        if self.selection.blind:  # Either of the other orders would give the suggestion away.
            return items
        if self.selection.order == "class":
            rank = {label: index for index, label in enumerate(self.inventory.labels)}
            items.sort(key=lambda item: rank.get(self.class_of(item), len(rank)))
        elif self.selection.order == "least sure":
            items.sort(key=lambda item: 2 if item.score is None else item.score)
        return items

    def _passes(self, item: Item) -> bool:
        wanted, decision = self.selection, item.decision
        if not (item.ranking or decision or wanted.signs):
            return False
        if wanted.file not in ("", str(item.track.path)) or wanted.person not in ("", item.track.person):
            return False
        if wanted.label and not wanted.blind and wanted.label != self.class_of(item):
            return False
        if wanted.gloss and fold(wanted.gloss) not in fold(item.gloss):
            return False
        if decision is None:
            return wanted.state in ("all", "open")
        return {
            "open": False,
            "changed": wanted.blind or self.class_of(item) != decision.suggested,
            "unsure": decision.unsure,
            "commented": bool(decision.comment),
        }.get(wanted.state, True)


def _draft_of(item: Item) -> Draft:
    if decision := item.decision:
        return Draft(decision.start_ms, decision.end_ms, decision.unsure, decision.comment)
    return Draft(*(item.track.fit(item, item.start_ms, item.end_ms) or (item.start_ms, item.end_ms)))
