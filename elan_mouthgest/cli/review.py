"""`elan-mouthgest review`"""

import os
import sys
from typing import Any

import click

from elan_mouthgest.cli.options import (
    corpus_options,
    jobs_option,
    model_options,
    output_dir_option,
    settings_from,
    spans_option,
)


@click.command("review")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option("--annotator", metavar="NAME", help="The name on your tier. Default: your login name.")
@spans_option
@corpus_options
@output_dir_option
@model_options
@jobs_option
def command(files: tuple[str, ...], annotator: str | None, **options: Any) -> None:
    """Accept or correct suggestions in a window, one key for each.

    Without a FILE it offers a chooser. Files without suggestions get them first.
    """
    settings = settings_from(options)
    from elan_mouthgest.review.widgets.application import run

    sys.exit(run(files, settings, annotator))


def gui_main() -> None:
    """The same without a terminal, where a message can only be shown in a window."""
    from elan_mouthgest.errors import MouthGestError

    # On Windows such a program has no standard streams, and libraries write to them regardless.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: PTH123, SIM115
    sys.stderr = sys.stderr or sys.stdout
    try:
        command.main(standalone_mode=False, windows_expand_args=False)
    except (MouthGestError, click.ClickException) as error:
        from elan_mouthgest.review.widgets.application import show_error

        show_error(error.format_message() if isinstance(error, click.ClickException) else str(error))
        sys.exit(2)
