"""A face's 468 mesh points, and the regions and measures derived from them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elan_mouthgest.clipspec import Region
from elan_mouthgest.vision.geometry import Square, direction

_OUTER_LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
_INNER_LIPS = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
_JAW_AND_CHEEKS = [152, 176, 400, 136, 365, 207, 427, 18, 164]
SHAPE_POINTS = _OUTER_LIPS + _INNER_LIPS + _JAW_AND_CHEEKS
_LEFT_EYE, _RIGHT_EYE = [33, 133], [263, 362]
_FOREHEAD, _NOSE_BASE = 10, 2


@dataclass(frozen=True, eq=False)
class Face:
    """`points` are (468, 3) in picture pixels; `appearance` is the mesh's own description of the mouth."""

    points: np.ndarray
    appearance: np.ndarray
    presence: float

    @cached_property
    def _eyes(self) -> np.ndarray:
        return self.points[[_LEFT_EYE, _RIGHT_EYE]].mean(axis=1)

    @cached_property
    def eye_distance(self) -> float:
        """Measured in depth too, so that a turned head keeps its scale."""
        return max(math.dist(*self._eyes), 1.0)

    @cached_property
    def mesh_square(self) -> Square:
        """Where the mesh should look in the next frame."""
        axes = self.points.T.copy()  # Several times faster to search than the columns.
        low, high = axes.min(axis=1).tolist(), axes.max(axis=1).tolist()
        side = 1.5 * max(high[0] - low[0], high[1] - low[1], 1.0)
        angle = direction(self.points[33], self.points[263])
        return Square((low[0] + high[0]) / 2, (low[1] + high[1]) / 2, side, angle)

    def region(self, name: Region) -> Square:
        """One of the paper's regions, with the eyes level and scaled by their distance."""
        angle, unit = direction(*self._eyes), self.eye_distance
        if name == "mouth":
            x, y = self.points[_OUTER_LIPS, :2].mean(axis=0).tolist()
            return Square(x, y, 1.5 * unit, angle)
        below_eyes, side = {"lower_face": (1.1, 2.2), "whole_face": (0.4, 3.2)}[name]
        x, y = self._eyes[:, :2].mean(axis=0).tolist()
        drop = below_eyes * unit
        return Square(x - drop * math.sin(angle), y + drop * math.cos(angle), side * unit, angle)

    def shape(self) -> np.ndarray:
        """The `SHAPE_POINTS` as seen from the front, in eye distances from the base of the nose."""
        across = (self._eyes[1] - self._eyes[0]) / self.eye_distance
        down = self.points[_NOSE_BASE] - self.points[_FOREHEAD]
        down = down - across * (down @ across)
        down /= max(math.hypot(*down), 1e-6)
        depth = across[[1, 2, 0]] * down[[2, 0, 1]] - across[[2, 0, 1]] * down[[1, 2, 0]]
        centred = self.points[SHAPE_POINTS] - self.points[_NOSE_BASE]
        return centred @ np.array([across, down, depth]).T / self.eye_distance


def mouth_opening(shapes: np.ndarray) -> np.ndarray:
    """The gap between the lips, in eye distances, for each of `Face.shape`'s results."""
    return _between(shapes, 13, 14)


def lip_width(shapes: np.ndarray) -> np.ndarray:
    """From corner to corner, in eye distances."""
    return _between(shapes, 61, 291)


def _between(shapes: np.ndarray, first: int, second: int) -> np.ndarray:
    gap = shapes[:, SHAPE_POINTS.index(first), :2] - shapes[:, SHAPE_POINTS.index(second), :2]
    return np.linalg.norm(gap.astype(np.float32), axis=1)
