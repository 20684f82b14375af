"""Regression and classification, each stated as the solver's one programme.

Regression is one problem. Classification has one for each pair of classes, as in LIBSVM, with y = +1 for the
later class. Whatever is derived from the rows (γ, class weights, the classes themselves) is derived here,
afresh.
"""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels.values import NAMES, Kernel
from idsvmr.model.rows import Rows
from idsvmr.model.settings import Settings
from idsvmr.solver.conditions import Costs
from idsvmr.solver.machine import Terms

Pair = tuple[Any, Any] | None  # two labels in sorted order; None in regression
MAX_CLASSES = 200  # their 19,900 machines each take time in an update


class Problem(NamedTuple):
    costs: Costs
    codes: tuple[int, int] | None = None  # of the two classes, in Rows.y

    def among(self, rows: Rows, places: Ints) -> Ints:
        """Those of these rows that take part."""
        taking = rows.weights[places] > 0
        if self.codes:
            y = rows.y[places]
            taking &= (y == self.codes[0]) | (y == self.codes[1])
        return places[taking]

    def places(self, rows: Rows) -> Ints:
        return self.among(rows, np.arange(len(rows.ids)))

    def terms(self, rows: Rows, places: Ints) -> Terms:
        slots, y, weights = rows.slots[places], rows.y[places], rows.weights[places]
        if not self.codes:
            return Terms(slots, y, weights, weights)
        later = y == self.codes[1]
        up = weights * later
        return Terms(slots, 2.0 * later - 1.0, up, weights - up)


def kernel_of(settings: Settings, rows: Rows) -> Kernel:
    if settings.kernel == "linear":
        return Kernel(NAMES.index("linear"), 1.0, 0.0, 1)
    gamma = settings.gamma
    if isinstance(gamma, str):
        spread = rows.width * (_variance(rows) if gamma == "scale" else 1.0)
        gamma = 1 / spread if spread > 1e-300 else 1.0  # as in scikit-learn
    shape = (float(settings.coef0), int(settings.degree)) if settings.kernel == "poly" else (0.0, 1)
    return Kernel(NAMES.index(settings.kernel), float(gamma), *shape)


def _variance(rows: Rows) -> float:
    """Of all input values together, weighted by row."""
    counted = rows.weights > 0
    if not counted.any():
        return 0.0
    X, weights = rows.store.X[rows.slots[counted]], rows.weights[counted]
    X -= X[0, 0]
    X -= np.average(X.mean(axis=1), weights=weights)
    return float(np.average(np.einsum("ij,ij->i", X, X), weights=weights)) / rows.width


def class_weights(settings: Settings, rows: Rows) -> Floats:
    """The factor on C for each of `rows.labels`; 0 for a label that is no class, as it has no weight."""
    assert rows.labels is not None
    totals = np.bincount(rows.y, rows.weights, len(rows.labels))
    present = totals > 0
    if settings.class_weight == "balanced":
        return np.divide(math.fsum(totals), present.sum() * totals, out=np.zeros(len(totals)), where=present)
    if isinstance(settings.class_weight, dict):
        return present * np.array(
            [settings.class_weight.get(label, 1.0) for label in rows.labels.tolist()], float
        )
    return present.astype(np.float64)


def problems_of(settings: Settings, rows: Rows) -> dict[Pair, Problem]:
    C = float(settings.C)
    if rows.labels is None:
        return {None: Problem(Costs(C, C, float(settings.epsilon)))} if rows.weights.any() else {}
    costs, labels = (C * class_weights(settings, rows)).tolist(), rows.labels.tolist()
    classes = [code for code, cost in enumerate(costs) if cost > 0]
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"There are {len(classes):,} classes and the limit is {MAX_CLASSES}. Is the target a number?"
        )
    return {
        (labels[a], labels[b]): Problem(Costs(costs[b], costs[a], 0.0), (a, b))
        for a, b in combinations(classes, 2)
    }
