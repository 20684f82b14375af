"""Each kind of machine, stated as the solver's one programme, as LIBSVM reduces each SVM to one problem.

    machine       y          bounds of θ                    ε    Σθ    predicts
    regression    target     −Cᵢ to Cᵢ                      ε    0     g(x)
    two classes   −1 or +1   −Cᵢ to 0, or 0 to Cᵢ, as y     0    0     the sign of g(x)

Cᵢ is C times the row's weight, and its class's. More classes have a machine for each pair, and those vote.
Whatever is derived from the rows (γ, class weights, the classes themselves) is derived here, afresh.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints
from idsvmr.kernels.definitions import KERNELS, Kernel
from idsvmr.model.rows import Rows
from idsvmr.settings import Settings
from idsvmr.solver import Costs, Terms

Pair = tuple[Any, Any] | None  # names a machine: two labels in sorted order, or None if all rows share one
MAX_CLASSES = 200  # their 19,900 machines each take time in an update


@dataclass(eq=False)
class Problem:
    """One machine's programme. Every row with a weight takes part, and its θ may have either sign."""

    costs: Costs

    def among(self, rows: Rows, places: Ints) -> Ints:
        """Those of these rows that take part."""
        return places[rows.weights[places] > 0]

    def places(self, rows: Rows) -> Ints:
        return self.among(rows, np.arange(len(rows.ids)))

    def terms(self, rows: Rows, places: Ints) -> Terms:
        weights = rows.weights[places]
        return Terms(rows.slots[places], rows.y[places], weights, weights)


@dataclass(eq=False)
class PairProblem(Problem):
    """Two classes, given by their codes in `Rows.y`. The second has y = +1."""

    first: int
    second: int

    def among(self, rows: Rows, places: Ints) -> Ints:
        y = rows.y[places]
        return places[(rows.weights[places] > 0) & ((y == self.first) | (y == self.second))]

    def terms(self, rows: Rows, places: Ints) -> Terms:
        weights, is_second = rows.weights[places], rows.y[places] == self.second
        up = weights * is_second
        return Terms(rows.slots[places], 2.0 * is_second - 1.0, up, weights - up)


class Formulation(ABC):
    """One kind of machine, for given settings and rows: its `problems`, and how their solutions predict.

    *Decision values* are each machine's g(x), along an array's last axis.
    """

    classes: NDArray[Any] = np.empty(0)  # the labels that have any weight
    has_labels: ClassVar[bool] = False  # whether the targets are labels, and not numbers
    predicts_by_sign: ClassVar[bool] = False  # whether only the sign of g(x) counts
    #: How a trace words a row's reaching an edge, its being in O, and its θ reaching the lower bound.
    edge_name: ClassVar[str] = "the margin"
    place_of_others: ClassVar[str] = "beyond the margin"
    lower_bound_name: ClassVar[str] = "C"

    def __init__(self, settings: Settings, rows: Rows) -> None:
        self.settings, self.rows = settings, rows
        self.problems = self._problems(float(settings.C))

    @abstractmethod
    def _problems(self, C: float) -> dict[Pair, Problem]:
        """Empty if no row has a weight. Bounds and the total must be proportional to C, for searches."""

    @abstractmethod
    def predict(self, decisions: Floats) -> NDArray[Any]: ...

    def rounded(self, decisions: Floats, tolerances: Floats | float) -> Floats:
        """Where only the sign counts, set values within the tolerance of 0 to 0, so that ties stay ties."""
        if self.predicts_by_sign:
            decisions[np.abs(decisions) <= tolerances] = 0.0
        return decisions

    def scores(self, decisions: Floats) -> Floats:
        """What scikit-learn's `decision_function` gives."""
        return decisions[..., 0]

    @property
    def weights(self) -> Floats:
        """Each row's factor on C."""
        return self.rows.weights

    def settings_for_only(self, pair: Pair) -> Settings:
        """Settings that keep this pair's machine unchanged, and drop the others."""
        return self.settings


class Regression(Formulation):
    edge_name, place_of_others, lower_bound_name = "the tube's edge", "inside the tube", "−C"

    def _problems(self, C: float) -> dict[Pair, Problem]:
        return {None: Problem(Costs(C, C, float(self.settings.epsilon)))} if self.rows.weights.any() else {}

    def predict(self, decisions: Floats) -> Floats:
        return decisions[..., 0]


