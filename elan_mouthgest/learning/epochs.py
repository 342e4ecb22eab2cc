"""Training a network epoch by epoch, on any device, so that an interrupted run can carry on."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.files import replacing
from elan_mouthgest.learning.folds import Rows, balanced
from elan_mouthgest.records import Progress, no_progress

SAVE_EVERY_S = 60.0
"""The state is up to 350 MB, so it is not written after every short epoch."""
Augment = Callable[[NDArray, np.random.Generator], NDArray]
N = TypeVar("N", bound=nn.Module)
_NO_MEMORY = (
    "The GPU has too little free memory, even for one clip at a time. Close other programs that use it, "
    "or freeze the trunk (--freeze-trunk), or use the processor (--device cpu)."
)


@dataclass
class Runner:
    """Where and how batches are computed. `chunk` shrinks until it fits into the device's memory."""

    device: torch.device
    mixed_precision: bool
    chunk: int

    def autocast(self) -> torch.autocast:
        """Half precision: float16 on a GPU, bfloat16 on a CPU."""
        return torch.autocast(self.device.type, enabled=self.mixed_precision)

    def place(self, network: N) -> N:
        try:
            return network.to(self.device)
        except torch.OutOfMemoryError as error:
            raise MouthGestError(_NO_MEMORY) from error

    def tensor(self, values: NDArray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values)).to(self.device)

    def shrink_after(self, error: RuntimeError) -> None:
        """Halve the chunk if the GPU ran out of memory. Apple's GPUs say so with a plain RuntimeError."""
        if "out of memory" not in str(error):
            raise error
        if self.chunk == 1:
            raise MouthGestError(_NO_MEMORY) from error
        self.chunk //= 2

    def apply(
        self,
        function: Callable[[Tensor], Tensor],
        inputs: NDArray,
        rows: Rows,
        progress: Progress = no_progress,
    ) -> NDArray:
        """`function` of the given rows of `inputs`, without gradients."""
        results: list[NDArray] = []
        while len(results) < len(rows):
            try:
                with torch.no_grad(), self.autocast():
                    chunk = self.tensor(inputs[rows[len(results) : len(results) + self.chunk]])
                    results.extend(function(chunk).float().cpu().numpy())
            except RuntimeError as error:
                self.shrink_after(error)
            progress(len(results) / len(rows))
        return np.stack(results)


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0
    augment: Augment | None = None


def fit(
    network: nn.Module,
    inputs: NDArray,
    targets: Rows,
    rows: Rows,
    schedule: Schedule,
    runner: Runner,
    validate: Callable[[], NDArray] = lambda: np.zeros(0),
    state_path: Path | None = None,
    progress: Progress = no_progress,
) -> NDArray:
    """Train on `rows` with Adam and a falling rate, and return what `validate` gave after each epoch.

    An epoch's random choices depend only on the seed and its number, so a run that carries on from
    `state_path` ends where an uninterrupted one would.
    """
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(parameters, schedule.learning_rate, fused=True)
    scaler = torch.amp.GradScaler(
        runner.device.type, enabled=runner.mixed_precision and runner.device.type != "cpu"
    )
    history = _restore(state_path, network, optimiser) if state_path and state_path.exists() else []
    saved_at = time.monotonic()
    for epoch in range(len(history), schedule.epochs):
        random = np.random.default_rng([schedule.seed, epoch])
        drawn = rows[balanced(targets[rows], random)]
        batches = np.array_split(drawn, math.ceil(len(drawn) / schedule.batch_size))
        network.train()
        for step, batch in enumerate(batches):
            done = (epoch + step / len(batches)) / schedule.epochs
            progress(done)
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * (1 + math.cos(math.pi * done)) / 2
            _settle_statistics(network, epoch * len(batches) + step)
            examples = schedule.augment(inputs[batch], random) if schedule.augment else inputs[batch]
            _learn_batch(network, examples, targets[batch], optimiser, scaler, runner)
        if not all(parameter.sum().isfinite() for parameter in parameters):
            raise MouthGestError(f"Training diverged in epoch {epoch + 1}. Try a lower learning rate.")
        network.eval()
        history.append(validate())
        if state_path and time.monotonic() - saved_at >= SAVE_EVERY_S:
            _store(state_path, network, optimiser, history)
            saved_at = time.monotonic()
    network.eval()
    return np.stack(history)


def _settle_statistics(network: nn.Module, step: int) -> None:
    """Otherwise a short training would leave the trunk's running statistics near their first values."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d | nn.BatchNorm3d):
            module.momentum = max(0.1, 3 / (step + 3))


def _learn_batch(
    network: nn.Module,
    examples: NDArray,
    targets: Rows,
    optimiser: torch.optim.Optimizer,
    scaler: torch.amp.GradScaler,
    runner: Runner,
) -> None:
    """One step. Its gradient is summed over chunks, so a small GPU keeps the batch size."""
    while True:
        optimiser.zero_grad()
        try:
            for first in range(0, len(examples), runner.chunk):
                chunk = slice(first, first + runner.chunk)
                with runner.autocast():
                    logits = network(runner.tensor(examples[chunk]))
                    loss = nn.functional.cross_entropy(logits, runner.tensor(targets[chunk]), reduction="sum")
                scaler.scale(loss / len(examples)).backward()
            break
        except RuntimeError as error:
            runner.shrink_after(error)
    try:
        scaler.step(optimiser)  # The first step makes Adam's moments, which no smaller chunk would shrink.
    except torch.OutOfMemoryError as error:
        raise MouthGestError(_NO_MEMORY) from error
    scaler.update()


def _store(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, history: list[NDArray]) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
    tensors["run/history"] = torch.from_numpy(np.stack(history))
    with replacing(path) as temporary:
        safetensors.torch.save_file(
            {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, temporary
        )


def _restore(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> list[NDArray]:
    parts: dict[str, dict[str, Tensor]] = {}
    try:
        # Read as bytes: Windows cannot replace a file that is still mapped into memory.
        for key, tensor in safetensors.torch.load(path.read_bytes()).items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor
        network.load_state_dict(parts.pop("network"))
        history = list(parts.pop("run")["history"].numpy())
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise MouthGestError(f"{path} is damaged. Delete it to train that part again.") from error
    moments = {int(index): tensors for index, tensors in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    # Fused Adam walks through memory, so the moments must be laid out like their parameters.
    for parameter, state in optimiser.state.items():
        for name in ("exp_avg", "exp_avg_sq"):
            state[name] = torch.empty_like(parameter).copy_(state[name])
    return history
