"""The figures of the report, gathered one signer at a time."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from elan_mouthgest.inventory import OUTCOMES, GestureClass, Inventory
from elan_mouthgest.results.rows import Row, Transcript


@dataclass
class ClassFigures:
    """`verdicts` counts what became of this class's suggestions; `blind`, where they were hidden."""

    decided: Counter[str] = field(default_factory=Counter)
    waiting: Counter[str] = field(default_factory=Counter)
    durations_ms: list[int] = field(default_factory=list)
    glosses: Counter[str] = field(default_factory=Counter)
    verdicts: Counter[str] = field(default_factory=Counter)
    blind: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class ReviewProgress:
    file: str
    signer: str
    decided: int
    waiting: int
    unsure: int
    annotators: tuple[str, ...]


@dataclass
class Summary:
    classes: dict[str, ClassFigures] = field(default_factory=lambda: defaultdict(ClassFigures))
    descriptions: dict[str, str] = field(default_factory=dict)
    signs: Counter[str] = field(default_factory=Counter)
    progress: list[ReviewProgress] = field(default_factory=list)
    people: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)

    @property
    def inventory(self) -> Inventory:
        """Every class met, in the inventories' order, then any other value that somebody typed."""
        names = [name for name in dict.fromkeys([*self.descriptions, *self.classes]) if name not in OUTCOMES]
        classes = (GestureClass(name=name, description=self.descriptions.get(name, "")) for name in names)
        return Inventory.model_construct(classes=tuple(classes))

    def add(self, transcript: Transcript) -> None:
        signer, path = transcript.signer, transcript.document.source
        # Across files a signer is a participant. "A" is somebody else in each.
        person = _composed(signer.participant or f"{path.with_suffix('').as_posix()} {signer.tag}".strip())
        self.descriptions = self.descriptions | transcript.inventory.descriptions
        if transcript.rows:
            self.people.add(person)
            self.signs.update(_composed(sign.gloss) for sign in transcript.signs)
        for row in transcript.rows:
            self._count(row, person, transcript.inventory)
        first = [row.decision for row in transcript.rows if not row.second_opinion]
        annotators = {row.decision.annotator for row in transcript.rows if row.decision} - {""}
        self.progress.append(
            ReviewProgress(
                path.as_posix(),
                " · ".join(dict.fromkeys(filter(None, (signer.tag, signer.participant)))),
                decided=sum(decision is not None for decision in first),
                waiting=first.count(None),
                unsure=sum(decision.unsure for decision in first if decision),
                annotators=tuple(sorted(annotators)),
            )
        )

    def _count(self, row: Row, person: str, inventory: Inventory) -> None:
        label, decision = label_of(row, inventory), row.decision
        if row.model:
            self.models.add(row.model)
        if decision and row.suggested:
            suggested = self.classes[inventory.label_of(row.suggested) or row.suggested]
            if decision.seen == "blind":
                suggested.blind[label] += 1
            elif not row.second_opinion:
                suggested.verdicts[label] += 1
        if not row.second_opinion:
            figures = self.classes[label]
            (figures.decided if decision else figures.waiting)[person] += 1
            figures.durations_ms.append(row.end_ms - row.start_ms)
            figures.glosses.update(map(_composed, row.glosses))


def label_of(row: Row, inventory: Inventory) -> str:
    """The class that a row counts as: the decision if there is one, a narrower code under its class."""
    value = row.decision.label if row.decision else row.suggested
    return inventory.label_of(value) or _composed(value)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
