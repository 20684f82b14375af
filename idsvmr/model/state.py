"""A model at one moment. Nothing in it changes, so any thread may read it, and keeping it is an undo."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats, Ints, Progress, WorkContext, blas_on_one_thread
from idsvmr.kernels.definitions import Kernel
from idsvmr.kernels.dense import DenseSource
from idsvmr.kernels.expansion import Expansion
from idsvmr.kernels.source import LEAST_SPAN, KernelSource
from idsvmr.model import certificate
from idsvmr.model.formulations import FORMULATIONS, Formulation, Pair, Problem, Rounding
from idsvmr.model.gamma import kernel_of
from idsvmr.model.rows import Batch, Rows, checked_inputs
from idsvmr.settings import Settings
from idsvmr.solver import SETS, Solution, states_of

DECISIONS_AT_ONCE = 2**23  # values held while predicting, of which many classes have thousands for a row


class EmptyModelError(ValueError):
    """The model has no machine to answer with."""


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
    formulation: Formulation
    solutions: dict[Pair, Solution]  # in the order of `problems`

    @classmethod
    def unsolved(cls, settings: Settings, rows: Rows) -> "State":
        """`solutions` is to be filled in before anyone else sees the state."""
        return cls(settings, rows, kernel_of(settings, rows), FORMULATIONS[settings.task](settings, rows), {})

    @classmethod
    def empty(cls, settings: Settings) -> "State":
        return cls.unsolved(settings, Rows.none(FORMULATIONS[settings.task].has_labels))

    ids = property(lambda self: self.rows.ids.copy())
    X = property(lambda self: self.rows.X)
    y = property(lambda self: self.rows.targets.copy())
    weights = property(lambda self: self.rows.weights.copy())
    batch = property(lambda self: Batch(self.X, self.y, self.weights))
    next_id = property(lambda self: self.rows.next_id)
    gamma = property(lambda self: self.kernel.gamma)
    classes = property(lambda self: self.formulation.classes)

    @property
    def problems(self) -> dict[Pair, Problem]:
        return self.formulation.problems

    @property
    def is_flat(self) -> bool:
        """Whether the targets differ and ε covers them all, which makes a regression constant."""
        return self.formulation.is_flat

    @property
    def source(self) -> KernelSource:
        """The kernel values of the rows held, by place. This alone decides where they come from."""
        return DenseSource(self.kernel, self.rows.store.X, self.rows.slots)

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

    def bounds(self, pair: Pair, places: Ints) -> tuple[Floats, Floats]:
        """Of θ in this machine, for rows that take part in it."""
        terms = self.problems[pair].terms(self.rows, places)
        return self.problems[pair].costs.bounds(terms.up, terms.down)

    @property
    def sets(self) -> NDArray[np.str_]:
        """Each row's set: E if it is so in any machine, else S if it is so in any, else O."""
        sets = np.zeros(len(self.rows.ids), np.int8)
        for pair in self.problems:
            places, theta, _, _ = self.part(pair)
            sets[places] = np.maximum(sets[places], np.abs(states_of(theta, *self.bounds(pair, places))))
        return np.array(list(SETS))[sets]

    def kkt_violation(self, progress: Progress | None = None) -> float:
        """The largest violation of the KKT conditions, with every margin recomputed from the rows."""
        violations, context = [0.0], WorkContext(progress, self.settings.threads)
        for pair, problem in self.problems.items():
            places, theta, _, intercept = self.part(pair)
            rows, terms = self.source.part(places), problem.terms(self.rows, places)
            h = rows.expand(theta, rows, context) + (intercept - terms.y)
            violations.append(certificate.violation(terms, problem.costs, theta, h))
        return float(np.max(violations))

    def decisions(self, X: ArrayLike, progress: Progress | None = None) -> Floats:
        """Rows × machines. In classification a positive value favours the later class of the pair."""
        if not self.solutions:
            if len(self.classes):
                raise ValueError(
                    f"The model holds one class, {self.classes.tolist()[0]!r}, so it has no decision."
                )
            raise EmptyModelError("The model holds no rows with any weight, so it cannot predict.")
        points = checked_inputs(X, self.rows.width)
        threads = self.settings.threads if len(points) > LEAST_SPAN else 1
        with blas_on_one_thread() if threads > 1 else nullcontext():
            values = self._expansion.at(points, WorkContext(progress, threads))
        return self.formulation.rounded(values, self._rounding)

    def predict(self, X: ArrayLike, progress: Progress | None = None) -> NDArray[Any]:
        if not self.solutions and len(self.classes):
            return self.classes.repeat(len(checked_inputs(X, self.rows.width)))
        return self._by_rule(self.formulation.predict, X, progress)

    def scores(self, X: ArrayLike, progress: Progress | None = None) -> Floats:
        """What scikit-learn's `decision_function` gives."""
        return self._by_rule(self.formulation.scores, X, progress)

    def _by_rule(self, rule: Callable[[Floats], Any], X: ArrayLike, progress: Progress | None) -> Any:
        if len(self.solutions) <= 1:
            return rule(self.decisions(X, progress))
        X, length = np.asarray(X), 1 + DECISIONS_AT_ONCE // len(self.solutions)
        starts = range(0, max(len(X), 1), length)
        return np.concatenate([rule(self.decisions(X[at : at + length], progress)) for at in starts])

    @cached_property
    def _expansion(self) -> Expansion:
        machines = [(each.slots, each.theta, each.intercept) for each in self.solutions.values()]
        return Expansion(self.source, machines)

    @cached_property
    def _rounding(self) -> Rounding:
        return Rounding.of(np.array([each.tolerance for each in self.solutions.values()]))
