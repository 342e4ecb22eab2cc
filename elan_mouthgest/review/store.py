"""Keeping one file and the annotator's decisions in step, whatever else writes to that file."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from elan_mouthgest import corpus
from elan_mouthgest.corpus import Decision, Document, FileChangedError, Intervals
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import Inventory, default_inventory
from elan_mouthgest.review.items import Change, Track
from elan_mouthgest.review.journal import History, Journal
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold

Decisions = dict[Track, list[Decision]]
_ATTEMPTS = 3


@dataclass(frozen=True)
class Snapshot:
    """The annotator's side when a save begins. They go on working while it runs."""

    decisions: Decisions
    journal_position: int
    inventory: Inventory


@dataclass(frozen=True)
class Merged:
    """The file after a save. `clashes` are decisions whose place an edit in ELAN had taken."""

    snapshot: Snapshot
    path: Path
    stamp: tuple[int, int] | None
    stored: Decisions
    corrections: Decisions
    histories: dict[str, History]
    clashes: list[Decision]
    refusals: list[str]


class Store:
    """Only differences from what the file last held are written, so nothing done in ELAN is overwritten.

    `merge` may run in any thread. The other methods belong to the thread that owns the tracks.
    """

    def __init__(
        self, document: Document, tracks: Sequence[Track], annotator: str, settings: Settings
    ) -> None:
        self.path, self.tracks = document.path, list(tracks)
        self.journal = Journal(self.path, annotator)
        self.lost: Decisions = {}
        """Decisions that the journal has and the file no longer does."""
        self.clashes: list[Decision] = []
        self.recovered = 0
        self._annotator, self._settings = annotator, settings
        self._stamp = _stamp(self.path)
        self._spare_copy = zlib.compress(self.path.read_bytes(), 1) if self._stamp else b""
        self._stored = self._decisions_in(document)
        self._project_tier_is_due = bool(settings.project_tier) and any(self._stored.values())
        histories = self.journal.read()
        inventory = corpus.vocabulary(document) or default_inventory()
        for track in tracks:
            # Through the writer, since the file may have been edited in ELAN since the crash.
            if change := histories[track.signer.tag].unsaved_in_sum():
                self.clashes += self._write(document, track, change, inventory)
        for track, decisions in self._decisions_in(document).items():
            self.recovered += len(Change.between(self._stored[track], decisions).add)
            track.reset(decisions)
        self._take_in(self._corrections_in(document), histories)

    @property
    def has_unsaved(self) -> bool:
        return any(set(track.decisions) != set(self._stored[track]) for track in self.tracks)

    @property
    def is_due(self) -> bool:
        return self._project_tier_is_due or self.has_unsaved or _stamp(self.path) != self._stamp

    def snapshot(self, inventory: Inventory) -> Snapshot:
        return Snapshot(
            {track: list(track.decisions) for track in self.tracks}, self.journal.position(), inventory
        )

    def merge(self, snapshot: Snapshot, folder: Path | None = None) -> Merged:
        """Write the annotator's changes into the file as it is now, or into a copy in `folder`."""
        for _ in range(_ATTEMPTS - 1):
            with suppress(FileChangedError):
                return self._merge(snapshot, folder)
        return self._merge(snapshot, folder)

    def settle(self, merged: Merged) -> None:
        """Take over the file's state, with whatever was decided during the save on top."""
        moved = merged.path != self.path
        if moved:  # The old journal still owes its changes to the old file.
            self.path, self.journal = merged.path, Journal(merged.path, self._annotator)
        else:
            with suppress(OSError):  # Without the mark the changes are written again, which does no harm.
                if any(history.unsaved for history in merged.histories.values()):
                    self.journal.mark_saved(merged.snapshot.journal_position)
        self._stamp, self.clashes, self._project_tier_is_due = merged.stamp, merged.clashes, False
        for track in self.tracks:
            meanwhile = Change.between(merged.snapshot.decisions[track], track.decisions)
            merged.histories[track.signer.tag].note(meanwhile)
            track.path = self.path
            track.reset(merged.stored[track])
            # What is pushed aside here came from ELAN. Forgetting that we saw it keeps it in the file.
            pushed_aside = set(track.apply(meanwhile).remove) - set(meanwhile.remove)
            self._stored[track] = [each for each in merged.stored[track] if each not in pushed_aside]
        self._take_in(merged.corrections, merged.histories)

    def take_lost(self) -> list[tuple[Track, Change]]:
        """The changes that bring the lost decisions back, except where something new has been decided."""
        lost, self.lost = self.lost, {}
        histories = self.journal.read()
        return [
            (
                track,
                Change(tuple(each for each in _lost(track, histories[track.signer.tag]) if each in wanted)),
            )
            for track, wanted in ((track, set(decisions)) for track, decisions in lost.items())
        ]

    def forget_lost(self) -> None:
        for track, decisions in self.lost.items():
            self.journal.forget(track.signer.tag, decisions)
        self.lost = {}

    def _merge(self, snapshot: Snapshot, folder: Path | None) -> Merged:
        stamp = _stamp(self.path)
        document = corpus.open_document(self.path) if folder is None else self._copy_in(folder)
        clashes = []
        for track, decisions in snapshot.decisions.items():
            change = Change.between(self._stored[track], decisions)
            if folder is not None:
                change = replace(change, add=tuple(decisions))
            if change:
                clashes += self._write(document, track, change, snapshot.inventory)
        stored = self._decisions_in(document)
        refusals = [
            refusal
            for track in self.tracks
            if self._is_first_annotator(document, track)
            for refusal in corpus.write_project_tier(document, track.signer, stored[track], self._settings)
        ]
        if document.save():
            stamp = _stamp(document.path)
        histories = Journal(document.path, self._annotator).read()
        corrections = self._corrections_in(document)
        return Merged(snapshot, document.path, stamp, stored, corrections, histories, clashes, refusals)

    def _copy_in(self, folder: Path) -> Document:
        try:
            return corpus.open_document(self.path, folder, self._settings.media_dir)
        except MouthGestError:
            if (folder / self.path.name).exists():
                raise
        # The file itself is gone or damaged, as when a network drive drops out.
        document = Document(zlib.decompress(self._spare_copy), self.path, None)
        document.move_to(folder / self.path.name, self._settings.media_dir)
        return document

    def _write(
        self, document: Document, track: Track, change: Change, inventory: Inventory
    ) -> list[Decision]:
        inventory = corpus.vocabulary(document) or inventory
        return corpus.write_decisions(
            document, track.signer, self._annotator, change.add, change.remove, inventory
        )

    def _decisions_in(self, document: Document) -> Decisions:
        return {
            track: self._as_mine(corpus.read_decisions(document, track.signer, self._annotator))
            for track in self.tracks
        }

    def _corrections_in(self, document: Document) -> Decisions:
        """They count as the first annotator's; a second one must judge for themselves."""
        return {
            track: self._as_mine(corpus.read_corrections(document, track.signer))
            for track in self.tracks
            if self._is_first_annotator(document, track)
        }

    def _is_first_annotator(self, document: Document, track: Track) -> bool:
        return fold(next(iter(corpus.annotators(document, track.signer)), "")) in ("", fold(self._annotator))

    def _as_mine(self, decisions: list[Decision]) -> list[Decision]:
        name = self._annotator
        return [each if each.annotator == name else replace(each, annotator=name) for each in decisions]

    def _take_in(self, corrections: Decisions, histories: dict[str, History]) -> None:
        self.lost = {}
        for track in self.tracks:
            history = histories[track.signer.tag]
            if lost := _lost(track, history):
                self.lost[track] = lost
            reserved = Intervals(lost)
            for correction in corrections.get(track, ()):
                is_free = not track.decisions.overlapping(correction) and not reserved.overlapping(correction)
                if is_free and correction not in history.withdrawn:
                    track.apply(Change((correction,)))
            track.offer_past(track.decisions)


def _lost(track: Track, history: History) -> list[Decision]:
    """A decision that somebody has replaced is not lost; one that gave way to its own forerunner is."""
    return [
        decision
        for decision in history.standing
        if all(there in history.withdrawn for there in track.decisions.overlapping(decision))
    ]


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
