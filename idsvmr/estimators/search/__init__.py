"""`PathSearchCV`: scikit-learn's conventions around `idsvmr.selection`. Start at `cv`."""
