"""Openly licensed real faces: the training corpus, speech clips and portraits."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elan_mouthgest.corpus import open_document
from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE, OTHER
from elan_mouthgest.learning.compact import CLIP
from elan_mouthgest.records import Span
from elan_mouthgest.vision.clips import FACE_SEEN, describe, frame_dtype
from elan_mouthgest.vision.decode import probe, read_frames
from elan_mouthgest.vision.face import Face
from elan_mouthgest.vision.frame import Frame, StillFrame
from elan_mouthgest.vision.tracking import FaceTracker
from recipe.people import MESH_POINTS, read_rgb, skin_of
from recipe.renders import CANVAS, FACE_SHARE, SHAPES, Samples, Shoot, with_hand
from recipe.rig import Rig

_UNLABELLED = -1
_VIEWS_OF_LABELLED = 8
PORTRAIT_VIEWS = 7
_GRID_TICKS_PER_MS = 25
_FRAME_LABELS = Path(__file__).with_name("frame-labels.tsv")
"""Single frames, model-labelled, for the shapes and faces that the corpus's spans lack."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A video tracked on the model's time grid.

    `views` are its labelled frames, filmed again through worse cameras.
    """

    name: str
    participant: str
    frames: np.ndarray
    spans: list[tuple[Span, str]]
    views: Samples

    def clip_index(self, span: Span) -> np.ndarray:
        return np.clip(np.array(CLIP.times_ms(span)) // CLIP.step_ms, 0, len(self.frames) - 1)


def signing(folder: Path, rng: np.random.Generator) -> list[Recording]:
    recordings = []
    for path in sorted(folder.glob("*.eaf")):
        document = open_document(path)
        spans = [(Span(each.start_ms, each.end_ms), each.value) for each in document.annotations("Reference")]
        recordings.append(_record(path.with_suffix(".mp4"), document.participant("Reference"), spans, rng))
    return recordings


def speaking(folder: Path, rng: np.random.Generator) -> list[Recording]:
    """Spoken words stand for mouthings. Clips without word times give single frames only."""
    recordings = []
    for path in sorted([*folder.glob("*.mp4"), *folder.glob("*.mpg")]):
        spans = []
        if (words := path.with_suffix(".align")).exists():
            start, *_, end = (
                int(line.split()[0]) // _GRID_TICKS_PER_MS for line in words.read_text().splitlines()[1:]
            )
            spans = [(Span(time, time + 280), MOUTHING) for time in range(start, end - 280, 560)]
        recordings.append(_record(path, "GRID s1" if spans else f"GRID {path.stem}", spans, rng))
    return recordings


def video_skins(rig: Rig, signers: Path, speakers: Path) -> np.ndarray:
    """Skins of the people in the videos. Rendered in every class, their faces give no label away."""
    moments = {path: [0] for path in sorted(speakers.glob("*.mpg"))}
    for path in sorted(signers.glob("*.eaf")):
        rests = [each for each in open_document(path).annotations("Reference") if each.value == NONE]
        moments[path.with_suffix(".mp4")] = [each.start_ms + 140 for each in rests[:: -(-len(rests) // 5)]]
    frames = (frame for path, times in moments.items() for _, frame in read_frames(path, sorted(times)))
    return np.stack([skin_of(rig, frame) for frame in frames])


def portraits(folder: Path, rng: np.random.Generator) -> Samples:
    rows, labels = [], []
    for path in sorted(folder.glob("*.jpg")):
        frame = StillFrame(read_rgb(path))
        if face := FaceTracker().follow(0, frame):
            for view in range(PORTRAIT_VIEWS):
                rows.append(_view(frame, face, "" if view else "over", rng))
                labels.append((NONE if "neutral" in path.name else OTHER) if view else HIDDEN)
    return Samples(
        np.concatenate(rows, dtype=rows[0].dtype), np.array([SHAPES.index(each) for each in labels])
    )


def _record(
    path: Path, participant: str, spans: list[tuple[Span, str]], rng: np.random.Generator
) -> Recording:
    times = range(0, probe(path).duration_ms, CLIP.step_ms)
    frames, tracker = np.zeros(len(times), frame_dtype(CLIP)), FaceTracker()
    known = np.full(len(times), _UNLABELLED)
    for span, label in spans:
        if label != MOUTHING:  # A mouthing passes through many shapes.
            known[-(-(span.start_ms + 20) // CLIP.step_ms) : (span.end_ms - 20) // CLIP.step_ms + 1] = (
                SHAPES.index(label)
            )
    if path.suffix == ".mpg":  # These speakers are seen once, and are at rest before they begin.
        known[2] = SHAPES.index(NONE)
    for row in csv.DictReader(_FRAME_LABELS.read_text("utf-8").splitlines(), delimiter="\t"):
        if row["video"] == path.stem:
            known[int(row["time_ms"]) // CLIP.step_ms] = SHAPES.index(row["shape"])
    views, labels = [np.zeros(0, frames.dtype)], []
    for time, frame in read_frames(path, times):
        index, face = time // CLIP.step_ms, tracker.follow(time, frame)
        describe(frames[index], frame, face, CLIP)
        if face and frames[index]["state"] == FACE_SEEN and known[index] != _UNLABELLED:
            for _ in range(_VIEWS_OF_LABELLED):
                hand = str(rng.choice(["", "near", "over"], p=[0.92, 0.05, 0.03]))
                views.append(_view(frame, face, hand, rng))
                labels.append(SHAPES.index(HIDDEN) if hand == "over" else known[index])
    filmed = Samples(np.concatenate(views, dtype=frames.dtype), np.array(labels, int))
    return Recording(path.stem, participant, frames, spans, filmed)


def _view(frame: Frame, face: Face, hand: str, rng: np.random.Generator) -> np.ndarray:
    square = face.mesh_square.scaled(1 / FACE_SHARE)
    canvas = frame.cut(square, CANVAS).astype(np.float32) / 255
    to_canvas = np.linalg.inv(square.to_picture(CANVAS))
    landmarks = face.points[MESH_POINTS, :2] @ to_canvas[:2, :2].T + to_canvas[:2, 2]
    skin = np.median(canvas[CANVAS // 2, CANVAS // 3 : -CANVAS // 3], axis=0)
    canvas = with_hand(canvas, landmarks, skin, hand, rng)
    return Shoot(rng, is_aligned=True).take(np.ascontiguousarray(canvas[:, :: rng.choice([1, -1])]))
