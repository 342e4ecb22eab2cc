"""Getting the pictures of items ready before they are asked for, in threads, in bounded memory."""

import mmap
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elan_mouthgest.corpus.intervals import Timed
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.records import Video
from elan_mouthgest.review.items import Item
from elan_mouthgest.vision.preview import preview

BUDGET_BYTES = 180_000_000
_MARGIN_MS = 240
_GRID_MARGIN_MS = 120
_THREADS = 2


@dataclass(frozen=True)
class ClipRequest:
    video: Video
    start_ms: int
    end_ms: int
    close_up_size: int
    picture_width: int = 0
    min_step_ms: int = 0
    max_frames: int = 90


@dataclass(frozen=True, eq=False)
class Clip:
    """With a `problem` there is no view of the mouth, and perhaps no picture at all."""

    times_ms: Sequence[int] = ()
    close_ups: Sequence[np.ndarray] = ()
    wholes: Sequence[np.ndarray] = ()
    frame_ms: float = 40
    problem: str = ""

    @cached_property
    def size(self) -> int:
        return 1000 + sum(picture.nbytes for picture in (*self.close_ups, *self.wholes))


def single_request(item: Item, edges: Timed) -> ClipRequest:
    """The margins grow in whole steps, so that nudging an edge seldom needs another clip."""

    def margin(overhang_ms: int) -> int:
        return _MARGIN_MS * (1 + (max(0, overhang_ms) + _MARGIN_MS // 2) // _MARGIN_MS)

    start_ms = item.start_ms - margin(item.start_ms - edges.start_ms)
    end_ms = item.end_ms + margin(edges.end_ms - item.end_ms)
    return ClipRequest(item.track.video, max(0, start_ms), end_ms, 256, 400)


def grid_request(item: Item) -> ClipRequest:
    start_ms, end_ms = max(0, item.start_ms - _GRID_MARGIN_MS), item.end_ms + _GRID_MARGIN_MS
    return ClipRequest(item.track.video, start_ms, end_ms, 192, min_step_ms=33, max_frames=40)


def still_request(item: Item) -> ClipRequest:
    middle_ms = (item.start_ms + item.end_ms) // 2
    return ClipRequest(item.track.video, middle_ms, middle_ms, 128)


def load_clip(request: ClipRequest) -> Clip:
    try:
        seen = preview(**vars(request))
    except MouthGestError as error:
        return Clip(problem=str(error))
    if not seen.times_ms:
        return Clip(problem=f"{request.video.path.name} has no picture at this time.")
    frame_ms = float(np.median(np.diff(seen.times_ms))) if len(seen.times_ms) > 1 else Clip.frame_ms
    problem = "" if seen.has_face else "No face found here"
    return Clip(seen.times_ms, _packed(seen.close_ups), _packed(seen.pictures), frame_ms, problem)


def _packed(pictures: list[np.ndarray]) -> list[np.ndarray]:
    """In a mapping of their own. Kept among the decoder's frames, they would fragment the heap badly."""
    if not pictures:
        return []
    block = np.frombuffer(mmap.mmap(-1, len(pictures) * pictures[0].nbytes), np.uint8)
    return list(np.stack(pictures, out=block.reshape(-1, *pictures[0].shape)))


class ClipLoader:
    """`get` never waits. The threads work down the latest `want` list, as far as the budget goes."""

    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self._budget_bytes = budget_bytes
        self._clips: OrderedDict[ClipRequest, Clip] = OrderedDict()
        self._wanted: list[ClipRequest] = []
        self._loading: set[ClipRequest] = set()
        self._closed = False
        self._news = threading.Condition()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(_THREADS)]
        for thread in self._threads:
            thread.start()

    @property
    def size(self) -> int:
        with self._news:
            return sum(clip.size for clip in self._clips.values())

    def get(self, request: ClipRequest) -> Clip | None:
        return self._clips.get(request)

    def want(self, requests: Sequence[ClipRequest]) -> None:
        """Say what is needed now, the most urgent first."""
        with self._news:
            self._wanted = list(requests)
            self._trim()
            self._news.notify_all()

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify_all()
        for thread in self._threads:
            thread.join()
        self._clips.clear()

    def _work(self) -> None:
        while request := self._claim():
            try:
                clip = load_clip(request)
            except Exception as error:  # A thread that died would leave "Loading" on screen for good.
                clip = Clip(problem=f"{request.video.path.name} cannot be shown here: {error}")
            with self._news:
                self._loading.remove(request)
                self._clips[request] = clip
                self._trim()
                self._news.notify_all()

    def _claim(self) -> ClipRequest | None:
        with self._news:
            while not self._closed:
                # The annotator is waiting for the first one, so nothing else competes with it.
                is_awaited = bool(self._wanted) and self._wanted[0] in self._loading
                for request in () if is_awaited else self._affordable():
                    if request not in self._clips and request not in self._loading:
                        self._loading.add(request)
                        return request
                self._news.wait()
        return None

    def _affordable(self) -> list[ClipRequest]:
        """The head of the wanted list, up to where the clips loaded so far fill the budget."""
        total = 0
        for index, request in enumerate(self._wanted):
            if total >= self._budget_bytes:
                return self._wanted[:index]
            total += self._clips[request].size if request in self._clips else 0
        return self._wanted

    def _trim(self) -> None:
        needed = self._affordable()
        for request in reversed(needed):
            if request in self._clips:
                self._clips.move_to_end(request)
        while self.size > self._budget_bytes and next(iter(self._clips)) not in needed:
            self._clips.popitem(last=False)
