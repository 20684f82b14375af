"""What counts as exact, and the much smaller errors that the solver allows itself on the way."""

import sys
from typing import NamedTuple

from idsvmr.solver.conditions import Survey

ROUNDING = sys.float_info.epsilon
# Added to the factor's diagonal, times κ, so that a duplicate row cannot make it singular. The margins never
# include it, so the next round corrects whatever error it causes.
RIDGE = 1e-13


class PrecisionError(ValueError):
    """Double precision cannot give an exact model at this C, with kernel values this large."""


def certificate(found: Survey) -> float:
    """The largest KKT violation that an exact model may have."""
    largest = max(abs(found.y_min), abs(found.y_max))
    return 1e-9 * found.spread + 1e-14 * largest + 1e-12 * found.c_max * found.kappa


def is_hopeless(found: Survey) -> bool:
    """Whether rounding in Kθ alone could hide a thousandth of the targets' range."""
    return 0 < 1e-3 * found.spread < 1e-12 * found.c_max * found.kappa


class Slack(NamedTuple):
    """How far a row may pass a limit without migrating.

    Without it, a row whose rate of change is only rounding would enter and leave S for ever.
    """

    h: float
    theta: float
    balance: float  # the rounding in Σθ, which grows with the number of rows at their bounds

    @classmethod
    def of(cls, found: Survey, fine: bool) -> "Slack":
        """A `fine` slack is little more than the rounding in Kθ. It matters where Cκ is huge."""
        # Scaled by θ and not by C, since a huge C that no row reaches causes no rounding.
        theta = RIDGE * max(found.theta_max, min(found.c_max, found.spread / found.kappa))
        h = 2e-11 * found.spread + theta * found.kappa / (100 if fine else 1)
        return cls(h, theta, theta + 4 * ROUNDING * found.theta_sum)

    @property
    def accepted(self) -> float:
        """The violation at which the solver stops. With drift added it is within half of `certificate`."""
        return 3 * self.h
