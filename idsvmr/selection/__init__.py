"""Cross-validation along C."""
