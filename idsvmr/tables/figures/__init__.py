"""Pictures of a table model, and of a search for its settings."""
