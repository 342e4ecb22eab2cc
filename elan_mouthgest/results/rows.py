"""Suggestions and decisions side by side, as the table and the report both need them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elan_mouthgest import corpus
from elan_mouthgest.corpus import Decision, Document, Intervals
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import Inventory, default_inventory
from elan_mouthgest.records import Progress, Signer, Span, Suggestion
from elan_mouthgest.settings import Settings


@dataclass(frozen=True)
class Row:
    """A decision, or a suggestion that awaits one. A `second_opinion` is by a further annotator."""

    start_ms: int
    end_ms: int
    glosses: tuple[str, ...]
    suggested: str
    score: float | None
    model: str
    decision: Decision | None = None
    second_opinion: bool = False


@dataclass(frozen=True)
class Transcript:
    """One signer in one file."""

    document: Document
    signer: Signer
    signers: Sequence[Signer]
    inventory: Inventory
    signs: Sequence[Span]
    rows: Sequence[Row]


@dataclass
class Outcome:
    """How many files and rows went into a result, and a message for each file that could not be read."""

    files: int = 0
    rows: int = 0
    errors: list[str] = field(default_factory=list)


def read_transcripts(
    paths: Sequence[Path], settings: Settings, outcome: Outcome, progress: Progress
) -> Iterator[Transcript]:
    """One file at a time, so that a corpus need not fit in memory. `outcome` keeps count."""
    for number, path in enumerate(paths, 1):
        try:
            transcripts = _read(path, settings)
        except MouthGestError as error:
            outcome.errors.append(str(error))
        else:
            outcome.files += 1
            outcome.rows += sum(len(each.rows) for each in transcripts)
            yield from transcripts
        progress(number / len(paths))
    if not outcome.files:
        raise MouthGestError("\n".join(outcome.errors))


def _read(path: Path, settings: Settings) -> list[Transcript]:
    document = corpus.open_document(path, settings.output_dir, settings.media_dir)
    signers = corpus.find_signers(document, settings)
    inventory = corpus.vocabulary(document) or default_inventory()
    corpus.adopt_plugin_tiers(document, signers, inventory)  # In memory only.
    transcripts = []
    for signer in signers:
        signs = corpus.glosses(document, signer)
        transcripts.append(
            Transcript(document, signer, signers, inventory, signs, _rows(document, signer, signs))
        )
    return transcripts


def _rows(document: Document, signer: Signer, signs: Sequence[Span]) -> list[Row]:
    suggestions, model = corpus.read_suggestions(document, signer), corpus.suggestion_model(document, signer)
    sign_index, suggestion_index = Intervals(signs), Intervals(suggestions)

    def row(span: Suggestion | Decision, second_opinion: bool = False) -> Row:
        glosses = tuple(sign.gloss for sign in corpus.signs_during(sign_index, span) if sign.gloss)
        if isinstance(span, Suggestion):
            return Row(span.start_ms, span.end_ms, glosses, span.label, span.score, model)
        # What the annotator was shown counts, even if a later model suggests something else.
        source = (span.suggested, span.score, span.model)
        if not span.suggested and (current := suggestion_index.match(span)):
            source = (current.label, current.score, model)
        return Row(span.start_ms, span.end_ms, glosses, *source, span, second_opinion)

    decisions = corpus.read_decisions(document, signer)
    reviewed = Intervals(decisions)
    decisions += [each for each in corpus.read_corrections(document, signer) if not reviewed.match(each)]
    decided = Intervals(decisions)
    rows = [row(each) for each in decisions] + [row(each) for each in suggestions if not decided.match(each)]
    for annotator in corpus.annotators(document, signer)[1:]:
        rows += [
            row(each, second_opinion=True) for each in corpus.read_decisions(document, signer, annotator)
        ]
    return sorted(rows, key=lambda each: each.start_ms)
