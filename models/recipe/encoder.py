"""Fitting the frame encoder. Its members learn apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elan_mouthgest.learning.compact import REST_WEIGHT
from elan_mouthgest.learning.encoder import (
    MEMBER_SIZE,
    REST_SHAPE,
    SHAPE_COUNT,
    PixelReader,
    mesh_of,
    pictures_of,
)
from recipe.renders import Samples

_SMOOTHING = 0.03
_GROUP_SIZE = 5
"""A batch is made of groups: one person's resting face, then other frames of that person."""


@dataclass(frozen=True, eq=False)
class Source:
    """Labelled frames, and the number of the person in each.

    `groups` is how many of a batch's groups come from here. Shapes are drawn in proportion to their
    frequency to the power `imbalance`.
    """

    samples: Samples
    people: np.ndarray
    groups: int
    imbalance: float = 0.45


def fit_member(member: nn.Module, sources: Sequence[Source], steps: int, rng: np.random.Generator) -> Tensor:
    """Train the member, and return the matrix that turns its vector into a vote for each shape."""
    reads_pixels = isinstance(member, PixelReader)
    vote = nn.Parameter(0.1 * torch.randn(SHAPE_COUNT, MEMBER_SIZE))
    optimiser = torch.optim.AdamW([*member.parameters(), vote], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    draws = [(source.samples, _draws(source, steps, rng)) for source in sources]
    offsets = torch.cat([_offsets(samples.labels[drawn]) for samples, drawn in draws])
    member.train()
    for step in range(steps):
        frames = np.concatenate([samples.frames.take(drawn[step]) for samples, drawn in draws])
        labels = np.concatenate([samples.labels[drawn[step]] for samples, drawn in draws])
        inputs = _varied(pictures_of(frames)) if reads_pixels else mesh_of(frames)
        with torch.autocast("cpu", torch.bfloat16, enabled=reads_pixels):
            vectors = member(inputs)
        optimiser.zero_grad()
        _loss(vectors.float() @ vote.T, offsets, torch.eye(SHAPE_COUNT)[labels]).backward()
        optimiser.step()
        schedule.step()
    return vote.data


def _draws(source: Source, steps: int, rng: np.random.Generator) -> np.ndarray:
    """For each step, the indices of the source's groups of frames."""
    shapes = source.samples.labels
    odds = np.bincount(shapes)[shapes] ** (source.imbalance - 1.0)
    order = np.argsort(source.people, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(source.people[order])) + 1)
    # Someone with much footage is drawn more often, but far less than in proportion.
    presence = np.sqrt([len(own) for own in members])
    groups = []
    for own, count in zip(
        members, rng.multinomial(steps * source.groups, presence / presence.sum()), strict=True
    ):
        calm = (shapes[own] == REST_SHAPE) + 1e-9
        resting = rng.choice(own, (count, 1), p=calm / calm.sum())
        others = rng.choice(own, (count, _GROUP_SIZE - 1), p=odds[own] / odds[own].sum())
        groups.append(np.concatenate([resting, others], axis=1))
    return rng.permutation(np.concatenate(groups)).reshape(steps, -1)


def _offsets(drawn_shapes: np.ndarray) -> Tensor:
    """The log of how common each shape is in the source, for each of its rows in a batch.

    Added to the logits, this explains a shape's rarity among the real faces, so that the network does not
    learn that real people never make it.
    """
    shares = np.eye(SHAPE_COUNT, dtype=np.float32)[drawn_shapes.reshape(-1, _GROUP_SIZE)[:, 1:]].mean(
        axis=(0, 1)
    )
    return torch.from_numpy(np.log(shares + 0.002)).expand(drawn_shapes.shape[1], -1)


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
