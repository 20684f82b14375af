"""One machine at one point of a path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.kernels.source import KernelSource
from idsvmr.model import certificate, checked_inputs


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
    source: KernelSource

    @property
    def X(self) -> Floats:
        return self.source.X[self.source.slots]

    @cached_property
    def h(self) -> Floats:
        """The margins g(x) − y, computed from the rows."""
        return self.times_kernel(self.theta) + (self.w0 - self.y)

    def decision(self, X: ArrayLike) -> Floats:
        """g(x) for each row of X."""
        points = self.source.over(checked_inputs(X, self.source.X.shape[1]))
        return self.source.expand(self.theta, points, WorkContext()) + self.w0

    def times_kernel(self, factors: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """K[rows] @ factors"""
        return self.source.expand(factors, self.source.part(rows), WorkContext())

    def kkt_violation(self) -> float:
        """How far the margin of any `exact` row is from where its θ requires it to be."""
        violations = certificate.margin_violations(self.theta, self.lo, self.hi, self.h, self.epsilon)
        return float(violations[self.exact].max(initial=0.0))
