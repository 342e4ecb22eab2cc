"""elan-mouthgest evaluate"""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from elan_mouthgest.cli import figures, options
from elan_mouthgest.cli.figures import print_table
from elan_mouthgest.text import counted

if TYPE_CHECKING:
    from elan_mouthgest.learning.metrics import Scores
    from elan_mouthgest.study.agreement import Agreement
    from elan_mouthgest.study.detection import Detection
    from elan_mouthgest.study.evaluation import Evaluation

_MODES = {
    "auto": "the labelled spans, over all outcomes",
    "mouth": "the spans marked as gestures",
    "hand": "the suggestions for the glosses",
    "scan": "the suggestions of a scan",
}


@click.command("evaluate", short_help="Score a model, or a second annotator, against your labels.")
@options.files_argument
@figures.label_tier_option
@figures.annotator_option
@click.option(
    "--spans",
    type=click.Choice(list(_MODES), case_sensitive=False),
    help="mouth, hand or scan: score what suggest would write in that mode. "
    "auto (default): classify the labelled spans themselves.",
)
@click.option(
    "--shift", type=click.IntRange(-10_000, 10_000), default=0, metavar="MS", help="Move every span."
)
@click.option("--unlabelled-is-none", is_flag=True, help="Count a sign without a label as having no gesture.")
@click.option("--against", metavar="TIER|NAME", help="Compare with this tier or reviewer instead of a model.")
@figures.inventory_option
@click.option("--confusion", type=options.PATH, metavar="FILE.png", help="Draw the confusion matrix there.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@options.model_options
@options.corpus_options
@options.jobs_option
def command(files: tuple[str, ...], confusion: Path | None, as_json: bool, **given: Any) -> None:
    """Score a model against the labels in FILE..., or compare two annotators. No .eaf is changed."""
    from elan_mouthgest import study

    if given["against"] and any(given[key] for key in ("model", "spans", "shift", "unlabelled_is_none")):
        raise click.UsageError("--against compares two people, so it goes without a model's options.")
    if given["inventory"] and not given["against"]:
        raise click.UsageError("--inventory goes with --against. A model is scored in its own classes.")
    if confusion:
        from elan_mouthgest.study.plots import check_picture_name, plot_confusion

        check_picture_name(confusion)
    settings, source = options.settings_from(given), (given["label_tier"], given["annotator"])
    result: Agreement | Evaluation
    if given["against"]:
        result = study.compare_annotators(files, given["against"], settings, *source, given["inventory"])
        if not as_json:
            _print_agreement(result, given["against"])
    else:
        with options.progress_bar("Evaluating") as progress:
            result = study.evaluate(
                files, settings, *source, given["shift"], given["unlabelled_is_none"], progress
            )
        if not as_json:
            _print_evaluation(result)
    if as_json:
        # asdict would take the pairs of a Counter for its keys.
        plain = replace(result.omissions, spans=dict(result.omissions.spans))  # type: ignore[arg-type]
        click.echo(json.dumps({"format_version": 1} | asdict(replace(result, omissions=plain)), indent=1))
    if confusion:
        plot_confusion(
            result.scores, confusion, *(("First annotator", given["against"]) if given["against"] else ())
        )
    figures.finish(result.omissions)


def _print_evaluation(result: Evaluation) -> None:
    scores = result.scores
    click.echo(f"Model {result.model} on {_MODES[result.spans]}.")
    details = [_extent(scores)]
    details += [f"threshold {result.threshold:g}"] if result.threshold is not None else []
    details += [f"shifted by {result.shift_ms} ms"] if result.shift_ms else []
    click.echo(f"{', '.join(details)}.")
    if result.familiar_signers:
        click.echo(
            f"The model was trained on {len(result.familiar_signers)} of these signers "
            f"({', '.join(result.familiar_signers)}). Expect lower figures for other people and other spans."
        )
    if result.detection:
        _print_detection(result.detection)
    figures.print_scores({"": scores})
    _print_classes(scores)


def _print_detection(found: Detection) -> None:
    from elan_mouthgest.study.detection import CONFIDENT
    from elan_mouthgest.study.wording import with_interval

    judged, sure = found.suggestions - found.unjudged_suggestions, found.confident_suggestions
    rows = {
        f"Suggestions that are right (of {judged:,})": found.precision,
        "  if one sign in ten had a gesture": found.precision_at_one_in_ten,
        f"Right at scores of {CONFIDENT} or more (of {sure:,})": found.confident_precision,
        "  if one sign in ten had a gesture ": found.confident_precision_at_one_in_ten,
        f"Gestures found with the right class (of {found.gestures:,})": found.found,
        "  with any class": found.found_with_any_class,
    } | {f"Given a gesture: {outcome}": share for outcome, share in found.marked.items()}
    print_table([[name, with_interval(estimate)] for name, estimate in rows.items()])
    if found.unjudged_suggestions:
        click.echo(f"Not judged, for want of a label: {counted(found.unjudged_suggestions, 'suggestion')}.")
    if all(share.value is None for share in found.marked.values()):
        click.echo("Only gestures are labelled, so false alarms go unseen. See --unlabelled-is-none.")


def _print_agreement(result: Agreement, against: str) -> None:
    from elan_mouthgest.study.wording import with_interval

    scores = result.scores
    click.echo(f'Agreement with "{against}" on {_extent(scores)}.')
    click.echo(f"Unpaired: {result.only_first:,} of the first's, {result.only_second:,} of the second's.")
    both, first = result.both_in_classes_spans, result.first_in_classes_spans
    print_table(
        [
            [
                f"Where both chose one of the gesture classes ({both:,})",
                with_interval(result.both_in_classes),
            ],
            [f"Where the first chose one of them ({first:,})", with_interval(result.first_in_classes)],
        ]
    )
    figures.print_scores({"": scores}, accuracy="Agreement on all spans")
    _print_classes(scores)


def _extent(scores: Scores) -> str:
    return f"{counted(scores.spans, 'span')} of {counted(scores.signers, 'signer')}"


def _print_classes(scores: Scores) -> None:
    from elan_mouthgest.study.wording import percent

    rows = [
        [each.label, str(each.examples), str(each.predicted), percent(each.precision), percent(each.recall)]
        for each in scores.classes
    ]
    print_table([["Class", "Labelled", "Given", "Precision", "Recall"], *rows])
