"""The values that pass between the layers. Times are milliseconds on ELAN's timeline."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Side = Literal["left", "right"]
SpanKind = Literal["mouth", "hand", "scan"]
SpanMode = Literal["auto", "mouth", "hand", "scan"]
Ranking = tuple[tuple[str, float], ...]
"""Classes with their probabilities, the likeliest first."""
Progress = Callable[[float], None]
"""Called with the share of the work that is done. An exception raised in it cancels the work."""

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".webm", ".mkv", ".mpg", ".mpeg", ".m2v", ".avi", ".wmv"})


def no_progress(share: float) -> None:
    """The `Progress` of a caller who is not watching."""


def part_of(progress: Progress, start: float, length: float) -> Progress:
    """The `Progress` of a step that makes up `length` of the whole work."""
    return lambda share: progress(start + length * share)


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of time to classify. A `mouth` span is already known to hold a gesture."""

    start_ms: int
    end_ms: int
    kind: SpanKind = "hand"
    gloss: str = ""


@dataclass(frozen=True)
class Video:
    """A video file, where ELAN's timeline starts in it, and which of two faces is meant."""

    path: Path
    offset_ms: int = 0
    face: Side | None = None


@dataclass(frozen=True)
class Signer:
    """One person in one file. `tag` is the suffix of our tiers, empty for a single unnamed signer."""

    tag: str
    participant: str = ""
    gloss_tiers: tuple[str, ...] = ()
    mouth_tiers: tuple[str, ...] = ()
    convention: str = ""

    @property
    def name(self) -> str:
        """What messages and tables call this signer."""
        return self.tag or self.participant or "signer"


@dataclass(frozen=True)
class Prediction:
    """What a model makes of a span: a ranking of all its classes, or the reason why there is none."""

    span: Span
    ranking: Ranking = ()
    skipped: str = ""


@dataclass(frozen=True, order=True)
class Suggestion:
    """An annotation of the suggestion tier."""

    start_ms: int
    end_ms: int
    ranking: Ranking

    @property
    def label(self) -> str:
        return self.ranking[0][0]

    @property
    def score(self) -> float:
        return self.ranking[0][1]
