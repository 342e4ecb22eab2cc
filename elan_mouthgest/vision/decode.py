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


@dataclass(frozen=True)
class _Coded:
    """A packet, and the wanted times at which its frame is on screen."""

    packet: av.Packet
    times_ms: Sequence[int]


def probe(path: Path) -> VideoInfo:
    """Size, length and frame rate, or an error that says why the file is no usable video."""
    with _open(path) as (container, stream):
        # Other formats have an index only of the parts that have been read.
        index = stream.index_entries if "mov" in container.format.name else ()
        key_times = [_ms(stream, entry.timestamp) for entry in index if entry.is_keyframe]
        duration_ms = _duration_ms(container, stream)
        rate = stream.guessed_rate or stream.average_rate or 25
    first = next(read_frames(path, [0]), None)
    if first is None:
        raise MouthGestError(f"{path} is damaged: its first picture cannot be decoded.")
    # Some WebM files claim 1000 frames a second.
    frame_ms = max(1000 / float(rate), 1000 / 120)
    keys = tuple(max(0, round(time)) for time in key_times)
    return VideoInfo(first[1].width, first[1].height, duration_ms, frame_ms, keys)


def read_frames(path: Path, times_ms: Sequence[int]) -> Generator[tuple[int, Frame], None, None]:
    """The frame on screen at each of the sorted times. Times with no intact picture are left out."""
    times = [int(time) for time in times_ms if time >= 0]
    if not times:
        return
    with _open(path) as (container, stream):
        aspect = float(stream.sample_aspect_ratio or 1)
        coded = _marked(stream, _packets_from(container, stream, times[0]), times)
        awaited: list[tuple[float, Sequence[int]]] = []
        for step in _needed(stream, coded):
            if step is not None and step.times_ms:
                insort(awaited, (_shown_ms(stream, step.packet), step.times_ms))
            for decoded in _decode(stream, step):
                shown_ms = _shown_ms(stream, decoded)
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


def _ms(stream: VideoStream, timestamp: int) -> float:
    assert stream.time_base is not None
    ticks = timestamp - (stream.start_time or 0)
    return ticks * 1000 * stream.time_base.numerator / stream.time_base.denominator


def _shown_ms(stream: VideoStream, item: av.Packet | av.VideoFrame) -> float:
    return _ms(stream, item.pts if item.pts is not None else item.dts or 0)


def _duration_ms(container: InputContainer, stream: VideoStream) -> int:
    # Only MP4 and MOV state the picture's own length; elsewhere it is an estimate, missing, or the sound's.
    if stream.duration and "mov" in container.format.name:
        return round(_ms(stream, (stream.start_time or 0) + stream.duration))
    stated_ms = (container.duration or 0) // 1000
    packets = _packets_from(container, stream, stated_ms)
    ends = (_ms(stream, (packet.pts or packet.dts or 0) + (packet.duration or 0)) for packet in packets)
    measured_ms = round(max(ends, default=0))
    # A file that ends long before its header says is cut short, which the missing frames will show.
    is_cut_short = "matroska" in container.format.name and measured_ms < 0.9 * stated_ms - 1000
    return stated_ms if is_cut_short else measured_ms


def _demux(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # A cut-off file ends here; the caller sees that frames are missing.
        yield from (packet for packet in container.demux(stream) if packet.size)


def _packets_from(container: InputContainer, stream: VideoStream, time_ms: int) -> Iterator[av.Packet]:
    """Packets from a key frame at or before the time. MPEG files seek inexactly, so this backs off."""
    assert stream.time_base is not None
    margin_ms = 1000
    while (target_ms := time_ms - margin_ms) > 0:
        with suppress(av.FFmpegError):
            container.seek((stream.start_time or 0) + int(target_ms / 1000 / stream.time_base), stream=stream)
            packets = _demux(container, stream)
            if container.format.name.startswith("mpeg"):
                # The seek lands inside a frame, and times are off until fresh ones have been read.
                stamped = (packet for packet in packets if packet.pos is not None)
                deque(islice(stamped, 4), maxlen=0)
            packets = dropwhile(lambda packet: not packet.is_keyframe, packets)
            first = next(packets, None)
            if first is not None and _shown_ms(stream, first) <= time_ms:
                yield from chain([first], packets)
                return
        margin_ms *= 4
    if margin_ms == 1000:
        yield from _demux(container, stream)
        return
    # Not every format can seek back to its very first frame.
    with _open(Path(container.name.removeprefix("file:"))) as reopened:
        yield from _demux(*reopened)


def _marked(stream: VideoStream, packets: Iterable[av.Packet], times_ms: list[int]) -> Iterator[_Coded]:
    """A frame lasts until the next one in time, which is known once a few more packets have been read."""
    queue: deque[tuple[float, av.Packet]] = deque()
    starts: list[float] = []
    for arriving in chain(packets, repeat(None, _REORDER_DEPTH)):
        if arriving is not None:
            queue.append((_shown_ms(stream, arriving), arriving))
            insort(starts, queue[-1][0])
            del starts[: -4 * _REORDER_DEPTH]
        if not queue or (arriving is not None and len(queue) < _REORDER_DEPTH):
            continue
        if min(queue[0][0], _ms(stream, queue[0][1].dts or 0)) > times_ms[-1] + 1000:
            return
        start, packet = queue.popleft()
        later = bisect_right(starts, start)
        stated_end = _ms(stream, (packet.pts or 0) + (packet.duration or 0))
        end = starts[later] if later < len(starts) else max(stated_end, start + 1)
        if start == starts[0] and 0 < start <= _NEAR_MS:
            start = 0
        # Times are whole milliseconds, so a frame that starts at 33.4 is the one meant by 33.
        yield _Coded(packet, times_ms[bisect_left(times_ms, start - 0.5) : bisect_left(times_ms, end - 0.5)])


def _needed(stream: VideoStream, coded: Iterable[_Coded]) -> Iterator[_Coded | None]:
    """The packets to decode. `None` stands where some were left out and the decoder starts afresh."""
    held: list[_Coded] = []
    held_bytes = 0
    for item in coded:
        held.append(item)
        held_bytes += item.packet.size
        if not item.times_ms and held_bytes < _MAX_HELD_BYTES:
            continue
        # A frame shown before its key frame also depends on the group before.
        shown_ms = _shown_ms(stream, item.packet) - (0 if item.times_ms else 1000)
        keys = [
            index
            for index, earlier in enumerate(held)
            if earlier.packet.is_keyframe and _shown_ms(stream, earlier.packet) <= shown_ms
        ]
        # Keeping the last few packets lets frames that lead a wanted key frame be decoded too.
        if keys and keys[-1] > 0 and (len(held) - keys[-1] > 3 or len(keys) > 1):
            held = held[keys[-1] if len(held) - keys[-1] > 3 else keys[-2] :]
            yield None
        held_bytes = sum(earlier.packet.size for earlier in held)
        if item.times_ms or held_bytes > _MAX_HELD_BYTES / 2:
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
