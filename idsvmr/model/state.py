"""A model at one moment. Nothing in it changes, so any thread may read it, and keeping it is an undo."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.progress import Progress
from idsvmr.base.threads import blas_on_one_thread
from idsvmr.kernels import tiles
from idsvmr.kernels.expansion import Expansion
from idsvmr.kernels.values import Kernel
from idsvmr.model.formulations import Pair, Problem, class_weights, kernel_of, problems_of
from idsvmr.model.rows import Rows, checked_inputs
from idsvmr.model.settings import Settings
from idsvmr.solver.effort import SETS, Effort
from idsvmr.solver.machine import Solution

_VALUES_AT_ONCE = 2**23  # decision values held while voting


class EmptyModelError(ValueError):
    def __init__(
        self, message: str = "The model holds no rows with any weight, so it cannot predict."
    ) -> None:
        super().__init__(message)


class Part(NamedTuple):
    """One machine's solution, for the rows that take part in it."""

    places: Ints  # in `State.ids`, ascending
    theta: Floats
    f: Floats  # Kθ
    intercept: float


@dataclass(frozen=True, eq=False)
class State:
    settings: Settings
    rows: Rows
    kernel: Kernel
    problems: dict[Pair, Problem]
    solutions: dict[Pair, Solution]  # in the order of `problems`

    @classmethod
    def unsolved(cls, settings: Settings, rows: Rows) -> "State":
        """`solutions` is to be filled in before anyone else sees the state."""
        return cls(settings, rows, kernel_of(settings, rows), problems_of(settings, rows), {})

    ids = property(lambda self: self.rows.ids.copy())
    X = property(lambda self: self.rows.X)
    y = property(lambda self: self.rows.targets.copy())
    weights = property(lambda self: self.rows.weights.copy())
    next_id = property(lambda self: self.rows.next_id)
    gamma = property(lambda self: self.kernel.gamma)

    @cached_property
    def classes(self) -> NDArray[Any]:
        assert self.rows.labels is not None
        return self.rows.labels[class_weights(self.settings, self.rows) > 0]

    @property
    def tolerance(self) -> float:
        """The largest KKT violation that the certificate allows."""
        return max((solution.tolerance for solution in self.solutions.values()), default=0.0)

    def part(self, pair: Pair) -> Part:
        solution, places = self.solutions[pair], self.problems[pair].places(self.rows)
        lookup = np.empty(len(self.rows.store.X), np.int64)
        lookup[solution.slots] = np.arange(len(solution.slots))  # of a slot's positions, the last is live
        positions = lookup[self.rows.slots[places]]
        return Part(places, solution.theta[positions], solution.f[positions], solution.intercept)

    @property
    def sets(self) -> NDArray[np.str_]:
        """Each row's set: E if it is so in any machine, else S if it is so in any, else O."""
        states = np.zeros(len(self.rows.ids), np.int64)
        for pair, problem in self.problems.items():
            places, theta, _, _ = self.part(pair)
            bound = np.where(theta > 0, problem.costs.up, problem.costs.down) * self.rows.weights[places]
            states[places] = np.maximum(states[places], (theta != 0) * (1 + (np.abs(theta) >= bound)))
        return np.array(list(SETS))[states]

    def kkt_violation(self, progress: Progress | None = None) -> float:
        """The largest violation of the KKT conditions, with every margin recomputed from the rows."""
        worst, effort = 0.0, Effort(progress, self.settings.threads)
        for pair, problem in self.problems.items():
            places, theta, _, intercept = self.part(pair)
            (slots, y, up, down), costs = problem.terms(self.rows, places), problem.costs
            rows, support, lo, hi = (
                tiles.Points(self.rows.store.X, slots),
                theta != 0,
                -costs.down * down,
                costs.up * up,
            )
            h = tiles.expand(self.kernel, rows.part(support), theta[support], rows, effort) + (intercept - y)
            too_low = np.where(theta >= 0, -costs.epsilon, costs.epsilon) - h
            too_high = h - np.where(theta <= 0, costs.epsilon, -costs.epsilon)
            faults = (too_low[theta < hi], too_high[theta > lo], theta - hi, lo - theta)
            imbalance = abs(theta.sum()) - 1e-15 * np.abs(theta).sum()
            worst = max(worst, imbalance, *(fault.max(initial=0.0) for fault in faults))
        return float(worst)

    def decisions(self, X: ArrayLike, progress: Progress | None = None) -> Floats:
        """Rows × machines. In classification a positive value favours the later class of the pair."""
        if not self.solutions:
            if self.settings.classifies and len(self.classes):
                raise ValueError(
                    f"The model holds one class, {self.classes.tolist()[0]!r}, so it has no decision."
                )
            raise EmptyModelError
        points = checked_inputs(X, self.rows.width)
        threads = self.settings.threads if len(points) > tiles.LEAST_SPAN else 1
        with blas_on_one_thread() if threads > 1 else nullcontext():
            values = self._expansion.at(points, Effort(progress, threads))
        if self.settings.classifies:
            values[np.abs(values) <= self._expansion.tolerances] = 0.0
        return values

    def predict(self, X: ArrayLike, progress: Progress | None = None) -> NDArray[Any]:
        if not self.settings.classifies:
            return self.decisions(X, progress)[:, 0]
        if len(self.classes) == 1:
            return self.classes.repeat(len(checked_inputs(X, self.rows.width)))
        if len(self.classes) <= 2:
            return self.classes.take(self.decisions(X, progress)[:, 0] > 0)
        return self.classes[self._poll(X, progress, False).argmax(axis=1)]

    def scores(self, X: ArrayLike, progress: Progress | None = None) -> Floats:
        """Rows × classes: the votes, plus less than a third of a vote for confidence, as in scikit-learn."""
        return self._poll(X, progress, True)

    def _poll(self, X: ArrayLike, progress: Progress | None, with_confidence: bool) -> Floats:
        X, length = np.asarray(X), 1 + _VALUES_AT_ONCE // max(len(self.solutions), 1)
        parts = (self.decisions(X[at : at + length], progress) for at in range(0, max(len(X), 1), length))
        return np.concatenate([self.tally(values, with_confidence) for values in parts])

    def tally(self, decisions: Floats, with_confidence: bool = False) -> Floats:
        """Turn decision values into each class's votes."""
        sides, firsts = self._sides
        votes = (decisions > 0) @ sides + firsts
        if with_confidence:
            confidence = decisions @ sides
            votes += confidence / (3 * (np.abs(confidence) + 1))
        return votes

    @cached_property
    def _sides(self) -> tuple[Floats, Floats]:
        """Machines × classes, −1 at a pair's first class and +1 at its second; and each one's firsts."""
        identity = np.eye(len(self.classes))
        first, second = np.array(list(combinations(range(len(identity)), 2))).T
        return identity[second] - identity[first], identity[first].sum(axis=0)

    @cached_property
    def _expansion(self) -> Expansion:
        return Expansion(self.kernel, self.rows.store.X, list(self.solutions.values()))
