"""Fitting what turns a clip's frame vectors into one of the labels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from elan_mouthgest.learning.compact import REST_SHAPE, CompactNetwork

# The ten gestures count as one kind here, so that no class can be tuned up or down.
_KIND = torch.tensor([0] * REST_SHAPE + [1, 2, 3, 4])


@dataclass(frozen=True, eq=False)
class LabelledClips:
    """Frame vectors (clips, steps, vector) less the resting face, and this set's weight in the loss."""

    vectors: Tensor
    labels: Tensor
    weight: float


def fit_head(
    network: CompactNetwork, sets: list[LabelledClips], prior: Tensor, temperature: float, steps: int = 600
) -> None:
    """`prior` is how often each kind occurs in use: gesture, none, mouthing, other, hidden."""
    vectors, labels = torch.cat([each.vectors for each in sets]), torch.cat([each.labels for each in sets])
    weights = torch.cat([each.weight * _balanced(_KIND[each.labels]) for each in sets])
    with torch.no_grad():
        held, changes = network.summarised(vectors)
        shapes = network.encoder.shapes(held)
    centre, spread = changes.mean(dim=0), changes.std(dim=0) + 0.05
    changes = (changes - centre) / spread
    layer = network.motion[0]
    assert isinstance(layer, torch.nn.Linear)
    scale, bias = torch.ones(1, requires_grad=True), torch.zeros(5, requires_grad=True)
    by_kind = torch.zeros(5, layer.out_features, requires_grad=True)
    optimiser = torch.optim.Adam([*layer.parameters(), scale, bias, by_kind], 0.01)
    for _ in range(steps):
        motion = network.motion(changes + 0.4 * torch.randn_like(changes))
        logits = scale * shapes + (motion @ by_kind.T + bias)[:, _KIND]
        loss = (functional.cross_entropy(logits, labels, reduction="none") * weights).sum() / weights.sum()
        optimiser.zero_grad()
        (loss + 3e-3 * (layer.weight.square().sum() + by_kind.square().sum())).backward()
        optimiser.step()
    with torch.no_grad():
        layer.weight /= spread
        layer.bias -= layer.weight @ centre
        rows = torch.cat([scale * network.encoder.shapes.weight, by_kind[_KIND]], dim=1)
        network.classifier.weight.copy_(rows / temperature)
        network.classifier.bias.copy_((bias / temperature + (prior / _FITTED_PRIOR).log())[_KIND])


_FITTED_PRIOR = torch.tensor([0.4, 0.18, 0.28, 0.07, 0.07])


def _balanced(kinds: Tensor) -> Tensor:
    """Weights under which the kinds occur as in `_FITTED_PRIOR`, but for those with a handful of clips."""
    return (_FITTED_PRIOR / (torch.bincount(kinds, minlength=5) + 5))[kinds]
