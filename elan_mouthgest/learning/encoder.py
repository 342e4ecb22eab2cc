"""What the default network sees in one frame.

Any one small network is thrown by some signers' looks. So five look at the mouth in different ways, each
trained alone, and their votes are averaged.
"""

from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elan_mouthgest.vision.clips import APPEARANCE_SIZE
from elan_mouthgest.vision.face import SHAPE_POINTS

SHAPE_COUNT = 14
"""The mouth shapes told apart in one frame: ten gestures, rest, speech, smile and hidden."""
REST_SHAPE = 10
MEMBER_SIZE = 64
_MESH_SIZE = APPEARANCE_SIZE + 3 * len(SHAPE_POINTS)
_POINT_EMPHASIS = 2.5
_FRAMES_AT_ONCE = 64


class PixelReader(nn.Module):
    """Reads the `whole` 48-pixel picture, only its middle with the `lips`, or its grey `edges`."""

    def __init__(self, view: Literal["whole", "lips", "edges"]) -> None:
        super().__init__()
        self.view = view
        last_stride, cells = (1, 4) if view == "lips" else (2, 3)
        self.layers = nn.Sequential(
            *_convolution(1 if view == "edges" else 3, 16, 2),
            *_convolution(16, 32, 2),
            *_convolution(32, 48),
            *_convolution(48, 64, 2),
            *_convolution(64, 64),
            *_convolution(64, 96, last_stride),
            nn.Flatten(),
            nn.Dropout(0.2),
            *_dense(96 * cells * cells, MEMBER_SIZE),
            nn.ReLU(),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pictures: Tensor) -> Tensor:
        if self.view == "lips":
            pictures = pictures[:, :, 8:-8, 8:-8]
        if self.view == "edges":
            grey = pictures.mean(dim=1, keepdim=True)
            blurred = functional.interpolate(functional.avg_pool2d(grey, 6), scale_factor=6, mode="bilinear")
            pictures = 0.5 * grey / (blurred + 0.05)
        # Tint and contrast say more about skin and light than about shape.
        centred = pictures - pictures.mean(dim=(2, 3), keepdim=True)
        standard = centred / (centred.square().mean(dim=(1, 2, 3), keepdim=True).sqrt() + 0.02)
        return self.layers(standard.contiguous(memory_format=torch.channels_last))


class MeshReader(nn.Module):
    """Reads the face mesh's points, and its own features of the mouth."""

    emphasis: Tensor

    def __init__(self, is_linear: bool) -> None:
        super().__init__()
        is_point = torch.arange(_MESH_SIZE) >= APPEARANCE_SIZE
        self.register_buffer("emphasis", torch.where(is_point, _POINT_EMPHASIS, 1.0), persistent=False)
        self.standard = nn.BatchNorm1d(_MESH_SIZE, affine=False)
        layers = (
            _dense(_MESH_SIZE, MEMBER_SIZE)
            if is_linear
            else [*_dense(_MESH_SIZE, 256), nn.ReLU(), nn.Dropout(0.2), *_dense(256, MEMBER_SIZE), nn.ReLU()]
        )
        self.layers = nn.Sequential(nn.Dropout(0.3), *layers)

    def forward(self, mesh: Tensor) -> Tensor:
        return self.layers(self.standard(mesh) * self.emphasis)


class FrameEncoder(nn.Module):
    """`shapes` turns the members' joined vectors into the mean of their votes."""

    def __init__(self) -> None:
        super().__init__()
        readers = [PixelReader("whole"), PixelReader("lips"), PixelReader("edges")]
        self.members = nn.ModuleList([*readers, MeshReader(is_linear=False), MeshReader(is_linear=True)])
        self.shapes = nn.Linear(MEMBER_SIZE * len(self.members), SHAPE_COUNT, bias=False)

    def forward(self, pictures: Tensor, mesh: Tensor) -> Tensor:
        parts = [member(pictures if isinstance(member, PixelReader) else mesh) for member in self.members]
        return torch.cat(parts, dim=1)

    def encode(self, frames: np.ndarray) -> Tensor:
        """One vector for each row of tracked frames."""
        device = self.shapes.weight.device
        parts = (frames[start : start + _FRAMES_AT_ONCE] for start in range(0, len(frames), _FRAMES_AT_ONCE))
        return torch.cat([self(pictures_of(part).to(device), mesh_of(part).to(device)) for part in parts])


def pictures_of(frames: np.ndarray) -> Tensor:
    """As (frames, 3, size, size), from 0 to 1."""
    return torch.from_numpy(frames["picture"].copy()).permute(0, 3, 1, 2) / 255


def mesh_of(frames: np.ndarray) -> Tensor:
    points = 10 * frames["shape"].reshape(len(frames), -1)
    return torch.from_numpy(np.concatenate([frames["appearance"], points], axis=1)).float()


def _convolution(inputs: int, outputs: int, stride: int = 1) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def _dense(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs)]
