"""What a run would do with a file, without doing it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from elan_mouthgest import corpus, pipeline
from elan_mouthgest.batch import name_clashes
from elan_mouthgest.corpus import Document
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.filejob import about
from elan_mouthgest.learning.card import read_card
from elan_mouthgest.records import Signer, Video
from elan_mouthgest.settings import Settings
from elan_mouthgest.vision.footage import Footage


@dataclass(frozen=True)
class SignerPlan:
    """`spans` counts by kind, and is None where the video would be scanned. `skipped` counts by reason."""

    signer: Signer
    spans: dict[str, int] | None
    video: Video | None = None
    skipped: dict[str, int] = field(default_factory=dict)
    problem: str = ""


@dataclass(frozen=True)
class FilePlan:
    path: Path
    signers: tuple[SignerPlan, ...] = ()
    problem: str = ""

    @property
    def ready(self) -> bool:
        return not self.problem and not any(signer.problem for signer in self.signers)


def check(names: corpus.Files, settings: Settings) -> Iterator[FilePlan]:
    paths = corpus.find_inputs(names, settings.output_dir)
    clashes = name_clashes(paths, settings)
    for path in paths:
        yield FilePlan(path, problem=clashes[path].error) if path in clashes else _plan(path, settings)


def _plan(path: Path, settings: Settings) -> FilePlan:
    plans: tuple[SignerPlan, ...] = ()
    try:
        document = corpus.open_document(path, settings.output_dir, settings.media_dir)
        signers = corpus.find_signers(document, settings)
        plans = tuple(_signer_plan(document, signer, signers, settings) for signer in signers)
        document.check_writable()
    except UsageError:
        raise
    except MouthGestError as error:
        return FilePlan(path, plans, about(path, error))
    return FilePlan(path, plans)


def _signer_plan(document: Document, signer: Signer, signers: list[Signer], settings: Settings) -> SignerPlan:
    clip = read_card(settings.model).clip
    spans = corpus.choose_spans(document, signer, settings.spans)
    kinds: dict[str, int] | None = None if spans is None else dict(Counter(span.kind for span in spans))
    try:
        video = pipeline.choose_video(document, signer, signers, settings)
    except MouthGestError as error:
        # A signer with nothing to classify needs no video.
        return SignerPlan(signer, kinds, problem="" if spans == [] else str(error))
    reasons = filter(None, map(Footage(video, clip).why_skipped, spans or ()))
    return SignerPlan(signer, kinds, video, dict(Counter(reasons)))
