"""A whole model at many values of C."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.model import (
    DECISIONS_AT_ONCE,
    Batch,
    Formulation,
    Pair,
    Rounding,
    State,
    checked_inputs,
    machine_of,
)
from idsvmr.solver import ERROR, Solutions, states_of, sweep

_NEAR = 8  # tolerances, within which two exact solutions may put two rows in different orders


class Walk(NamedTuple):
    """A model's solutions at each of `Cs`. They share their kernel values when they predict."""

    start: State
    Cs: Sequence[float]
    solutions: dict[Pair, Solutions]

    @classmethod
    def of(cls, start: State, Cs: Sequence[float]) -> Self:
        """`Cs` rise, and none is below the state's own C."""
        context, solutions, values = WorkContext(threads=start.settings.threads), {}, np.array(Cs, np.float64)
        for pair, unit in _formulation_at(start, 1.0).problems.items():
            if Cs[-1] > start.settings.C and _changes_with_C(start, pair):
                solutions[pair] = sweep(machine_of(start, pair, context), unit.costs, values, context)
            else:
                solutions[pair] = Solutions.repeating(start.solutions[pair], len(Cs))
        return cls(start, Cs, solutions)

    def state_at(self, index: int) -> State:
        formulation = _formulation_at(self.start, self.Cs[index])
        solutions = {pair: each.at(index) for pair, each in self.solutions.items()}
        return replace(
            self.start, settings=formulation.settings, formulation=formulation, solutions=solutions
        )

    def predict(self, X: Floats) -> NDArray[Any]:
        """Cs × rows: what `State.predict` gives at each C."""
        if not self.solutions:
            return np.tile(self.start.predict(X), (len(self.Cs), 1))
        length = 1 + DECISIONS_AT_ONCE // (len(self.Cs) * len(self.solutions))
        parts = (self._decisions(X[at : at + length]) for at in range(0, len(X), length))
        return np.hstack([self.start.formulation.predict(part) for part in parts])

    def decisions(self, X: Floats) -> Floats:
        """Cs × rows: the decision values of a model with one machine."""
        self.start.decisions(X[:1])  # a model with none says so
        return self._decisions(X).squeeze(axis=-1)

    def near_ties(self, rows: Batch) -> Ints:
        """With two classes, the indices in `Cs` at which rounding could decide how these rows rank.

        That is where two rows that differ in their class and in their inputs have nearly the same value.
        """
        if len(self.start.classes) != 2:
            return np.empty(0, np.int64)
        later, (solutions,) = rows.y == self.start.classes[1], self.solutions.values()
        copies = _close_pairs(np.unique(rows.X, axis=0, return_inverse=True)[1].ravel(), later, 0)
        stops = zip(self.decisions(rows.X), solutions.tolerances, strict=True)
        return np.flatnonzero([_close_pairs(values, later, _NEAR * each) > copies for values, each in stops])

    def _decisions(self, X: Floats) -> Floats:
        """Cs × rows × machines."""
        source, context = self.start.source, WorkContext(threads=self.start.settings.threads)
        points, machines = source.over(checked_inputs(X, self.start.rows.width)), []
        for slots, thetas, _, intercepts, tolerances in self.solutions.values():
            values = source.at(slots).expand(thetas, points, context) + intercepts[:, None]
            machines.append(self.start.formulation.rounded(values, Rounding.of(tolerances[:, None])))
        return np.stack(machines, axis=-1)


def _close_pairs(values: NDArray[Any], later: NDArray[np.bool_], distance: float) -> int:
    """How many pairs, of a value that is `later` and one that is not, are within this distance."""
    earlier, others = np.sort(values[~later]), values[later]
    return int(
        (earlier.searchsorted(others + distance, "right") - earlier.searchsorted(others - distance)).sum()
    )


def _formulation_at(state: State, C: float) -> Formulation:
    return type(state.formulation)(replace(state.settings, C=C), state.rows)


def _changes_with_C(state: State, pair: Pair) -> bool:
    """A higher C changes nothing unless some θ is at its bound, or Σθ grows with C."""
    places, theta, _, _ = state.part(pair)
    is_bounded = (np.abs(states_of(theta, *state.bounds(pair, places))) == ERROR).any()
    return bool(is_bounded or state.problems[pair].costs.total)
