"""Example close-ups for a report that was asked to show faces."""

import base64
import io
from dataclasses import dataclass, field

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import OUTCOMES
from elan_mouthgest.results.rows import Transcript
from elan_mouthgest.results.summary import label_of
from elan_mouthgest.settings import Settings

_PER_CLASS = 6
_PER_SIGNER = 2


@dataclass(frozen=True)
class Example:
    jpeg_base64: str
    caption: str
    decided: bool


@dataclass
class Gallery:
    """A few examples of each gesture. Decided ones push out mere suggestions."""

    examples: dict[str, list[Example]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def add(self, transcript: Transcript, settings: Settings) -> None:
        try:
            self._add(transcript, settings)
        except MouthGestError as error:
            self.problems.append(str(error))

    def _add(self, transcript: Transcript, settings: Settings) -> None:
        from matplotlib.image import imsave

        from elan_mouthgest.pipeline import choose_video
        from elan_mouthgest.vision.preview import preview

        video, tried = None, dict.fromkeys(transcript.inventory.gestures, 0)
        for row in sorted(transcript.rows, key=lambda row: (row.decision is None, -(row.score or 0))):
            label, decided = label_of(row, transcript.inventory), row.decision is not None
            if label in OUTCOMES or row.second_opinion or tried.get(label, 0) >= _PER_SIGNER:
                continue
            shown = self.examples.get(label, [])
            if sum(each.decided or not decided for each in shown) >= _PER_CLASS:
                continue
            tried[label] = tried.get(label, 0) + 1
            video = video or choose_video(
                transcript.document, transcript.signer, transcript.signers, settings
            )
            middle_ms = (row.start_ms + row.end_ms) // 2
            seen = preview(video, middle_ms, middle_ms + 1, close_up_size=160, picture_width=0)
            if seen.has_face:
                jpeg = io.BytesIO()
                imsave(jpeg, seen.close_ups[0], format="jpeg")
                caption = (
                    f"{transcript.document.source.stem} {transcript.signer.tag}, {middle_ms / 1000:.1f} s"
                )
                new = Example(base64.b64encode(jpeg.getvalue()).decode(), caption, decided)
                self.examples[label] = sorted([*shown, new], key=lambda each: not each.decided)[:_PER_CLASS]
