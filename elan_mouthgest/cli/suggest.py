"""`elan-mouthgest suggest`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from elan_mouthgest.cli import options
from elan_mouthgest.text import aligned

if TYPE_CHECKING:
    from elan_mouthgest.filejob import FileReport


@click.command("suggest")
@options.files_argument
@options.spans_option
@options.corpus_options
@options.output_dir_option
@options.model_options
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, over a shared file system.")
def command(files: tuple[str, ...], **given: Any) -> None:
    """Add a tier of suggested mouth gestures to each file.

    A FILE is an .eaf file, a folder, a pattern such as corpus/*.eaf, or a video. Backups are kept, and
    nothing that a person wrote is changed.
    """
    from elan_mouthgest import batch

    settings = options.settings_from(given)
    reports: list[FileReport] = []
    try:
        with options.progress_bar("Suggesting") as progress:
            reports = batch.suggest(files, settings, progress, reports.append)
    finally:  # An interrupted run also shows what it has done.
        failed = [report for report in reports if report.error]
        if reports:
            _print_table(reports)
        for report in failed:
            click.echo(f"Error: {report.error}", err=True)
    done = len(reports) - len(failed)
    click.echo(
        f"{done} of {len(reports)} files done." if len(reports) > 1 else "Done." if done else "Failed."
    )
    sys.exit(1 if failed else 0)


def counts_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _print_table(reports: list[FileReport]) -> None:
    rows = [("File", "Signer", "Spans", "Suggestions", "Notes")]
    for report in reports:
        if report.error:
            rows.append((str(report.path), "", "", "", "failed, left untouched"))
        for signer in report.signers:
            note = f"skipped: {counts_text(signer.skipped)}" if signer.skipped else ""
            if signer.unchanged:
                note = "no spans of this kind" if signer.spans == 0 else "already up to date"
            spans = "scan" if signer.spans is None else str(signer.spans)
            rows.append((str(report.output), signer.name, spans, str(signer.suggestions), note))
    click.echo("\n".join(line.rstrip() for line in aligned(rows)))
