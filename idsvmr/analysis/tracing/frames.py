"""One machine at one point of a path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels import tiles
from idsvmr.kernels.values import Kernel
from idsvmr.model.rows import checked_inputs
from idsvmr.solver.effort import Effort


@dataclass(frozen=True, eq=False)
class Frame:
    """A programme and its exact solution. Arrays have an entry for each row, in order of id.

    Rows on their way in or out are included, with the bounds that they have at this point.
    """

    ids: Ints
    theta: Floats
    lo: Floats
    hi: Floats
    y: Floats  #: in classification, +1 for the pair's later class and −1 for the other
    sets: NDArray[np.str_]  #: "S", "E", "O", or "c" for a candidate
    forgotten: NDArray[np.bool_]  #: the rows that this call removes
    exact: NDArray[np.bool_]  #: the rows whose KKT conditions hold: all, or in a round its boundary set
    w0: float
    C: float
    epsilon: float
    kernel: Kernel
    points: tiles.Points

    @property
    def X(self) -> Floats:
        return self.points.X[self.points.slots]

    @cached_property
    def h(self) -> Floats:
        """The margins g(x) − y, computed from the rows."""
        return self.expand(self.theta, self.points) + (self.w0 - self.y)

    def decision(self, X: ArrayLike) -> Floats:
        """g(x) for each row of X."""
        return self.expand(self.theta, tiles.every_row(checked_inputs(X, self.points.X.shape[1]))) + self.w0

    def expand(self, factors: Floats, points: tiles.Points) -> Floats:
        """Σⱼ factors[j] · k(xⱼ, x) at each of these points."""
        used = factors.nonzero()[0]
        return tiles.expand(self.kernel, self.points.part(used), factors[used], points, Effort())

    def allowed_shifts(self) -> tuple[float, float]:
        """The least and the most that w₀ could be shifted by, for the `exact` rows to meet the conditions."""
        floors = np.where(self.theta >= 0, -self.epsilon, self.epsilon) - self.h
        ceilings = np.where(self.theta <= 0, self.epsilon, -self.epsilon) - self.h
        return (
            float(floors[self.exact & (self.theta < self.hi)].max(initial=-np.inf)),
            float(ceilings[self.exact & (self.theta > self.lo)].min(initial=np.inf)),
        )

    def kkt_violation(self) -> float:
        """How far the margin of any `exact` row is from where its θ requires it to be."""
        least, most = self.allowed_shifts()
        return max(least, -most, 0.0)
