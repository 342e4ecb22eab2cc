"""A decoded picture, of which only the parts that are looked at are converted to RGB."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from elan_mouthgest.vision.geometry import Square

# OpenCV counts from pixel centres, we from pixel corners.
_FROM_CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
_TO_CENTRES = np.linalg.inv(_FROM_CENTRES)


class Frame(ABC):
    """`width`, `height` and all squares refer to the picture as a player shows it."""

    def __init__(self, stored_size: tuple[int, int], pixel_aspect: float = 1, rotation: int = 0) -> None:
        self._stored_size = stored_size
        self.width, self.height, self._to_stored = _as_shown(stored_size, pixel_aspect, rotation)

    def cut(self, square: Square, size: int) -> np.ndarray:
        """The square as RGB, `size` pixels wide; black where it leaves the picture."""
        return self._warp(square.to_picture(size), size, size)

    def picture(self, width: int | None = None) -> np.ndarray:
        """The whole picture as RGB."""
        scale = self.width / (width or self.width)
        return self._warp(np.diag([scale, scale, 1]), width or self.width, max(1, round(self.height / scale)))

    @abstractmethod
    def _rgb(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        """A box of the stored picture. All four edges are even."""

    def _warp(self, to_picture: np.ndarray, width: int, height: int) -> np.ndarray:
        to_stored = self._to_stored @ to_picture
        xs, ys = (to_stored[:2] @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]).tolist()
        left, right = _even_range(min(xs), max(xs), self._stored_size[0])
        top, bottom = _even_range(min(ys), max(ys), self._stored_size[1])
        if left >= right or top >= bottom:
            return np.zeros((height, width, 3), np.uint8)
        box = self._rgb(left, top, right, bottom)
        to_box = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_stored
        # Halve first, because a warp alone would alias when it shrinks.
        while math.hypot(to_box[0, 0], to_box[1, 0]) > 1.6 and min(box.shape[:2]) > 3:
            box = cv2.resize(box, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            to_box[:2] /= 2
        matrix = (_TO_CENTRES @ to_box @ _FROM_CENTRES)[:2]
        return cv2.warpAffine(box, matrix, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


class StillFrame(Frame):
    """An RGB array."""

    def __init__(self, rgb: np.ndarray) -> None:
        super().__init__((rgb.shape[1], rgb.shape[0]))
        self._pixels = rgb

    def _rgb(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        return self._pixels[top:bottom, left:right]


class VideoFrame(Frame):
    """A frame from the decoder."""

    def __init__(self, frame: av.VideoFrame, pixel_aspect: float) -> None:
        super().__init__((frame.width, frame.height), pixel_aspect, frame.rotation)
        self._interlaced = frame.interlaced_frame
        if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
            frame = frame.reformat(format="yuv420p", dst_color_range=ColorRange.MPEG, threads=1)
        self._planes = [
            np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size) for plane in frame.planes
        ]

    def _rgb(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        luma, *chroma = self._planes
        halves = [plane[top // 2 : bottom // 2, left // 2 : right // 2] for plane in chroma]
        packed = np.concatenate([luma[top:bottom, left:right], *halves], axis=None)
        rgb = cv2.cvtColor(packed.reshape(-1, right - left), cv2.COLOR_YUV2RGB_I420)
        # Blending the two fields turns combs into the motion blur that the models know.
        return cv2.GaussianBlur(rgb, (1, 3), 0) if self._interlaced else rgb


@lru_cache(maxsize=16)
def _as_shown(
    stored_size: tuple[int, int], pixel_aspect: float, rotation: int
) -> tuple[int, int, np.ndarray]:
    """The shown width and height, and the map from shown to stored pixels."""
    width, height = stored_size[0] * pixel_aspect, stored_size[1]
    turns = round(rotation / 90) % 4
    unturn = (
        [[1, 0, 0], [0, 1, 0]],
        [[0, -1, width], [1, 0, 0]],
        [[-1, 0, width], [0, -1, height]],
        [[0, 1, 0], [-1, 0, height]],
    )[turns]
    to_stored = np.diag([1 / pixel_aspect, 1, 1]) @ np.array([*unturn, [0, 0, 1]])
    return (height, round(width), to_stored) if turns % 2 else (round(width), height, to_stored)


def _even_range(low: float, high: float, limit: int) -> tuple[int, int]:
    return max(0, int(low - 2) & ~1), min(limit, int(high + 4)) & ~1
