"""The value of γ, where the setting is a word.

"scale" is 1 / (inputs × variance), as in scikit-learn, and "stepped" first rounds the variance to a *rung* of
a ladder. The rung is found from two numbers kept for each row, with no pass over the inputs. Only if their
rounding leaves it in doubt is the variance computed in full, so it never depends on how the rows arrived.
"""

import math
from collections.abc import Iterator

import numpy as np

from idsvmr.kernels.definitions import KERNELS, Kernel
from idsvmr.model.rows import Rows
from idsvmr.settings import Settings

_RUNGS = 2  # to each doubling of the variance
_DOUBT = 1e-10  # of a mean square: far more than the rounding in a sum over the rows
_NO_SPREAD = 1e-300


def kernel_of(settings: Settings, rows: Rows) -> Kernel:
    values = vars(settings)
    if _follows_rows(settings):
        gamma = _from_sums(settings, rows.width, float(rows.weights.sum()), *_sums(rows))
        values = values | {"gamma": gamma or _in_full(settings, rows)}
    elif settings.gamma == "auto":
        values = values | {"gamma": _gamma(rows.width, 1.0)}
    return Kernel.named(settings.kernel, values)


def gammas_without_each(settings: Settings, rows: Rows) -> Iterator[float]:
    """For each row, the kernel's γ if that row alone were forgotten."""
    present, follows = kernel_of(settings, rows).gamma, _follows_rows(settings)
    total, (first, second) = float(rows.weights.sum()), _sums(rows)
    moments = rows.store.moments[rows.slots].tolist()
    for place, (weight, (mean, square)) in enumerate(zip(rows.weights.tolist(), moments, strict=True)):
        if not (follows and weight):
            yield present
        elif 2 * weight > total or 2 * weight * square > second:  # most of a sum, so subtracting would cancel
            yield kernel_of(settings, rows.without(np.array([place]))).gamma
        else:
            rest = total - weight, first - weight * mean, second - weight * square
            yield _from_sums(settings, rows.width, *rest) or _in_full(
                settings, rows.without(np.array([place]))
            )


def _follows_rows(settings: Settings) -> bool:
    return settings.gamma in ("stepped", "scale") and "gamma" in KERNELS[settings.kernel].settings


def _sums(rows: Rows) -> list[float]:
    """The weighted sum of each of the rows' two moments."""
    return (rows.weights @ rows.store.moments.take(rows.slots, axis=0)).tolist()


def _from_sums(settings: Settings, width: int, weight: float, first: float, second: float) -> float | None:
    """The stepped γ, if these sums leave no doubt of it."""
    if settings.gamma != "stepped" or not weight:
        return None
    variance, doubt = second / weight - (first / weight) ** 2, _DOUBT * second / weight
    rung = _nearest_rung(settings, variance - doubt)
    return _gamma(width, rung) if rung and rung == _nearest_rung(settings, variance + doubt) else None


def _in_full(settings: Settings, rows: Rows) -> float:
    variance = _variance(rows)
    return _gamma(rows.width, _nearest_rung(settings, variance) if settings.gamma == "stepped" else variance)


def _nearest_rung(settings: Settings, variance: float) -> float:
    """1 is a rung, for standardised inputs. A kernel that raises γ to a power gets that many times more."""
    power = max(settings.degree, 1) if "degree" in KERNELS[settings.kernel].settings else 1
    rungs = _RUNGS * power
    return math.exp2(round(rungs * math.log2(variance)) / rungs) if variance > 0 else 0.0


def _gamma(width: int, variance: float) -> float:
    """Inputs that are all equal give 1, as in scikit-learn."""
    return 1 / (width * variance) if width * variance > _NO_SPREAD else 1.0


def _variance(rows: Rows) -> float:
    """Of all input values together, weighted by row. The order of the rows does not change a bit of it."""
    counted = rows.weights > 0
    if not counted.any():
        return 0.0
    X, weights = rows.inputs(counted), rows.weights[counted]
    shares = weights / math.fsum(weights.tolist())
    X -= X.min()
    X -= math.fsum((shares * X.mean(axis=1)).tolist())
    return math.fsum((shares * np.square(X, out=X).mean(axis=1)).tolist())
