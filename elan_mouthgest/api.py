"""The main job as single calls. Keyword options are the keys of a settings file, and `config` names one."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elan_mouthgest import batch, corpus
from elan_mouthgest.corpus import Files
from elan_mouthgest.errors import UsageError
from elan_mouthgest.filejob import FileReport, suggest_document
from elan_mouthgest.records import Prediction, Progress, Span, Video, no_progress
from elan_mouthgest.settings import ANY_SIGNER, Settings, load_settings, overridden

if TYPE_CHECKING:
    from pympi import Eaf

    from elan_mouthgest.checking import FilePlan


def suggest(
    files: Files, settings: Settings | None = None, *, progress: Progress = no_progress, **options: Any
) -> list[FileReport]:
    """Add suggestions to files, folders or patterns. A file that fails has an `error` in its report."""
    return batch.suggest(files, _settings(settings, options), progress)


def check(files: Files, settings: Settings | None = None, **options: Any) -> list[FilePlan]:
    """What `suggest` would do with each file."""
    from elan_mouthgest import checking

    return list(checking.check(files, _settings(settings, options)))


def suggest_eaf(eaf: Eaf, folder: str | Path = ".", settings: Settings | None = None, **options: Any) -> Eaf:
    """A copy of a `pympi.Eaf` with suggestions. Media links count from `folder`; nothing is saved."""
    from pympi import Eaf

    document = corpus.from_pympi(eaf, Path(folder) / "unsaved.eaf")
    suggest_document(document, _settings(settings, options))
    with tempfile.TemporaryDirectory() as scratch:  # pympi reads only from a named file.
        Path(scratch, "result.eaf").write_bytes(document.to_bytes())
        return Eaf(str(Path(scratch, "result.eaf")), suppress_version_warning=True)


def classify(
    video: str | Path, spans_ms: Iterable[tuple[int, int]], settings: Settings | None = None, **options: Any
) -> list[Prediction]:
    """The probabilities of all labels for each (start, end) in a video, with no ELAN file."""
    from elan_mouthgest.learning.model import load_model
    from elan_mouthgest.pipeline import predict

    settings = _settings(settings, options)
    spans = [Span(round(start), round(end)) for start, end in spans_ms]
    if wrong := next((span for span in spans if span.end_ms <= span.start_ms), None):
        raise UsageError(f"The span ({wrong.start_ms}, {wrong.end_ms}) does not end after it starts.")
    model = load_model(settings.model, settings.device)
    return predict(Video(Path(video), face=settings.face.get(ANY_SIGNER)), spans, model)


def _settings(settings: Settings | None, options: dict[str, Any]) -> Settings:
    return overridden(settings, options) if settings else load_settings(**options)
