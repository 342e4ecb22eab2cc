"""The choices in training the paper's network. The defaults are those that the paper ends with."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from elan_mouthgest.clipspec import ClipSpec, Region, Sampling
from elan_mouthgest.text import fold
from elan_mouthgest.yamlfile import Record

SCRATCH, IMAGENET = "scratch", "imagenet"
FRAME_MS = 20
"""The paper counts frames at 50 a second. Slower video repeats frames."""
CLIP_SIZE = 96


def _keyword(value: Any) -> Any:
    return fold(value).replace(" ", "_").replace("-", "_") if isinstance(value, str) else value


def _start(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return fold(value) if fold(value) in (SCRATCH, IMAGENET) else Path(value).expanduser()


AsKeyword = BeforeValidator(_keyword)


class Recipe(Record):
    """`start` may be the path of an LRW checkpoint. Mixed precision is the default on NVIDIA GPUs only."""

    start: Annotated[Literal["scratch", "imagenet"] | Path, BeforeValidator(_start)] = "scratch"
    freeze_trunk: bool = False
    region: Annotated[Region, AsKeyword] = "lower_face"
    sampling: Annotated[Sampling, AsKeyword] = "continuous"
    frames: int = Field(default=29, ge=3, le=250)
    epochs: int = Field(default=30, ge=1, le=1000)
    batch_size: int = Field(default=32, ge=4, le=4096)
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    mixed_precision: bool | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)

    @property
    def clip(self) -> ClipSpec:
        return ClipSpec(
            region=self.region,
            sampling=self.sampling,
            frames=self.frames,
            window_ms=self.frames * FRAME_MS,
            size=CLIP_SIZE,
            colour=False,
        )

    @property
    def rate(self) -> float:
        """The paper's lower rate suits weights that already read lips, and its higher one the others."""
        return self.learning_rate or (3e-5 if isinstance(self.start, Path) else 3e-4)
