"""Going through the open suggestions class by class, a page at a time."""

from collections import Counter

from elan_mouthgest.review.items import Item
from elan_mouthgest.review.queue import Queue

COLUMNS, ROWS = 8, 3
PAGE_SIZE = COLUMNS * ROWS


class Grid:
    """A page of one suggested class. Marked items are put aside, to be met singly when the class is done."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self.label = ""
        self.page: list[Item] = []
        self.cursor = 0
        self.marked: set[Item] = set()
        self._aside: dict[Item, None] = {}
        self._met: set[Item] = set()

    def counts(self) -> dict[str, int]:
        """How many suggestions wait in each class that has any, in the inventory's order."""
        counts = Counter(item.suggested for item in self._waiting())
        return {label: counts[label] for label in (*self._queue.inventory.labels, *counts) if counts[label]}

    def open(self, label: str = "") -> None:
        """Show the first page of this class, or of the first class that has something left."""
        counts = self.counts()
        self.label = label if label in counts else next(iter(counts), "")
        self.page, self.cursor = self._of_class()[:PAGE_SIZE], 0

    def next_page(self) -> list[Item]:
        """What accepting this page will bring up."""
        if following := [item for item in self._of_class() if item not in self.page]:
            return following[:PAGE_SIZE]
        other = next((label for label in self.counts() if label != self.label), "")
        return self._of_class(other)[:PAGE_SIZE] if other else []

    def turn_class(self, steps: int) -> None:
        if labels := list(self.counts()):
            here = labels.index(self.label) if self.label in labels else 0
            self.open(labels[(here + steps) % len(labels)])

    def move(self, steps: int) -> None:
        if 0 <= self.cursor + steps < len(self.page):
            self.cursor += steps

    def toggle(self) -> None:
        if self.page:
            self.marked ^= {self.page[self.cursor]}

    def accept(self) -> int:
        """Accept what is not marked and turn the page. The page is empty when the class is done."""
        self._aside.update(dict.fromkeys(item for item in self.page if item in self.marked))
        accepted = self._queue.accept_all([item for item in self.page if item not in self.marked])
        self.page, self.cursor = self._of_class()[:PAGE_SIZE], 0
        return accepted

    def take_odd_ones(self) -> list[Item]:
        """Hand over what was marked and is still open. It does not come up in the grid again."""
        marked = [item for item in self._queue.items if item in self.marked]
        odd = [item for item in dict.fromkeys([*self._aside, *marked]) if item.decision is None]
        self._met.update(odd)
        self._aside.clear()
        self.marked.clear()
        return odd

    def _waiting(self) -> list[Item]:
        return [
            item
            for item in self._queue.items
            if item.ranking and item.decision is None and item not in self._aside and item not in self._met
        ]

    def _of_class(self, label: str = "") -> list[Item]:
        """The surest first, so that the odd ones gather on the last pages."""
        items = [item for item in self._waiting() if item.suggested == (label or self.label)]
        return sorted(items, key=lambda item: -(item.score or 0))
