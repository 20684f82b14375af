"""A model over the solver: its `rows`, and the `formulations` that make programmes of them.

A `Learner` turns one immutable `State` into the next as rows and settings change. Nothing here imports
scikit-learn or pandas, so that commands start quickly.
"""

from idsvmr.model.change import Change
from idsvmr.model.formulations import (
    MAX_CLASSES,
    Classification,
    Formulation,
    Pair,
    Rounding,
    check_class_weight,
)
from idsvmr.model.gamma import gammas_without_each
from idsvmr.model.learner import Learner, fitted, machine_of, unsolved
from idsvmr.model.rows import (
    LARGEST,
    Amendment,
    Batch,
    as_targets,
    check_distinct,
    checked_batch,
    checked_inputs,
    checked_labels,
    checked_weights,
)
from idsvmr.model.state import DECISIONS_AT_ONCE, EmptyModelError, State
