"""Turned squares in the upright picture."""

import math
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Square:
    """Centre and side in pixels, and the angle of the top edge in radians, clockwise."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def to_picture(self, size: int) -> np.ndarray:
        """The 3×3 map from a cut of `size` pixels to the picture. Pixel i covers i to i + 1."""
        cos, sin = (self.side / size * part for part in (math.cos(self.angle), math.sin(self.angle)))
        half = size / 2
        return np.array(
            [[cos, -sin, self.x - half * (cos - sin)], [sin, cos, self.y - half * (sin + cos)], [0, 0, 1]]
        )

    def scaled(self, factor: float) -> "Square":
        return replace(self, side=self.side * factor)

    def distance(self, other: "Square") -> float:
        """Between the centres, in sides of this square."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.side

    def change(self, other: "Square") -> float:
        """About how far an edge moves, in sides, when this square shifts or grows into the other."""
        return max(self.distance(other), abs(other.side / self.side - 1) / 2)


def direction(start: np.ndarray, end: np.ndarray) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
