"""The stretches of time in which a signer's mouth is to be classified."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from elan_mouthgest.corpus.conventions import Convention, MouthRole, built_in, name_key, split_tag
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals, Timed, overlap_ms
from elan_mouthgest.corpus.signers import convention_of
from elan_mouthgest.inventory import OUTCOMES, default_inventory
from elan_mouthgest.records import Signer, Span, SpanMode
from elan_mouthgest.text import fold


def choose_spans(document: Document, signer: Signer, mode: SpanMode) -> list[Span] | None:
    """Sorted spans that do not overlap, or None where the video is to be scanned."""
    if mode == "scan":
        return None
    signs = glosses(document, signer)
    if mode == "hand":
        return signs
    convention = convention_of(document, signer)
    index = Intervals(signs)
    marks = _layered([_marked(document, signer, tier, convention) for tier in signer.mouth_tiers])
    marks = [replace(mark, gloss=gloss_during(index, mark)) for mark in marks]
    annotated = [each for tier in signer.mouth_tiers for each in document.annotations(tier)]
    if mode == "mouth" or (convention.mouth_complete and annotated):
        return marks
    return sorted(marks + _uncovered(signs, annotated)) if marks or signs else None


def glosses(document: Document, signer: Signer) -> list[Span]:
    """The signs of both hands in order, a two-handed sign once."""
    hands = [
        [Span(each.start_ms, each.end_ms, "hand", each.value.strip()) for each in document.annotations(tier)]
        for tier in signer.gloss_tiers
    ]
    hands.sort(key=len, reverse=True)  # The busier hand is the dominant one, whatever its tier is called.
    # A hand that is held while the other goes on signing must not hide those signs.
    holds: set[Span] = set()
    for hand in hands if len(hands) > 1 else ():
        others = Intervals(sign for other in hands if other is not hand for sign in other)
        holds |= {sign for sign in hand if len({each.start_ms for each in _within(others, sign)}) > 1}
    return _layered([*([sign for sign in hand if sign not in holds] for hand in hands), holds])


def gloss_during(signs: Intervals[Span], span: Timed) -> str:
    """The glosses that go with a span, in order."""
    return " ".join(sign.gloss for sign in signs_during(signs, span) if sign.gloss)


def signs_during(signs: Intervals[Span], span: Timed) -> list[Span]:
    """The signs mostly inside a span, or else the one that it overlaps most."""
    touched = signs.overlapping(span)
    return _within(signs, span) or sorted(touched, key=lambda sign: -overlap_ms(sign, span))[:1]


def _within(signs: Intervals[Span], span: Timed) -> list[Span]:
    return [
        sign for sign in signs.overlapping(span) if 2 * overlap_ms(sign, span) > sign.end_ms - sign.start_ms
    ]


def _marked(document: Document, signer: Signer, tier: str, convention: Convention) -> list[Span]:
    roles = built_in()[-1].mouth_roles | convention.mouth_roles
    readings = split_tag(tier, (signer.tag, signer.participant))
    role: MouthRole = next((roles[bare] for bare, _ in readings if bare in roles), "mixed")
    annotations = document.annotations(tier)
    gestures = {
        value for value in {each.value for each in annotations} if _is_gesture(value, role, convention)
    }
    return [Span(each.start_ms, each.end_ms, "mouth") for each in annotations if each.value in gestures]


def _is_gesture(value: str, role: MouthRole, convention: Convention) -> bool:
    text, label = fold(value), default_inventory().label_of(value)
    if "[mg]" in text.replace(" ", "") or name_key(value) == "mg":
        return True
    if role != "mixed":
        return role == "gestures" and (label not in OUTCOMES or label == "other")
    marked = any(fold(mark) in text for mark in convention.gesture_marks)
    return marked or not text or label in default_inventory().gestures


def _layered(layers: Sequence[Iterable[Span]]) -> list[Span]:
    """The spans of the first layer, and of each further one where the earlier ones leave room."""
    spans: list[Span] = []
    for layer in layers:
        reach = 0
        for span in _uncovered(sorted(layer, key=lambda span: (span.start_ms, span.end_ms)), spans):
            if 2 * (span.end_ms - reach) > span.end_ms - span.start_ms:
                spans.append(span if span.start_ms >= reach else replace(span, start_ms=reach))
                reach = span.end_ms
    return sorted(spans, key=lambda span: span.start_ms)


def _uncovered(spans: Iterable[Span], cover: Iterable[Timed]) -> list[Span]:
    index = Intervals(cover)
    parts = ((span, index.free_part(span)) for span in spans if span.end_ms > span.start_ms)
    return [Span(*part, span.kind, span.gloss) for span, part in parts if part]
