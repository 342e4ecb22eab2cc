"""Made-up people: a random head, coloured from portraits."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from elan_mouthgest.vision.frame import Frame, StillFrame
from elan_mouthgest.vision.landmarks import find_faces, fit_mesh, whole
from recipe.rig import EYES, GUMS, RIG_VERTICES, SKIN, SOCKET, TEETH, TONGUE, Pose, Rig

# The face mesh's points that match the rig's 68 landmarks: jaw, brows, nose, eyes, outer and inner lips.
MESH_POINTS = [
    *(127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356),
    *(70, 63, 105, 66, 107, 336, 296, 334, 293, 300),
    *(168, 197, 5, 4, 75, 97, 2, 326, 305),
    *(33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380),
    *(61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91),
    *(78, 82, 13, 312, 308, 317, 14, 87),
]
_HABITS = {
    "mouthSmile": 0.1,
    "mouthFrown": 0.14,
    "mouthPucker": 0.1,
    "mouthShrugLower": 0.12,
    "mouthRollLower": 0.14,
    "mouthRollUpper": 0.16,
    "mouthPress": 0.12,
    "mouthStretch": 0.06,
    "mouthLeft": 0.04,
    "jawForward": 0.15,
    "cheekPuff": 0.15,
    "mouthDimple": 0.1,
}


@dataclass(frozen=True, eq=False)
class Person:
    """`habit` is the slight expression that this face wears at rest."""

    head: np.ndarray
    albedo: np.ndarray
    gloss: np.ndarray
    skin: np.ndarray
    habit: Pose
    cavity_depth: float


def portrait_skins(rig: Rig, folder: Path) -> np.ndarray:
    return np.stack(
        [skin_of(rig, StillFrame(read_rgb(path))) for path in sorted(folder.glob("*-neutral.jpg"))]
    )


def read_rgb(path: Path) -> np.ndarray:
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)  # type: ignore[return-value]


def make_person(rig: Rig, skins: np.ndarray, rng: np.random.Generator, blend: int = 0) -> Person:
    """With `blend`, a plain face mixed from that many portraits, which resembles nobody."""
    chosen = skins[rng.choice(len(skins), blend or rng.integers(1, 3), replace=False)].mean(axis=0)
    albedo = np.empty((rig.vertex_count, 3), np.float32)
    albedo[:RIG_VERTICES] = chosen
    x, y, z = rig.neutral[SKIN].T
    lips = np.clip(4 * (1 - (x / 2.6) ** 2 - ((y + 3.45) / 1.0) ** 2), 0, 1) * (z > 9)
    skin = np.median(chosen[SKIN][(abs(x) < 5) & (abs(y + 1) < 2) & (z > 7)], axis=0)
    if not blend:
        _vary_skin(albedo[SKIN], rig.neutral[SKIN], lips, skin, rng)
    pink = np.array([0.68, rng.uniform(0.34, 0.48), rng.uniform(0.36, 0.48)]) * rng.uniform(0.65, 1.05)
    lip_colour = albedo[SKIN][lips > 0.9].mean(axis=0)
    flesh = pink + rng.uniform(0.1, 0.8) * (lip_colour - pink)
    albedo[SOCKET], albedo[GUMS] = flesh * 0.6, flesh * 0.85
    albedo[TONGUE] = (
        flesh * rng.uniform(0.92, 1.08, (rig.vertex_count - RIG_VERTICES, 1)) * rng.uniform(1, 1.2)
    )
    albedo[TEETH] = np.array([1, rng.uniform(0.9, 0.98), rng.uniform(0.75, 0.9)]) * rng.uniform(0.45, 1.0)
    albedo[TEETH] *= np.clip(skin / 0.6, 0.6, 1) ** rng.uniform(0, 1)
    gloss = np.full(rig.vertex_count, rng.uniform(0, 0.15), np.float32)
    gloss[SKIN] += lips * rng.uniform(0, 0.3)
    gloss[EYES] = 0.1
    head = rig.head(rng.normal(0, 0.5 if blend else rng.uniform(0.6, 1.15), 100))
    # How much of the upper teeth shows differs a lot between people.
    if not blend:
        jaws = slice(GUMS.start, TEETH.stop)
        head[jaws, 1] += rng.normal(0.08, 0.17)
        head[jaws, 2] -= abs(rng.normal(0, 0.25))
    habit = {} if blend else {name: rng.normal(0.3 * spread, spread) for name, spread in _HABITS.items()}
    return Person(head, albedo, gloss, skin, habit, 2.8 if blend else rng.uniform(1.0, 6.0))


def skin_of(rig: Rig, frame: Frame) -> np.ndarray:
    """One colour per vertex from a picture of a resting face."""
    portrait = frame.picture()
    points = fit_mesh(frame, find_faces(frame, whole(frame))[0].mesh_square).points[MESH_POINTS, :2]
    # The outline is pulled in, so that no background lands on the cheeks.
    points[:17] += 0.07 * (points[30] - points[:17])
    warp = RBFInterpolator(rig.neutral[rig.landmarks, :2], points, smoothing=0.02)
    places = warp(rig.neutral[:, :2]).astype(np.float32)[None]
    colours = (
        cv2.remap(portrait, places - 0.5, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0] / 255
    )
    x, y, z = rig.neutral.T
    skin = np.median(colours[SKIN][((abs(x) < 5) & (abs(y + 1) < 2) & (z > 7))[SKIN]], axis=0)
    hair = np.median(colours[(abs(x) < 4) & (y > 12)], axis=0)
    unseen = np.clip(np.maximum((5.0 - z) / 1.5, np.where(y > 6, (np.hypot(x, y - 5) - 5.8) / 1.2, 0)), 0, 1)
    unseen[SKIN.stop :] = 0
    beyond = np.where((y > 4.5)[:, None], hair, 0.85 * skin)
    return (colours + unseen[:, None] * (beyond - colours)).astype(np.float32)


def _vary_skin(
    albedo: np.ndarray, places: np.ndarray, lips: np.ndarray, skin: np.ndarray, rng: np.random.Generator
) -> None:
    """Paler or painted lips, beards, the lines of age and a darker or lighter tone, in place."""
    x, y, z = places.T
    style = rng.random()
    if style < 0.25:
        albedo += (lips * rng.uniform(0.2, 0.75))[:, None] * (0.9 * skin - albedo)
    elif style < 0.45:
        paint = np.array([rng.uniform(0.4, 0.8), rng.uniform(0.15, 0.35), rng.uniform(0.2, 0.4)])
        albedo += (lips * rng.uniform(0.2, 0.8))[:, None] * (paint - albedo)
    if rng.random() < 0.45:  # A lower lip that is lighter than the upper one is easily taken for a tongue.
        lower = np.clip(2.5 * (1 - (x / 2.1) ** 2 - ((y + 3.7) / 0.65) ** 2), 0, 1) * (z > 9) * (y < -3.37)
        light = np.clip(skin.mean() + rng.uniform(0.1, 0.35), 0, 0.95) * np.array(
            [1, 0.75, 0.75]
        ) ** rng.uniform(0.5, 1.5)
        albedo += (lower * rng.uniform(0.4, 1))[:, None] * (light - albedo)
        albedo *= 1 - (lips * (y > -3.35) * rng.uniform(0, 0.3))[:, None]
    if rng.random() < 0.3:
        moustache = np.clip(3 * (1 - (x / 3.1) ** 2 - ((y + 2.0 + 0.1 * x**2) / 0.75) ** 2), 0, 1)
        chin = np.clip(-y - rng.uniform(4.8, 6) + np.clip(abs(x) - 2.2, 0, 3) * 1.4, 0, 1)
        chin *= np.clip(rng.choice([3.8, 9, 9]) - abs(x), 0, 1) * (y > -10.5) * (rng.random() < 0.75)
        cover = np.maximum(moustache, chin) * (1 - lips) * (z > 2) * rng.uniform(0.3, 1.1)
        cover = np.clip(cover * rng.uniform(0.75, 1.2, len(x)), 0, 1)
        albedo += cover[:, None] * (rng.choice([0.06, 0.1, 0.15, 0.25, 0.55]) - albedo)
    if rng.random() < 0.4:
        fold = abs(x) - (2.0 + rng.uniform(1.1, 1.7) * np.sqrt(np.clip(-y - 0.2, 0, 9) / 3.5))
        lines = np.exp(-((fold / 0.25) ** 2)) * (y < -0.2) * (y > -rng.uniform(3, 6.5))
        drop = np.exp(-(((abs(x) - 2.55 + 0.35 * (y + 3.5)) / 0.2) ** 2)) * (y < -3.4) * (y > -5.5)
        albedo *= 1 - ((lines * rng.uniform(0.1, 0.4) + drop * rng.uniform(0, 0.3)) * (z > 5))[:, None]
    tone = rng.uniform(0.65, 1.25) ** np.array([0.9, 1.0, 1.08])
    albedo *= tone
    skin *= tone
