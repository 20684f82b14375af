"""The regressor."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.base import RegressorMixin

from idsvmr.base import Floats, Ints
from idsvmr.estimators.base import IncrementalSVM, with_parameters_described
from idsvmr.model import State
from idsvmr.settings import RegressionSettings

_YOUNG_STREAM = 30  # rows, until which the targets may yet spread out


@with_parameters_described
@dataclass(kw_only=True, eq=False, repr=False)
class IncrementalSVR(RegressorMixin, IncrementalSVM, RegressionSettings):
    """ε-support vector regression that learns a row, forgets a row or changes C exactly, without retraining.

    The method is that of Gâlmeanu, Sasu and Andonie (2016). Fitted attributes are those of `sklearn.svm.SVR`,
    with `ids_`, `sets_`, `tolerance_` and `report_`.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> from idsvmr import IncrementalSVR
    >>> model = IncrementalSVR(kernel="linear", C=10).fit([[0], [1], [2]], [0, 1, 2])
    >>> model.partial_fit([[3]], [9]).predict([[4]]).round(3)
    array([4.7])
    >>> model.forget([3]).predict([[4]]).round(3)
    array([3.7])
    >>> model.ids_, model.sets_
    (array([0, 1, 2]), array(['S', 'O', 'S'], dtype='<U1'))
    """

    _task, _kind = "regression", "IncrementalSVR"

    @property
    def dual_coef_(self) -> Floats:
        """θ of each support vector, as one row."""
        state = self._fitted_state()
        theta = state.part(None).theta if state.solutions else np.empty(0)
        return theta[theta != 0][None]

    @property
    def n_support_(self) -> Ints:
        return np.array([len(self.support_)])

    def _after_learning(self, state: State, added: int, afresh: bool) -> None:
        """Warn of a constant model on `fit`, and once in a stream, when it is no longer young."""
        if (afresh or state.next_id - added < _YOUNG_STREAM <= state.next_id) and state.is_flat:
            span = np.ptp(state.y[state.weights > 0])
            warnings.warn(
                f"epsilon={state.settings.epsilon:g} covers every target, as they span only {span:.3g}, so "
                f"the model is constant. Scale the targets, or lower epsilon to about {span / 100:.1g}.",
                stacklevel=4,
            )
