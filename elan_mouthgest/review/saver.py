"""Journalling each decision at once, and saving the open files without holding the annotator up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from elan_mouthgest.review.background import Background
from elan_mouthgest.review.items import Change, Track
from elan_mouthgest.review.player import clock_text
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.store import Merged, Store
from elan_mouthgest.text import counted


class Saver:
    queue: Queue

    def __init__(self, background: Background, tell: Callable[[str], None]) -> None:
        self.stores: list[Store] = []
        self.failures: dict[Store, str] = {}
        self.journal_problem = ""
        self._background, self._tell = background, tell
        self._store_of: dict[Track, Store] = {}
        self._touched: set[Store] = set()
        self._saving: set[Store] = set()
        self._again: dict[Store, Path | None] = {}
        self._refusals_told: set[str] = set()

    @property
    def is_saving(self) -> bool:
        return bool(self._saving)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._touched)

    @property
    def lost_count(self) -> int:
        return sum(len(decisions) for store in self.stores for decisions in store.lost.values())

    def add(self, store: Store) -> None:
        self.stores.append(store)
        self._store_of.update(dict.fromkeys(store.tracks, store))
        if store.recovered:
            self._tell(
                f"{store.path.name}: recovered {counted(store.recovered, 'decision')} from the journal."
            )
        self._note_state(store)

    def record(self, track: Track, change: Change) -> None:
        store = self._store_of[track]
        self._touched.add(store)
        try:
            store.journal.record(track.signer.tag, change)
            self.journal_problem = ""
        except OSError as error:
            self.journal_problem = (
                f"The journal in {store.journal.path.parent} cannot be written: {error.strerror}."
            )
            self._background.post(partial(self._start, store))

    def save(self, wait: bool = False) -> None:
        for store in self.stores:
            if store.is_due:
                self._start(store)
            elif store not in self._saving:
                self._touched.discard(store)
                self.failures.pop(store, None)
        if wait:
            self._background.wait("saving")

    def save_elsewhere(self, folder: Path) -> None:
        taken = {store.path for store in self.stores}
        for store in list(self.failures):
            if (target := folder / store.path.name) in taken and target != store.path:
                self.failures[store] = (
                    f"{target} is another open file. Choose another folder for {store.path}."
                )
            else:
                taken.add(target)
                self._start(store, folder)

    def restore_lost(self) -> None:
        self.queue.restore([change for store in self.stores if store.lost for change in store.take_lost()])
        self.save()

    def forget_lost(self) -> None:
        for store in self.stores:
            store.forget_lost()

    def _start(self, store: Store, folder: Path | None = None) -> None:
        if store in self._saving:
            self._again[store] = folder or self._again.get(store)
            return
        self._saving.add(store)
        job = partial(store.merge, store.snapshot(self.queue.inventory), folder)
        self._background.run("saving", job, partial(self._saved, store), partial(self._failed, store))

    def _saved(self, store: Store, merged: Merged) -> None:
        current = self.queue.current
        earlier = current and current.decision
        if merged.path != store.path:
            self._tell(f"Your work on {store.path.name} now goes to {merged.path}.")
        item_count = sum(len(track.items) for track in store.tracks)
        store.settle(merged)
        self.failures.pop(store, None)
        if sum(len(track.items) for track in store.tracks) != item_count:
            self.queue.refresh()
        if current and current.decision != earlier:
            self.queue.reread_draft()
        if refusals := [each for each in merged.refusals if each not in self._refusals_told]:
            self._refusals_told.update(refusals)
            others = f" There are {len(refusals) - 1:,} more like this." if len(refusals) > 1 else ""
            self._tell(f"{store.path.name}: {refusals[0]}{others}")
        self._note_state(store)
        self._finish(store)

    def _failed(self, store: Store, error: str) -> None:
        self.failures[store] = error
        self._finish(store)

    def _finish(self, store: Store) -> None:
        self._saving.discard(store)
        if store in self._again and ((folder := self._again.pop(store)) or store.is_due):
            self._start(store, folder)

    def _note_state(self, store: Store) -> None:
        (self._touched.add if store.has_unsaved else self._touched.discard)(store)
        if clashes := store.clashes:
            self._tell(
                f"{store.path.name} was edited in ELAN at the place of "
                f"{counted(len(clashes), 'decision')} of yours, first at {clock_text(clashes[0].start_ms)}. "
                "ELAN's value stays and yours is in its comment: "
                'choose "With a comment" to compare them.'
            )
