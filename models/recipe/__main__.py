"""Rebuilds the default model: in the `models` folder, run `python -m recipe DATA`."""

from pathlib import Path

import click
import torch

from elan_mouthgest.learning.model import save_model
from elan_mouthgest.locations import DEFAULT_MODEL, RESOURCES
from recipe import showcase
from recipe.build import build
from recipe.material import Workshop, gather
from recipe.people import portrait_skins
from recipe.rig import Rig

_PROJECT = Path(__file__).parents[2]
_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=0, show_default=True)
@click.option("--output", type=_PATH, default=DEFAULT_MODEL)
@click.option("--work", type=_PATH, default=_PROJECT / "build" / "recipe", help="Keeps finished steps.")
@click.option("--pictures", is_flag=True, help="Render the class pictures and the example instead.")
def main(data: Path, seed: int, output: Path, work: Path, pictures: bool) -> None:
    """DATA holds `faces/` and `corpus/train/`, as the model card describes."""
    if pictures:
        rig = Rig(data / "faces" / "rig")
        skins = portrait_skins(rig, data / "faces" / "portraits")
        showcase.write_pictures(rig, skins, RESOURCES / "pictures")
        showcase.write_example(rig, skins, _PROJECT / "examples")
        return
    torch.set_num_threads(1)  # More would make the result depend on the machine.
    workshop = Workshop(work, seed)
    save_model(build(gather(data, workshop), workshop), output)


if __name__ == "__main__":
    main()
