"""Videos for tests, made with the same FFmpeg libraries that read them."""

from fractions import Fraction

import av
import numpy as np

BITS = 10


def write_video(path, pictures, times_ms=None, codec="h264", rate=25, options=None, **properties):
    """`properties` are `aspect`, `rotation`, `start_ms` and `format`."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, options or {"b": "3M"})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = properties.get("format", "yuv420p")
        unit = Fraction(1, 1000) if times_ms else 1 / Fraction(rate)
        stream.codec_context.time_base = unit
        if "aspect" in properties:
            stream.codec_context.sample_aspect_ratio = properties["aspect"]
        if "rotation" in properties:
            stream.set_display_rotation(properties["rotation"])
        start = round(properties.get("start_ms", 0) / 1000 / unit)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts, frame.time_base = start + (times_ms[index] if times_ms else index), unit
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read_video(path, seconds=None):
    with av.open(str(path)) as container:
        frames = (frame for frame in container.decode(video=0) if seconds is None or frame.time < seconds)
        return [frame.to_ndarray(format="rgb24") for frame in frames]


def numbered(count):
    """Pictures that spell their own number in black and white bars."""
    bits = (np.arange(count)[:, None] >> np.arange(BITS)) & 1
    bars = np.repeat(bits * 255, 16, axis=1).astype(np.uint8)
    return list(np.broadcast_to(bars[:, None, :, None], (count, 64, 16 * BITS, 3)))


def number_in(picture):
    return int((picture[32, 8::16, 0] > 127) @ (1 << np.arange(BITS)))
