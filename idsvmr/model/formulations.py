"""Each kind of machine, stated as the solver's one programme, as LIBSVM reduces each SVM to one problem.

    machine       y          bounds of θ                    ε    Σθ    predicts
    regression    target     −Cᵢ to Cᵢ                      ε    0     g(x)
    two classes   −1 or +1   −Cᵢ to 0, or 0 to Cᵢ, as y     0    0     the sign of g(x)

Cᵢ is C times the row's weight, and its class's. More classes have a machine for each pair, and those vote.
The classes and their weights are derived here, afresh from the rows held, as γ is in `gamma`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats, Ints, Option, OptionError
from idsvmr.model.rows import Rows
from idsvmr.settings import Settings
from idsvmr.solver import Costs, Terms

Pair = tuple[Any, Any] | None  # names a machine: two labels in sorted order, or None if all rows share one
MAX_CLASSES = 200  # their 19,900 machines each take time in an update
_MOST_NAMED = 10  # labels in a message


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


class Rounding(NamedTuple):
    """Decision values within `tolerances` of 0 become 0, and the others multiples of `units`."""

    tolerances: Floats | float
    units: Floats | float

    @classmethod
    def of(cls, tolerances: Floats | float) -> Self:
        """A unit is at most half the tolerance. It is a power of 2, so the margins at ±1 are multiples."""
        return cls(tolerances, np.ldexp(0.25, np.frexp(tolerances)[1]))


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

    def rounded(self, decisions: Floats, rounding: Rounding) -> Floats:
        """Where only sign and order count, drop the digits that are noise, so that ties stay ties."""
        if self.predicts_by_sign:
            decisions[np.abs(decisions) <= rounding.tolerances] = 0.0
            decisions = np.rint(decisions / rounding.units) * rounding.units
        return decisions

    def scores(self, decisions: Floats) -> Floats:
        """What scikit-learn's `decision_function` gives."""
        return decisions[..., 0]

    @property
    def weights(self) -> Floats:
        """Each row's factor on C."""
        return self.rows.weights

    @property
    def is_flat(self) -> bool:
        """Whether the targets differ, and yet the settings allow a constant to fit them all at no cost."""
        return False

    def removal_effects(self) -> Sequence[Hashable]:
        """A key for each row. Forgetting any one of the rows that share a key derives the same costs."""
        return [None] * len(self.rows.ids)

    def explicit_settings(self) -> Settings:
        """Settings that state the present costs, whatever rows are held."""
        return self.settings

    def settings_for_only(self, pair: Pair) -> Settings:
        """Settings that keep this pair's machine unchanged, and drop the others."""
        return self.settings


class Regression(Formulation):
    edge_name, place_of_others, lower_bound_name = "the tube's edge", "inside the tube", "−C"

    def _problems(self, C: float) -> dict[Pair, Problem]:
        return {None: Problem(Costs(C, C, float(self.settings.epsilon)))} if self.rows.weights.any() else {}

    def predict(self, decisions: Floats) -> Floats:
        return decisions[..., 0]

    @property
    def is_flat(self) -> bool:
        targets = self.rows.y[self.rows.weights > 0]
        return len(targets) > 0 and bool(0 < np.ptp(targets) <= 2 * self.settings.epsilon)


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
        return decisions[..., 0] if len(self.problems) == 1 else self.scores_by_class(decisions)

    def scores_by_class(self, decisions: Floats) -> Floats:
        """Each class's votes, plus less than a third of a vote for confidence."""
        confidence = decisions @ self._sides[0]
        return self._votes(decisions) + confidence / (3 * (np.abs(confidence) + 1))

    @property
    def weights(self) -> Floats:
        return self.rows.weights * self.class_weights[self.rows.y]

    def removal_effects(self) -> Sequence[Hashable]:
        """A row's class and weight, if it is the last of its class or the classes are balanced."""
        y, counts = self.rows.y, self.weights > 0
        if self.settings.class_weight != "balanced":
            counts &= np.bincount(y, counts)[y] == 1
        return list(zip((y * counts).tolist(), (self.rows.weights * counts).tolist(), strict=True))

    def explicit_settings(self) -> Settings:
        factors = zip(self._labels.tolist(), self.class_weights.tolist(), strict=True)
        return replace(self.settings, class_weight=dict(factors))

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


def check_class_weight(class_weight: Mapping[Any, float] | str | None, labels: ArrayLike) -> None:
    """Refuse a dict that names a label which no row has, and lacks one that some row has: a likely slip.

    That is scikit-learn's rule. It is for a fresh fit, since in a stream classes come and go.
    """
    if not isinstance(class_weight, Mapping):
        return
    held = np.unique(labels).tolist()
    unknown = [label for label in class_weight if label not in held]
    lacking = [label for label in held if label not in class_weight]
    if unknown and lacking:
        raise OptionError(
            Option("class_weight"),
            f" names {_listed(unknown)}, which no row has, and not {_listed(lacking)}.",
        )


def _listed(labels: list[Any]) -> str:
    named = [repr(each.item() if isinstance(each, np.generic) else each) for each in labels[:_MOST_NAMED]]
    return ", ".join(named + ["..."] * (len(labels) > _MOST_NAMED))
