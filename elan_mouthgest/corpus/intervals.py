"""Finding what overlaps a stretch of time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import Generic, Protocol, TypeVar


class Timed(Protocol):
    @property
    def start_ms(self) -> int: ...
    @property
    def end_ms(self) -> int: ...


T = TypeVar("T", bound=Timed)
_START, _END, _TIMES = attrgetter("start_ms"), attrgetter("end_ms"), attrgetter("start_ms", "end_ms")


def overlap_ms(one: Timed, other: Timed) -> int:
    return max(0, min(one.end_ms, other.end_ms) - max(one.start_ms, other.start_ms))


def coincide(one: Timed, other: Timed) -> bool:
    """Whether the two share more than half of the longer one."""
    return 2 * overlap_ms(one, other) > max(one.end_ms - one.start_ms, other.end_ms - other.start_ms)


class Intervals(Generic[T]):
    """Timed things, indexed for look-up."""

    def __init__(self, items: Iterable[T]) -> None:
        # In each layer both starts and ends ascend, so one very long item does not slow every look-up.
        self._layers: list[list[T]] = []
        for item in sorted(items, key=_TIMES):
            layer = next((layer for layer in self._layers if layer[-1].end_ms <= item.end_ms), None)
            if layer is None:
                self._layers.append(layer := [])
            layer.append(item)

    def overlapping(self, span: Timed) -> list[T]:
        """In order of time."""
        found: list[T] = []
        for layer in self._layers:
            found += layer[
                bisect_right(layer, span.start_ms, key=_END) : bisect_left(layer, span.end_ms, key=_START)
            ]
        return sorted(found, key=_TIMES) if len(self._layers) > 1 else found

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
