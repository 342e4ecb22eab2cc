"""CPU time of reading, writing, export and report, at sizes ten times apart. Linear means ratios near 10.

python benchmarks/corpus_scaling.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from elan_mouthgest import corpus, results
from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.exchange import spans_from_tiers, tiers_xml
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Span, Suggestion
from elan_mouthgest.settings import Settings

SIZES = (1_000, 10_000, 100_000)


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def measure(folder: Path, size: int) -> dict[str, float]:
    """The worst case: every gloss gets a suggestion, and every second suggestion a decision."""
    eaf, tier_file, inventory = folder / f"{size}.eaf", folder / "tier.xml", default_inventory()
    signs = [Span(300 * n, 300 * n + 200, gloss=f"SIGN{n % 997}") for n in range(size)]
    document = corpus.new_document(eaf)
    tier = editing.add_tier(document, "Gloss", "default")
    editing.add_aligned(document, tier, [(sign.start_ms, sign.end_ms, sign.gloss) for sign in signs])
    document.save()
    (signer,) = corpus.find_signers(document, Settings())
    lines = (
        f'<span start="{s.start_ms / 1000}" end="{s.end_ms / 1000}"><v>{s.gloss}</v></span>' for s in signs
    )
    tier_file.write_text('<TIER columns="Gloss">' + "\n".join(lines) + "</TIER>")

    def suggestions(label: str) -> list[Suggestion]:
        return [Suggestion(sign.start_ms, sign.end_ms, ((label, 0.8), ("none", 0.2))) for sign in signs]

    def suggest(label: str) -> None:
        document = corpus.open_document(eaf)
        corpus.write_suggestions(document, signer, suggestions(label), inventory, label, label)
        document.save()

    def decide() -> None:
        document = corpus.open_document(eaf)
        decisions = [
            corpus.Decision(sign.start_ms, sign.end_ms, "MO04", "kim", "LC06") for sign in signs[::2]
        ]
        corpus.write_decisions(document, signer, "kim", decisions, [], inventory)
        document.save()

    return {
        "open and choose spans": cpu_seconds(
            lambda: corpus.choose_spans(corpus.open_document(eaf), signer, "auto")
        ),
        "write suggestions": cpu_seconds(lambda: suggest("MO04")),
        "replace suggestions": cpu_seconds(lambda: suggest("LC06")),
        "write decisions": cpu_seconds(decide),
        "export": cpu_seconds(lambda: results.export([eaf], folder / "table.csv")),
        "report": cpu_seconds(lambda: results.report([eaf], folder / "page.html")),
        "plugin's tiers, in and out": cpu_seconds(
            lambda: (spans_from_tiers([tier_file], None), tiers_xml(suggestions("MO04"), ""))
        ),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), 10)  # Imports and caches.
        columns = [measure(Path(folder), size) for size in SIZES]
    print(f"{'CPU seconds for glosses:':28}", *(f"{size:>9,}" for size in SIZES), "  last ratio")
    for step in columns[0]:
        ratio = columns[-1][step] / columns[-2][step]
        print(f"{step:28}", *(f"{column[step]:9.2f}" for column in columns), f"{ratio:12.1f}")


if __name__ == "__main__":
    main()
