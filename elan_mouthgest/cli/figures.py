"""What train, evaluate and experiment share: the options that name labels, and printing figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from elan_mouthgest.cli.options import PATH
from elan_mouthgest.text import aligned

if TYPE_CHECKING:
    from elan_mouthgest.learning.metrics import Scores
    from elan_mouthgest.study.labels import Omissions

label_tier_option = click.option(
    "--label-tier", metavar="NAME", help="The tier with the labels. Default: the decisions made in review."
)
annotator_option = click.option(
    "--annotator",
    metavar="NAME",
    help="Whose decisions to read. Default: the first reviewer's of each signer.",
)
inventory_option = click.option(
    "--inventory", type=PATH, metavar="FILE.yaml", help="The classes, and the tier values that each merges."
)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    click.echo("\n" + "\n".join(line.rstrip() for line in aligned(rows)))


def print_scores(columns: Mapping[str, Scores], accuracy: str = "Accuracy") -> None:
    """The overall figures of each named result, side by side."""
    from elan_mouthgest.learning.metrics import ENOUGH_EXAMPLES
    from elan_mouthgest.study.wording import with_interval

    results = list(columns.values())
    figures = {
        accuracy: [each.accuracy for each in results],
        "Balanced (mean over classes)": [each.balanced_accuracy for each in results],
        f"Mean over classes with {ENOUGH_EXAMPLES}+ examples": [
            each.common_class_accuracy for each in results
        ],
        "Among the top three": [each.top_three_accuracy for each in results],
        f"Always answering {results[0].majority_label}": [each.majority_baseline for each in results],
    }
    rows = [[name, *map(with_interval, row)] for name, row in figures.items() if row[0].value is not None]
    rows.append(["Cohen's kappa", *(with_interval(each.kappa, as_percent=False) for each in results)])
    print_table([["", *columns], *rows] if len(columns) > 1 else rows)
    if results[0].signers > 1:
        click.echo("In brackets: 95% intervals from resampling signers.")
    else:
        click.echo("There are no intervals, because they come from resampling signers and there is only one.")


def finish(omissions: Omissions) -> None:
    """Say what was left out, and exit with 1 if a file failed."""
    from elan_mouthgest.study.classes import describe_counts

    if omissions.spans:
        click.echo(f"Spans left out: {describe_counts(omissions.spans, most=50, between='; ')}.", err=True)
    for failure in omissions.failures:
        click.echo(f"Error: {failure}", err=True)
    if omissions.failures:
        raise SystemExit(1)
