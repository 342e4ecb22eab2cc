"""`elan-mouthgest export`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from elan_mouthgest.cli import options
from elan_mouthgest.text import counted

if TYPE_CHECKING:
    from elan_mouthgest.results import Outcome


@click.command("export")
@options.files_argument
@click.option("--output", required=True, type=options.PATH, metavar="TABLE.csv", help="The table to write.")
@click.option(
    "--semicolons", is_flag=True, help="Semicolons and decimal commas, for Excel in most of Europe."
)
@options.corpus_options
def command(files: tuple[str, ...], output: Path, semicolons: bool, **given: Any) -> None:
    """Write suggestions and decisions as one CSV table."""
    from elan_mouthgest.results import export

    with options.progress_bar("Reading") as progress:
        outcome = export(files, output, options.settings_from(given), semicolons, progress)
    finish(outcome, output)


def finish(outcome: Outcome, output: Path) -> None:
    for error in outcome.errors:
        click.echo(f"Error: {error}", err=True)
    files = counted(outcome.files, "file")
    click.echo(f"Wrote {output} from {files}. Suggestions and decisions: {outcome.rows:,}.")
    sys.exit(1 if outcome.errors else 0)
