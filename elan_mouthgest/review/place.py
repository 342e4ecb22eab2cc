"""Where the annotator stopped."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from elan_mouthgest.review.items import Track
from elan_mouthgest.review.queue import Queue, Selection
from elan_mouthgest.review.stored import read_stored, stored_path, write_stored


@dataclass(frozen=True)
class Place:
    selection: Selection = field(default_factory=Selection)
    file: str = ""
    signer: str = ""
    start_ms: int = 0
    was_open: bool = True


def place_of(queue: Queue) -> Place:
    if (item := queue.current) is None:
        return Place(Selection(blind=queue.selection.blind))
    track = item.track
    return Place(queue.selection, str(track.path), track.signer.tag, item.start_ms, item.decision is None)


def resume(queue: Queue, tracks: Sequence[Track], place: Place) -> None:
    """Go to the place, if it is on these tracks."""
    for track in tracks:
        if (str(track.path), track.signer.tag) == (place.file, place.signer):
            found = (each for each in queue.items if each.track is track and each.start_ms == place.start_ms)
            if item := next(found, None):
                queue.show(item)
                if item.decision and place.was_open:  # The work went on after the place was noted.
                    queue.next_open()


def read_place(files: Sequence[Path], annotator: str) -> Place:
    content = read_stored(stored_path("places", files, annotator, ".json")).get("place")
    return Place(**content | {"selection": Selection(**content["selection"])}) if content else Place()


def write_place(files: Sequence[Path], annotator: str, place: Place) -> None:
    write_stored(stored_path("places", files, annotator, ".json"), {"place": asdict(place)})
