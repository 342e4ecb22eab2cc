"""An experiment's YAML file, and the cells that it stands for."""

import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from elan_mouthgest.errors import UsageError
from elan_mouthgest.learning.card import read_card
from elan_mouthgest.learning.recipe import FRAME_MS, AsKeyword, Recipe
from elan_mouthgest.settings import Settings, load_settings
from elan_mouthgest.yamlfile import Record, read_yaml, validated

MAX_CELLS = 500
Choices = dict[Annotated[str, AsKeyword], str | list[str]]


class Cell(Recipe):
    """One cross-validation. `probe` is the paper's trunk, frozen, under a linear classifier."""

    network: Annotated[Literal["paper", "probe", "compact"], AsKeyword] = "paper"
    hand_cut: bool = False


class Grid(Record):
    """A comparison is a set of choices on top of `common`. A list among them is what it varies."""

    files: Annotated[
        tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
    ] = ()
    config: Path | None = None
    output: Path | None = None
    label_tier: str | None = None
    annotator: str | None = None
    inventory: Path | None = None
    min_count: int | None = Field(default=None, ge=1)
    outcomes: bool = False
    folds: int = Field(default=10, ge=2, le=100)
    participants_apart: bool = True
    hand_shift_ms: int | None = Field(default=None, ge=1, le=10_000)
    common: Choices = Field(default_factory=dict)
    comparisons: dict[str, Choices] = Field(min_length=1)


@dataclass(frozen=True)
class Comparison:
    """`cells` is keyed by the values, as the user wrote them, of the choices in `varied`."""

    name: str
    varied: tuple[str, ...]
    cells: dict[tuple[str, ...], Cell]


def read_grid(path: Path, device: str | None = None) -> tuple[Grid, Settings, list[Comparison]]:
    """Paths count from the file's folder. Every cell is checked here, before the first is run."""
    grid = read_yaml(path, Grid)
    folder = path.absolute().parent
    paths = {key: folder / value.expanduser() for key, value in grid if isinstance(value, Path)}
    files = tuple(str(folder / Path(name).expanduser()) for name in grid.files)
    # A comparison's own keys come first, since its first list is the horizontal axis of its plot.
    choices = {name: own | grid.common | own for name, own in grid.comparisons.items()}
    sizes = (math.prod(len(v) for v in each.values() if isinstance(v, list)) for each in choices.values())
    if sum(sizes) > MAX_CELLS:
        raise UsageError(f"{path} has more than {MAX_CELLS} cells. Vary fewer choices in one comparison.")
    settings = load_settings(paths.get("config"), device=device)
    comparisons = [_comparison(name, each, path, settings) for name, each in choices.items()]
    return grid.model_copy(update=paths | {"files": files}), settings, comparisons


def _comparison(name: str, choices: dict[str, Any], path: Path, settings: Settings) -> Comparison:
    source = f'{path}, comparison "{name}"'
    varied = {key: values for key, values in choices.items() if isinstance(values, list)}
    if empty := [key for key, values in varied.items() if not values]:
        raise UsageError(f'{source}: the list for "{empty[0]}" is empty.')
    cells = {}
    for values in product(*varied.values()):
        cell = validated(Cell, choices | dict(zip(varied, values, strict=True)), source)
        fields = cell.model_dump()
        if isinstance(cell.start, Path):
            fields["start"] = path.absolute().parent / cell.start
        if cell.network == "compact":
            # Its defaults are its model's own, and the paper's recipe does not apply to it.
            clip = read_card(settings.model).clip
            fields = {"region": clip.region, "sampling": clip.sampling, "frames": clip.window_ms // FRAME_MS}
            fields |= cell.model_dump(include={*fields, "network", "hand_cut"}, exclude_unset=True)
        cells[values] = Cell(**fields)
    return Comparison(name, tuple(varied), cells)
