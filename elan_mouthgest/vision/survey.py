"""A look at a few frames of a video: how many people it shows, and how large."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import median

import numpy as np

from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.files import identity
from elan_mouthgest.records import Video
from elan_mouthgest.vision.decode import VideoInfo, probe, read_frames
from elan_mouthgest.vision.face import Face
from elan_mouthgest.vision.frame import Frame
from elan_mouthgest.vision.landmarks import find_faces, tiles, whole

_BYSTANDER = 0.5
"""A face less than this share of the largest one's size is in the background or on a poster."""
_OFF_CENTRE = 0.12
_SURE_SIZE = 1 / 7
"""The detector misses no face in the whole picture whose mesh square is this share of its longer side."""


@dataclass(frozen=True)
class Survey:
    """`face_size` is the eye distance in pixels as seen, so a turned face counts as smaller."""

    info: VideoInfo
    people: int = 0
    face_size: float = 0
    divide_x: float = 0
    seen_at_ms: int = 0

    def x_range(self, video: Video) -> tuple[float, float]:
        """Where in the picture the signer's face can be."""
        if self.people < 2 or video.face is None:
            return (-np.inf, np.inf)
        return (-np.inf, self.divide_x) if video.face == "left" else (self.divide_x, np.inf)


def survey(path: Path) -> Survey:
    return _survey(path, identity(path))


def require_one_face(video: Video) -> Survey:
    """The survey of a video in which it is clear whose face is meant."""
    seen = survey(video.path)
    if seen.people == 0:
        raise MouthGestError(f"No face was found in {video.path}. Choose another video with --video.")
    if seen.people > 2:
        raise MouthGestError(
            f"{video.path} shows {seen.people} people. Choose a video of one or two with --video."
        )
    if seen.people == 2 and video.face is None:
        raise ChoiceError(
            f"{video.path} shows two people. Say which is the signer with --face left or --face right "
            "(for one of several signers, as in --face A=left).",
            [Video(video.path, video.offset_ms, side) for side in ("left", "right")],
        )
    off_centre = seen.divide_x / seen.info.width - 0.5
    other_side = "right" if off_centre > 0 else "left"
    if seen.people == 1 and abs(off_centre) > _OFF_CENTRE and video.face not in (None, other_side):
        raise MouthGestError(
            f"{video.path} shows only one clear face, on the {other_side}, but --face says {video.face}."
        )
    return seen


def prominent(faces: list[Face]) -> list[Face]:
    """Of faces sorted by size, those that could be a signer's."""
    return [face for face in faces if face.mesh_square.side >= _BYSTANDER * faces[0].mesh_square.side]


def spread_times(info: VideoInfo, count: int, enough_keys: int) -> list[int]:
    """Times all over the video; just after key frames, which are cheap, if enough are spread over it."""
    even = (np.arange(count) + 0.5) * info.duration_ms / count
    if info.key_times_ms:
        keys = np.array(info.key_times_ms)
        before = np.unique(keys[np.maximum(np.searchsorted(keys, even) - 1, 0)])
        if len(before) >= enough_keys:
            # The index holds decoding times, which lead the frame's own by up to two frames.
            even = before + 2 * info.frame_ms
    return sorted({min(round(time), info.duration_ms - 1) for time in even})


@lru_cache(maxsize=64)
def _survey(path: Path, _identity: str) -> Survey:
    info = probe(path)
    looks = min(max(info.duration_ms // 2000, 3), 9)
    views = _look(path, spread_times(info, looks, looks - 2)) or _look(path, spread_times(info, 30, 15))
    if not views:
        return Survey(info)
    # Someone who is there a quarter of the time might be the signer; a passer-by is not.
    counts = sorted((len(faces) for faces in views.values()), reverse=True)
    people = counts[len(counts) // 4]
    typical = {time: faces for time, faces in views.items() if len(faces) == people}
    return Survey(
        info,
        people,
        face_size=median(_seen_size(face) for faces in typical.values() for face in faces),
        divide_x=median(float(np.mean([f.mesh_square.x for f in faces])) for faces in typical.values()),
        seen_at_ms=list(typical)[len(typical) // 2],
    )


def _look(path: Path, times_ms: list[int]) -> dict[int, list[Face]]:
    is_long = times_ms[-1] > 60_000
    groups = [[time] for time in times_ms] if is_long else [times_ms]
    views = {time: _everyone(frame) for group in groups for time, frame in read_frames(path, group)}
    return {time: faces for time, faces in views.items() if faces}


def _everyone(frame: Frame) -> list[Face]:
    faces = find_faces(frame, whole(frame))
    if not faces or faces[0].mesh_square.side < _SURE_SIZE * max(frame.width, frame.height):
        faces = find_faces(frame, whole(frame) + tiles(frame))
    return prominent(faces)


def _seen_size(face: Face) -> float:
    return float(np.linalg.norm(face.points[263, :2] - face.points[33, :2]))
