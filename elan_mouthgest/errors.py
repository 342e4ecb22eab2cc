"""Errors whose message is meant for the user: it names the file, what was found and what to do."""

from collections.abc import Sequence

from elan_mouthgest.records import Video


class MouthGestError(Exception):
    """A problem that the user can put right. It is shown without a traceback."""


class UsageError(MouthGestError):
    """Options or settings that cannot work for any file."""


class ChoiceError(MouthGestError):
    """A signer's video or face is missing or ambiguous. `choices` holds the candidates, if any."""

    def __init__(self, message: str, choices: Sequence[Video] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)
