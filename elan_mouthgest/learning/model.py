"""A network with its card: one safetensors file, of which nothing is unpickled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.files import replacing
from elan_mouthgest.learning.card import METADATA_KEY, ModelCard, model_id, read_card
from elan_mouthgest.learning.compact import CompactNetwork
from elan_mouthgest.learning.paper import PaperNetwork
from elan_mouthgest.locations import DEFAULT_MODEL
from elan_mouthgest.records import Progress, Span, no_progress
from elan_mouthgest.vision.footage import Footage

Network = CompactNetwork | PaperNetwork


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    network: Network

    def features(
        self, footage: Footage, spans: Sequence[Span], progress: Progress = no_progress
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """In batches: the positions in `spans` that have a clip, and what the classifier reads of each.

        Call `footage.track(spans)` first, or the video is decoded in pieces.
        """
        done = 0
        with torch.inference_mode():
            rest = self.network.rest(footage.rest_frames())
        for clips in footage.clips(spans):
            try:
                with torch.inference_mode():
                    features = self.network.features(clips, rest).float().cpu().numpy()
            except torch.OutOfMemoryError as error:
                raise MouthGestError(
                    "The GPU ran out of memory. Use --device cpu, or fewer --jobs."
                ) from error
            done += len(clips.positions)
            progress(done / len(spans))
            yield clips.positions, features

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """A row for each row of features, in the order of `card.labels`."""
        classifier = self.network.classifier
        with torch.inference_mode():
            logits = classifier(torch.from_numpy(features).to(classifier.weight))
            return logits.softmax(dim=1).cpu().numpy()


def load_model(path: Path | None = None, device: str = "auto") -> Model:
    """The model in the file, or the default one. It is shared between callers: copy it to change it."""
    return _load(path or DEFAULT_MODEL, model_id(path), choose_device(device))


def save_model(model: Model, path: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in model.network.state_dict().items()}
    try:
        with replacing(path) as temporary:
            temporary.write_bytes(save(tensors, {METADATA_KEY: model.card.model_dump_json()}))
    except OSError as error:
        raise MouthGestError(f"{path} cannot be written: {error.strerror}.") from error


def choose_device(name: str) -> torch.device:
    """`auto` takes an NVIDIA GPU if there is one. Apple's is used only when asked for."""
    available = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        name = "cuda" if available["cuda"] else "cpu"
    if not available.get(name):
        raise UsageError(f'The device "{name}" is not available on this computer. Use --device cpu.')
    return torch.device(name)


def use_threads(count: int) -> None:
    """Workers share the cores between them, so each tells torch how many are its own."""
    torch.set_num_threads(count)


@lru_cache(maxsize=2)
def _load(path: Path, _model_id: str, device: torch.device) -> Model:
    card = read_card(path)
    network: Network = (CompactNetwork if card.network == "compact" else PaperNetwork)(len(card.labels))
    try:
        tensors = load_file(path)
        network.load_state_dict(tensors)
    except (SafetensorError, RuntimeError) as error:
        raise UsageError(f"The model {path} is damaged: its weights do not fit its network.") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise UsageError(f"The model {path} is damaged: some of its weights are not numbers.")
    return Model(card, network.to(device).eval())
