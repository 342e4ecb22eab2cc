"""One person in one light, drawn in any pose."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from recipe.people import Person
from recipe.raster import FAR, rasterise, shade, vertex_normals, visibility
from recipe.rig import EYES, SOCKET, Pose, Rig

_SHADOW_MAP = 96
_VIEW_CM = 27


@dataclass(frozen=True, eq=False)
class Light:
    """Unit vectors towards the key and fill lights, and the strengths of key, fill and ambient light."""

    directions: np.ndarray
    strengths: np.ndarray


STUDIO_LIGHT = Light(np.array([[0.25, 0.4, 0.88], [-0.6, 0.1, 0.79]]), np.array([0.5, 0.3, 0.5]))


def random_light(rng: np.random.Generator) -> Light:
    key = np.array([rng.normal(0, 0.6), rng.uniform(-0.15, 1.0) if rng.random() < 0.8 else 1.8, 1])
    fill = np.array([rng.normal(0, 0.8), rng.normal(0.1, 0.4), 1])
    strengths = rng.dirichlet([2.2, 1.4, 2.0]) * 1.35 + [0, 0, 0.05]
    return Light(np.array([key / np.linalg.norm(key), fill / np.linalg.norm(fill)]), strengths)


def draw_head(
    rig: Rig, person: Person, pose: Pose, angles: np.ndarray, light: Light, canvas: np.ndarray
) -> np.ndarray:
    """Paint the head over a square float canvas. `angles` are pitch, yaw and roll in degrees.

    Returns the 68 landmarks in pixels.
    """
    habit = person.habit
    local = rig.posed(person.head, {name: habit.get(name, 0) + pose.get(name, 0) for name in habit | pose})
    turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix().astype(np.float32)
    vertices = (local - np.array([0, 0, 6], np.float32)) @ turn.T
    colours = shade(
        person.albedo,
        person.gloss,
        vertex_normals(vertices, rig.triangles),
        _out_of_shadow(rig, vertices, light.directions[0]),
        _openness(rig, local, person.cavity_depth),
        light.directions,
        light.strengths,
    )
    points = _project(vertices, len(canvas))
    rasterise(points, rig.triangles, colours, canvas, np.full(canvas.shape[:2], FAR))
    return points[rig.landmarks, :2]


def _project(vertices: np.ndarray, size: int) -> np.ndarray:
    scale = size / _VIEW_CM
    return (
        vertices @ np.diag([scale, -scale, 1]).astype(np.float32) + np.array([size, size, 0], np.float32) / 2
    )


def _out_of_shadow(rig: Rig, vertices: np.ndarray, towards_light: np.ndarray) -> np.ndarray:
    across = np.array([towards_light[2], 0, -towards_light[0]]) / np.hypot(*towards_light[[0, 2]])
    axes = np.array([across, np.cross(towards_light, across), towards_light], np.float32)
    points = _project(vertices @ axes.T, _SHADOW_MAP)
    depth = np.full((_SHADOW_MAP, _SHADOW_MAP), FAR)
    nothing = np.empty((1, 0), np.float32)
    rasterise(points, rig.shadow_triangles, nothing, np.empty((1, 1, 0), np.float32), depth)
    return visibility(points, depth, 0.55)


def _openness(rig: Rig, local: np.ndarray, cavity_depth: float) -> np.ndarray:
    """The share of the room's light that reaches each vertex: little, deep in a narrow mouth."""
    upper, lower = local[rig.landmarks[[62, 66]]]
    gap = max(float(upper[1] - lower[1]), 0.0)
    inner = local[SOCKET.start :]
    behind = np.maximum((upper[2] + lower[2]) / 2 - 0.25 - inner[:, 2], 0)
    openness = np.ones(len(local), np.float32)
    openness[SOCKET.start :] = np.exp(-((behind / (cavity_depth * (0.45 + 0.2 * gap))) ** 1.3))
    openness[EYES] = 1
    return openness
