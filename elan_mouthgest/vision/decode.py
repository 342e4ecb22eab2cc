"""Frames by timestamp. Only this module knows streams and their clocks.

Times here count from the start of the video stream. Packets are cheap to read and costly to decode, so every
packet is read, but only those that a wanted frame depends on are decoded.
"""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice, repeat
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Discard, Disposition
from av.video.stream import VideoStream

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.vision.frame import Frame, VideoFrame

MAX_PIXELS = 8192 * 4320
# Playlists and the like are formats too, and could open other files or the network.
_OPEN_OPTIONS = {
    "format_whitelist": "mov,matroska,mpeg,mpegts,mpegvideo,avi,asf,mxf,dv,flv,ogg",
    "protocol_whitelist": "file",
}
_REORDER_DEPTH = 20
"""No codec stores a frame further than this many packets from its place in time."""
_MAX_HELD_BYTES = 64_000_000
_NEAR_MS = 100


@dataclass(frozen=True)
class VideoInfo:
    """`key_times_ms` are near the frames that decode alone; only MP4 and MOV files list them."""

    width: int
    height: int
    duration_ms: int
    frame_ms: float
    key_times_ms: tuple[int, ...]


class _Coded(NamedTuple):
    """A packet, when its frame is shown, and the wanted times that this frame serves."""

    packet: av.Packet
    shown_ms: float
    times_ms: Sequence[int]
    is_entry: bool
    """Decoding can start here, and no wanted frame is lost by that."""


class _Clock:
    """Between a stream's ticks and milliseconds from its start."""

    def __init__(self, stream: VideoStream) -> None:
        assert stream.time_base is not None
        self._start = stream.start_time or 0
        self._ms, self._ticks = (1000 * stream.time_base).as_integer_ratio()

    def ms(self, ticks: int) -> float:
        return (ticks - self._start) * self._ms / self._ticks

    def ticks(self, time_ms: int) -> int:
        return self._start + time_ms * self._ticks // self._ms

    def shown_ms(self, item: av.Packet | av.VideoFrame) -> float:
        return self.ms(item.pts if item.pts is not None else item.dts or 0)

    def end_ms(self, packet: av.Packet) -> float:
        return self.shown_ms(packet) + (packet.duration or 0) * self._ms / self._ticks


def probe(path: Path) -> VideoInfo:
    """Size, length and frame rate, or an error that says why the file is no usable video."""
    with _open(path) as (container, stream):
        # Other formats have an index only of the parts that have been read.
        index = stream.index_entries if "mov" in container.format.name else ()
        clock = _Clock(stream)
        key_times = [clock.ms(entry.timestamp) for entry in index if entry.is_keyframe]
        duration_ms = _duration_ms(container, stream)
        rate = stream.guessed_rate or stream.average_rate or 25
    first = next(read_frames(path, [0]), None)
    if first is None:
        raise MouthGestError(f"{path} is damaged: its first picture cannot be decoded.")
    # Some WebM files claim 1000 frames a second.
    frame_ms = max(1000 / float(rate), 1000 / 120)
    keys = tuple(max(0, round(time)) for time in key_times)
    return VideoInfo(first[1].width, first[1].height, duration_ms, frame_ms, keys)


def read_frames(
    path: Path, times_ms: Sequence[int], slack_ms: int = 0
) -> Generator[tuple[int, Frame], None, None]:
    """The frame on screen at each of the sorted times. Times with no intact picture are left out.

    Where frames are no longer than `slack_ms`, a neighbour that is cheaper to decode may stand in. Any
    slack also spares large pictures some smoothing of block edges, which a shrunken face does not show.
    """
    times = [int(time) for time in times_ms if time >= 0]
    if not times:
        return
    with _open(path) as (container, stream):
        aspect, clock = float(stream.sample_aspect_ratio or 1), _Clock(stream)
        if slack_ms and min(stream.width, stream.height) >= 720:
            stream.codec_context.options = {"skip_loop_filter": "bidir"}
        coded = _marked(clock, _packets_from(container, stream, times[0] - slack_ms), times, slack_ms)
        awaited: list[tuple[float, Sequence[int]]] = []
        for step in _needed(coded):
            if step is not None and step.times_ms:
                insort(awaited, (step.shown_ms, step.times_ms))
            for decoded in _decode(stream, step):
                shown_ms = clock.shown_ms(decoded)
                while awaited and awaited[0][0] <= shown_ms:
                    expected_ms, served = awaited.pop(0)
                    if shown_ms - expected_ms <= _NEAR_MS and not decoded.is_corrupt:
                        yield from zip(served, repeat(VideoFrame(decoded, aspect)))


