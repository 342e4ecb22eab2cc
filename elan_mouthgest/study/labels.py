"""Reading people's labels, signer by signer, from the reviewed tiers or any other."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from elan_mouthgest import corpus
from elan_mouthgest.corpus import Files
from elan_mouthgest.corpus.ownership import AUTO, NOTE, PLUGIN, REVIEWED, SCORE, is_ours
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.records import Progress, Signer, no_progress
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold


@dataclass(frozen=True)
class Label:
    start_ms: int
    end_ms: int
    value: str


@dataclass(frozen=True)
class Source:
    """Where the labels are: on `tier`, on `annotator`'s reviewed tiers, or else on the first annotator's."""

    tier: str | None = None
    annotator: str | None = None

    def __post_init__(self) -> None:
        if self.tier and self.annotator:
            raise UsageError("Give either a label tier or an annotator, not both.")


@dataclass
class Omissions:
    """What could not be used: failed files with their messages, and numbers of spans by reason."""

    failures: list[str] = field(default_factory=list)
    spans: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Note a bad file and carry on. A wrong request would fail for every file, so it still stops."""
        try:
            yield
        except UsageError:
            raise
        except MouthGestError as error:
            if str(error) not in self.failures:
                self.failures.append(str(error))

    def nothing_left(self) -> MouthGestError:
        reasons = [f"{count} spans: {reason}." for reason, count in self.spans.most_common()]
        return MouthGestError(" ".join(["No labelled span can be used.", *reasons, *self.failures[:3]]))


@dataclass(frozen=True, eq=False)
class LabelledSigner:
    document: corpus.Document
    signer: Signer
    signers: list[Signer]
    labels: list[Label]

    @property
    def person(self) -> str:
        """The same for one participant in every file. A signer without a name is taken to be in no other."""
        return fold(self.signer.participant or f"{self.document.path.stem} {self.signer.tag}")


def labelled_signers(
    files: Files, settings: Settings, source: Source, omissions: Omissions, progress: Progress = no_progress
) -> Iterator[LabelledSigner]:
    """Every signer who has labels, one file at a time. It is an error if there is none at all."""
    paths = corpus.find_inputs(files, settings.output_dir)
    unlabelled, found = None, False
    for done, path in enumerate(paths):
        progress(done / len(paths))
        entries = []
        with omissions.surviving():
            document = corpus.open_document(path, settings.output_dir, settings.media_dir)
            unlabelled = unlabelled or document
            signers = corpus.find_signers(document, settings.model_copy(update={"spans": "auto"}))
            for signer in signers:
                if labels := _labels(document, signer, source, omissions):
                    entries.append(LabelledSigner(document, signer, signers, labels))
        found = found or bool(entries)
        yield from entries
    if not found:
        raise _no_labels(unlabelled, source, omissions)


def tier_labels(document: corpus.Document, tier: str, omissions: Omissions) -> list[Label]:
    annotations = document.annotations(tier)
    filled = [each for each in annotations if each.value.strip()]
    timed = [each for each in filled if each.end_ms > each.start_ms]
    omissions.spans += Counter(
        {"no value": len(annotations) - len(filled), "no duration": len(filled) - len(timed)}
    )
    return [Label(each.start_ms, each.end_ms, each.value.strip()) for each in timed]


def reviewed_labels(
    document: corpus.Document, signer: Signer, annotator: str | None, omissions: Omissions
) -> list[Label]:
    decisions = corpus.read_decisions(document, signer, annotator)
    omissions.spans += Counter("marked as unsure" for each in decisions if each.unsure)
    return [Label(each.start_ms, each.end_ms, each.label) for each in decisions if not each.unsure]


def _labels(document: corpus.Document, signer: Signer, source: Source, omissions: Omissions) -> list[Label]:
    if not source.tier:
        return reviewed_labels(document, signer, source.annotator, omissions)
    tier = corpus.label_tier(document, signer, source.tier)
    if tier is None:
        return []
    if _is_written_by_the_program(document, tier):
        raise UsageError(
            f'In {document.source}, the tier "{tier}" holds what the program wrote, not a person\'s labels. '
            'Go through the suggestions with "elan-mouthgest review", then leave out --label-tier.'
        )
    return tier_labels(document, tier, omissions)


def _is_written_by_the_program(document: corpus.Document, tier: str) -> bool:
    recorded = any(tier in (entry.auto_tier, entry.score_tier) for entry in document.ledger.signers)
    return is_ours(document, tier) and (recorded or tier.startswith((AUTO, SCORE, NOTE, PLUGIN)))


def _no_labels(document: corpus.Document | None, source: Source, omissions: Omissions) -> MouthGestError:
    if document is None or omissions.spans or omissions.failures:
        return omissions.nothing_left()
    tiers = f"The tiers of {document.source} are: {', '.join(document.tier_names) or 'none'}."
    if source.tier:
        return MouthGestError(
            f'No file has labels on a tier "{source.tier}". {tiers} Choose one with --label-tier.'
        )
    whose = f' by "{source.annotator}"' if source.annotator else ""
    return MouthGestError(
        f'No file has reviewed decisions{whose} (tier "{REVIEWED}"). {tiers} '
        'Run "elan-mouthgest review" first, or choose a tier with --label-tier.'
    )
