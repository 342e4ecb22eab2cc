"""An append-only record of one annotator's decisions on one file, written before the .eaf is."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from elan_mouthgest.corpus.decisions import Decision
from elan_mouthgest.review.items import Change
from elan_mouthgest.review.stored import FORMAT, check_format, stored_path


@dataclass
class History:
    """What a journal says about one signer."""

    unsaved: list[Change] = field(default_factory=list)
    """What no save is known to have brought into the file."""
    standing: dict[Decision, None] = field(default_factory=dict)
    """The decisions that the annotator has made and not taken back, oldest first."""
    withdrawn: set[Decision] = field(default_factory=set)

    def unsaved_in_sum(self) -> Change:
        net = History()
        for change in self.unsaved:
            net.note(change)
        return Change(tuple(net.standing), tuple(net.withdrawn))

    def note(self, change: Change) -> None:
        for decision in change.remove:
            self.standing.pop(decision, None)
        self.standing.update(dict.fromkeys(change.add))
        self.withdrawn.update(change.remove)
        self.withdrawn.difference_update(change.add)


class Journal:
    """One JSON object a line. Each is a single write, so a kill or a second window cannot mix them up."""

    def __init__(self, file: Path, annotator: str) -> None:
        self.path = stored_path("journals", [file], annotator, ".jsonl")
        self._heading = {"format": FORMAT, "file": str(file), "annotator": annotator}

    def record(self, signer: str, change: Change) -> None:
        self._append({"signer": signer, **asdict(change)})

    def forget(self, signer: str, decisions: Sequence[Decision]) -> None:
        """Note that these decisions are gone from the file, and are meant to be."""
        self._append({"signer": signer, **asdict(Change(remove=tuple(decisions))), "in_file": True})

    def position(self) -> int:
        """A mark for `mark_saved`, taken when a save begins."""
        return self.path.stat().st_size if self.path.is_file() else 0

    def mark_saved(self, position: int) -> None:
        self._append({"saved": position})

    def read(self) -> dict[str, History]:
        """The history of each signer, by tag."""
        histories: dict[str, History] = defaultdict(History)
        changes, position, saved = [], 0, 0
        for line in self.path.read_bytes().splitlines(keepends=True) if self.path.is_file() else ():
            position += len(line)
            try:
                entry = json.loads(line)
                check_format(entry.get("format", FORMAT), self.path)
                saved = max(saved, entry.get("saved", 0))
                if "signer" in entry:
                    add, remove = (tuple(Decision(**one) for one in entry[key]) for key in ("add", "remove"))
                    histories[entry["signer"]].note(Change(add, remove))
                    if "in_file" not in entry:
                        changes.append((position - len(line), entry["signer"], Change(add, remove)))
            except (ValueError, TypeError, KeyError, AttributeError):
                continue  # A line that a full disk or a power cut left unfinished.
        for start, signer, change in changes:
            if start >= saved:
                histories[signer].unsaved.append(change)
        return histories

    def _append(self, entry: dict[str, Any]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as journal:
            entries = [entry] if journal.tell() else [self._heading, entry]
            # The line end comes first, so that an unfinished line cannot spoil the next.
            journal.write("".join(f"\n{json.dumps(one)}" for one in entries).encode())
