"""An example picture for each class: one that the annotator has accepted, else our render."""

from PyQt5.QtGui import QImage

from elan_mouthgest.locations import RESOURCES
from elan_mouthgest.review.clips import ClipLoader, ClipRequest, still_request
from elan_mouthgest.review.items import Item
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.widgets.drawing import image_of


class ExamplePictures:
    """Pictures of signers are kept in memory only."""

    def __init__(self, queue: Queue, loader: ClipLoader) -> None:
        self._queue, self._loader = queue, loader
        self._rendered = {path.stem: QImage(str(path)) for path in (RESOURCES / "pictures").glob("*.jpg")}
        self.examples: dict[str, Item] = {}
        self._accepted: dict[Item, QImage | None] = {}

    def picture_of(self, label: str) -> QImage | None:
        own = self._accepted.get(self.examples[label]) if label in self.examples else None
        return own or self._rendered.get(label.replace("/", "_"))

    def choose(self) -> list[ClipRequest]:
        """Keep each class's example while it stands, find the missing ones, and say what must be loaded."""
        queue = self._queue
        standing = (item for item in self.examples.values() if item.decision and not item.decision.unsure)
        examples = {queue.class_of(item): item for item in standing}
        tried = set(examples)
        for track in queue.tracks:
            for decision in track.decisions:
                if decision.label not in tried and not decision.unsure:
                    tried.add(decision.label)
                    if (item := track.items.match(decision)) and item.decision:
                        examples.setdefault(queue.class_of(item), item)
        self.examples = examples
        self._accepted = {item: self._accepted[item] for item in examples.values() if item in self._accepted}
        return [still_request(item) for item in examples.values() if item not in self._accepted]

    def collect(self) -> bool:
        """Take what has been loaded. True if there is a new picture."""
        count = len(self._accepted)
        for item in self.examples.values():
            if item not in self._accepted and (clip := self._loader.get(still_request(item))):
                still = None if clip.problem else clip.close_ups[0]
                self._accepted[item] = None if still is None else image_of(still)
        return len(self._accepted) > count
