"""The scikit-learn classes. Each is a thin layer of validation and fitted attributes over a `Learner`."""
