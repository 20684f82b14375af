"""A whole model at many values of C."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats
from idsvmr.kernels import tiles
from idsvmr.model.formulations import Pair, problems_of
from idsvmr.model.learner import machine_of
from idsvmr.model.rows import checked_inputs
from idsvmr.model.state import State
from idsvmr.solver.effort import Effort
from idsvmr.solver.path.sweep import Readings, sweep

_VALUES_AT_ONCE = 2**23  # decision values held while voting


class Walk(NamedTuple):
    """A model's solutions at each of `Cs`, which are its stops."""

    start: State
    Cs: Sequence[float]
    readings: dict[Pair, Readings]

    @classmethod
    def of(cls, start: State, Cs: Sequence[float]) -> Self:
        """`Cs` rise, and none is below the state's own C."""
        effort, readings = Effort(threads=start.settings.threads), {}
        for pair, unit in problems_of(replace(start.settings, C=1.0), start.rows).items():
            goals = np.array([Cs, Cs, np.ones(len(Cs))], np.float64).T * unit.costs
            if Cs[-1] > start.settings.C and _is_bounded(start, pair):
                readings[pair] = sweep(machine_of(start, pair, effort), np.ascontiguousarray(goals), effort)
            else:
                readings[pair] = Readings.repeating(start.solutions[pair], len(Cs))
        return cls(start, Cs, readings)

    def state_at(self, stop: int) -> State:
        settings, rows = replace(self.start.settings, C=self.Cs[stop]), self.start.rows
        solutions = {pair: readings.solution(stop) for pair, readings in self.readings.items()}
        return State(settings, rows, self.start.kernel, problems_of(settings, rows), solutions)

    def predict(self, X: Floats) -> NDArray[Any]:
        """Stops × rows: what `State.predict` gives at each stop. The stops share their kernel values."""
        start = self.start
        if not self.readings:
            return np.tile(start.predict(X), (len(self.Cs), 1))
        points = tiles.every_row(checked_inputs(X, start.rows.width))
        if not start.settings.classifies:
            return self._values(self.readings[None], points)
        length = 1 + _VALUES_AT_ONCE // (len(self.Cs) * len(self.readings))
        parts = (points.part(slice(at, at + length)) for at in range(0, len(X), length))
        return start.classes[np.hstack([self._winners(part) for part in parts])]

    def decisions(self, X: Floats) -> Floats:
        """Stops × rows: the decision values of a model with two classes."""
        self.start.decisions(X[:1])  # a model with fewer says so
        (readings,) = self.readings.values()
        values = self._values(readings, tiles.every_row(checked_inputs(X, self.start.rows.width)))
        return np.where(abs(values) > readings.tolerances[:, None], values, 0.0)

    def _winners(self, points: tiles.Points) -> NDArray[np.intp]:
        decisions = np.stack([self._values(each, points) for each in self.readings.values()], axis=-1)
        tolerances = np.stack([each.tolerances for each in self.readings.values()], axis=-1)
        return self.start.tally(decisions - tolerances[:, None]).argmax(axis=-1)

    def _values(self, readings: Readings, points: tiles.Points) -> Floats:
        start, support = self.start, np.flatnonzero(readings.thetas.any(axis=0))
        centres, effort = (
            tiles.Points(start.rows.store.X, readings.slots[support]),
            Effort(threads=start.settings.threads),
        )
        values = tiles.expand(start.kernel, centres, readings.thetas[:, support], points, effort)
        return values + readings.intercepts[:, None]


def _is_bounded(state: State, pair: Pair) -> bool:
    """Whether any θ is at its bound. If none is, a higher C changes nothing."""
    (places, theta, _, _), costs = state.part(pair), state.problems[pair].costs
    return bool((abs(theta) >= np.where(theta > 0, costs.up, costs.down) * state.rows.weights[places]).any())
