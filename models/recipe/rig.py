"""The ICT-FaceKit head, with a tongue that can leave the mouth. Units are centimetres; y is up."""

import json
from pathlib import Path

import numpy as np

SKIN, SOCKET, GUMS = slice(0, 11248), slice(11248, 13294), slice(14062, 17039)
TEETH, EYES = slice(17039, 21451), slice(21451, 24591)
RIG_VERTICES = 24591
TONGUE = slice(RIG_VERTICES, None)
_DRAWN = ["M_Face", "M_BackHead", "M_GumsTongue", "M_Teeth", "M_ScleraLeft", "M_ScleraRight"]
_RINGS, _SPOKES = 14, 16

Pose = dict[str, float]
"""Expression weights by name. A name without `_L` or `_R` moves both sides; `tongue…` keys are our own."""


class Rig:
    def __init__(self, folder: Path) -> None:
        data = np.load(folder / "ict_facekit.npz")
        self.neutral = data["neutral"][:RIG_VERTICES]
        self._identities = data["identity"][:, :RIG_VERTICES].reshape(100, -1).astype(np.float32)
        offsets = data["expression"][:, :RIG_VERTICES].astype(np.float32)
        self._expressions = dict(zip(data["expression_names"].tolist(), offsets, strict=True))
        for name in [name[:-2] for name in self._expressions if name.endswith("_L")]:
            self._expressions[name] = self._expressions[f"{name}_L"] + self._expressions[f"{name}_R"]
        self.landmarks = np.array(
            json.loads((folder / "vertex_indices.json").read_text())["idx_to_landmark_verts"]
        )
        quads = data["faces"][np.isin(data["material"], _DRAWN)]
        # What lies far back is never seen, and leaving it out halves the cost of a picture.
        depth = self.neutral[quads, 2].max(axis=1)
        is_inner = quads.min(axis=1) >= GUMS.start
        quads = np.concatenate([quads[depth > np.where(is_inner, 6.5, -3.5)], _sphere_quads() + RIG_VERTICES])
        self.triangles = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]).astype(np.int32)
        self.shadow_triangles = self.triangles[self.triangles.max(axis=1) < SKIN.stop]
        self.vertex_count = RIG_VERTICES + _RINGS * _SPOKES
        self._sphere = _sphere()

    def head(self, identity: np.ndarray) -> np.ndarray:
        return self.neutral + (identity.astype(np.float32) @ self._identities).reshape(-1, 3)

    def posed(self, head: np.ndarray, pose: Pose) -> np.ndarray:
        vertices = head.copy()
        for name, weight in pose.items():
            if abs(weight) > 0.01 and not name.startswith("tongue"):
                vertices += np.float32(weight) * self._expressions[name]
        return np.concatenate([vertices, self._tongue(vertices, pose)])

    def _tongue(self, vertices: np.ndarray, pose: Pose) -> np.ndarray:
        """At `tongueOut` 0 it lies behind the lower teeth, near 0.5 it fills the lips, at 1 it hangs out."""
        upper, lower = vertices[self.landmarks[[62, 66]]]
        out, gap = pose.get("tongueOut", 0.0), max(float(upper[1] - lower[1]), 0.0)
        thickness = min(0.45 + 0.22 * gap, 0.95)
        reach = -1.7 + 3.2 * out
        height = lower[1] - 0.45 + min(2.5 * out, 1) * (0.45 + min(gap / 2, 0.8 * thickness))
        points = self._sphere * [1.55 + 0.4 * pose.get("tongueWide", 0.0), thickness, 2.4]
        points += [lower[0], height + pose.get("tongueUp", 0.0) * gap * 0.6, lower[2] + reach - 2.4]
        beyond = np.maximum(points[:, 2] - lower[2] + 0.3, 0)
        points[:, 1] -= 0.45 * beyond**2
        points[:, 0] += pose.get("tongueSide", 0.0) * (beyond + out)
        return points.astype(np.float32)


def _sphere() -> np.ndarray:
    ring, spoke = np.meshgrid(
        np.linspace(0.01, np.pi - 0.01, _RINGS), np.arange(_SPOKES) * 2 * np.pi / _SPOKES, indexing="ij"
    )
    girth = np.sin(ring) ** 0.7
    return np.stack([girth * np.cos(spoke), girth * np.sin(spoke), np.cos(ring)], axis=-1).reshape(-1, 3)


def _sphere_quads() -> np.ndarray:
    grid = np.arange(_RINGS * _SPOKES).reshape(_RINGS, _SPOKES)
    turned = np.roll(grid, -1, axis=1)
    return np.stack([grid[:-1], grid[1:], turned[1:], turned[:-1]], axis=-1).reshape(-1, 4)
