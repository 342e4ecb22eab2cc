"""The rendered pictures and the example dialogue that the project publishes. Nobody real is in them."""

from pathlib import Path

import av
import cv2
import numpy as np
from pympi import Eaf

from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE
from recipe.camera import draw_hand
from recipe.people import Person, make_person
from recipe.renders import LABELS, SHAPES, pose_at, speech
from recipe.rig import Pose, Rig
from recipe.scene import STUDIO_LIGHT, draw_head
from recipe.shapes import typical_pose

_BLENDED_PORTRAITS = 12
_FPS, _LENGTH_MS, _SIGN_MS = 25, 12_000, 440
_WIDTH, _HEIGHT, _HEAD = 512, 384, 288
# Each sign: its start, its gloss, and what the mouth does.
_DIALOGUE = {
    "A": [
        (600, "YESTERDAY", MOUTHING),
        (1400, "STORM", "LR05/CH01"),
        (2300, "TREE", MOUTHING),
        (3100, "HUGE", "MO08"),
        (4000, "FALL", "TE03"),
        (4900, "NARROW-MISS", "MO04"),
        (9600, "CAR", MOUTHING),
        (10500, "SMALL-SCRATCH", "LR02/LR10"),
    ],
    "B": [
        (2000, "YES", NONE),
        (4300, "OH", "MO07/LR03"),
        (5800, "AWFUL", "TO01/TO04"),
        (6700, "YOUR", NONE),
        (7400, "CAR", MOUTHING),
        (8200, "NO-IDEA", "LC06"),
        (9100, "BROKEN", "LR01"),
        (11000, "LUCKY", "LC04/LC05"),
    ],
}
_SHIRTS = {"A": (0.13, 0.16, 0.22), "B": (0.25, 0.12, 0.14)}


def write_pictures(rig: Rig, skins: np.ndarray, folder: Path) -> None:
    """A close-up of each label, for the review dialog."""
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(3)
    person = make_person(rig, skins, rng, _BLENDED_PORTRAITS)
    for label, shape in zip(LABELS, SHAPES, strict=True):
        canvas = np.full((900, 900, 3), 0.55, np.float32)
        pose = typical_pose(NONE if shape == HIDDEN else shape)
        landmarks = draw_head(rig, person, pose, np.array([0, 6, 0]), STUDIO_LIGHT, canvas)
        if shape == HIDDEN:
            draw_hand(canvas, landmarks, person.skin, 0.1, rng)
        close_up = _bytes(canvas[370:790, 255:675], (192, 192))
        cv2.imencode(".jpg", close_up[..., ::-1])[1].tofile(folder / f"{label.replace('/', '_')}.jpg")


def write_example(rig: Rig, skins: np.ndarray, folder: Path) -> None:
    """Signer A has gesture marks on a mouth tier; signer B has only glosses."""
    eaf = Eaf(author="elan-mouthgest")
    eaf.remove_tier("default")
    for seed, (tag, signs) in enumerate(_DIALOGUE.items(), 3):
        rng, video = np.random.default_rng(seed), folder / f"dialogue_{tag}.mp4"
        _film(
            rig, make_person(rig, skins, rng, _BLENDED_PORTRAITS), _key_poses(signs, rng), _SHIRTS[tag], video
        )
        eaf.add_linked_file(f"file:///{video.name}", f"./{video.name}", "video/mp4")
        for tier in ("Gloss", "Mouth") if tag == "A" else ("Gloss",):
            eaf.add_tier(f"{tier}_{tag}", part=f"Rendered {tag}")
            for start, gloss, action in signs:
                mark = gloss.lower() if action == MOUTHING else "[MG]"
                eaf.add_annotation(
                    f"{tier}_{tag}", start, start + _SIGN_MS, gloss if tier == "Gloss" else mark
                )
    (folder / "dialogue.eaf").unlink(missing_ok=True)
    eaf.to_file(str(folder / "dialogue.eaf"))


def _key_poses(signs: list[tuple[int, str, str]], rng: np.random.Generator) -> list[tuple[float, Pose]]:
    keys: list[tuple[float, Pose]] = []
    for start, _, action in signs:
        end = start + _SIGN_MS
        held = (
            []
            if action == MOUTHING
            else [(float(time), typical_pose(action)) for time in (start + 20, end - 20)]
        )
        keys += [(start - 140, {}), *(held or speech(start, end, rng)), (end + 140, {})]
    return keys


def _film(
    rig: Rig, person: Person, keys: list[tuple[float, Pose]], shirt: tuple[float, ...], path: Path
) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", _FPS, {"crf": "22", "g": "50"})
        stream.width, stream.height = _WIDTH, _HEIGHT
        for time in range(0, _LENGTH_MS, 1000 // _FPS):
            # Drawn at twice the size, to smooth the edges.
            scene = np.full((2 * _HEIGHT, 2 * _WIDTH, 3), (0.36, 0.47, 0.6), np.float32)
            head = scene[: 2 * _HEAD, _WIDTH - _HEAD : _WIDTH + _HEAD]
            sway = np.sin(time / np.array([610, 930, 1270]) + shirt[0] * 20) * [3, 6, 2]
            pose = pose_at(keys, time) | {"eyeBlink": float(time % 2840 < 120)}
            draw_head(rig, person, pose, sway, STUDIO_LIGHT, head)
            neckline = cv2.ellipse(np.zeros(scene.shape[:2]), (_WIDTH, 470), (112, 75), 0, 0, 360, 1, -1)
            body = cv2.ellipse(np.zeros(scene.shape[:2]), (_WIDTH, 790), (420, 325), 0, 0, 360, 1, -1)
            scene[body > neckline] = shirt
            frame = av.VideoFrame.from_ndarray(_bytes(scene, (_WIDTH, _HEIGHT)), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _bytes(canvas: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return (cv2.resize(canvas, size, interpolation=cv2.INTER_AREA).clip(0, 1) * 255).astype(np.uint8)
