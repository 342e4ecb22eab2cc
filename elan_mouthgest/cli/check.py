"""`elan-mouthgest check`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from elan_mouthgest.cli import options
from elan_mouthgest.cli.suggest import counts_text

if TYPE_CHECKING:
    from elan_mouthgest.checking import SignerPlan


@click.command("check")
@options.files_argument
@options.spans_option
@options.corpus_options
@options.output_dir_option
def command(files: tuple[str, ...], **given: Any) -> None:
    """Show what suggest would do, and write nothing."""
    from elan_mouthgest.checking import check

    ready = []
    for plan in check(files, options.settings_from(given)):
        click.echo(plan.path)
        for signer in plan.signers:
            click.echo("\n".join(_lines(signer)))
        if plan.problem:
            click.echo(f"  Problem: {plan.problem}")
        ready.append(plan.ready)
    click.echo(f"Ready: {sum(ready)} of {len(ready)}.")
    sys.exit(0 if all(ready) else 1)


def _lines(plan: SignerPlan) -> Iterator[str]:
    signer, video = plan.signer, plan.video
    known_as = f" ({signer.participant})" if signer.participant not in ("", signer.name) else ""
    yield f"  Signer {signer.name}{known_as}" if signer.tag or signer.participant else "  Signer"
    yield f"    Gloss tiers: {', '.join(signer.gloss_tiers) or 'none'}"
    yield f"    Mouth tiers: {', '.join(signer.mouth_tiers) or 'none'}"
    if video:
        face = f", {video.face} face" if video.face else ""
        offset = f", offset {video.offset_ms} ms" if video.offset_ms else ""
        yield f"    Video:       {video.path}{face}{offset}"
    spans = "none, so the video is scanned" if plan.spans is None else counts_text(plan.spans) or "none"
    yield f"    Spans:       {spans}"
    if plan.skipped:
        yield f"    Skipped:     {counts_text(plan.skipped)}"
    if plan.problem:
        yield f"    Problem:     {plan.problem}"
