"""The media offset, which ELAN neither passes to a plugin nor applies to its results."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from elan_mouthgest.corpus.exchange import linked_offsets
from elan_mouthgest.errors import MouthGestError

_MAX_NEIGHBOURS = 50


@dataclass(frozen=True)
class Offset:
    """`source` tells the user where it came from. `document` is a saved .eaf that links the video with it."""

    ms: int
    source: str
    document: Path | None = None


def find_offset(video: Path, document: Path | None, typed: str, hints: Iterable[Path]) -> Offset:
    """`typed` is the offset parameter, and `hints` are more folders to search for documents."""
    if typed and not re.fullmatch(r"[+-]?[0-9]{1,10}", typed):
        raise MouthGestError(f'The offset "{typed}" is not a whole number of milliseconds, such as 1500.')
    offsets = linked_offsets(video, [document] if document else _documents_near(video, hints))
    if len(offsets) == 1:
        ((offset_ms, source),) = offsets.items()
        overruled = typed and int(typed) != offset_ms
        remark = f" The typed {typed} ms was not used: save a changed offset first." if overruled else ""
        return Offset(offset_ms, f"from {source}.{remark}", source)
    if typed:
        return Offset(int(typed), "from the offset parameter.", offsets.get(int(typed)))
    if offsets:
        found = ", ".join(f"{offset_ms} ms in {path.name}" for offset_ms, path in offsets.items())
        raise MouthGestError(
            f"{video.name} is linked with different offsets: {found}. Choose your .eaf or type the offset."
        )
    if document:
        raise MouthGestError(
            f"{document} cannot be read or does not link {video.name}. Save it in ELAN first."
        )
    return Offset(
        0,
        f"the offset parameter's default, because no saved .eaf near {video.name} links it. "
        "If the video has an offset in ELAN, choose your .eaf or type the offset, and start again.",
    )


def _documents_near(video: Path, hints: Iterable[Path]) -> list[Path]:
    """Beside the video, one folder up, and in the folders next to it, as in corpus/media and corpus/eaf."""
    above = video.parent.parent
    neighbours = [Path(entry) for entry in _entries(above) if entry.is_dir()]
    folders = [*hints, video.parent, above, *(neighbours if len(neighbours) <= _MAX_NEIGHBOURS else ())]
    entries = (entry for folder in dict.fromkeys(folders) for entry in _entries(folder))
    return [Path(entry) for entry in entries if entry.name.lower().endswith(".eaf") and entry.is_file()]


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.name[0] != "."), key=lambda entry: entry.name)
    return []
