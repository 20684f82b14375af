"""Cross-validation along C, for both `PathSearchCV` and `tune`. Start at `engine`."""
