"""What a model wants to see of a span, and the batches in which it gets that."""

from dataclasses import dataclass

import cv2
import numpy as np

from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.vision.face import SHAPE_POINTS, Face
from elan_mouthgest.vision.frame import Frame

APPEARANCE_SIZE = 1024
NO_PICTURE, NO_FACE, FACE_HELD, FACE_SEEN = range(4)


@dataclass(frozen=True, eq=False)
class Clips:
    """A batch of clips. Neighbouring spans share frames, so each frame is held once.

    `frames` has the fields of `frame_dtype`, and `index[clip, step]` points into it. `positions` says which
    of the spans that were asked for each clip shows.
    """

    frames: np.ndarray
    index: np.ndarray
    positions: np.ndarray

    def pictures(self) -> np.ndarray:
        """As bytes of shape (clips, steps, size, size, channels)."""
        return self.frames["picture"][self.index]


def frame_dtype(spec: ClipSpec) -> np.dtype:
    return np.dtype(
        [
            ("time_ms", np.int64),
            ("state", np.int64),
            ("picture", np.uint8, (spec.size, spec.size, 3 if spec.colour else 1)),
            ("shape", np.float16, (len(SHAPE_POINTS), 3)),
            ("appearance", np.float16, (APPEARANCE_SIZE,)),
        ],
        align=True,
    )


def describe(row: np.void, frame: Frame, face: Face | None, spec: ClipSpec) -> None:
    """Fill in one row of `frame_dtype`. Training and prediction both see a frame through this."""
    if face is None:
        row["state"] = NO_FACE
        return
    picture = frame.cut(face.region(spec.region), spec.size)
    row["state"] = FACE_SEEN if face.presence > 0 else FACE_HELD
    row["picture"] = picture if spec.colour else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None]
    row["shape"] = face.shape()
    row["appearance"] = face.appearance
