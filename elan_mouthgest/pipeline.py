"""One signer's spans, from the video to suggestions. Every command and the plugin go through here."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from elan_mouthgest import suggesting
from elan_mouthgest.corpus import Document, find_views
from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.inventory import OUTCOMES
from elan_mouthgest.records import Prediction, Progress, Signer, Span, Suggestion, Video, no_progress, part_of
from elan_mouthgest.settings import Settings
from elan_mouthgest.vision.clips import FACE_SEEN
from elan_mouthgest.vision.face import lip_width, mouth_opening
from elan_mouthgest.vision.footage import Footage
from elan_mouthgest.vision.survey import require_one_face, survey

if TYPE_CHECKING:  # Choosing a video must not load torch.
    from elan_mouthgest.learning.model import Model

# For each network: the time between scanned windows, and the share of the work that is tracking.
_SCAN_STEP_MS = {"compact": 80, "paper": 240}
_TRACKING_SHARE = {"compact": 0.95, "paper": 0.1}


@dataclass(frozen=True, eq=False)
class Curves:
    """Samples on ELAN's timeline, where a face was seen. Lengths are in eye distances."""

    times_ms: np.ndarray
    mouth_opening: np.ndarray
    lip_width: np.ndarray
    gesture_probability: np.ndarray


def choose_video(document: Document, signer: Signer, signers: Sequence[Signer], settings: Settings) -> Video:
    """Of the videos that show the signer, the one with the largest view of the face."""
    usable, problems = [], []
    for view in find_views(document, signer, signers, settings):
        try:
            seen = require_one_face(view)
            if view.face and seen.people == 1 and _is_shared(view, document, signer, signers, settings):
                raise MouthGestError(f"{view.path} is to serve two signers, but shows only one clear face.")
            usable.append((seen.face_size, view))
        except MouthGestError as problem:
            problems.append(problem)
    if usable:
        return max(usable, key=lambda pair: pair[0])[1]
    raise next((problem for problem in problems if isinstance(problem, ChoiceError)), problems[0])


def predict(
    video: Video, spans: Sequence[Span], model: Model, progress: Progress = no_progress, threads: int = 1
) -> list[Prediction]:
    """For each span the probabilities of all the model's labels, whatever the span's kind."""
    footage = Footage(video, model.card.clip)
    rows = _probabilities(footage, spans, model, progress, threads)
    return [
        Prediction(span, suggesting.ranked(model.card.labels, row))
        if row.any()
        else Prediction(span, skipped=footage.why_skipped(span))
        for span, row in zip(spans, rows, strict=True)
    ]


def suggest_spans(
    video: Video,
    spans: Sequence[Span] | None,
    model: Model,
    threshold: float | None = None,
    progress: Progress = no_progress,
    threads: int = 1,
) -> tuple[list[Suggestion], list[Prediction]]:
    """The suggestions for sorted spans, and the predictions behind them. `None` scans the whole video."""
    card = model.card
    threshold = card.threshold if threshold is None else threshold
    if spans is None:
        windows = _windows(video, model)
        rows = _probabilities(Footage(video, card.clip), windows, model, progress, threads)
        return suggesting.scanned(windows, rows, card.labels, threshold), []
    pauses = suggesting.pauses(spans)
    everything = predict(video, [*spans, *pauses.values()], model, progress, threads)
    predictions, between = everything[: len(spans)], dict(zip(pauses, everything[len(spans) :], strict=True))
    each = [suggesting.suggestion_for(prediction, threshold, card.mark_odds) for prediction in predictions]
    return suggesting.joined(each, between, threshold), predictions


def curves(video: Video, model: Model, progress: Progress = no_progress) -> Curves:
    """The mouth's measures and the probability of any gesture, over the whole video."""
    footage, windows = Footage(video, model.card.clip), _windows(video, model)
    rows = _probabilities(footage, windows, model, progress, 1)
    gesture = rows[:, [label not in OUTCOMES for label in model.card.labels]].sum(axis=1)
    parts = [np.zeros((4, 0))]
    for clips in footage.clips(windows):
        middle = clips.frames[clips.index[:, clips.index.shape[1] // 2]]
        shapes, times = middle["shape"], middle["time_ms"] - video.offset_ms
        part = np.array([times, mouth_opening(shapes), lip_width(shapes), gesture[clips.positions]])
        parts.append(part[:, (middle["state"] == FACE_SEEN) & (times >= 0)])
    times, *values = np.concatenate(parts, axis=1)
    return Curves(times.astype(int), *values)


def _is_shared(
    view: Video, document: Document, signer: Signer, signers: Sequence[Signer], settings: Settings
) -> bool:
    paths: set[Path] = set()
    for other in set(signers) - {signer}:
        with suppress(MouthGestError):  # That signer's own turn reports it.
            paths |= {each.path.resolve() for each in find_views(document, other, signers, settings)}
    return view.path.resolve() in paths


def _windows(video: Video, model: Model) -> list[Span]:
    """Adjoining spans over all of the video that lies on ELAN's timeline, each centred on a tracked frame."""
    step = _SCAN_STEP_MS[model.card.network]
    end_ms = survey(video.path).info.duration_ms - video.offset_ms
    return [
        Span(max(0, centre - step // 2), min(centre + step // 2, end_ms), "scan")
        for centre in range(-video.offset_ms, end_ms, step)
        if centre >= 0
    ]


def _probabilities(
    footage: Footage, spans: Sequence[Span], model: Model, progress: Progress, threads: int
) -> np.ndarray:
    """A row for each span; zeros where it has no clip."""
    rows = np.zeros((len(spans), len(model.card.labels)), np.float32)
    if spans:
        tracking = _TRACKING_SHARE[model.card.network]
        footage.track(spans, part_of(progress, 0, tracking), threads)
        for positions, features in model.features(footage, spans, part_of(progress, tracking, 1 - tracking)):
            rows[positions] = model.probabilities(features)
    return rows
