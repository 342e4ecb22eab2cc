"""Which video shows which signer. Where the file does not tell, the user is asked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.ledger import Pick
from elan_mouthgest.corpus.links import Link, file_url, locate, relative_url
from elan_mouthgest.corpus.ownership import claim_entry, find_entry, is_alone
from elan_mouthgest.corpus.signers import convention_of, for_signer
from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.records import VIDEO_SUFFIXES, Signer, Video
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold


def find_views(
    document: Document, signer: Signer, signers: Sequence[Signer], settings: Settings
) -> tuple[Video, ...]:
    """The local videos that show `signer`, who is one of the document's `signers`."""
    if settings.video and all(for_signer(settings.video, each) is None for each in signers):
        raise MouthGestError(
            f"{document.source} has no signer called {' or '.join(settings.video)}, as --video says. "
            f"Its signers are: {', '.join(each.name for each in signers)}."
        )
    views = _views(document, signer, signers, settings)
    if not views:
        raise _no_view(document, signer, signers, settings)
    taken = [
        view for other in signers if other != signer for view in _views(document, other, signers, settings)
    ]
    own = tuple(view for view in views if not any(_same_face(view, other) for other in taken))
    if not own:
        raise ChoiceError(
            f"{document.source}: {views[0].path.name} would serve several signers. "
            f"Say where {signer.name} sits with --face {_key(signer)}left or --face {_key(signer)}right, "
            "or name another video with --video.",
            [replace(views[0], face="left"), replace(views[0], face="right")],
        )
    return own


def remember_choice(document: Document, signer: Signer, video: Video) -> None:
    """Record the annotator's pick, so that nobody is asked again once the document is saved."""
    claim_entry(document, signer).video = Pick(
        url=file_url(video.path),
        relative_url=relative_url(video.path, document.folders[0]),
        offset_ms=video.offset_ms,
        face=video.face,
    )


def named_video(document: Document, signer: Signer, signers: Sequence[Signer], path: Path) -> Video:
    """A file that the user chose, with the offset of the link that it stands for."""
    if not path.is_file():
        raise ChoiceError(f"{document.source}: the video {path} does not exist.")
    links = [link for link in document.videos if fold(Path(link.name).stem) == fold(path.stem)]
    offsets = {link.offset_ms for link in links or _own_links(document, signer, signers) or document.videos}
    if len(offsets) > 1:
        raise MouthGestError(
            f"{document.source} links videos with different offsets, and {path.name} is not one of them. "
            "Link it in ELAN (Edit > Linked Files), so that its offset is known."
        )
    return Video(path.absolute(), offsets.pop() if offsets else 0)


def _views(document: Document, signer: Signer, signers: Sequence[Signer], settings: Settings) -> list[Video]:
    if (path := for_signer(settings.video, signer)) is not None:
        views = [named_video(document, signer, signers, path)]
    else:
        views = _remembered(document, signer, settings)
        views = views or _present(document, _own_links(document, signer, signers), settings)
    face = for_signer(settings.face, signer)
    return [replace(view, face=face or view.face) for view in views]


def _remembered(document: Document, signer: Signer, settings: Settings) -> list[Video]:
    entry = find_entry(document, signer)
    if entry is None or entry.video is None:
        return []
    link = Link(entry.video.url, entry.video.relative_url, entry.video.offset_ms)
    linked = _present(document, document.videos, settings)
    # The link's offset wins over the remembered one, since it may have been corrected in ELAN.
    return [
        replace(next((each for each in linked if each.path == view.path), view), face=entry.video.face)
        for view in _present(document, [link], settings)
    ]


def _links(document: Document) -> list[Link]:
    """A document that links no video may have one of its own name beside it."""
    beside = (document.source.with_suffix(suffix) for suffix in sorted(VIDEO_SUFFIXES))
    return document.videos or [Link(file_url(path)) for path in beside if path.is_file()]


def _own_links(document: Document, signer: Signer, signers: Sequence[Signer]) -> list[Link]:
    links = _links(document)
    marks = {fold(tag): mark for tag, mark in convention_of(document, signer).videos.items()}
    if any(_mentions(link, mark) for link in links for mark in marks.values()):
        return [link for link in links if _mentions(link, marks.get(fold(signer.tag), ""))]
    others = [other for other in signers if other != signer]
    for attribute in ("participant", "tag"):
        name = getattr(signer, attribute)
        # A bare number in a file name is as likely a camera or a session.
        named = [link for link in links if _mentions(link, name) and not (name.isdigit() and len(name) < 3)]
        alone = [
            link for link in named if not any(_mentions(link, getattr(each, attribute)) for each in others)
        ]
        if alone or (named and len(named) < len(links)):
            return alone or named
    if not others and is_alone(document, signer):
        return links
    someone_elses = any(
        _mentions(link, other.participant) and not _mentions(link, signer.participant)
        for link in links
        for other in others
    )
    return links if len(links) == 1 and not someone_elses else []


def _mentions(link: Link, name: str) -> bool:
    words, wanted = (" ".join(re.findall(r"[^\W_]+", fold(text))) for text in (Path(link.name).stem, name))
    return bool(wanted) and f" {wanted} " in f" {words} "


def _present(document: Document, links: Sequence[Link], settings: Settings) -> list[Video]:
    located = ((locate(link, document.folders, settings.media_dir), link) for link in links)
    return list(dict.fromkeys(Video(path, link.offset_ms) for path, link in located if path))


def _same_face(view: Video, other: Video) -> bool:
    return view.path.resolve() == other.path.resolve() and view.face in (None, other.face)


def _key(signer: Signer) -> str:
    return f"{signer.tag}=" if signer.tag else ""


def _no_view(
    document: Document, signer: Signer, signers: Sequence[Signer], settings: Settings
) -> ChoiceError:
    links, option = _links(document), f"--video {_key(signer)}PATH"
    if not links:
        problem = f"it links no video. Link one in ELAN, or use {option}."
    elif missing := _own_links(document, signer, signers):
        problem = (
            f"the video {' or '.join(link.name for link in missing)} was not found on this computer. "
            f"Put it beside the .eaf, name its folder with --media-dir, or use {option}."
        )
    else:
        problem = (
            f"it is not clear which video shows {signer.name}. "
            f"The choices are: {', '.join(link.name for link in links)}. Choose one with {option}."
        )
    return ChoiceError(f"{document.source}: {problem}", _present(document, links, settings))
