"""A scripted annotator inside the review command's process. `review_speed.py` starts it."""

import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import psutil
from measure import print_row
from PyQt5.QtCore import QEvent, QObject, Qt, QTimer
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QWidget

from elan_mouthgest.cli import program
from elan_mouthgest.review.widgets.application import start_application
from elan_mouthgest.review.widgets.window import ReviewWindow

KEY_EVERY_S = 1.0
Script = Iterator[None]


class Paints(QObject):
    """When a widget was painted with a picture; noted once the painting is over."""

    def __init__(self, widget: QWidget, has_picture: Callable[[], object]) -> None:
        super().__init__(widget)
        self.times: list[float] = []
        self._has_picture = has_picture
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.Paint and self._has_picture():
            QTimer.singleShot(0, lambda: self.times.append(time.time()))
        return False


def until(condition: Callable[[], object]) -> Script:
    while not condition():
        yield


def pause(seconds: float) -> Script:
    end = time.time() + seconds
    yield from until(lambda: time.time() >= end)


def press(key: Qt.Key, modifier: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> None:
    QTest.keyClick(QApplication.focusWidget(), key, modifier)  # type: ignore[call-overload]


def megabytes() -> int:
    return psutil.Process().memory_info().rss // 1_000_000


def one_at_a_time(window: ReviewWindow, paints: Paints, steps: int) -> Script:
    """A delay counts from when the key was due, so that a busy window cannot hide it."""
    delays, memory = [], []
    for step in range(steps):
        due = time.time() + KEY_EVERY_S
        yield from pause(KEY_EVERY_S)
        paints.times.clear()
        press(Qt.Key.Key_Return)
        yield from until(lambda: paints.times)
        delays.append(1000 * (paints.times[0] - due))
        if (step + 1) % max(1, steps // 6) == 0:
            memory.append(megabytes())
    median, p95, worst = np.percentile(delays, [50, 95, 100])
    print_row(
        f"Key to next clip, {steps} steps", f"median {median:.0f} ms, 95% {p95:.0f} ms, worst {worst:.0f} ms"
    )
    print_row("Steps within 50 ms", f"{np.mean(np.array(delays) <= 50):.1%}")
    print_row("Memory along the way, MB", memory)


def grid_pages(window: ReviewWindow, pages: int) -> Script:
    cells, memory = window.grid.cells, []

    def is_full() -> bool:
        return all(clip for clip, _ in cells.shown)

    painted: list[list[int]] = []
    Paints(cells, lambda: painted.append([frame for _, frame in cells.shown]))
    start = time.time()
    press(Qt.Key.Key_G, Qt.KeyboardModifier.ControlModifier)
    yield from until(is_full)
    print_row(f"First page of {len(cells.shown)} filled", f"{time.time() - start:.1f} s")
    waits, cpu_s, shown, due = [], time.thread_time(), 0, 0
    for _ in range(pages):
        painted.clear()
        yield from pause(10)
        lengths = [len(clip.times_ms) for clip, _ in cells.shown if clip]
        steps = np.diff(painted, axis=0) % lengths
        shown, due = shown + int(np.count_nonzero(steps)), due + int(steps.sum())
        start = time.time()
        press(Qt.Key.Key_Return)
        yield from until(is_full)
        waits.append(round(time.time() - start, 1))
        memory.append(megabytes())
    print_row("Grid frames shown while the next page loads", f"{shown / due:.1%}")
    print_row("Grid, window's thread", f"{(time.thread_time() - cpu_s) / (10 * pages):.0%} of a core")
    print_row("Wait for the next page after 10 s, s", waits)
    print_row("Memory after each page, MB", memory)


def work(steps: int, started: float) -> Script:
    yield from until(lambda: any(isinstance(each, ReviewWindow) for each in QApplication.topLevelWidgets()))
    window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, ReviewWindow))
    QApplication.setActiveWindow(window)
    stage = window.single.stage
    paints = Paints(stage, lambda: stage.clip and stage.clip.close_ups)
    yield from until(lambda: paints.times)
    print_row(
        "Start to first clip", f"{paints.times[0] - started:.2f} s", f"{time.process_time():.2f} s of CPU"
    )
    yield from one_at_a_time(window, paints, steps)
    yield from grid_pages(window, max(1, steps // 40))
    start = time.time()
    window.close()
    print_row("Save and close", f"{time.time() - start:.1f} s", f"torch loaded: {'torch' in sys.modules}")


def main(path: str, steps: str, started: str) -> None:
    start_application()
    script, timer = work(int(steps), float(started)), QTimer()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: next(script, None))
    timer.start(3)
    program(["review", path, "--annotator", "benchmark"])


if __name__ == "__main__":
    main(*sys.argv[1:])
