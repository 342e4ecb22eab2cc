"""Weights for the paper's network to start from."""

import pickle
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.learning.paper import PaperNetwork
from elan_mouthgest.learning.recipe import IMAGENET, SCRATCH

IMAGENET_REPOSITORY = "timm/resnet34.a1_in1k"
_TRUNK = ("frontend3D.", "resnet34.layer")
_ALL_BUT_CLASSIFIER = ("frontend3D.", "resnet34.", "gru.")


def starting_network(class_count: int, start: str | Path, seed: int = 0) -> PaperNetwork:
    """A new network from scratch, with ImageNet's convolutions, or from the checkpoint file `start`."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = PaperNetwork(class_count)
    if start == IMAGENET:
        _adopt(network, _TRUNK, from_resnet(_download_imagenet()), IMAGENET_REPOSITORY)
    elif start != SCRATCH:
        _adopt(network, _ALL_BUT_CLASSIFIER, _read_checkpoint(Path(start)), str(start))
    return network


def from_resnet(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A picture ResNet-34's tensors under this network's names.

    Its first filters, summed over the colours, become the middle frame of the 3D filters. Until training
    changes them, a grey frame gives the features that it would give there.
    """
    renamed = {
        name.replace("bn1", "frontend3D.1") if name.startswith("bn1.") else f"resnet34.{name}": tensor
        for name, tensor in tensors.items()
    }
    grey = tensors["conv1.weight"].sum(dim=1, keepdim=True).unsqueeze(2)
    return renamed | {"frontend3D.0.weight": nn.functional.pad(grey, (0, 0, 0, 0, 2, 2))}


def _download_imagenet() -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(IMAGENET_REPOSITORY, "model.safetensors")
    except Exception as error:  # The client's errors have no common base: they depend on its HTTP library.
        raise MouthGestError(
            f"The ImageNet weights ({IMAGENET_REPOSITORY}, 87 MB) could not be fetched from huggingface.co: "
            f"{type(error).__name__}. Connect to the internet once, or start from {SCRATCH} or a checkpoint."
        ) from error
    return safetensors.torch.load_file(path)


def _read_checkpoint(path: Path) -> dict[str, Tensor]:
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise MouthGestError(f"The checkpoint {path} cannot be read: {error.strerror}.") from error
    except pickle.UnpicklingError as error:
        raise MouthGestError(
            f"{path} holds something other than tensors, and opening it could run code. "
            "Ask its author for the bare state dict."
        ) from error
    except Exception as error:  # A damaged file fails in whichever way the bytes lead the reader.
        raise MouthGestError(f"{path} is not a PyTorch checkpoint, or it is damaged.") from error
    if isinstance(content, Mapping):
        content = content.get("state_dict", content.get("model_state_dict", content))
    if not isinstance(content, Mapping):
        raise MouthGestError(f"{path} does not hold a state dict, that is, tensors by name.")
    # Training on several GPUs leaves "module." before every name.
    return {
        str(name).removeprefix("module."): value
        for name, value in content.items()
        if isinstance(value, Tensor)
    }


def _adopt(network: PaperNetwork, parts: tuple[str, ...], tensors: Mapping[str, Tensor], source: str) -> None:
    wanted = {
        name: tensor
        for name, tensor in network.state_dict().items()
        if name.startswith(parts) and not name.endswith("num_batches_tracked")
    }
    if missing := [name for name in wanted if name not in tensors]:
        raise MouthGestError(
            f"{source} lacks {len(missing)} of the network's {len(wanted)} tensors, such as {missing[0]}. "
            "It must be the video-only LRW model of Petridis et al. 2018."
        )
    for name, tensor in wanted.items():
        if tensors[name].shape != tensor.shape:
            raise MouthGestError(
                f"In {source}, {name} has the shape {tuple(tensors[name].shape)}, not {tuple(tensor.shape)}."
            )
        if not tensors[name].isfinite().all():
            raise MouthGestError(
                f"In {source}, {name} holds values that are not numbers. The file is damaged."
            )
        tensor.copy_(tensors[name])
