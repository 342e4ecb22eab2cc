"""Following one signer's face from frame to frame."""

from dataclasses import replace

from elan_mouthgest.vision.face import Face
from elan_mouthgest.vision.frame import Frame
from elan_mouthgest.vision.landmarks import find_faces, fit_mesh, tiles, whole
from elan_mouthgest.vision.survey import prominent

_HOLD_MS = 600
"""For this long a lost face is taken to be where it was, most likely behind a hand."""
_TILE_SEARCH_EVERY_MS = 400
# After a cut the mesh can settle on a neck or an eye and be sure of it. So the detector, which costs as much
# as three meshes, is asked whenever the face moves fast or looks doubtful, and now and then besides.
_DETECT_EVERY_MS = 2400
_DETECT_AGAIN_MS = 320
_SURE_PRESENCE = 10
_CALM, _PLAUSIBLE = 0.045, 0.1


class FaceTracker:
    """Feed it frames in time order. `x_range` keeps it on one of two people."""

    def __init__(self, x_range: tuple[float, float] = (float("-inf"), float("inf"))) -> None:
        self._x_range = x_range
        self._last: Face | None = None
        self._seen_ms = self._detect_at_ms = 0
        self._searched_ms = -_TILE_SEARCH_EVERY_MS

    def follow(self, time_ms: int, frame: Frame) -> Face | None:
        """The signer's face. During a short loss it has the last points and a negative `presence`."""
        if self._last is None:
            return self._keep(time_ms, self._search(time_ms, frame))
        square = self._last.mesh_square
        guess = fit_mesh(frame, square)
        change = square.change(guess.mesh_square) if self._in_range(guess) else float("inf")
        if change < _CALM and guess.presence > _SURE_PRESENCE and time_ms < self._detect_at_ms:
            return self._keep(time_ms, guess)
        if found := self._search(time_ms, frame):
            return self._keep(time_ms, found)
        if change < _PLAUSIBLE and guess.presence > 0:
            return self._keep(time_ms, guess)
        if time_ms - self._seen_ms <= _HOLD_MS:
            return replace(guess, points=self._last.points, presence=-1.0)
        return None

    def _keep(self, time_ms: int, face: Face | None) -> Face | None:
        if face:
            self._last, self._seen_ms = face, time_ms
        return face

    def _in_range(self, face: Face) -> bool:
        return self._x_range[0] <= face.mesh_square.x <= self._x_range[1]

    def _search(self, time_ms: int, frame: Frame) -> Face | None:
        faces = self._candidates(find_faces(frame, whole(frame)))
        if not faces and self._last:
            faces = self._candidates(find_faces(frame, [self._last.mesh_square.scaled(2.5)]))
        if not faces and time_ms - self._searched_ms >= _TILE_SEARCH_EVERY_MS:
            self._searched_ms = time_ms
            faces = self._candidates(find_faces(frame, tiles(frame)))
        if len(faces) > 1:
            # Someone else has come into the picture: only the face at the signer's place will do.
            faces = [f for f in faces if self._last and self._last.mesh_square.distance(f.mesh_square) < 0.5]
        self._detect_at_ms = time_ms + (_DETECT_EVERY_MS if faces else _DETECT_AGAIN_MS)
        return faces[0] if faces else None

    def _candidates(self, faces: list[Face]) -> list[Face]:
        return prominent([face for face in faces if self._in_range(face)])
