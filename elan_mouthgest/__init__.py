"""Mouth-gesture suggestions for ELAN files."""
