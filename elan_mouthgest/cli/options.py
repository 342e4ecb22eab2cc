"""Arguments, options and the progress bar that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from elan_mouthgest.records import Progress, SpanMode

if TYPE_CHECKING:
    from elan_mouthgest.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _by_signer(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """`A=left` is for signer A; a value with no such prefix, or a file of that very name, is for anyone."""
    chosen: dict[str, str] = {}
    for value in values:
        signer, _, rest = value.partition("=")
        if not rest or set(signer) & set("/\\") or Path(value).is_file():
            signer, rest = "", value
        if chosen.setdefault(signer.strip(), rest.strip()) != rest.strip():
            raise click.BadParameter("it is given twice for one signer. Name each, as in A=... and B=...")
    return chosen


files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")
spans_option = click.option(
    "--spans",
    type=click.Choice(get_args(SpanMode), case_sensitive=False),
    help="mouth: spans marked as gestures. hand: the glosses. scan: search the whole video. "
    "auto (default): marks and glosses, or a scan if there are neither.",
)
corpus_options = _together(
    click.option("--gloss-tier", multiple=True, metavar="NAME", help="A tier with glosses. Repeatable."),
    click.option("--mouth-tier", multiple=True, metavar="NAME", help="A tier with mouth marks. Repeatable."),
    click.option(
        "--video", multiple=True, metavar="[SIGNER=]PATH", callback=_by_signer, help="A signer's video."
    ),
    click.option(
        "--face",
        multiple=True,
        metavar="[SIGNER=]left|right",
        callback=_by_signer,
        help="Which of two people in the picture is the signer.",
    ),
    click.option("--media-dir", multiple=True, type=PATH, metavar="DIR", help="A folder with the videos."),
    click.option("--config", type=PATH, metavar="FILE.yaml", help="A settings file. Options override it."),
)
model_options = _together(
    click.option("--model", type=PATH, metavar="FILE", help="A model made by the train command."),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="The least probability at which an unmarked span gets a suggestion. Default: the model's own.",
    ),
    click.option(
        "--device",
        type=click.Choice(["auto", "cpu", "cuda", "mps"], case_sensitive=False),
        help="Where the model runs.",
    ),
)
jobs_option = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use. Default: all.")
output_dir_option = click.option(
    "--output-dir", type=PATH, metavar="DIR", help="Write copies there and leave the files themselves alone."
)


def settings_from(options: dict[str, Any]) -> Settings:
    """The settings that a command's options give. Options that are no settings are passed over."""
    from elan_mouthgest.settings import Settings, load_settings

    given = {key: value for key, value in options.items() if key in Settings.model_fields}
    return load_settings(options.get("config"), **given)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar with the time remaining on standard error, if that is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=2,
        speed_estimate_period=600,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=1)
        yield lambda share: bar.update(task, completed=share)
