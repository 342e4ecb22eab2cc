"""Fitting the frame encoder. Its two branches learn apart, and their votes are averaged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elan_mouthgest.learning.compact import (
    REST_SHAPE,
    REST_WEIGHT,
    SHAPE_COUNT,
    FrameEncoder,
    frame_tensors,
    standardised,
)

_SMOOTHING = 0.03
_GROUP_SIZE = 5
"""A batch is made of groups: one person's resting face, then other frames of that person."""


@dataclass(frozen=True, eq=False)
class Source:
    """Frames with a probability for each shape and the number of the person shown.

    `groups` is how many of a batch's groups come from here. Shapes are drawn in proportion to their
    frequency to the power `imbalance`.
    """

    frames: np.ndarray
    targets: np.ndarray
    people: np.ndarray
    groups: int
    imbalance: float = 0.6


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
    offsets = torch.cat([_offsets(source, drawn) for source, drawn in zip(sources, draws, strict=True)])
    branch.train()
    for step in range(steps):
        batch = torch.cat([each[drawn[step]] for each, drawn in zip(inputs, draws, strict=True)])
        targets = np.concatenate(
            [each.targets[drawn[step]] for each, drawn in zip(sources, draws, strict=True)]
        )
        prepared = prepare(batch)
        with torch.autocast("cpu", torch.bfloat16, enabled=branch_number == 0):
            logits = vote(branch(prepared))
        loss = _loss(logits.float(), offsets, torch.from_numpy(targets))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    branch.eval()
    columns.copy_(vote.weight.data / 2)
    encoder.shapes.bias.data.zero_()


def _draws(source: Source, steps: int, rng: np.random.Generator) -> np.ndarray:
    """For each step, the indices of the source's groups of frames."""
    shapes = source.targets.argmax(axis=1)
    odds = np.bincount(shapes)[shapes] ** (source.imbalance - 1.0)
    order = np.argsort(source.people, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(source.people[order])) + 1)
    # Someone with much footage is drawn more often, but far less than in proportion.
    presence = np.sqrt([len(own) for own in members])
    groups = []
    for own, count in zip(
        members, rng.multinomial(steps * source.groups, presence / presence.sum()), strict=True
    ):
        calm = source.targets[own, REST_SHAPE].astype(float) ** 2 + 1e-9
        resting = rng.choice(own, (count, 1), p=calm / calm.sum())
        others = rng.choice(own, (count, _GROUP_SIZE - 1), p=odds[own] / odds[own].sum())
        groups.append(np.concatenate([resting, others], axis=1))
    return rng.permutation(np.concatenate(groups)).reshape(steps, -1)


def _offsets(source: Source, draws: np.ndarray) -> Tensor:
    """The log of how common each shape is in the source, for each of its rows in a batch.

    Added to the logits, this explains a shape's rarity among the real faces, so that the network does not
    learn that real people never make it.
    """
    shares = source.targets[draws.reshape(-1, _GROUP_SIZE)[:, 1:]].mean(axis=(0, 1))
    return torch.from_numpy(np.log(shares + 0.002)).expand(draws.shape[1], -1)


def _loss(logits: Tensor, offsets: Tensor, targets: Tensor) -> Tensor:
    """A frame should be read right both by itself and against the person's resting face."""
    logits, offsets, targets = (each.unflatten(0, (-1, _GROUP_SIZE)) for each in (logits, offsets, targets))
    rest = logits[:, :1] - logits[:, :1].mean(dim=0)
    alone = (logits + offsets)[:, 1:]
    both = torch.cat([alone, alone - REST_WEIGHT * rest]).flatten(0, 1)
    smoothed = (1 - _SMOOTHING) * targets + _SMOOTHING * offsets.softmax(dim=2)
    return functional.cross_entropy(both, smoothed[:, 1:].flatten(0, 1).repeat(2, 1))


def _varied(pictures: Tensor) -> Tensor:
    """Mirrored, moved, stretched, recoloured and unevenly lit; nearly alike within a group."""

    def noise(*shape: int) -> Tensor:
        shared = torch.randn(len(pictures) // _GROUP_SIZE, *shape).repeat_interleave(_GROUP_SIZE, dim=0)
        return shared + 0.3 * torch.randn_like(shared)

    warp = torch.eye(2, 3) + noise(2, 3) * torch.tensor([[0.04, 0.04, 0.04], [0.04, 0.05, 0.05]])
    warp[:, :, :2] *= (0.05 * noise(1, 1)).exp()
    warp[:, :, 0] *= noise(1).sign()
    grid = functional.affine_grid(warp, list(pictures.shape), align_corners=False)
    pictures = functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)
    grey = pictures.mean(dim=1, keepdim=True)
    saturation = (0.9 + 0.45 * noise(1, 1, 1)).clamp(min=0)
    # Coarse patches stand for light, and fine ones for skin that no portrait has.
    light = sum(
        functional.interpolate(depth * noise(1, cells, cells), pictures.shape[2:], mode="bilinear")
        for cells, depth in ((3, 0.16), (10, 0.04))
    )
    pictures = (grey + saturation * (pictures - grey)) * (light + 0.06 * noise(3, 1, 1)).exp()
    return (pictures + 0.5 * noise(1, 1, 1).clamp(-1.5, 1.5) * pictures * (1 - pictures)).clamp(0, 1)
