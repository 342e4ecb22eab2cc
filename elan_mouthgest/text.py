"""Comparing names as people type them, and writing counts and tables for people to read."""

import unicodedata
from collections.abc import Sequence

from rich.cells import cell_len


def fold(text: str) -> str:
    """A key under which texts are equal if they differ only in case, spacing or how accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], gap: str = "   ") -> list[str]:
    """The rows as lines whose columns are below each other."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        gap.join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        for row in rows
    ]
