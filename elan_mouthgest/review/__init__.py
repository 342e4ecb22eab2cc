"""Turning suggestions into a person's decisions. Only `widgets` uses Qt."""
