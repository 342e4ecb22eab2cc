"""Running the face detector and the face mesh on one picture."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from elan_mouthgest.vision.face import Face
from elan_mouthgest.vision.face_models import DETECTOR, MESH, ensure_face_models
from elan_mouthgest.vision.frame import Frame
from elan_mouthgest.vision.geometry import Square, direction

_INPUT = 192
_ANCHOR_GRID = 48
_POINTS_TENSOR, _PRESENCE_TENSOR, _APPEARANCE_TENSOR = 213, 210, 141
_SAME_FACE = 0.3
_per_thread = threading.local()
_loading = threading.Lock()


def fit_mesh(frame: Frame, square: Square) -> Face:
    """The mesh of the face in the square. Its `presence` is negative if there is none."""
    mesh = _run(MESH, frame.cut(square, _INPUT), 1 / 255, 0)
    points = mesh.get_tensor(_POINTS_TENSOR).reshape(-1, 3)
    to_picture = square.to_picture(_INPUT).astype(np.float32)
    points[:, :2] = points[:, :2] @ to_picture[:2, :2].T + to_picture[:2, 2]
    points[:, 2] *= square.side / _INPUT
    over_mouth = mesh.get_tensor(_APPEARANCE_TENSOR)[0, 3:5, 1:5]
    return Face(points, over_mouth.ravel(), mesh.get_tensor(_PRESENCE_TENSOR).item())


def settle_mesh(frame: Frame, square: Square) -> Face:
    """Like `fit_mesh`, and once more if the face was well off the square's centre or size."""
    face = fit_mesh(frame, square)
    is_off = face.presence > 0 and square.change(face.mesh_square) > 0.06
    return fit_mesh(frame, face.mesh_square) if is_off else face


def find_faces(frame: Frame, areas: Iterable[Square]) -> list[Face]:
    """Every face in the areas on which detector and mesh agree, the largest first."""
    faces: list[Face] = []
    for area in areas:
        for square in _detect(frame, area):
            if _is_new(square, [face.mesh_square for face in faces]):
                face = settle_mesh(frame, square)
                if face.presence > 0 and _is_new(face.mesh_square, [f.mesh_square for f in faces]):
                    faces.append(face)
    return sorted(faces, key=lambda face: -face.mesh_square.side)


def whole(frame: Frame) -> list[Square]:
    return [Square(frame.width / 2, frame.height / 2, max(frame.width, frame.height))]


def tiles(frame: Frame) -> list[Square]:
    """Overlapping parts of the picture, in which the detector sees faces too small for it in the whole."""
    side = min(max(frame.width, frame.height) / 2.2, frame.width, frame.height)

    def centres(length: int) -> np.ndarray:
        return np.linspace(side / 2, length - side / 2, 1 + int(np.ceil((length - side) / (0.75 * side))))

    return [Square(x, y, side) for y in centres(frame.height) for x in centres(frame.width)]


def _is_new(square: Square, known: list[Square]) -> bool:
    return all(other.distance(square) > _SAME_FACE for other in known)


def _detect(frame: Frame, area: Square) -> list[Square]:
    detector = _run(DETECTOR, frame.cut(area, _INPUT), 2 / 255, -1)
    boxes, logits = (detector.get_tensor(output["index"])[0] for output in detector.get_output_details())
    to_picture = area.to_picture(_INPUT)
    squares: list[Square] = []
    for anchor in sorted(np.flatnonzero(logits > 0), key=lambda anchor: -logits[anchor, 0]):
        box = boxes[anchor]
        centre = (np.array(divmod(anchor, _ANCHOR_GRID)[::-1]) + 0.5) * _INPUT / _ANCHOR_GRID + box[:2]
        x, y, _ = (to_picture @ [*centre, 1]).tolist()
        side = 1.5 * float(max(box[2:4])) * area.side / _INPUT
        square = Square(x, y, side, area.angle + direction(box[4:6], box[6:8]))
        if side > 1 and _is_new(square, squares):
            squares.append(square)
    return squares


def _run(name: str, rgb: np.ndarray, scale: float, shift: float) -> Interpreter:
    """An interpreter holds its input and output, so each thread has its own."""
    if not hasattr(_per_thread, name):
        with _loading, _native_stderr_muted():
            created = Interpreter(model_content=_model_bytes(name), num_threads=1)
            created.allocate_tensors()
        cv2.setNumThreads(1)  # On pictures this small its thread pool only burns CPU.
        setattr(_per_thread, name, (created, created.tensor(created.get_input_details()[0]["index"])))
    interpreter, model_input = getattr(_per_thread, name)
    np.multiply(rgb, np.float32(scale), out=model_input()[0])
    if shift:
        model_input()[0] += shift
    interpreter.invoke()
    return interpreter


@cache
def _model_bytes(name: str) -> bytes:
    content = (ensure_face_models() / name).read_bytes()
    if name != MESH:
        return content
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    model.subgraphs[0].outputs = [*model.subgraphs[0].outputs, _APPEARANCE_TENSOR]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@contextmanager
def _native_stderr_muted() -> Iterator[None]:
    """LiteRT announces its start on the process's standard error, and has no switch for that."""
    with ExitStack() as undo:
        with suppress(OSError):  # A program started without a terminal has no standard error.
            original = os.dup(2)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, 2)
            nowhere = os.open(os.devnull, os.O_WRONLY)
            undo.callback(os.close, nowhere)
            os.dup2(nowhere, 2)
        yield
