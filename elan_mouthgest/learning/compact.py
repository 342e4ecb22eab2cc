"""The default network: a frame encoder, the signer's resting face subtracted, and a look at motion."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.vision.clips import APPEARANCE_SIZE, Clips
from elan_mouthgest.vision.face import SHAPE_POINTS

CLIP = ClipSpec(region="mouth", sampling="continuous", frames=5, window_ms=400, size=48, colour=True)
SHAPE_COUNT = 14
"""The mouth shapes that the encoder tells apart in one frame. The eleventh is rest, the last hidden."""
REST_SHAPE = 10
_BRANCH = 128
_MESH_SIZE = APPEARANCE_SIZE + 3 * len(SHAPE_POINTS)
MOTION_SIZE = 5
_REST_SHARE = 0.4
REST_WEIGHT = 0.7
_STEP_WEIGHTS = (0.4, 1.0, 1.0, 1.0, 0.4)


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class FrameEncoder(nn.Module):
    """Two branches that err differently: one reads the pixels, one the face mesh's points and features."""

    def __init__(self) -> None:
        super().__init__()
        self.pixels = nn.Sequential(
            _convolution(3, 32, 2),
            _convolution(32, 48, 2),
            _convolution(48, 48),
            _convolution(48, 80, 2),
            _convolution(80, 80),
            _convolution(80, 128, 2),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(128 * 3 * 3, _BRANCH, bias=False),
            nn.BatchNorm1d(_BRANCH),
            nn.ReLU(),
        )
        self.mesh = nn.Sequential(
            nn.BatchNorm1d(_MESH_SIZE, affine=False),
            nn.Dropout(0.3),
            nn.Linear(_MESH_SIZE, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(256, _BRANCH, bias=False),
            nn.BatchNorm1d(_BRANCH),
            nn.ReLU(),
        )
        self.shapes = nn.Linear(2 * _BRANCH, SHAPE_COUNT)

    def forward(self, pictures: Tensor, mesh: Tensor) -> Tensor:
        return torch.cat([self.pixels(standardised(pictures)), self.mesh(mesh)], dim=1)

    def encode(self, frames: np.ndarray) -> Tensor:
        """One vector for each row of tracked frames."""
        device = self.shapes.weight.device
        parts = (frame_tensors(frames[start : start + 128]) for start in range(0, len(frames), 128))
        return torch.cat([self(pictures.to(device), mesh.to(device)) for pictures, mesh in parts])


class CompactNetwork(nn.Module):
    usual_rest: Tensor

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.encoder = FrameEncoder()
        self.register_buffer("usual_rest", torch.zeros(2 * _BRANCH))
        self.classifier = nn.Linear(2 * _BRANCH + MOTION_SIZE, class_count)

    def rest(self, frames: np.ndarray) -> Tensor:
        """How this signer's resting face differs from the usual one, from frames all over a video."""
        return self.rest_offset(self.encoder.encode(frames)) if len(frames) else 0 * self.usual_rest

    def rest_offset(self, vectors: Tensor) -> Tensor:
        restfulness = self.encoder.shapes(vectors).log_softmax(dim=1)[:, REST_SHAPE]
        calmest = vectors[restfulness.topk(max(1, round(_REST_SHARE * len(vectors)))).indices]
        # A short clip may never show rest, so few frames count for less.
        trust = len(calmest) / (len(calmest) + 2)
        return REST_WEIGHT * trust * (calmest.mean(dim=0) - self.usual_rest)

    def features(self, clips: Clips, rest: Tensor) -> Tensor:
        vectors = self.encoder.encode(clips.frames) - rest
        return self.pooled(vectors[torch.from_numpy(clips.index).to(vectors.device)])

    def pooled(self, vectors: Tensor) -> Tensor:
        """From (clips, steps, vector) to the shape that each clip holds, then `MOTION_SIZE` measures."""
        steps = len(_STEP_WEIGHTS)
        if vectors.shape[1] != steps:
            vectors = functional.adaptive_avg_pool1d(vectors.transpose(1, 2), steps).transpose(1, 2)
        logits = self.encoder.shapes(vectors)
        shapes = logits.softmax(dim=2)
        # Frames that show a gesture count for more, since a sign's span only approximates the gesture's.
        weights = vectors.new_tensor(_STEP_WEIGHTS) * (shapes[:, :, :REST_SHAPE].sum(dim=2) + 0.3)
        held = (vectors * weights[:, :, None]).sum(dim=1) / weights.sum(dim=1, keepdim=True)
        # A mouthing differs from a gesture mainly by changing, and by staying nearer to rest.
        sizes = [
            logits[:, 1:-1].std(dim=1).norm(dim=1),
            logits.std(dim=1).norm(dim=1),
            shapes[:, 1:-1].sqrt().std(dim=1).norm(dim=1) * 10,
            (held - self.usual_rest).norm(dim=1),
            shapes[:, :, -1].mean(dim=1) * 10,
        ]
        return torch.cat([held, torch.stack(sizes, dim=1).log1p()], dim=1)


def frame_tensors(frames: np.ndarray) -> tuple[Tensor, Tensor]:
    """Pictures as (frames, 3, size, size) in 0..1, and the mesh's numbers."""
    pictures = torch.from_numpy(frames["picture"].copy()).permute(0, 3, 1, 2) / 255
    mesh = np.concatenate([frames["appearance"], 10 * frames["shape"].reshape(len(frames), -1)], axis=1)
    return pictures, torch.from_numpy(mesh).float()


def standardised(pictures: Tensor) -> Tensor:
    """Without the picture's own tint and contrast, which say more about skin and light than about shape."""
    centred = pictures - pictures.mean(dim=(2, 3), keepdim=True)
    return centred / (centred.square().mean(dim=(1, 2, 3), keepdim=True).sqrt() + 0.02)
