"""Fitting the frame encoder. Its two branches learn apart, and their votes are averaged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elan_mouthgest.learning.compact import SHAPE_COUNT, FrameEncoder, frame_tensors, standardised

_BATCH = 128


@dataclass(frozen=True, eq=False)
class Source:
    """Frames with a probability for each shape, and the share of each batch that they make up.

    Shapes are drawn in proportion to their frequency to the power `imbalance`.
    """

    frames: np.ndarray
    targets: np.ndarray
    share: float
    imbalance: float = 0.4


def one_hot(labels: np.ndarray) -> np.ndarray:
    return np.eye(SHAPE_COUNT, dtype=np.float32)[labels]


def fit_pixel_branch(
    encoder: FrameEncoder, sources: Sequence[Source], steps: int, rng: np.random.Generator
) -> None:
    pictures = [torch.from_numpy(source.frames["picture"].copy()) for source in sources]
    encoder.pixels.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def prepare(batch: Tensor) -> Tensor:
        varied = standardised(_varied(batch.permute(0, 3, 1, 2) / 255))
        return varied.contiguous(memory_format=torch.channels_last)

    _fit(encoder, 0, pictures, prepare, sources, steps, rng)
    encoder.pixels.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]


def fit_mesh_branch(
    encoder: FrameEncoder, sources: Sequence[Source], steps: int, rng: np.random.Generator
) -> None:
    numbers = [
        torch.cat([frame_tensors(part)[1] for part in np.array_split(source.frames, 20)])
        for source in sources
    ]
    _fit(encoder, 1, numbers, lambda batch: batch, sources, steps, rng)


def _fit(
    encoder: FrameEncoder,
    branch_number: int,
    inputs: list[Tensor],
    prepare: Callable[[Tensor], Tensor],
    sources: Sequence[Source],
    steps: int,
    rng: np.random.Generator,
) -> None:
    branch = (encoder.pixels, encoder.mesh)[branch_number]
    columns = encoder.shapes.weight.data.chunk(2, dim=1)[branch_number]
    vote = nn.Linear(columns.shape[1], SHAPE_COUNT, bias=False)
    vote.weight.data = 2 * columns
    optimiser = torch.optim.AdamW([*branch.parameters(), vote.weight], weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    draws = [_draws(source, steps, rng) for source in sources]
    branch.train()
    for step in range(steps):
        batch = torch.cat([each[drawn[step]] for each, drawn in zip(inputs, draws, strict=True)])
        targets = np.concatenate(
            [each.targets[drawn[step]] for each, drawn in zip(sources, draws, strict=True)]
        )
        prepared = prepare(batch)
        with torch.autocast("cpu", torch.bfloat16, enabled=branch_number == 0):
            logits = vote(branch(prepared))
        loss = functional.cross_entropy(logits.float(), torch.from_numpy(targets), label_smoothing=0.03)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    branch.eval()
    columns.copy_(vote.weight.data / 2)
    encoder.shapes.bias.data.zero_()


def _draws(source: Source, steps: int, rng: np.random.Generator) -> np.ndarray:
    shapes = source.targets.argmax(axis=1)
    odds = np.bincount(shapes)[shapes] ** (source.imbalance - 1.0)
    return rng.choice(len(shapes), (steps, round(source.share * _BATCH)), p=odds / odds.sum())


def _varied(pictures: Tensor) -> Tensor:
    """Mirrored, moved, stretched, recoloured and unevenly lit."""
    count = len(pictures)

    def noise(*shape: int) -> Tensor:
        return torch.randn(count, *shape)

    warp = torch.eye(2, 3) + noise(2, 3) * torch.tensor([[0.04, 0.04, 0.04], [0.04, 0.05, 0.05]])
    warp[:, :, :2] *= (0.05 * noise(1, 1)).exp()
    warp[:, :, 0] *= noise(1).sign()
    grid = functional.affine_grid(warp, list(pictures.shape), align_corners=False)
    pictures = functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)
    grey = pictures.mean(dim=1, keepdim=True)
    saturation = (0.95 + 0.35 * noise(1, 1, 1)).clamp(min=0) * (torch.rand(count, 1, 1, 1) > 0.04)
    light = functional.interpolate((0.13 * noise(1, 3, 3)).exp(), pictures.shape[2:], mode="bilinear")
    pictures = (grey + saturation * (pictures - grey)) * (light * (0.06 * noise(3, 1, 1)).exp())
    return (pictures + 0.5 * noise(1, 1, 1).clamp(-1.5, 1.5) * pictures * (1 - pictures)).clamp(0, 1)
