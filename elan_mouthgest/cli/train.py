"""elan-mouthgest train"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from elan_mouthgest.cli import figures, options
from elan_mouthgest.text import counted

if TYPE_CHECKING:
    from elan_mouthgest.study.teaching import TrainingReport


@click.command("train", short_help="Learn a model from your own labels.")
@options.files_argument
@click.option("--output", required=True, type=options.PATH, metavar="MODEL", help="The model file to write.")
@figures.label_tier_option
@figures.annotator_option
@figures.inventory_option
@click.option(
    "--min-count",
    type=click.IntRange(1),
    metavar="N",
    help="Leave out gesture classes with fewer examples. Default: 5, except for those that compact knows.",
)
@click.option(
    "--folds",
    type=click.IntRange(0, 100),
    default=5,
    metavar="N",
    help="For cross-validation; 0 for none. Default: 5.",
)
@click.option(
    "--network",
    type=click.Choice(["compact", "paper"], case_sensitive=False),
    default="compact",
    help="compact (default) adapts a model within a minute. paper trains the network of Brumm & Grigat 2020.",
)
@click.option(
    "--model", type=options.PATH, metavar="FILE", help="The model to adapt. Default: the program's own."
)
@click.option(
    "--start",
    metavar="scratch|imagenet|FILE",
    help="paper: first weights. imagenet downloads 87 MB; FILE is an LRW checkpoint. Default: scratch.",
)
@click.option(
    "--freeze-trunk", is_flag=True, default=None, help="paper: train only the GRU, which a CPU can do."
)
@click.option("--region", metavar="mouth|lower_face|whole_face", help="paper: default lower_face.")
@click.option("--sampling", metavar="continuous|stretched", help="paper: default continuous.")
@click.option("--frames", type=int, metavar="N", help="paper: clip length at 50 fps. Default: 29.")
@click.option("--epochs", type=int, metavar="N", help="paper: default 30.")
@click.option("--batch-size", type=int, metavar="N", help="paper: default 32.")
@click.option(
    "--learning-rate", type=float, metavar="R", help="paper: default 3e-4, or 3e-5 from a checkpoint."
)
@click.option(
    "--mixed-precision/--full-precision", default=None, help="paper: default mixed on NVIDIA GPUs only."
)
@click.option("--seed", type=int, metavar="N", help="paper: default 0.")
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda", "mps"], case_sensitive=False),
    help="Where to train.",
)
@options.corpus_options
@options.jobs_option
def command(files: tuple[str, ...], output: Path, **given: Any) -> None:
    """Learn from the labels in FILE... and write a model for --model. No .eaf is changed."""
    from elan_mouthgest.learning.recipe import Recipe
    from elan_mouthgest.study.teaching import train
    from elan_mouthgest.yamlfile import validated

    choices = {key: given[key] for key in Recipe.model_fields if given[key] is not None}
    recipe = validated(Recipe, choices, "The request") if choices else None
    passed_on = {
        key: given[key] for key in ("label_tier", "annotator", "network", "inventory", "min_count", "folds")
    }
    with options.progress_bar("Training") as progress:
        report = train(
            files, output, options.settings_from(given), recipe=recipe, progress=progress, **passed_on
        )
    _print_report(report)
    figures.finish(report.omissions)


def _print_report(report: TrainingReport) -> None:
    from elan_mouthgest.study.wording import percent

    spans, signers = counted(report.before.spans, "span"), counted(report.signers, "signer")
    click.echo(f"Wrote {report.output}: a {report.network} model from {spans} of {signers}.")
    columns = {f"Before: {report.starting_model}": report.before}
    columns |= {
        "New signers" if each.signers_apart else "These signers": each.scores for each in report.checks
    }
    figures.print_scores(columns)
    for check in report.checks:
        name, how = (
            ("New", "keep signers apart") if check.signers_apart else ("These", "mix the signers' spans")
        )
        click.echo(f"{name} signers: the new model, cross-validated in {check.folds} folds that {how}.")
    recalls = [{each.label: each.recall for each in scores.classes} for scores in columns.values()]
    rows = [
        [label, str(count), *(percent(recall.get(label)) for recall in recalls)]
        for label, count in report.label_counts.items()
    ]
    figures.print_table([["Class", "Examples", "Recall before", *list(columns)[1:]], *rows])
    click.echo("\n" + "\n".join([*report.remarks, f'To use the new model, add: --model "{report.output}"']))
