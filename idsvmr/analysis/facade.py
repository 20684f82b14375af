"""The methods and attributes that the estimators and the table model have in common."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idsvmr import storage
from idsvmr.analysis.leave_one_out import loo_predict
from idsvmr.analysis.tracing import Trace, traced
from idsvmr.base import Ints, Progress
from idsvmr.model import Learner, State
from idsvmr.solver import Report


class LearnerFacade:
    """A subclass supplies these three."""

    _learner: Learner
    _fitted_state: Callable[[], State]  # raises if there is none
    to_record: Callable[[], storage.Record]

    def kkt_violation(self) -> float:
        """The largest violation of the KKT conditions, recomputed from the rows. See `tolerance_`."""
        return self._fitted_state().kkt_violation(self._learner.callback)

    def loo_predict(self) -> NDArray[Any]:
        """For each of `ids_`, what the model would predict for that row if it forgot it.

        γ, class weights and the classes follow the rows that are left. A table's encoding stays as it is.
        """
        return loo_predict(self._fitted_state(), self._learner.callback)

    def progress(self, callback: Progress) -> AbstractContextManager[None]:
        """Within `with`, long calls report to `callback(stage, share)`, which may raise to cancel them."""
        return self._learner.progress(callback)

    def trace(self, rounds: int | None = None) -> AbstractContextManager[Trace]:
        """Within `with model.trace() as events`, every step of the solver is recorded in `events`.

        The solver watches every row, unless `rounds` gives the number that it should train on first.
        """
        return traced(self._learner, rounds)

    def save(self, path: storage.FilePath) -> None:
        """Write the model, with the rows it holds, to a file that `idsvmr.load` reads."""
        storage.write(path, self.to_record())

    @property
    def ids_(self) -> Ints:
        """The ids of the rows held, ascending."""
        return self._fitted_state().ids

    @property
    def sets_(self) -> NDArray[np.str_]:
        """For each row held: "S" on the margin, "E" beyond it with θ at its bound, or "O" with θ = 0."""
        return self._fitted_state().sets

    @property
    def tolerance_(self) -> float:
        """The largest `kkt_violation` that counts as exact."""
        return self._fitted_state().tolerance

    @property
    def report_(self) -> Report:
        """The rounds, boundary sizes and migrations of the last update."""
        self._fitted_state()
        return self._learner.report
