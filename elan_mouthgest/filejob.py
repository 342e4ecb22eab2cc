"""One file from start to finish: read it, classify what is new, save it."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elan_mouthgest import corpus
from elan_mouthgest.corpus import Document, FileChangedError
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.files import identity
from elan_mouthgest.learning.card import model_id, read_card
from elan_mouthgest.records import Progress, Signer, Span, Video, no_progress, part_of
from elan_mouthgest.settings import Settings

_METHOD_VERSION = 1
"""Raise this when the same model and spans would give other suggestions, so that files are done again."""


@dataclass(frozen=True)
class SignerReport:
    """`spans` is None where the video was scanned. `skipped` counts spans by reason."""

    name: str
    spans: int | None
    suggestions: int
    skipped: dict[str, int] = field(default_factory=dict)
    unchanged: bool = False


@dataclass(frozen=True)
class FileReport:
    """A file with an `error` was left untouched. `output` is the .eaf that holds the suggestions."""

    path: Path
    output: Path | None = None
    signers: tuple[SignerReport, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class _Task:
    signer: Signer
    spans: list[Span] | None
    fingerprint: str
    is_done: bool


def suggest_file(
    path: Path,
    settings: Settings,
    progress: Progress = no_progress,
    threads: int = 1,
    only_new: bool = False,
    left_out: Collection[str] = (),
) -> FileReport:
    """A problem with this file goes into the report; one with the settings is raised.

    With `only_new`, signers who have suggestions keep them, whichever model made them. `left_out` holds
    the tags of signers who are passed over.
    """
    try:
        document = corpus.open_document(path, settings.output_dir, settings.media_dir)
        tasks = _tasks(document, settings, only_new, left_out)
        if not all(task.is_done for task in tasks):
            document.check_writable()
        signers = _carry_out(document, tasks, settings, progress, threads)
        try:
            document.save()
        except FileChangedError:
            # Refused, unless it was another run that has just done the same job.
            document = corpus.open_document(path, settings.output_dir, settings.media_dir)
            if not all(task.is_done for task in _tasks(document, settings, only_new, left_out)):
                raise
    except UsageError:
        raise
    except MouthGestError as error:
        return FileReport(path, error=about(path, error))
    return FileReport(path, document.path, signers)


def suggest_document(document: Document, settings: Settings) -> tuple[SignerReport, ...]:
    """Bring every signer's suggestions up to date, in memory."""
    return _carry_out(document, _tasks(document, settings), settings, no_progress, 1)


def about(path: Path, problem: object) -> str:
    """The message, made to name the file even if the problem is with its video."""
    return str(problem) if path.name in str(problem) else f"{path}: {problem}"


def _tasks(
    document: Document, settings: Settings, only_new: bool = False, left_out: Collection[str] = ()
) -> list[_Task]:
    signers = corpus.find_signers(document, settings)
    method = (_METHOD_VERSION, model_id(settings.model), _threshold(settings))
    tasks = []
    for signer in signers:
        spans = corpus.choose_spans(document, signer, settings.spans)
        # With no spans of the kind asked for there is nothing to add, and no reason to take anything away.
        is_spared = spans == [] or signer.tag in left_out
        is_spared |= only_new and bool(corpus.suggestion_model(document, signer))
        views = () if is_spared else corpus.find_views(document, signer, signers, settings)
        fingerprint = _fingerprint(method, spans, views)
        is_done = is_spared or corpus.recorded_fingerprint(document, signer) == fingerprint
        tasks.append(_Task(signer, spans, fingerprint, is_done))
    return tasks


def _fingerprint(method: object, spans: Sequence[Span] | None, views: Sequence[Video]) -> str:
    times = None if spans is None else [(span.start_ms, span.end_ms, span.kind) for span in spans]
    videos = [(identity(view.path), view.offset_ms, view.face) for view in views]
    return hashlib.sha256(repr((method, times, videos)).encode()).hexdigest()[:16]


def _threshold(settings: Settings) -> float:
    return read_card(settings.model).threshold if settings.threshold is None else settings.threshold


def _carry_out(
    document: Document, tasks: list[_Task], settings: Settings, progress: Progress, threads: int
) -> tuple[SignerReport, ...]:
    due, signers = [task for task in tasks if not task.is_done], [task.signer for task in tasks]
    reports = _classify(document, due, signers, settings, progress, threads) if due else {}
    return tuple(reports.get(task.signer) or _as_it_stands(document, task) for task in tasks)


def _as_it_stands(document: Document, task: _Task) -> SignerReport:
    count = len(corpus.read_suggestions(document, task.signer))
    return SignerReport(task.signer.name, _count(task.spans), count, unchanged=True)


def _count(spans: Sequence[Span] | None) -> int | None:
    return None if spans is None else len(spans)


def _classify(
    document: Document,
    tasks: list[_Task],
    signers: list[Signer],
    settings: Settings,
    progress: Progress,
    threads: int,
) -> dict[Signer, SignerReport]:
    # Imported late: the video libraries and torch take seconds to load, and may not be needed.
    from elan_mouthgest import pipeline
    from elan_mouthgest.vision.footage import DAMAGED

    videos = [pipeline.choose_video(document, task.signer, signers, settings) for task in tasks]

    from elan_mouthgest.learning.model import load_model, use_threads

    model = load_model(settings.model, settings.device)
    use_threads(threads if model.card.network == "paper" else 1)
    sizes = [len(task.spans or ()) or 1000 for task in tasks]
    reports = {}
    for index, (task, video) in enumerate(zip(tasks, videos, strict=True)):
        part = part_of(progress, sum(sizes[:index]) / sum(sizes), sizes[index] / sum(sizes))
        suggestions, predictions = pipeline.suggest_spans(
            video, task.spans, model, settings.threshold, part, threads
        )
        skipped = Counter(prediction.skipped for prediction in predictions if prediction.skipped)
        count = corpus.write_suggestions(
            document,
            task.signer,
            suggestions,
            model.card.inventory,
            model_id(settings.model),
            task.fingerprint,
            complete=DAMAGED not in skipped,  # The drive may only have been away, so that is tried again.
            settings={"spans": settings.spans, "threshold": _threshold(settings)},
        )
        reports[task.signer] = SignerReport(task.signer.name, _count(task.spans), count, dict(skipped))
    return reports
