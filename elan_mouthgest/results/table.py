"""One tidy CSV table for R, pandas and Excel."""

import csv
import re
import unicodedata
from pathlib import Path

from elan_mouthgest.corpus import Files, find_inputs
from elan_mouthgest.records import Progress, no_progress
from elan_mouthgest.results.output import require_suffix, writing
from elan_mouthgest.results.rows import Outcome, Row, read_transcripts
from elan_mouthgest.settings import Settings

COLUMNS = (
    *("file", "signer", "participant", "start_ms", "end_ms", "gloss", "suggestion", "score"),
    *("decision", "annotator", "second_opinion", "seen", "unsure", "comment", "model"),
)
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


def export(
    files: Files,
    output: str | Path,
    settings: Settings | None = None,
    semicolons: bool = False,
    progress: Progress = no_progress,
) -> Outcome:
    """Write a row for each decision and each undecided suggestion. `semicolons` also gives decimal commas."""
    settings, outcome = settings or Settings(), Outcome()
    require_suffix(Path(output), ".csv")
    paths = find_inputs(files, settings.output_dir)
    # Without the byte-order mark, Excel reads the file in a legacy encoding.
    with writing(Path(output)) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=";" if semicolons else ",")
        writer.writerow(COLUMNS)
        for transcript in read_transcripts(paths, settings, outcome, progress):
            names = (
                transcript.document.source.as_posix(),
                transcript.signer.tag,
                transcript.signer.participant,
            )
            whose = list(map(_text, names))
            writer.writerows([*whose, *_cells(row, "," if semicolons else ".")] for row in transcript.rows)
    return outcome


def _cells(row: Row, decimal_mark: str) -> list[object]:
    score = "" if row.score is None else f"{row.score:.2f}".replace(".", decimal_mark)
    verdict = [""] * 6
    if decision := row.decision:
        verdict = [
            *(_text(decision.label), _text(decision.annotator), str(row.second_opinion).upper()),
            *(decision.seen, str(decision.unsure).upper(), _text(decision.comment)),
        ]
    gloss = _text(" ".join(row.glosses))
    return [row.start_ms, row.end_ms, gloss, _text(row.suggested), score, *verdict, _text(row.model)]


def _text(value: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. Quoting does not."""
    value = unicodedata.normalize("NFC", value).encode(errors="replace").decode()
    return f"'{value}" if _FORMULA.match(value) else value
