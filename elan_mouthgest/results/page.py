"""The report: one HTML page that needs no other file, script or network."""

import statistics
from datetime import date
from pathlib import Path

from elan_mouthgest.corpus import Files, class_colours, find_inputs
from elan_mouthgest.inventory import OUTCOMES
from elan_mouthgest.locations import RESOURCES
from elan_mouthgest.records import Progress, no_progress
from elan_mouthgest.results.faces import Gallery
from elan_mouthgest.results.output import require_suffix, writing
from elan_mouthgest.results.rows import Outcome, read_transcripts
from elan_mouthgest.results.summary import Summary
from elan_mouthgest.settings import Settings


def report(
    files: Files,
    output: str | Path,
    settings: Settings | None = None,
    faces: bool = False,
    progress: Progress = no_progress,
) -> Outcome:
    """Write the page. It shows close-ups of the signers only if `faces` is true."""
    settings, outcome, summary, gallery = settings or Settings(), Outcome(), Summary(), Gallery()
    require_suffix(Path(output), ".html", ".htm")
    paths = find_inputs(files, settings.output_dir)
    with writing(Path(output)) as temporary:
        for transcript in read_transcripts(paths, settings, outcome, progress):
            summary.add(transcript)
            if faces:
                gallery.add(transcript, settings)
        outcome.errors += dict.fromkeys(gallery.problems)
        temporary.write_text(_render(summary, gallery, outcome), encoding="utf-8", errors="replace")
    return outcome


def _render(summary: Summary, gallery: Gallery, outcome: Outcome) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    inventory = summary.inventory
    classes = {label: summary.classes[label] for label in inventory.labels if label in summary.classes}
    environment = Environment(
        loader=FileSystemLoader(RESOURCES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,.0f}".format, "percent": "{:.0%}".format}
    return environment.get_template("report.html").render(
        summary=summary,
        outcome=outcome,
        examples=gallery.examples,
        classes=classes,
        counted={label: figures for label, figures in classes.items() if figures.durations_ms},
        quartiles={
            label: _quartiles(each.durations_ms) for label, each in classes.items() if each.durations_ms
        },
        descriptions=inventory.descriptions,
        colours=class_colours(inventory),
        outcomes=OUTCOMES,
        today=date.today().isoformat(),
    )


def _quartiles(values: list[int]) -> list[float]:
    return statistics.quantiles(values, method="inclusive") if len(values) > 1 else [values[0]] * 3
