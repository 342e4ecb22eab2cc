"""All the training material. Each part has a seed of its own, and is kept so that a build can be resumed."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from recipe import real, renders
from recipe.people import portrait_skins
from recipe.real import Recording
from recipe.renders import Samples
from recipe.rig import Rig

T = TypeVar("T")

_PEOPLE_PER_PART, _PARTS = 500, 6
_CLIPS = 1000


@dataclass(frozen=True, eq=False)
class Material:
    stills: Samples
    clips: Samples
    portraits: Samples
    signing: list[Recording]
    speaking: list[Recording]


@dataclass(frozen=True)
class Workshop:
    folder: Path
    seed: int

    def kept(self, name: str, make: Callable[[np.random.Generator], T]) -> T:
        """Only files that this build wrote itself are ever unpickled."""
        path = self.folder / f"{name}-{self.seed}.pickle"
        if not path.exists():
            print(f"Making {name}", flush=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(make(np.random.default_rng([self.seed, *name.encode()]))))
        made: T = pickle.loads(path.read_bytes())
        return made


def gather(data: Path, workshop: Workshop) -> Material:
    faces, signers = data / "faces", data / "corpus" / "train"
    rig = Rig(faces / "rig")
    skins = workshop.kept(
        "skins",
        lambda _: np.concatenate(
            [portrait_skins(rig, faces / "portraits"), real.video_skins(rig, signers, faces / "speech")]
        ),
    )
    parts = [
        workshop.kept(f"stills{part}", lambda rng: renders.stills(rig, skins, _PEOPLE_PER_PART, rng))
        for part in range(_PARTS)
    ]
    return Material(
        stills=renders.joined(parts),
        clips=workshop.kept("clips", lambda rng: renders.clips(rig, skins, _CLIPS, rng)),
        portraits=workshop.kept("portraits", lambda rng: real.portraits(faces / "portraits", rng)),
        signing=workshop.kept("signing", lambda rng: real.signing(signers, rng)),
        speaking=workshop.kept("speaking", lambda rng: real.speaking(faces / "speech", rng)),
    )
