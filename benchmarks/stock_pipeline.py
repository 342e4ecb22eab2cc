"""The paper's pipeline from stock parts: OpenCV and a mesh on every frame, the network on every span."""

import time
from pathlib import Path

import cv2
import numpy as np
import torch

from elan_mouthgest.learning.paper import PaperNetwork
from elan_mouthgest.vision.frame import StillFrame
from elan_mouthgest.vision.landmarks import find_faces, fit_mesh, whole

_SAMPLE_FRAMES, _SAMPLE_SPANS, _CLIP_FRAMES = 500, 6, 29


def stock_cpu_s(video: Path, seconds: int, span_count: int) -> float:
    """Timed on a sample of frames and spans, and scaled, since the whole would take very long."""
    torch.set_num_threads(1)
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    crops: list[np.ndarray] = []
    face, start = None, time.process_time()
    while len(crops) < _SAMPLE_FRAMES and (picture := capture.read()[1]) is not None:
        frame = StillFrame(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        is_tracking = face is not None and face.presence > 0
        face = (
            fit_mesh(frame, face.mesh_square)
            if face and is_tracking
            else next(iter(find_faces(frame, whole(frame))), face)
        )
        if face:
            crops.append(cv2.cvtColor(frame.cut(face.region("lower_face"), 96), cv2.COLOR_RGB2GRAY))
    per_frame = (time.process_time() - start) / len(crops)

    network, clip = PaperNetwork(10).eval(), torch.from_numpy(np.array(crops[:_CLIP_FRAMES]))[None]
    with torch.inference_mode():
        network(clip)
        start = time.process_time()
        for _ in range(_SAMPLE_SPANS):
            network(clip)
    per_span = (time.process_time() - start) / _SAMPLE_SPANS
    return per_frame * seconds * capture.get(cv2.CAP_PROP_FPS) + per_span * span_count
