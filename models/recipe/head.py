"""Fitting what turns a clip's pooled features into one of the labels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from elan_mouthgest.learning.compact import MOTION_SIZE, CompactNetwork
from elan_mouthgest.learning.encoder import REST_SHAPE, SHAPE_COUNT

# The kinds are gesture, none, mouthing, other and hidden. The ten gestures count as one, so that no class
# can be tuned up or down.
_KIND = torch.tensor([0] * REST_SHAPE + [1, 2, 3, 4])
_FITTED_PRIOR = torch.tensor([0.4, 0.18, 0.28, 0.07, 0.07])
_STEPS = 400
_DECAY = 0.003


@dataclass(frozen=True, eq=False)
class LabelledClips:
    """Frame vectors (clips, steps, vector) less the resting face, and this set's weight in the loss."""

    vectors: Tensor
    labels: Tensor
    weight: float


def fit_head(network: CompactNetwork, sets: list[LabelledClips], prior: Tensor) -> None:
    """`prior` is how often each kind occurs in use. Few numbers are fitted, since real clips are few."""
    labels = torch.cat([each.labels for each in sets])
    weights = torch.cat([each.weight * _balanced(_KIND[each.labels]) for each in sets])
    with torch.no_grad():
        features = network.pooled(torch.cat([each.vectors for each in sets]))
        shapes, motion = network.encoder.shapes(features[:, :-MOTION_SIZE]), features[:, -MOTION_SIZE:]
    centre, spread = motion.mean(dim=0), motion.std(dim=0)
    scale, bias = torch.ones(1, requires_grad=True), torch.zeros(5, requires_grad=True)
    by_motion = torch.zeros(5, MOTION_SIZE, requires_grad=True)
    by_shape = torch.zeros(5, SHAPE_COUNT - REST_SHAPE, requires_grad=True)

    def mixing() -> Tensor:
        return scale * torch.eye(SHAPE_COUNT) + functional.pad(by_shape, (REST_SHAPE, 0))[_KIND]

    optimiser = torch.optim.Adam([scale, bias, by_motion, by_shape], 0.03)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, _STEPS)
    for _ in range(_STEPS):
        from_motion = (motion - centre) / spread @ by_motion.T + bias
        logits = shapes @ mixing().T + from_motion[:, _KIND]
        loss = (functional.cross_entropy(logits, labels, reduction="none") * weights).sum() / weights.sum()
        optimiser.zero_grad()
        (loss + _DECAY * (by_motion.square().sum() + by_shape.square().sum())).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        rows = [mixing() @ network.encoder.shapes.weight, (by_motion / spread)[_KIND]]
        network.classifier.weight.copy_(torch.cat(rows, dim=1))
        network.classifier.bias.copy_(
            (bias - by_motion / spread @ centre + (prior / _FITTED_PRIOR).log())[_KIND]
        )


def _balanced(kinds: Tensor) -> Tensor:
    """Weights under which the kinds occur as in `_FITTED_PRIOR`, but for those with a handful of clips."""
    return (_FITTED_PRIOR / (torch.bincount(kinds, minlength=5) + 5))[kinds]
