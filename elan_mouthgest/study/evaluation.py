"""A model's suggestions held against people's labels, through the functions that `suggest` uses."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from elan_mouthgest import corpus, pipeline
from elan_mouthgest.corpus import Files
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.inventory import NONE, OUTCOMES
from elan_mouthgest.learning.card import model_id
from elan_mouthgest.learning.metrics import Scores, score
from elan_mouthgest.learning.model import Model, load_model
from elan_mouthgest.records import Progress, Span, SpanMode, Suggestion, Video, no_progress, part_of
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.detection import Detection, Judged, detection
from elan_mouthgest.study.examples import thread_count
from elan_mouthgest.study.labels import Label, LabelledSigner, Omissions, Source, labelled_signers
from elan_mouthgest.text import fold

NO_GESTURE, SKIPPED = "(no gesture)", "(skipped)"
T = TypeVar("T", Label, Span)


@dataclass(frozen=True)
class Evaluation:
    """`familiar_signers` are those whom the model was trained on. `detection` is for hand and scan."""

    model: str
    spans: SpanMode
    threshold: float | None
    shift_ms: int
    familiar_signers: tuple[str, ...]
    scores: Scores
    detection: Detection | None
    omissions: Omissions


@dataclass(frozen=True)
class _Job:
    person: str
    video: Video
    labels: list[Label]
    spans: list[Span] | None


@dataclass
class _Results:
    spans: list[Judged] = field(default_factory=list)
    suggestions: list[Judged] = field(default_factory=list)
    unjudged: int = 0


def evaluate(
    files: Files,
    settings: Settings | None = None,
    label_tier: str | None = None,
    annotator: str | None = None,
    shift_ms: int = 0,
    unlabelled_is_none: bool = False,
    progress: Progress = no_progress,
) -> Evaluation:
    """Score `settings.model` in the mode `settings.spans`. Nothing is written.

    `auto` classifies the labelled spans themselves, over all outcomes and without a threshold. A span that
    gets no suggestion, as for want of a face, counts as an error.
    """
    settings = settings or Settings()
    if shift_ms and settings.spans == "scan":
        raise UsageError("A scan has no spans to shift. Leave out --shift.")
    model = load_model(settings.model, settings.device)
    threshold = model.card.threshold if settings.threshold is None else settings.threshold
    omissions, jobs, results = Omissions(), [], _Results()
    source = Source(label_tier, annotator)
    for entry in labelled_signers(files, settings, source, omissions, part_of(progress, 0, 0.1)):
        with omissions.surviving():
            labels, spans = _what_to_score(entry, model, settings.spans, unlabelled_is_none, omissions)
            if labels:
                video = pipeline.choose_video(entry.document, entry.signer, entry.signers, settings)
                jobs.append(
                    _Job(entry.person, video, _shifted(labels, shift_ms), spans and _shifted(spans, shift_ms))
                )
    for done, job in enumerate(jobs):
        own = part_of(progress, 0.1 + 0.9 * done / len(jobs), 0.9 / len(jobs))
        with omissions.surviving():
            _judge(job, _suggestions(job, model, settings, own), results)
    if not results.spans:
        raise omissions.nothing_left()

    detects = settings.spans in ("hand", "scan")
    people = [each.signer for each in results.spans]
    truths = [NO_GESTURE if detects and each.truth in OUTCOMES else each.truth for each in results.spans]
    return Evaluation(
        model=model_id(settings.model),
        spans=settings.spans,
        threshold=threshold if detects else None,
        shift_ms=shift_ms,
        familiar_signers=tuple(sorted(set(people) & set(map(fold, model.card.participants)))),
        scores=score(truths, [_answer(each, detects) for each in results.spans], people, model.card.labels),
        detection=detection(results.spans, results.suggestions, results.unjudged) if detects else None,
        omissions=omissions,
    )


def _what_to_score(
    entry: LabelledSigner, model: Model, mode: SpanMode, unlabelled_is_none: bool, omissions: Omissions
) -> tuple[list[Label], list[Span] | None]:
    """The labels under the model's names for them, and the spans that the model is given."""
    labels = []
    for label in entry.labels:
        if name := model.card.inventory.label_of(label.value):
            labels.append(replace(label, value=name))
        else:
            omissions.spans[f'"{fold(label.value)}", not a class of the model'] += 1
    if mode == "mouth":
        return _marked(entry, labels, omissions)
    signs = corpus.glosses(entry.document, entry.signer)
    if unlabelled_is_none:
        taken = corpus.Intervals(entry.labels)
        labels += [Label(sign.start_ms, sign.end_ms, NONE) for sign in signs if not taken.overlapping(sign)]
    if mode == "auto":
        return labels, [Span(label.start_ms, label.end_ms) for label in labels]
    if mode == "hand" and not signs:
        raise MouthGestError(
            f"{entry.document.source} has no glosses of {entry.signer.name}. Choose a tier with --gloss-tier."
        )
    return labels, corpus.choose_spans(entry.document, entry.signer, mode)


def _marked(
    entry: LabelledSigner, labels: list[Label], omissions: Omissions
) -> tuple[list[Label], list[Span]]:
    """The marks that have a label. Without a mouth tier, the labelled gestures serve as marks."""
    if entry.signer.mouth_tiers:
        marks = corpus.choose_spans(entry.document, entry.signer, "mouth") or []
    else:
        marks = [Span(each.start_ms, each.end_ms, "mouth") for each in labels if each.value not in OUTCOMES]
    index = corpus.Intervals(labels)
    labelled = {mark: label.value for mark in marks if (label := index.match(mark))}
    omissions.spans.update(
        "marked on the mouth tier but not labelled" for mark in marks if mark not in labelled
    )
    return [Label(mark.start_ms, mark.end_ms, value) for mark, value in labelled.items()], list(labelled)


def _shifted(items: list[T], shift_ms: int) -> list[T]:
    return [replace(item, start_ms=item.start_ms + shift_ms, end_ms=item.end_ms + shift_ms) for item in items]


def _suggestions(job: _Job, model: Model, settings: Settings, progress: Progress) -> list[Suggestion]:
    threads = thread_count(settings)
    if settings.spans != "auto":
        return pipeline.suggest_spans(job.video, job.spans, model, settings.threshold, progress, threads)[0]
    predictions = pipeline.predict(job.video, job.spans or [], model, progress, threads)
    return [
        Suggestion(each.span.start_ms, each.span.end_ms, each.ranking) for each in predictions if each.ranking
    ]


def _judge(job: _Job, suggestions: list[Suggestion], results: _Results) -> None:
    labels, written = corpus.Intervals(job.labels), corpus.Intervals(suggestions)
    results.spans += [Judged(job.person, label.value, written.match(label)) for label in job.labels]
    for suggestion in suggestions:
        if label := labels.match(suggestion):
            results.suggestions.append(Judged(job.person, label.value, suggestion))
        else:
            results.unjudged += 1


def _answer(judged: Judged, detects: bool) -> list[str]:
    if judged.suggestion is None:
        return [NO_GESTURE if detects else SKIPPED]
    if detects:
        return [judged.suggestion.label if judged.marked else NO_GESTURE]
    return [label for label, _ in judged.suggestion.ranking]
