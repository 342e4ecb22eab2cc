"""Finding what overlaps a stretch of time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, Protocol, TypeVar


class Timed(Protocol):
    @property
    def start_ms(self) -> int: ...
    @property
    def end_ms(self) -> int: ...


T = TypeVar("T", bound=Timed)


def overlap_ms(one: Timed, other: Timed) -> int:
    return max(0, min(one.end_ms, other.end_ms) - max(one.start_ms, other.start_ms))


def coincide(one: Timed, other: Timed) -> bool:
    """Whether the two share more than half of the longer one."""
    return 2 * overlap_ms(one, other) > max(one.end_ms - one.start_ms, other.end_ms - other.start_ms)


class Intervals(Generic[T]):
    """Timed things, indexed for look-up."""

    def __init__(self, items: Iterable[T]) -> None:
        self._items = sorted(items, key=lambda item: (item.start_ms, item.end_ms))
        self._starts = [item.start_ms for item in self._items]
        self._reach = list(accumulate((item.end_ms for item in self._items), max))

    def overlapping(self, span: Timed) -> list[T]:
        first, last = bisect_right(self._reach, span.start_ms), bisect_left(self._starts, span.end_ms)
        return [item for item in self._items[first:last] if item.end_ms > span.start_ms]

    def match(self, span: Timed) -> T | None:
        """The item that overlaps `span` most, if they share at least half of the shorter of the two."""
        best = max(self.overlapping(span), key=lambda item: overlap_ms(item, span), default=None)
        if best is None:
            return None
        shorter = min(best.end_ms - best.start_ms, span.end_ms - span.start_ms)
        return best if 2 * overlap_ms(best, span) >= shorter else None

    def free_part(self, span: Timed) -> tuple[int, int] | None:
        """The longest part of `span` that nothing here covers, if that is more than half of it."""
        gaps, start = [], span.start_ms
        for item in self.overlapping(span):
            gaps.append((start, item.start_ms))
            start = max(start, item.end_ms)
        start, end = max([*gaps, (start, span.end_ms)], key=lambda gap: gap[1] - gap[0])
        return (start, end) if 2 * (end - start) > span.end_ms - span.start_ms else None
