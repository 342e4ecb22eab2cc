"""From a file that the user named to tracks that can be reviewed, or to what must happen first."""

from dataclasses import dataclass, replace
from pathlib import Path

from elan_mouthgest import corpus, pipeline
from elan_mouthgest.corpus import Document, Intervals
from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.inventory import Inventory, default_inventory
from elan_mouthgest.learning.card import read_card
from elan_mouthgest.records import Signer, Video
from elan_mouthgest.review.items import Track
from elan_mouthgest.review.learning import restore_rankings
from elan_mouthgest.review.store import Store
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold
from elan_mouthgest.vision.survey import require_one_face


@dataclass(frozen=True)
class Source:
    """A file as it was named. `left_out` holds the tags of signers whom the annotator chose to do without."""

    path: Path
    settings: Settings
    left_out: frozenset[str] = frozenset()
    classified: bool = False
    """Whether this window has already tried to make the missing suggestions."""

    def read(self) -> Document:
        return corpus.open_document(self.path, self.settings.output_dir, self.settings.media_dir)


@dataclass(frozen=True)
class Question:
    """Which video, or which face, is this signer's?"""

    source: Source
    signer: Signer
    choices: tuple[Video, ...]
    has_company: bool
    problem: str = ""
    """Why the annotator's last answer would not do."""


@dataclass(frozen=True)
class Unclassified:
    """A file that needs suggestions before it can be reviewed."""

    source: Source


@dataclass(frozen=True)
class Unwritable:
    """A file that would have to be written before it can be reviewed, and cannot be."""

    source: Source
    problem: str


@dataclass(frozen=True)
class Opened:
    store: Store
    inventory: Inventory
    remarks: tuple[str, ...]


Outcome = Opened | Question | Unclassified | Unwritable


def open_source(source: Source, annotator: str) -> Outcome:
    document, settings = source.read(), source.settings
    signers = corpus.find_signers(document, settings)
    inventory = corpus.vocabulary(document) or (
        read_card(settings.model).inventory if settings.model else default_inventory()
    )
    adopted = corpus.adopt_plugin_tiers(document, signers, inventory)
    videos = {}
    for signer in (each for each in signers if each.tag not in source.left_out):
        if _is_classified(document, signer) or corpus.choose_spans(document, signer, settings.spans) != []:
            try:
                videos[signer] = pipeline.choose_video(document, signer, signers, settings)
            except ChoiceError as error:
                return Question(source, signer, error.choices, has_company=len(signers) > 1)
    is_due = not source.classified and not all(_is_classified(document, signer) for signer in videos)
    try:
        if is_due:
            document.check_writable()
        if adopted or not (is_due or document.path.exists()):
            document.save()
    except MouthGestError as error:
        return Unwritable(source, str(error))
    if is_due:
        return Unclassified(source)
    tracks = [_track(document, signer, video) for signer, video in videos.items()]
    restore_rankings(document.path, tracks, annotator)
    remarks = corpus.unassigned_plugin_tiers(document, signers)
    others = [name for signer in videos for name in corpus.annotators(document, signer)[:1] if name]
    if first := next((name for name in others if fold(name) != fold(annotator)), None):
        remarks.append(f"{first} has reviewed here before. As {annotator}, you work on a tier of your own.")
    return Opened(Store(document, tracks, annotator, settings), inventory, tuple(remarks))


def answer(question: Question, choice: Video | Path, annotator: str) -> Outcome:
    """Record the pick in the file, so that it is asked for once, and go on opening."""
    source, signer = question.source, question.signer
    document = source.read()
    try:
        if isinstance(choice, Path):
            signers = corpus.find_signers(document, source.settings)
            choice = corpus.named_video(document, signer, signers, choice)
        require_one_face(choice)
    except ChoiceError as error:
        return replace(question, choices=error.choices or question.choices, problem="")
    except MouthGestError as error:
        return replace(question, problem=str(error))
    corpus.remember_choice(document, signer, choice)
    try:
        document.save()
    except MouthGestError as error:
        return Unwritable(source, str(error))
    return open_source(source, annotator)


def _is_classified(document: Document, signer: Signer) -> bool:
    return bool(corpus.suggestion_model(document, signer))


def _track(document: Document, signer: Signer, video: Video) -> Track:
    signs = corpus.glosses(document, signer)
    track = Track(document.path, signer, video, signs)
    marks = corpus.choose_spans(document, signer, "mouth") if signer.mouth_tiers else None
    track.marks = Intervals(marks or ())
    track.offer(corpus.read_suggestions(document, signer), corpus.suggestion_model(document, signer))
    track.offer_past(corpus.read_corrections(document, signer))
    track.offer_signs(marks or ())
    track.offer_signs(signs)
    return track
