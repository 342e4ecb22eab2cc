"""Pictures for people to look at."""

from dataclasses import astuple, dataclass

import cv2
import numpy as np

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.records import Video
from elan_mouthgest.vision.decode import read_frames
from elan_mouthgest.vision.frame import Frame
from elan_mouthgest.vision.geometry import Square
from elan_mouthgest.vision.survey import require_one_face, survey
from elan_mouthgest.vision.tracking import FaceTracker

_TRACK_EVERY_MS = 80
_STEADY_MS = 80
_CLOSE_UP_ZOOM = 1.35
"""Times the classifier's mouth region, to take in the cheeks, nose and chin."""
_MAX_HELD_PIXELS = 100_000_000


@dataclass(frozen=True, eq=False)
class Preview:
    """RGB pictures at `times_ms` on ELAN's timeline. Without a face, the close-ups show the whole picture."""

    times_ms: list[int]
    close_ups: list[np.ndarray]
    pictures: list[np.ndarray]
    has_face: bool


def preview(
    video: Video,
    start_ms: int,
    end_ms: int,
    close_up_size: int = 256,
    picture_width: int = 480,
    min_step_ms: float = 0,
    max_frames: int = 90,
) -> Preview:
    """A stretch of video with a steady close-up of the mouth. A `picture_width` of 0 gives no pictures."""
    seen = require_one_face(video)
    info = seen.info
    max_frames = min(max_frames, max(8, _MAX_HELD_PIXELS // (info.width * info.height)))
    first, last = max(0, start_ms + video.offset_ms), min(end_ms + video.offset_ms, info.duration_ms - 1)
    step = info.frame_ms * max(
        1, np.ceil(max(min_step_ms, (last - first) / max_frames) / info.frame_ms - 0.01)
    )
    wanted = np.ceil(np.arange(first // info.frame_ms * info.frame_ms, last + 1, step)).astype(int)
    frames = dict(read_frames(video.path, wanted.tolist())) if first <= last else {}
    squares = _steady_squares(frames, FaceTracker(seen.x_range(video)))
    views = squares or [Square(info.width / 2, info.height / 2, max(info.width, info.height))] * len(frames)
    return Preview(
        [time - video.offset_ms for time in frames],
        [frame.cut(square, close_up_size) for frame, square in zip(frames.values(), views, strict=True)],
        [frame.picture(picture_width) for frame in frames.values()] if picture_width else [],
        has_face=bool(squares),
    )


def thumbnail(video: Video, width: int = 320) -> np.ndarray:
    """A typical picture of the video as RGB; of two people, the chosen one's half."""
    seen = survey(video.path)
    for _, frame in read_frames(video.path, [seen.seen_at_ms]):
        left, right = np.clip(seen.x_range(video), 0, frame.width).astype(int)
        part = frame.picture()[:, left:right]
        size = (width, max(1, round(width * part.shape[0] / part.shape[1])))
        return cv2.resize(part, size, interpolation=cv2.INTER_AREA)
    raise MouthGestError(f"{video.path} is damaged: no picture can be shown.")


def _steady_squares(frames: dict[int, Frame], tracker: FaceTracker) -> list[Square]:
    found: dict[int, tuple[float, ...]] = {}
    due_ms = 0
    for time, frame in frames.items():
        if time >= due_ms:
            due_ms = time + _TRACK_EVERY_MS - 1
            if face := tracker.follow(time, frame):
                found[time] = astuple(face.region("mouth").scaled(_CLOSE_UP_ZOOM))
    if not found:
        return []
    tracked = np.array(list(found.values()))
    gaps = np.subtract.outer(list(frames), list(found)) / _STEADY_MS
    # Smooth over time, but not across a cut, where the face jumps.
    nearest = tracked[abs(gaps).argmin(axis=1)]
    same_shot = np.linalg.norm(nearest[:, None, :3] - tracked[:, :3], axis=2) < 0.4 * nearest[:, 2:3]
    weights = (np.exp(-0.5 * gaps**2) + 1e-9) * same_shot
    smooth = weights @ tracked / weights.sum(axis=1, keepdims=True)
    smooth[:, 2] = same_shot @ tracked[:, 2] / same_shot.sum(axis=1)
    return [Square(*values) for values in smooth.tolist()]
