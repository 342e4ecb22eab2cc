"""An ELAN file in memory. Whatever is not edited is written back as it was read."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from elan_mouthgest.corpus import saving
from elan_mouthgest.corpus.conventions import Convention
from elan_mouthgest.corpus.ledger import Ledger, read_ledger, write_ledger
from elan_mouthgest.corpus.links import Link, relink, video_links
from elan_mouthgest.corpus.times import Annotation, Timeline
from elan_mouthgest.corpus.xmlfile import Element, parse, read_bytes, serialise
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.text import fold


class Document:
    """`source` is the file that the user named, and `path` is where `save` writes."""

    def __init__(self, data: bytes, path: Path, on_disk: bytes | None) -> None:
        self.source = self.path = path
        self.root = parse(data, path)
        header, time_order = self.root.find("HEADER"), self.root.find("TIME_ORDER")
        if header is None or time_order is None:
            raise MouthGestError(f"{path} is not a whole ELAN document: HEADER or TIME_ORDER is missing.")
        self.header, self.time_order = header, time_order
        self.conventions: dict[str, Convention] = {}
        """Those that its signers were found by, which may be the user's own."""
        self._on_disk = on_disk
        self._crlf = b"\r\n" in data[:1000]
        self._unsaved = data != on_disk
        self._stored_ledger = ""

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.root, self.path)

    @cached_property
    def ledger(self) -> Ledger:
        """Changes to it are stored by `save`."""
        ledger = read_ledger(self.root, self.header, self.path)
        self._stored_ledger = ledger.model_dump_json()
        return ledger

    @cached_property
    def version(self) -> tuple[int, ...]:
        declared = self.root.get("VERSION") or self.root.get("FORMAT") or ""
        return tuple(int(part) for part in re.findall("[0-9]{1,4}", declared)) or (3, 0)

    @property
    def tier_names(self) -> list[str]:
        return list(self.timeline.tiers)

    @property
    def videos(self) -> list[Link]:
        return video_links(self.root, self.path)

    @property
    def folders(self) -> list[Path]:
        """Where the search for media starts."""
        places = (self.path.absolute(), self.path.resolve(), self.source.absolute())
        return list(dict.fromkeys(place.parent for place in places))

    def find_tier(self, name: str) -> str | None:
        """The tier's name as the file spells it."""
        if name in self.timeline.tiers:
            return name
        return next((tier for tier in self.timeline.tiers if fold(tier) == fold(name)), None)

    def tier(self, name: str) -> Element:
        found = self.find_tier(name)
        if found is None:
            raise self.no_such_tier(name)
        return self.timeline.tiers[found]

    def no_such_tier(self, name: str, advice: str = "") -> MouthGestError:
        tiers = ", ".join(self.tier_names) or "none"
        return MouthGestError(f'{self.source} has no tier "{name}". Its tiers are: {tiers}. {advice}'.strip())

    def annotations(self, tier: str) -> list[Annotation]:
        """In order of time, with the times that ELAN shows."""
        return list(self.timeline.annotations(self.tier(tier).get("TIER_ID", "")))

    def participant(self, tier: str) -> str:
        """Whom the tier, or else its nearest ancestor, names."""
        names = (self.tier(name).get("PARTICIPANT", "").strip() for name in self.timeline.lineage(tier))
        return next(filter(None, names), "")

    def constraint(self, tier: str) -> str | None:
        return self.timeline.constraint(self.tier(tier))

    def edited(self) -> None:
        """To be called after each change to the tree."""
        self._unsaved = True
        self.__dict__.pop("timeline", None)

    def check_writable(self) -> None:
        saving.check_writable(self.path)

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        self._store_ledger()
        return serialise(self.root, self._crlf)

    def save(self) -> bool:
        """Whether there was anything to write."""
        self._store_ledger()
        if not self._unsaved:
            return False
        data = serialise(self.root, self._crlf)
        saving.save(self.path, data, self._on_disk)
        self._on_disk, self._unsaved = data, False
        return True

    def move_to(self, path: Path, media_dirs: Sequence[Path] = ()) -> None:
        """Choose another destination, from which the media links work too."""
        on_disk = read_bytes(path) if path.exists() else None
        relink(self.root, self.folders, path.absolute().parent, media_dirs)
        self.path, self._on_disk = path, on_disk
        self.edited()

    def save_as(self, path: Path) -> None:
        """A file that is already there is backed up and replaced, unless it is this document's own."""
        if Path(path).resolve() != self.path.resolve():
            self.move_to(Path(path))
        self.save()

    def _store_ledger(self) -> None:
        ledger = self.ledger.model_dump_json()
        if ledger != self._stored_ledger:
            write_ledger(self.root, self.header, self.ledger, has_properties=self.version >= (2, 4))
            self._stored_ledger, self._unsaved = ledger, True
