"""The network of Brumm & Grigat 2020: the visual stream of Petridis et al. 2018.

Modules carry the names of the LRW checkpoint's tensors, so that it loads without a table of renamings.
"""

import numpy as np
import torch
from torch import Tensor, nn

from elan_mouthgest.vision.clips import Clips

CROP_SIZE = 88
LRW_MEAN, LRW_DEVIATION = 0.413621, 0.1700239
TRUNK_WIDTH = 512
"""The numbers per frame that the convolutions leave."""
_CLIPS_AT_ONCE = 4


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
            )

    def forward(self, maps: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return (change + self.downsample(maps)).relu_()


def _stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(_Block(inputs, outputs), *(_Block(outputs, outputs) for _ in range(blocks - 1)))


class _ResNet34(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer1 = _stage(64, 64, 3)
        self.layer2 = _stage(64, 128, 4)
        self.layer3 = _stage(128, 256, 6)
        self.layer4 = _stage(256, TRUNK_WIDTH, 3)
        self.fc = nn.Linear(TRUNK_WIDTH, 256)
        self.bnfc = nn.BatchNorm1d(256)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.layer4(self.layer3(self.layer2(self.layer1(maps))))
        # Only the top-left 2×2 of the 3×3 map is read. The LRW weights were trained that way.
        return nn.functional.avg_pool2d(maps, 2).flatten(1)


class PaperNetwork(nn.Module):
    """A 3D convolution and a ResNet-34, which are the trunk, then two bidirectional GRU layers."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(LRW_MEAN))
        self.register_buffer("deviation", torch.tensor(LRW_DEVIATION))
        self.frontend3D = nn.Sequential(
            nn.Conv3d(1, 64, (5, 7, 7), (1, 2, 2), (2, 3, 3), bias=False), nn.BatchNorm3d(64), nn.ReLU(True)
        )
        self.resnet34 = _ResNet34()
        self.resnet34.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.gru = nn.ModuleDict({"gru": nn.GRU(256, 512, 2, batch_first=True, bidirectional=True)})
        self.classifier = nn.Linear(2 * 512, class_count)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.classifier(self.summarised(self.trunk(pictures)))

    def trunk(self, pictures: Tensor) -> Tensor:
        """From grey bytes (clips, steps, size, size) to a vector per step. Larger pictures lose their rim."""
        rim = (pictures.shape[-1] - CROP_SIZE) // 2
        cropped = pictures[:, None, :, rim : rim + CROP_SIZE, rim : rim + CROP_SIZE]
        maps = self.frontend3D((cropped / 255 - self.mean) / self.deviation)
        frames = maps.transpose(1, 2).flatten(0, 1).contiguous(memory_format=torch.channels_last)
        return self.resnet34(nn.functional.max_pool2d(frames, 3, 2, 1)).unflatten(0, pictures.shape[:2])

    def summarised(self, vectors: Tensor) -> Tensor:
        """The mean of the GRU's outputs. Classifying it equals averaging every frame's logits."""
        narrowed = self.resnet34.bnfc(self.resnet34.fc(vectors.flatten(0, 1)))
        outputs, _ = self.gru["gru"](narrowed.unflatten(0, vectors.shape[:2]))
        return outputs.mean(dim=1)

    def rest(self, frames: np.ndarray) -> Tensor:
        """The paper makes no use of the signer's resting face."""
        return torch.zeros(0)

    def features(self, clips: Clips, rest: Tensor) -> Tensor:
        frames = torch.from_numpy(clips.frames["picture"][..., 0].copy()).to(self.mean.device)
        groups = torch.from_numpy(clips.index).to(frames.device).split(_CLIPS_AT_ONCE)
        return torch.cat([self.summarised(self.trunk(frames[index])) for index in groups])
