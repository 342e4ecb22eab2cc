"""Learning from the annotator's decisions, and ranking what is left with the result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elan_mouthgest import pipeline
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.learning.card import model_id
from elan_mouthgest.records import Progress, Ranking, Span, Video, part_of
from elan_mouthgest.review.items import Item, Track
from elan_mouthgest.review.stored import read_stored, stored_path, write_stored
from elan_mouthgest.settings import Settings
from elan_mouthgest.suggesting import given_a_mark

_RUNNERS_UP_KEPT = 6


@dataclass(frozen=True)
class Lesson:
    """Everything that the learning process needs."""

    files: list[Path]
    annotator: str
    settings: Settings
    left: list[tuple[Video, list[Span]]]


@dataclass(frozen=True)
class Learned:
    """`rankings` follows `Lesson.left`; one is empty where there was no face."""

    path: Path
    model: str
    summary: str
    rankings: list[list[Ranking]]


def open_items(tracks: Sequence[Track]) -> list[list[Item]]:
    return [[item for item in track.items if item.ranking and item.decision is None] for track in tracks]


def lesson_for(tracks: Sequence[Track], left: list[list[Item]], annotator: str, settings: Settings) -> Lesson:
    spans = [
        (
            track.video,
            [
                Span(item.start_ms, item.end_ms, "mouth" if track.marks.match(item) else "hand")
                for item in items
            ],
        )
        for track, items in zip(tracks, left, strict=True)
    ]
    files = list(dict.fromkeys(track.path for track in tracks if len(track.decisions)))
    return Lesson(files, annotator, settings.model_copy(update={"output_dir": None}), spans)


def learn(lesson: Lesson, progress: Progress) -> Learned:
    """Runs in a process of its own, which keeps torch and its memory out of the window's."""
    from elan_mouthgest import study
    from elan_mouthgest.learning.model import load_model

    path = stored_path("models", lesson.files, lesson.annotator, "") / "learned.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    report = study.train(
        lesson.files, path, lesson.settings, annotator=lesson.annotator, progress=part_of(progress, 0, 0.5)
    )
    model = load_model(path, lesson.settings.device)
    rankings: list[list[Ranking]] = []
    share = 0.5 / len(lesson.left)
    for index, (video, spans) in enumerate(lesson.left):
        try:
            predictions = pipeline.predict(video, spans, model, part_of(progress, 0.5 + index * share, share))
        except MouthGestError:  # That video's items keep their ranking, and show the problem themselves.
            rankings.append([()] * len(spans))
            continue
        rankings.append(
            [
                given_a_mark(each.ranking, model.card.mark_odds)
                if each.ranking and each.span.kind == "mouth"
                else each.ranking
                for each in predictions
            ]
        )
    summary = f"Learned from {sum(report.label_counts.values()):,} decisions."
    if report.checks:
        before, after = report.before.accuracy.value, report.checks[-1].scores.accuracy.value
        summary += f" From the video alone it matches {after:.0%} of those held back (before: {before:.0%})."
    return Learned(path, model_id(path), summary, rankings)


def rerank(left: list[list[Item]], learned: Learned, spare: Sequence[Item]) -> tuple[int, int]:
    """Give the items that are still open their new ranking. Returns how many, and how many changed class."""
    count = changed = 0
    for items, rankings in zip(left, learned.rankings, strict=True):
        for item, ranking in zip(items, rankings, strict=True):
            if ranking and item.decision is None and item not in spare:
                count, changed = count + 1, changed + (ranking[0][0] != item.suggested)
                item.ranking, item.model = ranking[: 1 + _RUNNERS_UP_KEPT], learned.model
    return count, changed


def keep_rankings(file: Path, tracks: Sequence[Track], annotator: str) -> None:
    """They are this annotator's own, so they stay out of the .eaf, which others may review too."""
    signers = {
        _key(track): [
            (item.start_ms, item.end_ms, item.model, item.ranking)
            for item in track.items
            if item.ranking and item.model != track.model
        ]
        for track in tracks
    }
    write_stored(stored_path("rankings", [file], annotator, ".json"), {"signers": signers})


def restore_rankings(file: Path, tracks: Sequence[Track], annotator: str) -> None:
    signers = read_stored(stored_path("rankings", [file], annotator, ".json")).get("signers", {})
    for track in tracks:
        kept = {(start_ms, end_ms): rest for start_ms, end_ms, *rest in signers.get(_key(track), ())}
        for item in track.items:
            if item.ranking and (found := kept.get((item.start_ms, item.end_ms))):
                item.model, item.ranking = found[0], tuple((label, score) for label, score in found[1])


def _key(track: Track) -> str:
    """With the file's model in it, so that newer suggestions win over an old lesson."""
    return json.dumps([track.signer.tag, track.model])
