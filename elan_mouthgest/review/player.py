"""Where in a clip playback stands."""

from bisect import bisect_right
from collections.abc import Sequence

SLOW_SPEED = 0.25
_REST_MS = 200
"""The last frame stays this long, so that the eye can tell one round from the next."""


class Player:
    """A playhead on ELAN's timeline. The clock moves it, so a slow machine drops frames and not speed."""

    def __init__(self) -> None:
        self.speed = 1.0
        self.looping = True
        self.playing = True
        self.span_only = False
        self.time_ms = 0.0
        self._first_ms = self._last_ms = 0

    def cue(self, first_ms: int, last_ms: int) -> None:
        """Set the stretch to play, without moving the playhead."""
        self._first_ms, self._last_ms = first_ms, last_ms

    def restart(self) -> None:
        self.time_ms, self.playing = self._first_ms, True

    def toggle(self) -> None:
        if not self.playing and self.time_ms >= self._last_ms:
            self.restart()
        else:
            self.playing = not self.playing

    def seek(self, time_ms: int) -> None:
        self.time_ms, self.playing = time_ms, False

    def step(self, times_ms: Sequence[int], frames: int) -> None:
        self.seek(times_ms[min(max(self.frame(times_ms) + frames, 0), len(times_ms) - 1)])

    def advance(self, elapsed_ms: float) -> None:
        if not self.playing:
            return
        resting = self.time_ms >= self._last_ms
        self.time_ms += elapsed_ms * (1 if resting else self.speed)
        if self.time_ms >= self._last_ms and not self.looping:
            self.seek(self._last_ms)
        elif self.time_ms >= self._last_ms + _REST_MS:
            self.restart()

    def frame(self, times_ms: Sequence[int]) -> int:
        """The index of the frame that is on show."""
        return frame_at(times_ms, min(self.time_ms, self._last_ms) if self.playing else self.time_ms)


def frame_at(times_ms: Sequence[int], time_ms: float) -> int:
    return max(0, bisect_right(times_ms, time_ms) - 1)


def looped_frame(times_ms: Sequence[int], elapsed_ms: float) -> int:
    """The frame of a clip that has been looping for this long."""
    return frame_at(times_ms, times_ms[0] + elapsed_ms % (times_ms[-1] - times_ms[0] + _REST_MS))


def clock_text(time_ms: float) -> str:
    """A time as ELAN writes it."""
    minutes, milliseconds = divmod(int(time_ms), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
