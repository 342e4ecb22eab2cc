"""How fast the work is going."""

from collections import deque

BREAK_S = 60.0
"""A longer gap between two decisions is a break, and is not counted."""
_FEWEST_STEPS = 3


class Pace:
    """The rate over the latest steps."""

    def __init__(self) -> None:
        self._steps: deque[tuple[int, float]] = deque(maxlen=60)
        self._last_s: float | None = None

    def note(self, decisions: int, now_s: float) -> None:
        if self._last_s is not None and now_s - self._last_s < BREAK_S:
            self._steps.append((decisions, now_s - self._last_s))
        self._last_s = now_s

    @property
    def per_minute(self) -> float | None:
        seconds = sum(seconds for _, seconds in self._steps)
        if len(self._steps) < _FEWEST_STEPS or not seconds:
            return None
        return 60 * sum(decisions for decisions, _ in self._steps) / seconds

    def describe(self, left: int) -> str:
        if not (rate := self.per_minute) or not left:
            return ""
        hours, minutes = divmod(max(1, round(left / rate)), 60)
        return f"{rate:.0f} a minute · {f'{hours} h ' if hours else ''}{minutes} min to go"