@contextmanager
def _open(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        container = av.open(f"file:{path.absolute()}", "r", options=_OPEN_OPTIONS, metadata_errors="replace")
    except OSError as error:
        raise MouthGestError(f"{path} cannot be read: {error.strerror}.") from error
    except av.FFmpegError as error:
        raise MouthGestError(f"{path} is damaged, or is not a video file.") from error
    with container:
        films = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not films:
            raise MouthGestError(f"{path} has no picture. Choose a video with --video.")
        stream = films[0]
        if stream.codec_context is None:
            raise MouthGestError(f"{path} has a video format that cannot be decoded. Convert it to MP4.")
        if stream.width * stream.height > MAX_PIXELS:
            raise MouthGestError(f"{path} is {stream.width}×{stream.height} pixels; the limit is 8192×4320.")
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all
        # Frames can be skipped one by one only without decoder threads, which also cost more CPU.
        stream.codec_context.thread_count = 1
        yield container, stream


def _duration_ms(container: InputContainer, stream: VideoStream) -> int:
    clock = _Clock(stream)
    # Only MP4 and MOV state the picture's own length; elsewhere it is an estimate, missing, or the sound's.
    if stream.duration and "mov" in container.format.name:
        return round(clock.ms(clock.ticks(0) + stream.duration))
    stated_ms = (container.duration or 0) // 1000
    measured_ms = round(max(map(clock.end_ms, _packets_from(container, stream, stated_ms)), default=0))
    # A file that ends long before its header says is cut short, which the missing frames will show.
    is_cut_short = "matroska" in container.format.name and measured_ms < 0.9 * stated_ms - 1000
    return stated_ms if is_cut_short else measured_ms


def _demux(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # A cut-off file ends here; the caller sees that frames are missing.
        yield from (packet for packet in container.demux(stream) if packet.size)


def _packets_from(container: InputContainer, stream: VideoStream, time_ms: int) -> Iterator[av.Packet]:
    """Packets from a key frame at or before the time. MPEG files seek inexactly, so this backs off."""
    clock, margin_ms = _Clock(stream), 1000
    while (target_ms := time_ms - margin_ms) > 0:
        with suppress(av.FFmpegError):
            container.seek(clock.ticks(target_ms), stream=stream)
            packets = _demux(container, stream)
            if container.format.name.startswith("mpeg"):
                # The seek lands inside a frame, and times are off until fresh ones have been read.
                stamped = (packet for packet in packets if packet.pos is not None)
                deque(islice(stamped, 4), maxlen=0)
            packets = dropwhile(lambda packet: not packet.is_keyframe, packets)
            first = next(packets, None)
            if first is not None and clock.shown_ms(first) <= time_ms:
                yield from chain([first], packets)
                return
        margin_ms *= 4
    if margin_ms == 1000:
        yield from _demux(container, stream)
        return
    # Not every format can seek back to its very first frame.
    with _open(Path(container.name.removeprefix("file:"))) as reopened:
        yield from _demux(*reopened)


def _marked(
    clock: _Clock, packets: Iterable[av.Packet], times_ms: list[int], slack_ms: int
) -> Iterator[_Coded]:
    """A frame lasts until the next one in time, which is known once a few more packets have been read."""
    queue: deque[tuple[float, av.Packet]] = deque()
    starts: list[float] = []
    is_served = [False] * len(times_ms)
    for arriving in chain(packets, repeat(None, _REORDER_DEPTH)):
        if arriving is not None:
            queue.append((clock.shown_ms(arriving), arriving))
            insort(starts, queue[-1][0])
            del starts[: -4 * _REORDER_DEPTH]
        if not queue or (arriving is not None and len(queue) < _REORDER_DEPTH):
            continue
        shown_ms, packet = queue.popleft()
        if shown_ms > times_ms[-1] + 1000 and is_served[-1]:
            return
        later = bisect_right(starts, shown_ms)
        end = starts[later] if later < len(starts) else max(clock.end_ms(packet), shown_ms + 1)
        start = 0 if shown_ms == starts[0] and 0 < shown_ms <= _NEAR_MS else shown_ms
        # Frames that others depend on are stored first, so with slack they are the ones that get the time.
        slack = end - start if end - start < slack_ms + 1 and slack_ms else 0
        # Times are whole milliseconds, so a frame that starts at 33.4 is the one meant by 33.
        first, last = bisect_left(times_ms, start - slack - 0.5), bisect_left(times_ms, end + slack - 0.5)
        served = [times_ms[i] for i in range(first, last) if not is_served[i]]
        is_served[first:last] = [True] * (last - first)
        is_entry = packet.is_keyframe
        if is_entry and (earliest := min((time for time, _ in queue), default=shown_ms)) < shown_ms:
            # Frames stored after a key frame but shown before it depend on the group before.
            is_entry = all(is_served[bisect_left(times_ms, earliest - slack - 0.5) : first])
        yield _Coded(packet, shown_ms, served, is_entry)


def _needed(coded: Iterable[_Coded]) -> Iterator[_Coded | None]:
    """The packets to decode. `None` stands where some were left out and the decoder starts afresh."""
    held: list[_Coded] = []
    held_bytes = 0
    for item in coded:
        if item.is_entry and held:
            held, held_bytes = [], 0
            yield None
        held.append(item)
        held_bytes += item.packet.size
        if item.times_ms or held_bytes > _MAX_HELD_BYTES:
            yield from held
            held, held_bytes = [], 0
    yield None


def _decode(stream: VideoStream, step: _Coded | None) -> list[av.VideoFrame]:
    decoder = stream.codec_context
    frames = []
    with suppress(av.FFmpegError):  # A damaged packet costs its own frame, not the file.
        if step is not None:
            decoder.skip_frame = "DEFAULT" if step.times_ms else "NONREF"
        frames = decoder.decode(step.packet if step else None)
    if step is None:
        decoder.flush_buffers()
    return frames
