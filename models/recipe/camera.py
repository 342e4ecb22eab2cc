"""What comes between a face and a stored video: hands, blur, few pixels, noise and compression."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Camera:
    size: int
    blur: float
    sharpen: float
    noise: float
    quality: int
    gain: np.ndarray
    gamma: float


def random_camera(rng: np.random.Generator) -> Camera:
    """The face fills about half of `size`, so it is 35 to 100 pixels wide."""
    return Camera(
        size=2 * round(np.exp(rng.uniform(np.log(34), np.log(100)))),
        blur=rng.uniform(0.2, 0.9),
        sharpen=rng.uniform(0.3, 1.2) * (rng.random() < 0.3),
        noise=rng.uniform(0, 3),
        quality=int(rng.integers(35, 96)),
        gain=np.exp(rng.normal(0, 0.18) + rng.normal(0, 0.05, 3)).astype(np.float32),
        gamma=float(np.exp(rng.normal(0, 0.2))),
    )


def random_backdrop(size: int, rng: np.random.Generator) -> np.ndarray:
    patches = np.clip(rng.uniform(0, 1, 3) * 0.5 + rng.uniform(0, 0.5) + rng.normal(0, 0.12, (4, 4, 3)), 0, 1)
    return cv2.resize(patches.astype(np.float32), (size, size))


def film(canvas: np.ndarray, camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """The float picture as bytes from this camera."""
    image = cv2.resize(canvas, (camera.size, camera.size), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.2:
        image = cv2.filter2D(image, -1, _streak(rng.normal(0, 0.012 * camera.size, 2)))
    image = cv2.GaussianBlur(image, (0, 0), camera.blur)
    if camera.sharpen:
        image += camera.sharpen * (image - cv2.GaussianBlur(image, (0, 0), 1.3))
    image = cv2.pow(np.clip(image * camera.gain, 0, 1), camera.gamma) * 255
    image += camera.noise * rng.standard_normal((camera.size, camera.size, 1), np.float32)
    stored = np.clip(image, 0, 255).astype(np.uint8)[..., ::-1]
    _, packed = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, camera.quality])
    return cv2.imdecode(packed, cv2.IMREAD_COLOR_RGB)  # type: ignore[return-value]


def draw_hand(
    canvas: np.ndarray, landmarks: np.ndarray, skin: np.ndarray, distance: float, rng: np.random.Generator
) -> float:
    """Paint a hand about `distance` eye distances from the mouth. Returns the share of the lips it hides."""
    unit = float(np.linalg.norm(landmarks[36] - landmarks[45])) * 0.7
    heading = rng.normal(-np.pi / 2, 0.9)
    along = np.array([np.cos(heading), np.sin(heading)])
    across = np.array([-along[1], along[0]])
    away = rng.normal(np.pi / 2, 1.3)
    centre = landmarks[48:60].mean(axis=0) + unit * distance * np.array([np.cos(away), np.sin(away)])
    knuckles = centre - along * unit * rng.uniform(-0.5, 0.8)
    width, spread = unit * rng.uniform(0.22, 0.33), rng.uniform(0, 0.22)
    limbs = [(knuckles - along * unit * 0.9, knuckles - along * unit * 4, 3.2 * width)]
    limbs.append((knuckles - along * unit * 0.45, knuckles - along * unit * 0.9, 4 * width))
    for finger in (-1.5, -0.5, 0.5, 1.5):
        root = knuckles + across * finger * width
        length = unit * (rng.uniform(0.9, 1.4) if rng.random() < 0.65 else 0.3)
        limbs.append((root - along * width, root + (along + across * finger * spread) * length, width))

    layer = np.zeros((*canvas.shape[:2], 4), np.float32)
    tone, crease = skin * rng.uniform(0.7, 1.35), rng.uniform(0.45, 0.85)
    for start, end, girth in limbs:
        ends = [tuple(point.round().astype(int).tolist()) for point in (start, end)]
        for share, light in ((1, crease), (0.75, (1 + crease) / 2), (0.45, 1)):
            colour = (*(tone * light * rng.uniform(0.95, 1.05)).tolist(), 1.0)
            cv2.line(layer, ends[0], ends[1], colour, max(1, round(girth * share)))
    layer = cv2.GaussianBlur(layer, (0, 0), 0.9)  # type: ignore[assignment]
    if rng.random() < 0.5:
        layer = cv2.filter2D(layer, -1, _streak(rng.normal(0, 0.08 * unit, 2)))  # type: ignore[assignment]
    cover = layer[..., 3:]
    shadow = np.roll(cv2.blur(cover, (9, 9)), rng.integers(-6, 7, 2), (0, 1))[..., None]
    canvas *= (1 - cover) * (1 - rng.uniform(0, 0.45) * shadow)
    canvas += layer[..., :3]
    x, y = np.clip(landmarks[48:68].round().astype(int), 0, len(canvas) - 1).T
    return float(cover[y, x].mean())


def _streak(shift: np.ndarray) -> np.ndarray:
    reach = np.abs(shift).round().astype(int).max() + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    x, y = (reach + np.outer(shift, np.linspace(-1, 1, 4 * reach))).round().astype(int)
    np.add.at(kernel, (y, x), 1)
    return kernel / kernel.sum()
