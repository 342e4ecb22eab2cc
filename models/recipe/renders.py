"""Rendered training material, seen through the same face mesh and crop as real video."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE, OTHER, default_inventory
from elan_mouthgest.learning.compact import CLIP
from elan_mouthgest.vision.clips import describe, frame_dtype
from elan_mouthgest.vision.frame import StillFrame
from elan_mouthgest.vision.geometry import Square
from elan_mouthgest.vision.landmarks import fit_mesh, settle_mesh
from recipe.camera import draw_hand, film, random_backdrop, random_camera
from recipe.people import make_person
from recipe.rig import Pose, Rig
from recipe.scene import draw_head, random_light
from recipe.shapes import SPEECH, mixed, random_pose

CANVAS = 176
FACE_SHARE = 0.95
GESTURES = default_inventory().gestures
LABELS = default_inventory().labels
SHAPES = tuple(SPEECH if label == MOUTHING else label for label in LABELS)
"""What one frame can show. Only a run of frames makes a mouthing."""
STILLS = (NONE, *SHAPES)
"""Every rendered person is seen once in each of these."""
_SPOKEN = {SPEECH: 6, NONE: 2.5, "MO08": 1, "MO07/LR03": 1.3, "MO04": 1.5, "LR01": 0.7, "LR02/LR10": 1.3}
_SPOKEN |= {"LC04/LC05": 0.6, "TE03": 0.5}


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of tracked frames, with a label for each entry of the first axis."""

    frames: np.ndarray
    labels: np.ndarray


def joined(parts: list[Samples]) -> Samples:
    frames = np.concatenate([part.frames for part in parts], dtype=parts[0].frames.dtype)
    return Samples(frames, np.concatenate([part.labels for part in parts]))


class Shoot:
    """Films canvases that each show one head, and tracks it as the product does."""

    def __init__(self, rng: np.random.Generator, is_aligned: bool = False) -> None:
        """The face on a canvas that `is_aligned` has its mesh square exactly at `FACE_SHARE`."""
        self._rng, self._camera = rng, random_camera(rng)
        size = self._camera.size
        self._square, self._is_settled = Square(size / 2, size / 2, FACE_SHARE * size), is_aligned

    def take(self, canvas: np.ndarray) -> np.ndarray:
        frame = StillFrame(film(canvas, self._camera, self._rng))
        if not self._is_settled:
            self._square, self._is_settled = settle_mesh(frame, self._square).mesh_square, True
        x, y, growth, turn = self._rng.normal(0, 0.012, 4)
        side = self._square.side
        square = Square(
            self._square.x + x * side,
            self._square.y + y * side,
            side * (1 + 2 * growth),
            self._square.angle + turn,
        )
        rows = np.zeros(1, frame_dtype(CLIP))
        describe(rows[0], frame, fit_mesh(frame, square), CLIP)
        return rows


class Sitting:
    """One made-up person before one camera."""

    def __init__(self, rig: Rig, skins: np.ndarray, rng: np.random.Generator) -> None:
        self._rig, self._rng = rig, rng
        self._person, self._light = make_person(rig, skins, rng), random_light(rng)
        self._backdrop = random_backdrop(CANVAS, rng)
        self._angles = rng.normal([2, 0, 0], [7, 11, 3])
        self._shoot = Shoot(rng)

    def take(self, pose: Pose, hand: str = "", sway: float = 1.0) -> np.ndarray:
        """`hand` is `over` the mouth, `near` it, or absent."""
        canvas = self._backdrop.copy()
        angles = self._angles + sway * self._rng.normal(0, [5, 6, 2])
        landmarks = draw_head(self._rig, self._person, pose, angles, self._light, canvas)
        return self._shoot.take(with_hand(canvas, landmarks, self._person.skin, hand, self._rng))


def with_hand(
    canvas: np.ndarray, landmarks: np.ndarray, skin: np.ndarray, where: str, rng: np.random.Generator
) -> np.ndarray:
    while where:
        trial = canvas.copy()
        distance = rng.uniform(0, 0.5) if where == "over" else rng.uniform(0.6, 1.6)
        cover = draw_hand(trial, landmarks, skin, distance, rng)
        if cover > 0.55 if where == "over" else cover < 0.22:
            return trial
    return canvas


