"""The ways of taking in more rows that Cao, Sun and Duan compare, at their settings."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.svm import SVC

from idsvmr.baselines.mspdisvm import MSPDISVM, margins
from idsvmr.estimators.classification import IncrementalSVC

SETTINGS: dict[str, Any] = {"gamma": 8.4, "C": 150.0}


def exact_svm() -> IncrementalSVC:
    return IncrementalSVC(**SETTINGS, decision_function_shape="ovo")


class Method:
    """A way to take in more rows. `learn` is given every row so far, of which the last `new` are unseen."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def learn(self, X: NDArray, y: NDArray, new: int) -> Self:
        self.model.partial_fit(X[-new:], y[-new:])
        return self

    def support(self) -> NDArray:
        """The support vectors, as positions among the rows so far."""
        return self.model.support_


class Refit(Method):
    def learn(self, X: NDArray, y: NDArray, new: int) -> Self:
        self.model.fit(X, y)
        return self


class Discarding(Method):
    """For a model that keeps only some rows, and numbers them in `ids_`."""

    def support(self) -> NDArray:
        return self.model.ids_[self.model.model_.support_]


class SixSteps(Method):
    """Section IV B as written: two trainings at most, and no test after the second.

    Step 6 never defines its set C. It is taken to be the set of step 3, with the new violators.
    """

    def learn(self, X: NDArray, y: NDArray, new: int) -> Self:
        fresh = np.arange(len(y) - new, len(y))
        if new == len(y):
            return self._train(X, y, fresh)
        violators = self._violators(X, y, fresh)  # step 1
        if len(violators):  # step 2
            self._train(X, y, np.union1d(self.support(), violators))  # step 3
            violators = self._violators(X, y, np.setdiff1d(np.arange(len(y)), self._rows))  # step 4
        if len(violators):  # step 5
            self._train(X, y, np.union1d(self._rows, violators))  # step 6
        return self

    def support(self) -> NDArray:
        return self._rows[self.model.support_]

    def _violators(self, X: NDArray, y: NDArray, rows: NDArray) -> NDArray:
        return rows[margins(self.model, X[rows], y[rows]) < 1 - self.model.tolerance_]

    def _train(self, X: NDArray, y: NDArray, rows: NDArray) -> Self:
        self.model.fit(X[rows], y[rows])
        self._rows: NDArray = rows
        return self


METHODS: dict[str, Callable[[], Method]] = {
    "libsvm": lambda: Refit(SVC(**SETTINGS, cache_size=1000)),
    "refit": lambda: Refit(exact_svm()),
    "obsvm": lambda: Method(exact_svm()),
    "six-steps": lambda: SixSteps(exact_svm()),
    "mspdisvm": lambda: Discarding(MSPDISVM(**SETTINGS)),
}
