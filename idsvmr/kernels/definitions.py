"""What each kernel is. The solver and the front ends know a kernel only by what is stated here.

A kernel is a *measure* of two rows, summed over their inputs, and a *formula* of that measure. To add one,
write its formula and enter it in `KERNELS`. It must be positive semidefinite.

`loops` compiles the functions here, so they may use arithmetic and `math` but call no helper. This file
imports no numerical library, so that the command line's help can list the kernels at once.
"""

from collections.abc import Callable, Mapping
from math import exp2, log
from numbers import Real
from typing import Any, NamedTuple

SQUARED_DISTANCE, INNER_PRODUCT = range(2)


def measure_term(measure: int, a: float, b: float) -> float:
    """What one input, which is `a` in one row and `b` in the other, adds to their measure."""
    return (a - b) * (a - b) if measure == SQUARED_DISTANCE else a * b


class Kernel(NamedTuple):
    """A kernel with values for its settings, as numbers that compiled code can read.

    >>> kernel = Kernel.named("rbf", {"gamma": 2, "degree": 3})
    >>> kernel.name, kernel.settings
    ('rbf', {'gamma': 2.0})
    """

    kind: int  # its index in KERNELS
    measure: int
    # Each setting that any kernel has. A kernel that does not use one keeps the value here.
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    @classmethod
    def named(cls, name: str, settings: Mapping[str, Any]) -> "Kernel":
        definition = KERNELS[name]
        used = {each: type(cls._field_defaults[each])(settings[each]) for each in definition.settings}
        return cls(NAMES.index(name), definition.measure, **used)

    @property
    def name(self) -> str:
        return NAMES[self.kind]

    @property
    def definition(self) -> "Definition":
        return KERNELS[self.name]

    @property
    def settings(self) -> dict[str, float]:
        """Those that this kernel uses."""
        return {name: getattr(self, name) for name in self.definition.settings}


class Definition(NamedTuple):
    measure: int
    formula: Callable[[Kernel, float], float]
    settings: tuple[str, ...] = ()  # the fields of `Kernel` that the formula reads
    # Optional properties, which let other code bypass the formula. They must hold at any settings.
    separable: bool = False  # whether it is the product of its values on each input alone
    polynomial: bool = False  # whether it is a polynomial of `Kernel.degree` in each input
    linear: bool = False  # whether it is x·z itself, so that a model is a weight for each input


def _rbf(kernel: Kernel, squared_distance: float) -> float:
    """exp(−γ‖x − z‖²). γ is capped so that the rate is finite, and a distance of 0 gives 1."""
    return exp2(-min(kernel.gamma, 1e308) / log(2.0) * squared_distance)


def _linear(kernel: Kernel, product: float) -> float:
    return product


def _poly(kernel: Kernel, product: float) -> float:
    """(γ x·z + coef0) ^ degree"""
    base, degree = kernel.gamma * product + kernel.coef0, kernel.degree
    if degree <= 3:  # spelled out, so that the usual degrees vectorise
        return (base if degree > 0 else 1.0) * (base if degree > 1 else 1.0) * (base if degree > 2 else 1.0)
    result = base
    for _ in range(degree - 1):
        result *= base
    return result


KERNELS = {
    "rbf": Definition(SQUARED_DISTANCE, _rbf, ("gamma",), separable=True),
    "linear": Definition(INNER_PRODUCT, _linear, polynomial=True, linear=True),
    "poly": Definition(INNER_PRODUCT, _poly, ("gamma", "degree", "coef0"), polynomial=True),
}
NAMES = tuple(KERNELS)
_INDEFINITE = "is not positive semidefinite, so there is no single exact solution to keep"


def refuse_indefinite(name: object, coef0: object) -> None:
    """Say why some of scikit-learn's kernels are not offered. The settings may not have been checked yet."""
    if str(name) == "sigmoid":
        raise ValueError(f"The sigmoid kernel {_INDEFINITE}. Use one of {', '.join(NAMES)}.")
    if str(name) == "poly" and isinstance(coef0, Real) and coef0 < 0:
        raise ValueError(f"The poly kernel with a negative coef0 {_INDEFINITE}. Use a coef0 of 0 or more.")
