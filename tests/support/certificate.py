"""The KKT certificate in plain numpy, from a model's public attributes. It shares no code with the solver."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

AT_BOUND = 1e-13  # a bound is a product of C and two weights, which may be rounded in another order
BLOCK = 2000


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def take(self, which):
        return Rows(*(column[which] for column in self))

    @property
    def weighted(self):
        return self.take(self.weights > 0)


class Kernel(NamedTuple):
    name: str
    gamma: float
    degree: int
    coef0: float

    @classmethod
    def of(cls, params, rows):
        X, _, weights = rows.weighted
        gamma = params["gamma"]
        if gamma == "auto":
            gamma = 1 / X.shape[1]
        elif gamma in ("scale", "stepped"):
            mean = np.average(X.mean(axis=1), weights=weights)
            variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
            if gamma == "stepped" and variance > 0:
                ratio = 2 ** (0.5 / (max(params["degree"], 1) if params["kernel"] == "poly" else 1))
                variance = ratio ** round(math.log(variance, ratio))
            gamma = 1 / (X.shape[1] * variance) if np.ptp(X) > 0 else 1.0
        return cls(params["kernel"], gamma, params["degree"], params["coef0"])

    def __call__(self, A, B):
        if self.name == "rbf":
            return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))
        return self._of_product(A @ B.T)

    def largest(self, X):
        """κ, the largest k(x, x), or 1 if that is 0."""
        return 1.0 if self.name == "rbf" else self._of_product((X**2).sum(axis=1)).max() or 1.0

    def _of_product(self, product):
        assert self.name in ("linear", "poly"), f"the certificate needs a formula for the {self.name} kernel"
        return product if self.name == "linear" else (self.gamma * product + self.coef0) ** self.degree


class Programme(NamedTuple):
    """Minimise ½ θᵀKθ − yᵀθ + ε Σ|θ| subject to Σθ = 0 and lo ≤ θ ≤ hi."""

    positions: np.ndarray  # of its rows, among those held
    X: np.ndarray
    y: np.ndarray
    lo: np.ndarray
    hi: np.ndarray
    epsilon: float
    kernel: Kernel

    @property
    def costs(self):
        return np.maximum(self.hi, -self.lo)

    @property
    def kernel_rounding(self):
        return 1e-12 * self.costs.max() * self.kernel.largest(self.X)

    @property
    def tolerance(self):
        return 1e-9 * np.ptp(self.y) + 1e-14 * abs(self.y).max() + self.kernel_rounding

    @property
    def stiffness(self):
        """C·κ over the targets' range: how much the solution may magnify rounding."""
        return 1e12 * self.kernel_rounding / (np.ptp(self.y) or 1.0)

    @property
    def needs_scaling(self):
        return 0 < 1e-3 * np.ptp(self.y) < self.kernel_rounding


class Machine(NamedTuple):
    """A programme, and what a model claims is its solution."""

    programme: Programme
    theta: np.ndarray
    intercept: float

    def expansion(self, X):
        """Σ θⱼ k(xⱼ, x) at each row of X."""
        used = self.theta != 0
        vectors, theta = self.programme.X[used], self.theta[used]
        blocks = (X[start : start + BLOCK] for start in range(0, len(X), BLOCK))
        return np.concatenate([self.programme.kernel(block, vectors) @ theta for block in blocks])

    def shifts(self):
        """The least and the most that w₀ can be shifted by with every KKT condition holding."""
        p, theta = self.programme, self.theta
        h = self.expansion(p.X) + (self.intercept - p.y)
        may_rise, may_fall = theta < p.hi * (1 - AT_BOUND), theta > p.lo * (1 - AT_BOUND)
        floor = np.where(theta >= 0, -p.epsilon, p.epsilon)
        ceiling = np.where(theta <= 0, p.epsilon, -p.epsilon)
        return (floor - h)[may_rise].max(initial=-np.inf), (ceiling - h)[may_fall].min(initial=np.inf)

    def certify(self):
        """Assert that the solution is exact. Returns the share of the tolerance that it uses."""
        p, theta = self.programme, self.theta
        assert np.isfinite([*theta, self.intercept]).all(), "θ or w₀ is not finite"
        inside = (p.lo * (1 + AT_BOUND) <= theta) & (theta <= p.hi * (1 + AT_BOUND))
        assert inside.all(), f"θ is out of bounds at {p.positions[~inside]}"
        total = math.fsum(theta)
        assert abs(total) <= 1e-14 * abs(theta).sum() + 1e-12 * p.costs.max(), f"θ sums to {total:.3g}"
        least, most = self.shifts()
        violation, tolerance = max(least, -most, 0.0), p.tolerance
        assert violation <= tolerance, f"KKT violation {violation:.3g} exceeds {tolerance:.3g}"
        assert abs(least + most) / 2 <= tolerance, f"w₀ is not in the middle of {least:+.3g} to {most:+.3g}"
        return violation / tolerance if violation else 0.0


