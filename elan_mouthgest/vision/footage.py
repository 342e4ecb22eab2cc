"""One signer's video as a source of clips, tracked once and then read from the cache."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import groupby

import numpy as np

from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.files import identity
from elan_mouthgest.records import Progress, Span, Video, no_progress
from elan_mouthgest.vision import cache
from elan_mouthgest.vision.clips import FACE_HELD, NO_PICTURE, Clips, describe, frame_dtype
from elan_mouthgest.vision.decode import read_frames
from elan_mouthgest.vision.survey import require_one_face, spread_times
from elan_mouthgest.vision.tracking import FaceTracker

OUTSIDE_VIDEO, DAMAGED, FACELESS = "outside the video", "damaged video", "no face"
TOO_LONG = "longer than a minute"
MAX_SPAN_MS = 60_000

_CHUNK_MS = 20_000
"""Tracking starts afresh in each chunk, so results do not depend on how the chunks are shared out."""
_CACHE_VERSION = 2
_REST_FRAMES = 96
_BATCH_BYTES = 16_000_000
_TOLERATED_DAMAGE = 0.1


class Footage:
    """Spans are on ELAN's timeline; the `time_ms` of frames is the video's own."""

    def __init__(self, video: Video, spec: ClipSpec) -> None:
        self.video, self.spec = video, spec
        seen = require_one_face(video)
        self.info = seen.info
        self._x_range = seen.x_range(video)
        self._dtype = frame_dtype(spec)
        self._key = str((_CACHE_VERSION, identity(video.path), self._x_range, spec.region, self._dtype))
        self._skipped: dict[Span, str] = {}

    def track(self, spans: Sequence[Span], progress: Progress = no_progress, threads: int = 1) -> None:
        """Decode what the spans need in one pass, so that `clips` and `rest_frames` find it in the cache."""
        wanted = {time for span in spans if not self._unfit(span) for time in self._times(span)}
        chunks = _by_chunk(sorted(wanted.union(self._rest_times())))
        missing = [new for times in chunks if (new := _lacking(self._stored(times[0]), times))]
        total, done, lost = sum(map(len, missing)), [0], [0]
        cancelled = threading.Event()

        def work(share: list[list[int]]) -> None:
            for rows in self._tracked(share, cancelled):
                done.append(len(rows))
                lost.append(int(np.sum(rows["state"] == NO_PICTURE)))

        with ThreadPoolExecutor(threads) as pool:
            running = {pool.submit(work, share) for share in _shares(missing, threads)}
            try:
                while running:
                    finished, running = wait(running, timeout=0.25, return_when=FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    progress(sum(done) / total)
            finally:
                cancelled.set()
        if sum(lost) > _TOLERATED_DAMAGE * sum(map(len, chunks)):
            raise MouthGestError(
                f"{self.video.path} is damaged or cut short: many of its pictures cannot be decoded. "
                "Copy it again from the original."
            )

    def clips(self, spans: Sequence[Span]) -> Iterator[Clips]:
        """The spans' clips in time order. For a span that has none, `why_skipped` gives the reason."""
        inside = [position for position, span in enumerate(spans) if not self._unfit(span)]
        inside.sort(key=lambda position: spans[position].start_ms + spans[position].end_ms)
        batch: dict[int, list[int]] = {}
        distinct: set[int] = set()
        for position in inside:
            batch[position] = self._times(spans[position])
            distinct.update(batch[position])
            if len(distinct) * self._dtype.itemsize > _BATCH_BYTES or position == inside[-1]:
                clips = self._assemble(spans, batch, sorted(distinct))
                if len(clips.positions):
                    yield clips
                batch, distinct = {}, set()

    def why_skipped(self, span: Span) -> str:
        return self._unfit(span) or self._skipped.get(span, "")

    def rest_frames(self) -> np.ndarray:
        """Frames from all over the video, among which the signer's resting face can be found."""
        rows = self.frames(self._rest_times())
        return rows[rows["state"] > FACE_HELD]

    def frames(self, times_ms: Sequence[int]) -> np.ndarray:
        """One row for each of the sorted, distinct video times."""
        rows = np.zeros(len(times_ms), self._dtype)
        missing = []
        for times in _by_chunk(times_ms):
            stored = self._stored(times[0])
            found = stored[np.isin(stored["time_ms"], times)]
            rows[np.searchsorted(times_ms, found["time_ms"])] = found
            if lacking := _lacking(found, times):
                missing.append(lacking)
        for new in self._tracked(missing, threading.Event()):
            rows[np.searchsorted(times_ms, new["time_ms"])] = new
        return rows

    def _unfit(self, span: Span) -> str:
        if not 0 <= (span.start_ms + span.end_ms) // 2 + self.video.offset_ms < self.info.duration_ms:
            return OUTSIDE_VIDEO
        return TOO_LONG if span.end_ms - span.start_ms > MAX_SPAN_MS else ""

    def _clamped(self, time_ms: int) -> int:
        last = max(0, self.info.duration_ms - 1) // self.spec.step_ms * self.spec.step_ms
        return min(max(time_ms, 0), last)

    def _times(self, span: Span) -> list[int]:
        return [self._clamped(time) for time in self.spec.times_ms(span, self.video.offset_ms)]

    def _rest_times(self) -> list[int]:
        count = min(_REST_FRAMES, 1 + self.info.duration_ms // 160)
        step = self.spec.step_ms
        times = spread_times(self.info, count, enough_keys=_REST_FRAMES // 2)
        return sorted({self._clamped(-(-time // step) * step) for time in times})

    def _chunk_key(self, time_ms: int) -> str:
        return f"{self._key} {time_ms // _CHUNK_MS}"

    def _stored(self, time_ms: int) -> np.ndarray:
        rows = cache.load(self._chunk_key(time_ms))
        return np.zeros(0, self._dtype) if rows is None else rows.astype(self._dtype, copy=False)

    def _tracked(self, chunks: list[list[int]], cancelled: threading.Event) -> Iterator[np.ndarray]:
        """Each chunk's rows, from one run of the decoder. They are added to the cache on the way."""
        wanted = [time for times in chunks for time in times]
        with closing(read_frames(self.video.path, wanted, slack_ms=self.spec.step_ms // 4)) as pictures:
            upcoming = next(pictures, None)
            for times in chunks:
                tracker = FaceTracker(self._x_range)
                rows = np.zeros(len(times), self._dtype)
                rows["time_ms"] = times
                for row, time in zip(rows, times, strict=True):
                    if cancelled.is_set():
                        return
                    while upcoming and upcoming[0] <= time:
                        if upcoming[0] == time:
                            describe(row, upcoming[1], tracker.follow(*upcoming), self.spec)
                        upcoming = next(pictures, None)
                # A picture may be missing only because a drive was away, so that is not remembered.
                keep = [self._stored(times[0]), rows[rows["state"] != NO_PICTURE]]
                cache.store(self._chunk_key(times[0]), np.concatenate(keep, dtype=self._dtype))
                yield rows

    def _assemble(self, spans: Sequence[Span], batch: dict[int, list[int]], times_ms: list[int]) -> Clips:
        rows = self.frames(times_ms)
        index = np.searchsorted(times_ms, list(batch.values()))
        states = rows["state"][index]
        has_face = states >= FACE_HELD
        usable = has_face[:, self.spec.frames // 2] & (has_face.mean(axis=1) >= 0.5)
        positions = np.array(list(batch))
        for position, clip_states in zip(positions[~usable], states[~usable], strict=True):
            self._skipped[spans[position]] = DAMAGED if NO_PICTURE in clip_states else FACELESS
        # A frame without a face is replaced by the clip's nearest one with a face.
        steps = np.arange(self.spec.frames)
        nearest = np.where(has_face[:, None, :], abs(steps[:, None] - steps), len(steps)).argmin(axis=2)
        return Clips(rows, np.take_along_axis(index, nearest, axis=1)[usable], positions[usable])


def _by_chunk(times_ms: Sequence[int]) -> list[list[int]]:
    return [list(times) for _, times in groupby(times_ms, key=lambda time: time // _CHUNK_MS)]


def _lacking(rows: np.ndarray, times_ms: list[int]) -> list[int]:
    return np.setdiff1d(times_ms, rows["time_ms"]).tolist()


def _shares(chunks: list[list[int]], count: int) -> list[list[list[int]]]:
    """Consecutive runs of chunks with about equally many frames."""
    sizes = np.array([len(times) for times in chunks])
    owners = (np.cumsum(sizes) - sizes / 2) * count // max(sizes.sum(), 1)
    return [[chunks[i] for i in np.flatnonzero(owners == owner)] for owner in np.unique(owners)]
