"""What there is to decide about one signer in one file, and what has been decided."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elan_mouthgest.corpus import Decision, Intervals, gloss_during
from elan_mouthgest.corpus.intervals import Timed
from elan_mouthgest.records import Ranking, Signer, Span, Suggestion, Video
from elan_mouthgest.review.tier import Tier, same_event

SHORTEST_SPAN_MS = 20


@dataclass(eq=False)
class Item:
    """A span to look at. A sign for which nothing was suggested has no ranking."""

    track: "Track" = field(repr=False)
    start_ms: int
    end_ms: int
    ranking: Ranking = ()
    model: str = ""
    gloss: str = ""
    decision: Decision | None = None

    @property
    def suggested(self) -> str:
        return self.ranking[0][0] if self.ranking else ""

    @property
    def score(self) -> float | None:
        return self.ranking[0][1] if self.ranking else None


@dataclass(frozen=True)
class Change:
    """An edit of one signer's decisions."""

    add: tuple[Decision, ...] = ()
    remove: tuple[Decision, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.add or self.remove)

    def reversed(self) -> "Change":
        return Change(self.remove, self.add)

    @classmethod
    def between(cls, before: Iterable[Decision], after: Iterable[Decision]) -> "Change":
        old, new = dict.fromkeys(before), dict.fromkeys(after)
        return cls(tuple(one for one in new if one not in old), tuple(one for one in old if one not in new))


class Track:
    """One signer in one file. An item is decided by whichever decision lies on it, so edges may move."""

    def __init__(self, path: Path, signer: Signer, video: Video, glosses: Iterable[Span] = ()) -> None:
        self.path = path
        self.signer = signer
        self.video = video
        self.glosses = Intervals(glosses)
        self.model = ""
        """The model behind the suggestions in the file."""
        self.marks: Intervals[Span] = Intervals(())
        """The spans that the corpus has marked as gestures."""
        self.items: Tier[Item] = Tier()
        self.decisions: Tier[Decision] = Tier()

    @property
    def person(self) -> str:
        """Across files a signer is a participant; a tag such as `A` means somebody else in each."""
        return self.signer.participant or f"{self.signer.name} in {self.path.stem}"

    def offer(self, suggestions: Iterable[Suggestion], model: str) -> None:
        self.model = model
        for suggestion in suggestions:
            self._add_item(suggestion, suggestion.ranking, model)

    def offer_signs(self, signs: Iterable[Span]) -> None:
        """Add the signs that no item stands for yet."""
        for sign in [sign for sign in signs if self.items.match(sign) is None]:
            self._add_item(sign, (), "")

    def offer_past(self, decisions: Iterable[Decision]) -> None:
        """Add items for decisions whose suggestion is no longer on the tier."""
        for decision in decisions:
            if self.items.match(decision) is None:
                ranking = ((decision.suggested, decision.score or 0.0),) if decision.suggested else ()
                self._add_item(decision, ranking, decision.model)

    def apply(self, change: Change) -> Change:
        """Make the change, and return it as made: a tier holds no overlaps, so what is in the way goes."""
        removed = [decision for decision in change.remove if decision in self.decisions]
        for decision in removed:
            self.decisions.discard(decision)
        for decision in change.add:
            for displaced in self.decisions.overlapping(decision):
                self.decisions.discard(displaced)
                removed.append(displaced)
            self.decisions.add(decision)
        self._refresh([*removed, *change.add])
        return Change.between(removed, change.add)

    def reset(self, decisions: Iterable[Decision]) -> None:
        """Take the decisions as a file has them."""
        change = Change.between(self.decisions, decisions)
        for decision in change.remove:
            self.decisions.discard(decision)
        for decision in change.add:
            self.decisions.add(decision)
        self._refresh([*change.remove, *change.add])

    def fit(self, item: Item, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        """These edges, pulled in to clear other decisions; None if they then no longer mean this item."""
        start_ms = max(0, start_ms)
        anchor = item.decision or item
        for other in self.decisions.overlapping(Span(start_ms, end_ms)):
            if other == item.decision:
                continue
            if other.start_ms + other.end_ms < anchor.start_ms + anchor.end_ms:
                start_ms = max(start_ms, other.end_ms)
            else:
                end_ms = min(end_ms, other.start_ms)
        return (start_ms, end_ms) if same_event(Span(start_ms, end_ms), item) else None

    def _add_item(self, span: Timed, ranking: Ranking, model: str) -> None:
        gloss, decision = gloss_during(self.glosses, span), self.decisions.match(span)
        self.items.add(Item(self, span.start_ms, span.end_ms, ranking, model, gloss, decision))

    def _refresh(self, changed: Sequence[Decision]) -> None:
        for decision in changed:
            for item in self.items.overlapping(decision):
                item.decision = self.decisions.match(item)
