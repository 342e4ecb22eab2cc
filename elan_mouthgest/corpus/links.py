"""The media files that a document links, and where they are now."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from elan_mouthgest.corpus.xmlfile import Element
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.records import VIDEO_SUFFIXES
from elan_mouthgest.text import fold

_PLAYLISTS = {".m3u", ".m3u8", ".mpd", ".pls", ".asx", ".smil", ".sdp", ".ffconcat", ".concat", ".txt"}
_SOUND = {".wav", ".mp3", ".m4a", ".aif", ".aiff", ".flac"}
_WEB = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_URL_ATTRIBUTES = {
    "MEDIA_DESCRIPTOR": ("MEDIA_URL", "RELATIVE_MEDIA_URL"),
    "LINKED_FILE_DESCRIPTOR": ("LINK_URL", "RELATIVE_LINK_URL"),
}


@dataclass(frozen=True)
class Link:
    url: str
    relative_url: str = ""
    offset_ms: int = 0

    @property
    def name(self) -> str:
        url = self.url.partition("?")[0] if _WEB.match(self.url) else self.url
        return PurePosixPath(_local(url or self.relative_url)).name


def video_links(root: Element, path: Path) -> list[Link]:
    links = []
    for node in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        origin = node.get("TIME_ORIGIN", "").strip() or "0"
        if not re.fullmatch(r"[+-]?[0-9]{1,13}", origin):
            raise MouthGestError(
                f'{path} has the media offset "{origin[:40]}", not a number of milliseconds.'
            )
        link = Link(
            node.get("MEDIA_URL", "").strip(), node.get("RELATIVE_MEDIA_URL", "").strip(), int(origin)
        )
        suffix, kind = PurePosixPath(link.name).suffix.lower(), node.get("MIME_TYPE", "").lower()
        declared = kind.startswith("video") and link.name and suffix not in _PLAYLISTS | _SOUND
        if declared or (suffix in VIDEO_SUFFIXES and not kind.startswith("audio")):
            links.append(link)
    return list(dict.fromkeys(links))


def locate(link: Link, folders: Sequence[Path], media_dirs: Sequence[Path] = ()) -> Path | None:
    """Search as ELAN does from each of the document's `folders`, then by name below `media_dirs`."""
    for find in (_as_written, _however_spelled):
        for candidate in _candidates(link, folders):
            if found := find(candidate):
                return found
    for folder in media_dirs:
        if found := _below(folder, link.name):
            return found
    return None


def relink(root: Element, folders: Sequence[Path], new_folder: Path, media_dirs: Sequence[Path] = ()) -> None:
    """Make the links work from `new_folder`."""
    for tag, (absolute, relative) in _URL_ATTRIBUTES.items():
        for node in root.iterfind(f"HEADER/{tag}"):
            link = Link(node.get(absolute, ""), node.get(relative, ""))
            found = locate(link, folders, media_dirs)
            if found:
                node.set(absolute, file_url(found))
                _follow_rename(root, link.url, file_url(found))
            if link.relative_url:
                target = found or folders[0] / _local(link.relative_url)
                node.set(relative, relative_url(target, new_folder))


def _follow_rename(root: Element, old_url: str, new_url: str) -> None:
    for node in root.iterfind("HEADER/*"):
        for attribute in ("EXTRACTED_FROM", "ASSOCIATED_WITH"):
            if node.get(attribute) == old_url:
                node.set(attribute, new_url)


def file_url(path: Path) -> str:
    """Not percent-encoded, because ELAN does not decode."""
    posix = path.absolute().as_posix()
    return "file:" + posix if posix.startswith("//") else "file:///" + posix.lstrip("/")


def relative_url(path: Path, folder: Path) -> str:
    try:
        relative = Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # Another Windows drive.
        return path.absolute().as_posix()
    return relative if relative.startswith("../") else f"./{relative}"


def _local(url: str) -> str:
    """The path in a link as ELAN's many versions, and other programs, write it."""
    path = re.sub("^file:", "", url.replace("\\", "/"), flags=re.IGNORECASE)
    path = re.sub(r"^/+(?=[A-Za-z]:|\.\.?/)", "", path)
    return re.sub("^(//localhost|//)(?=/)", "", path)


def _candidates(link: Link, folders: Sequence[Path]) -> Iterator[Path]:
    for decode in (str, unquote):
        name = PurePosixPath(decode(link.name)).name
        for folder in folders:
            if link.url and not _WEB.match(link.url):
                yield folder / decode(_local(link.url))
            yield folder / name
            if link.relative_url and not _WEB.match(link.relative_url):
                yield folder / decode(_local(link.relative_url))
            yield from (folder.parent / "Media" / name, folder.parent / "media" / name)


def _as_written(path: Path) -> Path | None:
    # Unlike Path.is_file, this says no to names that the system rejects and folders that it may not enter.
    return Path(os.path.normpath(path)) if os.path.isfile(os.path.normpath(path)) else None  # noqa: PTH113


def _however_spelled(path: Path) -> Path | None:
    """Windows ignores case and macOS decomposes accents, so a copied corpus may differ from its links."""
    found = _files_by_name(Path(os.path.normpath(path.parent)), deep=False).get(fold(path.name), [])
    return _as_written(found[0]) if len(found) == 1 else None


def _below(folder: Path, name: str) -> Path | None:
    if found := _as_written(folder.absolute() / name):
        return found
    files = _files_by_name(folder.absolute(), deep=True)
    matches = files.get(fold(name)) or files.get(fold(unquote(name)), [])
    distinct = list({path.resolve(): path for path in matches if _as_written(path)}.values())
    if len(distinct) > 1:
        raise MouthGestError(
            f"{folder} holds several files called {name}: {', '.join(map(str, distinct))}. "
            "Give --media-dir a narrower folder, or choose one with --video."
        )
    return distinct[0] if distinct else None


def _files_by_name(folder: Path, deep: bool) -> dict[str, list[Path]]:
    try:
        return _listing(folder, deep, folder.stat().st_mtime_ns)
    except (OSError, ValueError):
        return {}


@lru_cache(maxsize=32)
def _listing(folder: Path, deep: bool, modified_ns: int) -> dict[str, list[Path]]:
    """Remembered, since thousands of documents search the same folders."""
    files: dict[str, list[Path]] = {}
    for parent, _, names in os.walk(folder):
        for name in sorted(names):
            files.setdefault(fold(name), []).append(Path(parent, name))
        if not deep:
            break
    return files
