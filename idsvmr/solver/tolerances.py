"""What counts as exact, and the much smaller errors that the solver allows itself on the way."""

import sys
from typing import NamedTuple

from idsvmr.base import Floats
from idsvmr.base.compiling import compiled
from idsvmr.solver.conditions import Costs, Scan, bounds, freedom, snapped

ROUNDING = sys.float_info.epsilon
# Added to the factor's diagonal, times κ, so that a duplicate row cannot make it singular. The margins never
# include it, so the next round corrects whatever error it causes. It is also θ's relative precision.
RIDGE = 1e-13
# The error in θ, relative to the largest, that a long path may leave if no round corrects it.
PATH_ERROR = 1e-9

# The three terms of the bound: a share of the targets' range, the rounding in y, and the rounding in Kθ.
_OF_SPREAD, _OF_TARGETS, _OF_C_KAPPA = 1e-9, 1e-14, 1e-12
_HOPELESS = 1e-3  # of the targets' range
_SLACK_OF_SPREAD = _OF_SPREAD / 50
_FINE = 100  # a fine slack's rounding term is this many times smaller


class PrecisionError(ValueError):
    """Double precision cannot give an exact model at this C, with kernel values this large."""


def tolerance(scan: Scan) -> float:
    """The largest KKT violation that an exact model may have."""
    largest = max(abs(scan.y_min), abs(scan.y_max))
    return _OF_SPREAD * scan.spread + _OF_TARGETS * largest + _OF_C_KAPPA * scan.c_max * scan.kappa


def is_hopeless(scan: Scan) -> bool:
    """Whether rounding in Kθ alone could hide a visible share of the targets' range."""
    return 0 < _HOPELESS * scan.spread < _OF_C_KAPPA * scan.c_max * scan.kappa


class Slack(NamedTuple):
    """How far a row may pass a limit without migrating.

    Without it, a row whose rate of change is only rounding would enter and leave S for ever.
    """

    h: float
    theta: float
    balance: float  # the rounding in Σθ, which grows with the number of rows at their bounds

    @classmethod
    def of(cls, scan: Scan, fine: bool) -> "Slack":
        """A `fine` slack is little more than the rounding in Kθ. It matters where Cκ is huge."""
        # Scaled by θ and not by C, since a huge C that no row reaches causes no rounding.
        theta = RIDGE * max(scan.theta_max, min(scan.c_max, scan.spread / scan.kappa))
        h = _SLACK_OF_SPREAD * scan.spread + theta * scan.kappa / (_FINE if fine else 1)
        return cls(h, theta, theta + 4 * ROUNDING * scan.theta_norm)

    @property
    def accepted(self) -> float:
        """The violation at which the solver stops. With drift added it is within half of `tolerance`."""
        return 3 * self.h


@compiled
def snap_all(theta: Floats, up: Floats, down: Floats, costs: Costs, largest: float) -> bool:
    """Put each θ that is past its bound, or within rounding of that or of 0, exactly there.

    A θ left free by rounding alone would wrongly pin w₀. So if all of them together are no freer than a long
    path's error, all are snapped. Returns whether that happened, which leaves S empty.
    """
    total_freedom = 0.0
    for i in range(len(theta)):
        lo, hi = bounds(costs, up[i], down[i])
        total_freedom += max(freedom(theta[i], lo, hi), 0.0)
    empties = total_freedom <= PATH_ERROR * largest
    for i in range(len(theta)):
        lo, hi = bounds(costs, up[i], down[i])
        is_near = empties or freedom(theta[i], lo, hi) <= RIDGE * largest
        theta[i] = snapped(theta[i], lo, hi) if is_near else theta[i]
    return empties
