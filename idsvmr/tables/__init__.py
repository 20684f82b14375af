"""The model that learns from a table in its own columns and units. Start at `model`."""
