"""Slow work in threads, with its results handed back to the one thread that owns the state."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Literal, TypeVar, get_args

from elan_mouthgest.errors import MouthGestError

Lane = Literal["opening", "saving", "models", "pictures"]
R = TypeVar("R")


class Background:
    """Each lane does its jobs in order, and none waits for another: a save never queues behind a model."""

    def __init__(self) -> None:
        self.is_closed = False
        self.pending: dict[Lane, int] = dict.fromkeys(get_args(Lane), 0)
        self._lanes = {lane: ThreadPoolExecutor(1, f"review-{lane}") for lane in self.pending}
        self._news: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def run(
        self, lane: Lane, job: Callable[[], R], done: Callable[[R], object], failed: Callable[[str], object]
    ) -> None:
        """`done` or `failed` is called by a later `poll`."""

        def finish(future: Future[R]) -> None:
            self.pending[lane] -= 1
            if future.cancelled() or isinstance(error := future.exception(), CancelledError):
                return
            if error is None:
                done(future.result())
            else:
                failed(
                    str(error) if isinstance(error, MouthGestError) else f"{type(error).__name__}: {error}"
                )

        self.pending[lane] += 1
        self._lanes[lane].submit(job).add_done_callback(lambda future: self.post(partial(finish, future)))

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: have `poll` make this call."""
        self._news.put(call)

    def poll(self) -> bool:
        """Make the calls that are due. True if there were any."""
        count = self._news.qsize()
        for _ in range(count):
            self._news.get()()
        return count > 0

    def wait(self, lane: Lane) -> None:
        while self.pending[lane]:
            self._news.get()()

    def close(self) -> None:
        self.is_closed = True
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)
