"""`elan-mouthgest report`."""

from pathlib import Path
from typing import Any

import click

from elan_mouthgest.cli import options
from elan_mouthgest.cli.export import finish


@click.command("report")
@options.files_argument
@click.option("--output", required=True, type=options.PATH, metavar="PAGE.html", help="The page to write.")
@click.option("--faces", is_flag=True, help="Add example close-ups. The page then shows the signers.")
@options.corpus_options
def command(files: tuple[str, ...], output: Path, faces: bool, **given: Any) -> None:
    """Sum up classes, glosses and review progress on one web page."""
    from elan_mouthgest.results import report

    with options.progress_bar("Reading") as progress:
        outcome = report(files, output, options.settings_from(given), faces, progress)
    finish(outcome, output)
