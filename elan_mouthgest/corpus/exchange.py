"""The documents that ELAN and a recognizer plugin hand each other."""

import locale
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lxml import etree

from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.links import locate, video_links
from elan_mouthgest.corpus.opening import new_document
from elan_mouthgest.corpus.ownership import PLUGIN, PLUGIN_SCORE, is_ours, tier_name
from elan_mouthgest.corpus.signers import find_signers
from elan_mouthgest.corpus.spans import choose_spans
from elan_mouthgest.corpus.suggestions import format_score
from elan_mouthgest.corpus.views import find_views
from elan_mouthgest.corpus.xmlfile import Element, element, parse_header, read_bytes, serialise
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.records import Signer, Span, SpanMode, Suggestion, Video
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold

_SPAN = re.compile(r'<span start="(-?[0-9]{1,10}\.[0-9]+)" end="(-?[0-9]{1,10}\.[0-9]+)">\s*<v>')
_MIN_SAMPLES = 10


def read_parameters(data: bytes) -> dict[str, str]:
    """The parameters that have a value."""
    try:
        text = data.decode()
    except UnicodeDecodeError:  # ELAN 6.4 declares UTF-8 and writes the platform's charset.
        text = data.decode(locale.getencoding(), "replace")
    try:
        root = etree.fromstring(text.strip().encode(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise MouthGestError(
            "ELAN's parameters could not be read. Start this from its Recognizers tab."
        ) from error
    return {
        node.get("name", ""): value for node in root.iter("param") if (value := (node.text or "").strip())
    }


def spans_from_tiers(
    gloss_files: Sequence[Path], mouth_file: Path | None, saved: Document | None = None
) -> tuple[list[Span] | None, str]:
    """The spans that the command would choose from these tiers, and their signer's tag.

    ELAN passes tiers without their names, which decide convention and tag. The `saved` document has them.
    """
    if not gloss_files and mouth_file is None:
        return None, ""
    document = new_document(Path("ELAN's input"))

    def add(path: Path, fallback: str) -> str:
        rows = _read_tier(path)
        name, participant = _origin(rows, saved, document.tier_names) if saved else ("", "")
        tier = editing.add_tier(document, name or fallback, "default", participant)
        editing.add_aligned(document, tier, rows)
        return tier

    glosses = tuple(add(path, hand) for path, hand in zip(gloss_files, ("RH", "LH"), strict=False))
    mouths = (add(mouth_file, "Mouth"),) if mouth_file else ()
    signer, *others = find_signers(document, Settings(gloss_tier=glosses, mouth_tier=mouths))
    if others:
        raise MouthGestError(
            f"The tiers {', '.join(glosses + mouths)} belong to different signers. Choose one signer's tiers."
        )
    mode: SpanMode = "auto" if glosses else "mouth"
    return choose_spans(document, signer, mode) or [], signer.tag


def signer_shown(document: Document, video: Video) -> Signer | None:
    """Whose video this is, if the document leaves no doubt."""
    signers, shown = find_signers(document, Settings()), []
    for signer in signers:
        with suppress(MouthGestError):
            views = find_views(document, signer, signers, Settings(media_dir=(video.path.parent,)))
            if any(view.path.samefile(video.path) and view.face == video.face for view in views):
                shown.append(signer)
    return shown[0] if len(shown) == 1 else None


def linked_offsets(video: Path, documents: Sequence[Path]) -> dict[int, Path]:
    """Each offset with which one of `documents` links the video, and the first document that does."""
    offsets: dict[int, Path] = {}
    for path in documents:
        with suppress(MouthGestError):  # Somebody's broken file nearby is not this run's concern.
            for link in video_links(parse_header(path), path):
                if fold(link.name) == fold(video.name):
                    found = locate(link, [path.parent])
                    if found is None or found.samefile(video):
                        offsets.setdefault(link.offset_ms, path)
    return offsets


def tiers_xml(suggestions: Sequence[Suggestion], tag: str) -> bytes:
    """In whole milliseconds: ELAN reads decimal seconds a millisecond early.

    The score repeats the class, so that `review` can tell what was corrected in ELAN.
    """
    spans = (
        element(
            "span",
            *_values(each.label, f"{each.label} {format_score(each.ranking)}"),
            start=str(each.start_ms),
            end=str(each.end_ms),
        )
        for each in suggestions
    )
    columns = f"{tier_name(PLUGIN, tag)} {tier_name(PLUGIN_SCORE, tag)}"
    return serialise(element("TIERS", _one_a_line(element("TIER", *spans, columns=columns))))


def curves_xml(times_ms: Sequence[int], curves: Mapping[str, Sequence[float]]) -> bytes:
    rows = [(time, [f"{curve[k]:.3f}" for curve in curves.values()]) for k, time in enumerate(times_ms)]
    # A series of fewer than ten lines leaves ELAN 7.0 with a blank window.
    last_ms, last = rows[-1] if rows else (-1, ["0"] * len(curves))
    rows += [(last_ms + 1 + k, last) for k in range(_MIN_SAMPLES - len(rows))]
    samples = (element("i", *_values(*values), t=str(time)) for time, values in rows)
    return serialise(_one_a_line(element("TIMESERIES", *samples, columns=" ".join(map(tier_name, curves)))))


def _read_tier(path: Path) -> list[tuple[int, int, str]]:
    """Not with an XML parser: ELAN leaves `&` and `<` in glosses unescaped."""
    head, *parts = _SPAN.split(read_bytes(path).decode(errors="replace"))
    if "<TIER" not in head or "<span" in head:
        raise MouthGestError(f"{path} is not a tier as ELAN passes it. Choose a tier of the open document.")
    return [
        (round(float(start) * 1000), round(float(end) * 1000), rest.partition("</v>")[0])
        for start, end, rest in zip(parts[0::3], parts[1::3], parts[2::3], strict=True)
    ]


def _origin(rows: list[tuple[int, int, str]], saved: Document, taken: list[str]) -> tuple[str, str]:
    """The name and participant of the saved tier that shares most of its annotations with `rows`."""
    given, best, best_likeness = set(rows), "", 0.5
    known = [
        tier for each in find_signers(saved, Settings()) for tier in (*each.gloss_tiers, *each.mouth_tiers)
    ]
    for tier in dict.fromkeys([*known, *saved.tier_names]):
        stored = {(each.start_ms, each.end_ms, each.value) for each in saved.annotations(tier)}
        likeness = len(given & stored) / max(len(given), len(stored), 1)
        if likeness > best_likeness and tier not in taken and not is_ours(saved, tier):
            best, best_likeness = tier, likeness
    return best, best and saved.participant(best)


def _values(*texts: str) -> list[Element]:
    return [element("v", text=text) for text in texts]


def _one_a_line(parent: Element) -> Element:
    parent.text = "\n"
    for child in parent:
        child.tail = "\n"
    return parent
