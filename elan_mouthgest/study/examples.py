"""Labelled spans with their videos, and what a network reads of them."""

import math
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elan_mouthgest import corpus, pipeline
from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.corpus import Files
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import OUTCOMES, Inventory, default_inventory, read_inventory
from elan_mouthgest.learning.model import Model
from elan_mouthgest.records import Progress, Span, Video, no_progress, part_of
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.classes import choose_classes, describe_counts, inventory_of
from elan_mouthgest.study.labels import Omissions, Source, labelled_signers
from elan_mouthgest.vision.footage import Footage
from elan_mouthgest.workers import default_jobs

MIN_EXAMPLES = 10


@dataclass(frozen=True)
class Example:
    """`sign` is the span of the gloss that goes with it, if there is one.

    It `is_marked` if it came up for review because the mouth tier marks it as a gesture.
    """

    video: Video
    span: Span
    label: str
    person: str
    sign: Span | None = None
    is_marked: bool = False


def thread_count(settings: Settings) -> int:
    return settings.jobs or default_jobs()


def read_examples(
    files: Files, settings: Settings, source: Source, omissions: Omissions, progress: Progress = no_progress
) -> list[Example]:
    """Each label is the tier's value as it stands."""
    examples = []
    for entry in labelled_signers(files, settings, source, omissions, progress):
        with omissions.surviving():
            video = pipeline.choose_video(entry.document, entry.signer, entry.signers, settings)
            signs = corpus.Intervals(corpus.glosses(entry.document, entry.signer))
            reviewed_marks = (
                None if source.tier else corpus.choose_spans(entry.document, entry.signer, "mouth")
            )
            marks = corpus.Intervals(reviewed_marks or ())
            for label in entry.labels:
                span = Span(label.start_ms, label.end_ms)
                sign = max(
                    signs.overlapping(span), key=lambda sign: corpus.overlap_ms(sign, span), default=None
                )
                examples.append(
                    Example(video, span, label.value, entry.person, sign, marks.match(span) is not None)
                )
    if not examples:
        raise omissions.nothing_left()
    return examples


def in_classes(
    examples: Sequence[Example],
    inventory: Path | None,
    min_count: int | None,
    known: Inventory | None,
    omissions: Omissions,
) -> tuple[list[Example], Inventory]:
    """The examples under their classes' names, and those classes. `known` is what a starting model knows."""
    values = [example.label for example in examples]
    scheme = read_inventory(inventory) if inventory else inventory_of(values, known or default_inventory())
    classes = choose_classes(values, scheme, min_count, known)
    omissions.spans.update(
        {f'"{name}", {reason}': count for name, (count, reason) in classes.dropped.items()}
    )
    labels = map(classes.inventory.label_of, values)
    kept = [replace(example, label=label) for example, label in zip(examples, labels, strict=True) if label]
    require_enough(kept, omissions)
    if not classes.inventory.classes:
        raise MouthGestError(
            f"No gesture class has enough examples, only: {', '.join(OUTCOMES)}. Label more gestures."
        )
    return kept, classes.inventory


def require_enough(examples: Sequence[Example], omissions: Omissions) -> None:
    counts = Counter(example.label for example in examples)
    if len(examples) >= MIN_EXAMPLES and len(counts) > 1:
        return
    found = describe_counts(counts) or "nothing"
    left_out = f" Left out: {describe_counts(omissions.spans)}." if omissions.spans else ""
    raise MouthGestError(
        f"Learning needs at least {MIN_EXAMPLES} labelled spans in at least two classes. Usable: {found}."
        f"{left_out} {' '.join([*omissions.failures[:3], 'Label more spans.'])}"
    )


def features_of(
    examples: Sequence[Example], model: Model, settings: Settings, omissions: Omissions, progress: Progress
) -> tuple[NDArray, NDArray[np.bool_]]:
    """What the model's classifier reads of each example, and which examples could be read at all."""
    features = np.zeros((len(examples), model.network.classifier.in_features), np.float32)
    return features, _fill(features, examples, model.card.clip, model.features, settings, omissions, progress)


def clips_of(
    examples: Sequence[Example], spec: ClipSpec, settings: Settings, omissions: Omissions, progress: Progress
) -> tuple[NDArray, NDArray[np.bool_]]:
    """Grey clips, and which examples have one. At 270 kB each they are kept in a temporary file."""

    def pictures(footage: Footage, spans: Sequence[Span]) -> Iterator[tuple[NDArray, NDArray]]:
        return ((batch.positions, batch.pictures()[..., 0]) for batch in footage.clips(spans))

    shape = (len(examples), spec.frames, spec.size, spec.size)
    if (needed := math.prod(shape)) > shutil.disk_usage(tempfile.gettempdir()).free:
        raise MouthGestError(
            f"The clips need {needed / 1e9:.1f} GB in {tempfile.gettempdir()}. Make room there."
        )
    with tempfile.TemporaryFile() as file:
        clips = np.memmap(file, np.uint8, "w+", shape=shape)
    return clips, _fill(clips, examples, spec, pictures, settings, omissions, progress)


def _fill(
    values: NDArray,
    examples: Sequence[Example],
    spec: ClipSpec,
    read: Callable[[Footage, Sequence[Span]], Iterable[tuple[NDArray, NDArray]]],
    settings: Settings,
    omissions: Omissions,
    progress: Progress,
) -> NDArray[np.bool_]:
    filled = np.zeros(len(examples), bool)
    for video, group in groupby(range(len(examples)), key=lambda row: examples[row].video):
        rows = np.array(list(group))
        spans = [examples[row].span for row in rows]
        own = part_of(progress, rows[0] / len(examples), len(rows) / len(examples))
        with omissions.surviving():
            footage = Footage(video, spec)
            footage.track(spans, part_of(own, 0, 0.8), thread_count(settings))
            for positions, batch in read(footage, spans):
                values[rows[positions]], filled[rows[positions]] = batch, True
                own(0.8 + 0.2 * filled[rows].mean())
            omissions.spans.update(footage.why_skipped(examples[row].span) for row in rows if not filled[row])
    return filled
