"""The window's files: opening tables, models and scenes, saving, and exporting an animation."""