def stills(rig: Rig, skins: np.ndarray, people: int, rng: np.random.Generator) -> Samples:
    """`STILLS` of each person in turn."""
    rows = []
    for _ in range(people):
        sitting = Sitting(rig, skins, rng)
        for place, shape in enumerate(STILLS):
            shown = str(rng.choice(SHAPES[:-1])) if shape == HIDDEN else shape
            pose = mixed({}, random_pose(shown, rng), rng.uniform(0.75, 1.0))
            hand = "over" if shape == HIDDEN else "near" if place and rng.random() < 0.16 else ""
            rows.append(sitting.take(pose, hand))
    labels = np.tile([SHAPES.index(shape) for shape in STILLS], people)
    return Samples(np.concatenate(rows, dtype=rows[0].dtype), labels)


def clips(rig: Rig, skins: np.ndarray, count: int, rng: np.random.Generator) -> Samples:
    """Whole actions, off-centre and between neighbours. Each row is a frame at rest, then the clip."""
    labels = rng.choice([*GESTURES, *[MOUTHING] * 6, *[NONE] * 2, OTHER, HIDDEN], count)
    times = (np.arange(CLIP.frames) - CLIP.frames // 2) * CLIP.step_ms
    rows = []
    for label in labels:
        sitting = Sitting(rig, skins, rng)
        centre = rng.normal(0, 45)
        keys = action(str(label), centre, rng)
        covered = (
            abs(times - centre) < rng.uniform(100, 400) if label == HIDDEN else np.zeros(len(times), bool)
        )
        rows.append(sitting.take(random_pose(NONE, rng)))
        for time, is_covered in zip(times, covered, strict=True):
            rows.append(sitting.take(pose_at(keys, float(time)), "over" if is_covered else "", sway=0.25))
    frames = np.concatenate(rows, dtype=rows[0].dtype).reshape(count, -1)
    return Samples(frames, np.array([LABELS.index(label) for label in labels]))


def action(label: str, centre_ms: float, rng: np.random.Generator) -> list[tuple[float, Pose]]:
    """Key poses by time: onset, hold and release of a gesture, or the run of shapes of a spoken word."""
    if label in (MOUTHING, HIDDEN):
        return list(speech(centre_ms - 700, centre_ms + 700, rng))
    half = np.clip(rng.lognormal(np.log(150), 0.5), 60, 600) * (1.6 if label in (NONE, OTHER) else 1)
    pose = mixed({}, random_pose(label, rng), rng.uniform(0.8, 1))
    ending = mixed(pose, random_pose(label, rng), 0.3)
    if label == "TE03":
        ending = mixed(pose, {"mouthFunnel": 0.35, "jawOpen": 0.12, "cheekPuff": 0.3}, rng.uniform(0.2, 0.8))
    before, after = (_spoken(rng) if rng.random() < 0.5 else {} for _ in range(2))
    start, end = centre_ms - half, centre_ms + half
    return [
        (start - rng.uniform(80, 200), before),
        (start, pose),
        (end, ending),
        (end + rng.uniform(80, 220), after),
    ]


def speech(start_ms: float, end_ms: float, rng: np.random.Generator) -> Iterator[tuple[float, Pose]]:
    effort, pace = rng.uniform(0.6, 1), rng.uniform(90, 200)
    while start_ms < end_ms:
        yield start_ms, mixed({}, _spoken(rng), effort)
        start_ms += pace * rng.uniform(0.7, 1.3)


def pose_at(keys: list[tuple[float, Pose]], time_ms: float) -> Pose:
    place = float(np.interp(time_ms, [time for time, _ in keys], range(len(keys))))
    before = min(int(place), len(keys) - 2)
    share = place - before
    return mixed(keys[before][1], keys[before + 1][1], share * share * (3 - 2 * share))


def _spoken(rng: np.random.Generator) -> Pose:
    odds = np.array(list(_SPOKEN.values()))
    shape = str(rng.choice(list(_SPOKEN), p=odds / odds.sum()))
    return mixed({}, random_pose(shape, rng), 1 if shape == SPEECH else rng.uniform(0.5, 0.9))
