"""Spans that can be looked up by time while they are being added and removed, one for each key."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import attrgetter
from typing import Generic

from elan_mouthgest.corpus.intervals import T, Timed, overlap_ms

_start = attrgetter("start_ms")


def same_event(first: Timed, second: Timed) -> bool:
    """Whether two spans are about the same mouth action: they share half of the shorter one."""
    shared = overlap_ms(first, second)
    return shared > 0 and 2 * shared >= min(first.end_ms - first.start_ms, second.end_ms - second.start_ms)


class Tier(Generic[T]):
    """Spans in the order of their starts."""

    def __init__(self, spans: Iterable[T] = ()) -> None:
        self._spans = sorted(spans, key=_start)
        self._longest_ms = max((span.end_ms - span.start_ms for span in self._spans), default=0)

    def __iter__(self) -> Iterator[T]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)

    def __contains__(self, span: T) -> bool:
        return self._index(span) is not None

    def add(self, span: T) -> None:
        insort(self._spans, span, key=_start)
        self._longest_ms = max(self._longest_ms, span.end_ms - span.start_ms)

    def discard(self, span: T) -> None:
        if (index := self._index(span)) is not None:
            del self._spans[index]

    def overlapping(self, stretch: Timed) -> list[T]:
        first = bisect_left(self._spans, stretch.start_ms - self._longest_ms, key=_start)
        last = bisect_left(self._spans, stretch.end_ms, key=_start)
        return [span for span in self._spans[first:last] if span.end_ms > stretch.start_ms]

    def match(self, stretch: Timed) -> T | None:
        """The span that is about the same mouth action as `stretch`, if any."""
        matches = [span for span in self.overlapping(stretch) if same_event(span, stretch)]
        return max(matches, key=lambda span: overlap_ms(span, stretch), default=None)

    def _index(self, span: T) -> int | None:
        from_here = range(bisect_left(self._spans, span.start_ms, key=_start), len(self._spans))
        same_start = takewhile(lambda index: self._spans[index].start_ms == span.start_ms, from_here)
        return next((index for index in same_start if self._spans[index] == span), None)
