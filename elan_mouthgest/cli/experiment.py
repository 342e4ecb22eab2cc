"""elan-mouthgest experiment"""

from pathlib import Path

import click

from elan_mouthgest.cli import figures, options


@click.command("experiment", short_help="Run the paper's comparisons, or your own, on your corpus.")
@click.argument("grid", type=options.PATH, metavar="GRID.yaml")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option("--label-tier", metavar="NAME", help="The tier with the labels, instead of the grid's.")
@click.option(
    "--output-dir", type=options.PATH, metavar="DIR", help="For tables and plots. Default: GRID-results."
)
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda", "mps"], case_sensitive=False),
    help="Where to train.",
)
def command(
    grid: Path, files: tuple[str, ...], label_tier: str | None, output_dir: Path | None, device: str | None
) -> None:
    """Cross-validate every cell of a grid, and write tables and plots. Finished cells are not run again.

    FILE... replaces the files that the grid names.
    """
    from elan_mouthgest.study.experiment import run_experiment

    with options.progress_bar("Running the grid") as progress:
        report = run_experiment(grid, files, label_tier, output_dir, device, progress)
    click.echo(report.text)
    click.echo(f"\nCells: {report.cells_run} run, {report.cells_reused} already finished.")
    click.echo(f"Tables and plots are in {report.output}; start with results.md.")
    figures.finish(report.omissions)