class Classification(Formulation):
    has_labels = predicts_by_sign = True

    def __init__(self, settings: Settings, rows: Rows) -> None:
        assert rows.labels is not None
        self._labels = rows.labels
        #: The factor on C for each of `rows.labels`; 0 for a label that is no class, as it has no weight.
        self.class_weights = _class_weights(settings, rows, rows.labels)
        self.classes = rows.labels[self.class_weights > 0]
        super().__init__(settings, rows)

    def _problems(self, C: float) -> dict[Pair, Problem]:
        costs, labels = (C * self.class_weights).tolist(), self._labels.tolist()
        codes = [code for code, cost in enumerate(costs) if cost > 0]
        if len(codes) > MAX_CLASSES:
            raise ValueError(
                f"There are {len(codes):,} classes and the limit is {MAX_CLASSES}. Is the target a number?"
            )
        return {
            (labels[a], labels[b]): PairProblem(Costs(costs[b], costs[a], 0.0), a, b)
            for a, b in combinations(codes, 2)
        }

    def predict(self, decisions: Floats) -> NDArray[Any]:
        """A tied vote goes to the first class."""
        if len(self.problems) == 1:
            return self.classes.take(decisions[..., 0] > 0)
        return self.classes[self._votes(decisions).argmax(axis=-1)]

    def scores(self, decisions: Floats) -> Floats:
        """With more than two classes: each one's votes, plus less than a third of a vote for confidence."""
        if len(self.problems) == 1:
            return decisions[..., 0]
        confidence = decisions @ self._sides[0]
        return self._votes(decisions) + confidence / (3 * (np.abs(confidence) + 1))

    @property
    def weights(self) -> Floats:
        return self.rows.weights * self.class_weights[self.rows.y]

    def settings_for_only(self, pair: Pair) -> Settings:
        factors = zip(self._labels.tolist(), self.class_weights.tolist(), strict=True)
        return replace(
            self.settings, class_weight={label: each * (label in (pair or ())) for label, each in factors}
        )

    def _votes(self, decisions: Floats) -> Floats:
        """Each class starts with the votes of the pairs that it is first in; a positive value moves one."""
        sides, firsts = self._sides
        return (decisions > 0) @ sides + firsts

    @cached_property
    def _sides(self) -> tuple[Floats, Floats]:
        """Machines × classes: −1 at a pair's first class, +1 at its second. And each class's count of −1."""
        identity = np.eye(len(self.classes))
        first, second = np.triu_indices(len(identity), 1)
        return identity[second] - identity[first], identity[first].sum(axis=0)


FORMULATIONS: dict[str, type[Formulation]] = {"regression": Regression, "classification": Classification}


def _class_weights(settings: Settings, rows: Rows, labels: NDArray[Any]) -> Floats:
    totals, given = np.bincount(rows.y, rows.weights, len(labels)), settings.class_weight
    present = totals > 0
    if given == "balanced":
        return np.divide(math.fsum(totals), present.sum() * totals, out=np.zeros(len(totals)), where=present)
    if isinstance(given, dict):
        return present * np.array([given.get(label, 1.0) for label in labels.tolist()], float)
    return present.astype(np.float64)


def kernel_of(settings: Settings, rows: Rows) -> Kernel:
    values = vars(settings)
    if isinstance(settings.gamma, str) and "gamma" in KERNELS[settings.kernel].settings:
        spread = rows.width * (_variance(rows) if settings.gamma == "scale" else 1.0)
        values = values | {"gamma": 1 / spread if spread > 1e-300 else 1.0}  # as in scikit-learn
    return Kernel.named(settings.kernel, values)


def _variance(rows: Rows) -> float:
    """Of all input values together, weighted by row."""
    counted = rows.weights > 0
    if not counted.any():
        return 0.0
    X, weights = rows.inputs(counted), rows.weights[counted]
    X -= X[0, 0]
    X -= np.average(X.mean(axis=1), weights=weights)
    return float(np.average(np.einsum("ij,ij->i", X, X), weights=weights)) / rows.width
