"""The paper's recipe applied to a set of clips: end to end, or on the vectors of a frozen trunk."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elan_mouthgest.learning.epochs import Runner, Schedule, fit
from elan_mouthgest.learning.folds import Rows
from elan_mouthgest.learning.head import NEVER
from elan_mouthgest.learning.paper import CROP_SIZE, TRUNK_WIDTH, PaperNetwork
from elan_mouthgest.learning.pretrained import starting_network
from elan_mouthgest.learning.recipe import Recipe
from elan_mouthgest.records import Progress, no_progress

_PROBE_PARTS = 3
_PROBE_RATE = 1e-3
_CLIPS_ON_A_CPU = 8
"""More at once are no faster, and training holds about 200 MB for each."""


class PaperTrainer:
    """Holds what the folds of one cross-validation share: the normalisation, and a frozen trunk's vectors.

    With `probe`, a linear classifier takes the place of the GRU, which makes comparisons quick on a CPU.
    """

    def __init__(self, recipe: Recipe, device: torch.device, probe: bool = False) -> None:
        self.recipe, self._probe = recipe, probe
        self.frozen = probe or recipe.freeze_trunk
        mixed = device.type == "cuda" if recipe.mixed_precision is None else recipe.mixed_precision
        self._runner = Runner(device, mixed, recipe.batch_size)
        self._clip_runner = self._runner
        if device.type == "cpu":
            self._clip_runner = replace(self._runner, chunk=min(recipe.batch_size, _CLIPS_ON_A_CPU))
        # Made at once, so that a bad checkpoint is refused before any video is read.
        self._start = starting_network(1, recipe.start, recipe.seed).eval()

    def normalise_by(self, clips: Iterable[NDArray]) -> None:
        mean, square = np.mean([(clip.mean(), np.square(clip, dtype=float).mean()) for clip in clips], axis=0)
        self._start.mean.fill_(mean / 255)
        self._start.deviation.fill_(max(square - mean**2, 1) ** 0.5 / 255)

    def inputs(self, clips: NDArray, progress: Progress = no_progress) -> NDArray:
        """What `train` reads for grey clips of shape (clips, steps, size, size)."""
        if not self.frozen:
            return clips
        trunk = self._runner.place(self._start).trunk
        vectors = self._clip_runner.apply(trunk, clips, np.arange(len(clips)), progress)
        if self._probe:
            parts = np.array_split(vectors, _PROBE_PARTS, axis=1)
            return np.concatenate([part.mean(axis=1) for part in parts], axis=1)
        return vectors

    def train(
        self,
        inputs: NDArray,
        targets: Rows,
        class_count: int,
        rows: Rows,
        watched: tuple[NDArray, ...] = (),
        state_path: Path | None = None,
        progress: Progress = no_progress,
    ) -> tuple[nn.Module, NDArray]:
        """The trained network, and after each epoch its logits for all the `watched` inputs."""
        network = self._new(class_count, np.unique(targets[rows]))
        learner = self._runner.place(
            _BehindTrunk(network) if self.frozen and isinstance(network, PaperNetwork) else network
        )
        runner = self._runner if self.frozen else self._clip_runner
        schedule = Schedule(
            self.recipe.epochs,
            self.recipe.batch_size,
            (self.recipe.learning_rate or _PROBE_RATE) if self._probe else self.recipe.rate,
            self.recipe.seed,
            None if self.frozen else crop_and_flip,
        )

        def validate() -> NDArray:
            logits = [runner.apply(learner, each, np.arange(len(each))) for each in watched if len(each)]
            return np.concatenate([np.zeros((0, class_count), np.float32), *logits])

        history = fit(learner, inputs, targets, rows, schedule, runner, validate, state_path, progress)
        return network.cpu().eval(), history

    def _new(self, class_count: int, taught: Rows) -> nn.Module:
        classifier = nn.Linear(_PROBE_PARTS * TRUNK_WIDTH if self._probe else 1024, class_count)
        with torch.no_grad():
            bound = classifier.in_features**-0.5
            classifier.weight.uniform_(
                -bound, bound, generator=torch.Generator().manual_seed(self.recipe.seed)
            )
            classifier.bias.fill_(NEVER)[taught] = 0
        if self._probe:
            return nn.Sequential(nn.BatchNorm1d(classifier.in_features, affine=False), classifier)
        network = deepcopy(self._start)
        network.classifier = classifier
        return network


def crop_and_flip(clips: NDArray, random: np.random.Generator) -> NDArray:
    """A random crop of each clip, mirrored half of the time, the same for all its frames."""
    corners = random.integers(0, clips.shape[-1] - CROP_SIZE + 1, (len(clips), 2))
    directions = random.choice([1, -1], len(clips))
    return np.stack(
        [
            clip[:, top : top + CROP_SIZE, left : left + CROP_SIZE][..., ::direction]
            for clip, (top, left), direction in zip(clips, corners, directions, strict=True)
        ]
    )


class _BehindTrunk(nn.Module):
    def __init__(self, network: PaperNetwork) -> None:
        super().__init__()
        self.network = network.requires_grad_(False)
        for part in (network.resnet34.fc, network.resnet34.bnfc, network.gru, network.classifier):
            part.requires_grad_(True)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.network.classifier(self.network.summarised(vectors))
