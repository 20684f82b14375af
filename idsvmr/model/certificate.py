"""The KKT conditions in plain numpy, to check the solver's answers with none of its own code."""

import numpy as np

from idsvmr.base.arrays import Floats

_SUM_ROUNDING = 1e-15  # of Σ|θ|


def allowed_shifts(theta: Floats, lo: Floats, hi: Floats, h: Floats, epsilon: float) -> tuple[Floats, Floats]:
    """For each row, the least and the most that w₀ could be shifted by for its margin `h` to be allowed."""
    floors = np.where(theta < hi, np.where(theta >= 0, -epsilon, epsilon), -np.inf)
    ceilings = np.where(theta > lo, np.where(theta <= 0, epsilon, -epsilon), np.inf)
    return floors - h, ceilings - h


def violation(theta: Floats, lo: Floats, hi: Floats, h: Floats, epsilon: float, total: float) -> float:
    """The most by which any margin, any bound or the sum of θ is off."""
    least, most = allowed_shifts(theta, lo, hi, h, epsilon)
    imbalance = abs(theta.sum() - total) - _SUM_ROUNDING * np.abs(theta).sum()
    return float(
        max(imbalance, *(fault.max(initial=0.0) for fault in (least, -most, theta - hi, lo - theta)))
    )
