"""Comparing names as people type them."""

import unicodedata


def fold(text: str) -> str:
    """A key under which texts are equal if they differ only in case, spacing or how accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
