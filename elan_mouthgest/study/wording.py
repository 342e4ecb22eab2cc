"""Figures as text, for the terminal and for an experiment's tables."""

from collections.abc import Sequence

from elan_mouthgest.learning.metrics import Estimate
from elan_mouthgest.text import aligned


def percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}%"


def with_interval(estimate: Estimate, as_percent: bool = True) -> str:
    """As in `73.0% (66-80)`."""
    if estimate.value is None:
        return "-"
    value = percent(estimate.value) if as_percent else f"{estimate.value:.2f}"
    if estimate.low is None or estimate.high is None:
        return value
    if as_percent:
        low, high = round(100 * estimate.low), round(100 * estimate.high)
        return f"{value} ({low}{' to ' if low < 0 else '-'}{high})"
    return f"{value} ({estimate.low:.2f} to {estimate.high:.2f})"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""
    cells = [[markdown_text(cell) for cell in row] for row in rows]
    return "\n".join(
        f"| {line} |" for line in aligned([cells[0], ["---"] * len(cells[0]), *cells[1:]], " | ")
    )


def markdown_text(text: str) -> str:
    """A user's words as one line, in which no sign starts a link, a tag or a new column."""
    return "".join(f"\\{sign}" if sign in "\\|<[*`" else sign for sign in " ".join(text.split()))
