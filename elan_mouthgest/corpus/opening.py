"""From what the user names to documents."""

import glob
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.links import file_url, locate, relative_url, video_links
from elan_mouthgest.corpus.xmlfile import element, insert, parse_header, read_bytes
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.records import VIDEO_SUFFIXES
from elan_mouthgest.text import fold

Files = str | Path | Iterable[str | Path]
"""One or several files, folders or patterns."""

_MIME_TYPES = {".mp4": "video/mp4", ".mpg": "video/mpeg", ".mpeg": "video/mpeg", ".mov": "video/quicktime"}
_EMPTY = """<ANNOTATION_DOCUMENT AUTHOR="" DATE="{date}" FORMAT="3.0" VERSION="3.0"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"/>
    <TIME_ORDER/>
</ANNOTATION_DOCUMENT>"""


def find_inputs(names: Files, output_dir: Path | None = None) -> list[Path]:
    """Each .eaf or bare video once. A folder gives the .eaf files below it, or else its videos."""
    found: dict[str, Path] = {}
    for name in [names] if isinstance(names, str | Path) else names:
        for path in _expand(Path(name).expanduser(), output_dir):
            found.setdefault(_identity(path), path)
    if not found:
        raise UsageError("Name at least one .eaf file, folder or video.")
    documents = [path for path in found.values() if _is_eaf(path)]
    if any(map(_is_video, found.values())):
        linked = {_identity(video) for path in documents for video in _linked_videos(path)}
        return [
            path
            for key, path in found.items()
            if not (_is_video(path) and (key in linked or _identity(_eaf_beside(path)) in found))
        ]
    return list(found.values())


def open_document(
    path: Path | str, output_dir: Path | None = None, media_dirs: Sequence[Path] = ()
) -> Document:
    """Read an .eaf, or the one that belongs to a video. With `output_dir`, a copy there is continued."""
    path = Path(path)
    if not os.path.lexists(path):
        raise MouthGestError(f"{path} does not exist.")
    if not _is_eaf(path) and not _is_video(path):
        raise MouthGestError(f"{path} is neither an ELAN file (.eaf) nor a video.")
    own = _eaf_beside(path) if _is_video(path) else path
    destination = own if output_dir is None else Path(output_dir) / own.name
    if _identity(destination) == _identity(own):
        document = _read_or_create(own, path)
    elif os.path.lexists(destination):
        document = _read(destination)
        _refuse_copy_of_another(document, path)
    else:
        document = _read_or_create(own, path)
        document.move_to(destination, media_dirs)
        document.ledger.copy_of = relative_url(path.resolve(), destination.resolve().parent)
    document.source = path
    names = [link.name for link in document.videos]
    if _is_video(path) and names and fold(path.name) not in map(fold, names):
        raise MouthGestError(
            f"{document.path} already exists and links {', '.join(names)}, not {path.name}. "
            f"Rename one of them, or name the .eaf and add --video {path}."
        )
    return document


def from_pympi(eaf: Any, path: Path | str) -> Document:
    """A document with the content of a `pympi.Eaf`, to be saved at `path`."""
    from pympi.Elan import to_string

    path = Path(path)
    return Document(to_string(eaf).encode(), path, read_bytes(path) if path.exists() else None)


def new_document(path: Path, video: Path | None = None) -> Document:
    """An unsaved document without tiers."""
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    document = Document(_EMPTY.format(date=now).encode(), path, None)
    if video is not None:
        link = element(
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=file_url(video),
            MIME_TYPE=_MIME_TYPES.get(video.suffix.lower(), "video/*"),
            RELATIVE_MEDIA_URL=relative_url(video, path.parent),
        )
        insert(document.header, link)
    return document


def _read(path: Path) -> Document:
    data = read_bytes(path)
    return Document(data, path, data)


def _read_or_create(eaf: Path, named: Path) -> Document:
    return _read(eaf) if os.path.lexists(eaf) else new_document(eaf, named)


def _refuse_copy_of_another(copy: Document, named: Path) -> None:
    origin = copy.path.resolve().parent / copy.ledger.copy_of
    # An origin that is gone means that the corpus was moved.
    if origin.is_file() and _identity(origin.with_suffix("")) != _identity(named.resolve().with_suffix("")):
        raise MouthGestError(
            f"{named} cannot go to {copy.path}, which is the result for {origin.resolve()}. "
            "Give files of the same name different output folders."
        )


def _expand(name: Path, output_dir: Path | None) -> list[Path]:
    if os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on overlong names.
        if found := _in_folder(name, output_dir):
            return found
        raise UsageError(f"The folder {name} holds no .eaf file and no video.")
    if os.path.lexists(name) or not set("*?[") & set(str(name)):
        return [name]
    matches = [Path(match) for match in sorted(glob.glob(str(name), recursive=True))]  # noqa: PTH207
    found = [
        path for match in matches for path in (_in_folder(match, output_dir) if match.is_dir() else [match])
    ]
    if found := [path for path in found if _is_eaf(path) or _is_video(path)]:
        return found
    raise UsageError(f"No .eaf file or video matches {name}.")


def _in_folder(folder: Path, output_dir: Path | None) -> list[Path]:
    results = output_dir and _identity(output_dir)
    files = []
    for parent, folders, names in os.walk(folder):
        # Hidden files include the ._NAME.eaf companions that macOS leaves on shared drives.
        folders[:] = [name for name in folders if name[0] != "." and _identity(Path(parent, name)) != results]
        files += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(filter(_is_eaf, files)) or sorted(filter(_is_video, files))


def _linked_videos(path: Path) -> list[Path]:
    with suppress(MouthGestError):  # It is reported when the file's turn comes.
        links = video_links(parse_header(path), path)
        return [found for link in links if (found := locate(link, [path.absolute().parent]))]
    return []


def _eaf_beside(video: Path) -> Path:
    spellings = [video.with_suffix(suffix) for suffix in (".eaf", ".EAF")]
    return next(filter(os.path.lexists, spellings), spellings[0])


def _identity(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _is_eaf(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES
