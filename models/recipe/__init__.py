"""Rebuilds the default model, the class pictures and the example."""