def classes(rows):
    return np.unique(rows.weighted.y)


def programmes(params, rows):
    """What these settings ask of these rows: one programme for regression, else one per pair of classes."""
    positions = np.flatnonzero(rows.weights > 0)
    if not len(positions):
        return []
    X, y, weights = rows.take(positions)
    kernel, costs = Kernel.of(params, rows), params["C"] * weights
    if "epsilon" in params:
        return [Programme(positions, X, y, -costs, costs, params["epsilon"], kernel)]
    costs = costs * _class_weights(params["class_weight"], y, weights)
    found = []
    for first, second in combinations(classes(rows), 2):
        pair = (y == first) | (y == second)
        sign = np.where(y[pair] == second, 1.0, -1.0)
        lo, hi = np.minimum(sign * costs[pair], 0), np.maximum(sign * costs[pair], 0)
        found.append(Programme(positions[pair], X[pair], sign, lo, hi, 0.0, kernel))
    return found


def _class_weights(class_weight, y, weights):
    labels, codes = np.unique(y, return_inverse=True)
    if class_weight == "balanced":
        totals = np.array([math.fsum(weights[y == label]) for label in labels])
        return (totals.sum() / (len(labels) * totals))[codes]
    return np.array([(class_weight or {}).get(label, 1.0) for label in labels.tolist()])[codes]


def machines(model, rows):
    """Read the model's solutions. A positive value favours the second class of a pair."""
    asked = programmes(model.get_params(), rows)
    if not asked:
        return []
    coefficients = np.zeros((len(model.dual_coef_), len(rows.y)))
    coefficients[:, model.support_] = model.dual_coef_
    assert not coefficients[:, rows.weights == 0].any(), "a row of weight 0 is a support vector"
    intercepts = model.intercept_
    assert intercepts.shape == (len(asked),)
    if len(asked) == 1:
        return [Machine(asked[0], coefficients[0, asked[0].positions], intercepts[0])]
    # LIBSVM's layout: a vector's coefficients are listed by the other class, and favour a pair's first.
    pairs = combinations(range(len(classes(rows))), 2)
    return [
        Machine(p, -coefficients[np.where(p.y < 0, j - 1, i), p.positions], -intercept)
        for p, (i, j), intercept in zip(asked, pairs, intercepts, strict=True)
    ]


def certify(model, X, y, weights=None):
    """Assert that the model is exact on these rows. Returns the largest share of the tolerance used."""
    rows = Rows(np.asarray(X, float), np.asarray(y), np.ones(len(y)) if weights is None else weights)
    return max((machine.certify() for machine in machines(model, rows)), default=0.0)


def sets(found, count):
    """A row is in E if it is so in any machine, else in S if it is so in any, else in O."""
    rank = np.zeros(count, int)
    for p, theta, _ in found:
        own = np.where(abs(theta) >= p.costs * (1 - AT_BOUND), 2, theta != 0)
        rank[p.positions] = np.maximum(rank[p.positions], own)
    return np.array(["O", "S", "E"])[rank]
