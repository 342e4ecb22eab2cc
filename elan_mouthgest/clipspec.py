"""Which frames of a span a model sees, and which part of them. Every model file states this."""

from typing import Literal

from pydantic import Field

from elan_mouthgest.records import Span
from elan_mouthgest.yamlfile import Record

Region = Literal["mouth", "lower_face", "whole_face"]
Sampling = Literal["continuous", "stretched"]


class ClipSpec(Record):
    """`continuous` takes `window_ms` around the span's midpoint; `stretched` spreads the frames over it."""

    region: Region
    sampling: Sampling
    frames: int = Field(ge=1, le=250)
    window_ms: int = Field(ge=10, le=10_000)
    size: int = Field(ge=16, le=256)
    colour: bool

    @property
    def step_ms(self) -> int:
        return max(1, round(self.window_ms / self.frames))

    def times_ms(self, span: Span, offset_ms: int = 0) -> list[int]:
        """The clip's times in the video. They lie on one grid, so that neighbouring clips share frames."""
        step, start, length = self.step_ms, span.start_ms + offset_ms, span.end_ms - span.start_ms
        if self.sampling == "stretched":
            return [
                int((start + (k + 0.5) * length / self.frames) / step + 0.5) * step
                for k in range(self.frames)
            ]
        first = int((start + length / 2) // (step / 2) - self.frames + 2) // 2
        return [(first + k) * step for k in range(self.frames)]
