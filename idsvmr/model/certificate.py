"""The KKT conditions in plain numpy, to check the solver's answers with none of its own code."""

import numpy as np

from idsvmr.base import Floats
from idsvmr.solver import Costs, Terms

_SUM_ROUNDING = 1e-15  # of Σ|θ|


def margin_violations(theta: Floats, lo: Floats, hi: Floats, h: Floats, epsilon: float) -> Floats:
    """For each row, how far its margin is from where its θ requires it to be. Negative if within."""
    floors = np.where(theta < hi, np.where(theta >= 0, -epsilon, epsilon), -np.inf)
    ceilings = np.where(theta > lo, np.where(theta <= 0, epsilon, -epsilon), np.inf)
    return np.maximum(floors - h, h - ceilings)


def violation(terms: Terms, costs: Costs, theta: Floats, h: Floats) -> float:
    """The most by which any margin, any bound or the sum of θ is off. NaN if any of them is."""
    lo, hi = -costs.down * terms.down, costs.up * terms.up
    imbalance = abs(theta.sum() - costs.total) - _SUM_ROUNDING * np.abs(theta).sum()
    return np.max(
        [margin_violations(theta, lo, hi, h, costs.epsilon), theta - hi, lo - theta], initial=imbalance
    )
