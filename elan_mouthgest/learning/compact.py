"""The default network: a frame encoder, the signer's resting face subtracted, and a look at motion."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.learning.encoder import REST_SHAPE, FrameEncoder
from elan_mouthgest.vision.clips import Clips

CLIP = ClipSpec(region="mouth", sampling="continuous", frames=5, window_ms=400, size=48, colour=True)
MOTION_SIZE = 5
REST_WEIGHT = 0.7
_REST_SHARE = 0.5
_STEP_WEIGHTS = (0.4, 1.0, 1.0, 1.0, 0.4)


class CompactNetwork(nn.Module):
    usual_rest: Tensor

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.encoder = FrameEncoder()
        self.register_buffer("usual_rest", torch.zeros(self.encoder.shapes.in_features))
        self.classifier = nn.Linear(self.encoder.shapes.in_features + MOTION_SIZE, class_count)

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
