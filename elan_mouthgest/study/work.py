"""Results of a long run that are kept on disk until it is finished, so that it can carry on."""

import hashlib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elan_mouthgest.files import identity, replacing
from elan_mouthgest.learning.recipe import Recipe
from elan_mouthgest.study.examples import Example

FORMAT_VERSION = 1
_OURS = re.compile(r"[0-9a-f]{16}-[a-z0-9]+\.(npy|safetensors)")


@dataclass(frozen=True)
class Work:
    """Every file's name starts with `key`, so a run with other data or settings never picks one up."""

    folder: Path
    key: str

    def path(self, name: str) -> Path:
        self.folder.mkdir(exist_ok=True)
        return self.folder / f"{self.key}-{name}"

    def array(self, name: str, compute: Callable[[], NDArray]) -> NDArray:
        path = self.path(f"{name}.npy")
        with suppress(FileNotFoundError, ValueError, EOFError):
            return np.load(path)
        values = compute()
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, values)
        return values

    def remove(self, others_too: bool = False) -> None:
        for path in self.folder.glob("*" if others_too else f"{self.key}-*"):
            if _OURS.fullmatch(path.name):
                path.unlink()
        with suppress(OSError):  # It stays if anything else is in it.
            self.folder.rmdir()


def fingerprint(examples: Sequence[Example], recipe: Recipe, *others: object) -> str:
    """Changes with anything that would change a result, but not when the corpus or a checkpoint is moved."""
    videos = {
        video: (identity(video.path), video.offset_ms, video.face) for video in {e.video for e in examples}
    }
    data = [
        (videos[each.video], each.span, each.label, each.person, each.sign, each.is_marked)
        for each in examples
    ]
    choices = recipe.model_dump() | (
        {"start": identity(recipe.start)} if isinstance(recipe.start, Path) else {}
    )
    return hashlib.sha256(repr((FORMAT_VERSION, data, choices, others)).encode()).hexdigest()[:16]
