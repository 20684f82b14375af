"""A model over the solver: its `settings` and `rows`, and the `formulations` that make programmes of them.

A `Learner` turns one immutable `State` into the next as rows and settings change. Nothing here imports
scikit-learn or pandas, so that commands start quickly.
"""
