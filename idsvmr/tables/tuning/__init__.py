"""Choosing a table model's settings by cross-validation. Start at `search`."""
