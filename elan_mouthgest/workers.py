"""Running one job on many items, in worker processes or on a cluster, through crashes.

Both yield each item's index with its result, or with None if the item keeps killing its worker.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from queue import Empty
from typing import Any, TypeVar

import psutil

from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.records import Progress, no_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_BYTES_PER_WORKER = 1_000_000_000
_ATTEMPTS = 2
# loky would take loading torch for a leak and restart the worker, so its limit is raised.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_news: Any = None
"""In a worker: the queue that takes its progress to the parent."""


def default_jobs() -> int:
    """One for each core that this process may use, as far as memory allows."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // _BYTES_PER_WORKER))


def on_processes(
    job: Callable[[Item, Progress], Result],
    items: Sequence[Item],
    count: int,
    advance: Callable[[int, float], None],
) -> Iterator[tuple[int, Result | None]]:
    """Each worker is a pool of its own, so that a crash is pinned on one item and disturbs no other."""
    # Unlike the standard pool, loky's starts workers without running the user's script again.
    from loky import ProcessPoolExecutor
    from loky.backend import get_context

    waiting = deque((index, 1) for index in range(len(items)))
    running: dict[Future[Result], tuple[int, int, Any]] = {}
    workers: list[tuple[Any, Any]] = []

    def new_worker() -> tuple[Any, Any]:
        news = get_context().Queue()
        pool = ProcessPoolExecutor(1, initializer=_start, initargs=(news, os.getpid()), env=_ENVIRONMENT)
        workers.append((pool, news))
        return workers[-1]

    def employ(worker: tuple[Any, Any]) -> None:
        index, attempt = waiting[0]
        running[worker[0].submit(_run, job, index, items[index])] = (index, attempt, worker)
        waiting.popleft()

    try:
        for _ in range(min(count, len(items))):
            employ(new_worker())
        while running:
            finished, _ = wait(running, timeout=0.25, return_when=FIRST_COMPLETED)
            for _, _, (_, news) in running.values():
                with suppress(Empty):
                    while True:
                        advance(*news.get_nowait())
            for future in finished:
                index, attempt, worker = running.pop(future)
                crashed = isinstance(future.exception(), BrokenProcessPool)
                if crashed and attempt < _ATTEMPTS:
                    waiting.appendleft((index, attempt + 1))
                else:
                    yield index, None if crashed else future.result()
                if waiting:
                    try:
                        employ(worker)
                    except BrokenProcessPool:
                        employ(new_worker())
    finally:
        for pool, _ in workers:
            pool.shutdown(kill_workers=bool(running))


def on_cluster(
    job: Callable[[Item, Progress], Result], items: Sequence[Item], address: str
) -> Iterator[tuple[int, Result | None]]:
    """The scheduler itself hands a lost worker's item to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise UsageError('--scheduler needs the "cluster" extra: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}.") from error
    with client:
        futures = {client.submit(job, item, no_progress, pure=False): i for i, item in enumerate(items)}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except KilledWorker:
                yield futures[future], None
            except FutureCancelledError as error:
                raise MouthGestError(f"The scheduler at {address} was lost. Run again to go on.") from error


def _start(news: Any, parent_id: int) -> None:
    global _news
    _news = news
    news.cancel_join_thread()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    threading.Thread(target=_end_with, args=(parent_id,), daemon=True).start()


def _end_with(parent_id: int) -> None:
    """A worker must not go on writing files after its parent was killed."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def _run(job: Callable[[Item, Progress], Result], index: int, item: Item) -> Result:
    return job(item, lambda share: _news.put((index, share)))
