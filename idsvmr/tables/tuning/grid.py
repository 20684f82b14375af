"""The values that a search may try."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from idsvmr.io.table import TableError
from idsvmr.kernels.definitions import KERNELS
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings

Grid = dict[str, list[Any]]

# Half-decades on either side of a typical gamma. A polynomial raises gamma to a power, so needs fewer.
_GAMMA_REACH, _POLYNOMIAL_REACH = 4, 2
_LOWEST_C = {"regression": -2, "classification": -1}  # in half-decades: 0.1 and 0.3


def default_grid(rows: TableRows, settings: TableSettings) -> Grid:
    """Round numbers, for the settings that matter to this task and kernel.

    Gamma is centred on the typical one. C and epsilon suit a robustly scaled target, and move with one that
    is scaled otherwise. C also allows for the unit of the rows' weights.
    """
    encoder = Encoder.fit(rows, settings)
    decade = round(math.log10(Encoder.fit(rows, TableSettings()).target_span / encoder.target_span))
    grid = {"C": _series(_LOWEST_C[rows.task] + 2 * (decade - round(math.log10(rows.weight_unit))), 9)}
    if "gamma" in (kernel := KERNELS[settings.kernel]).settings:
        reach = _POLYNOMIAL_REACH if kernel.polynomial else _GAMMA_REACH
        grid["gamma"] = _series(round(2 * math.log10(encoder.typical_gamma)) - reach, 2 * reach + 1)
    if "epsilon" in encoder.solver_settings(settings).parameters:
        grid["epsilon"] = _series(2 * decade - 5, 5)  # 0.003 to 0.3
    return grid


def _series(first: int, count: int) -> list[float]:
    """So many half-decades, from `first` steps above 1.

    >>> _series(-2, 5)
    [0.1, 0.3, 1.0, 3.0, 10.0]
    """
    return [float(f"{3 if place % 2 else 1}e{place // 2}") for place in range(first, first + count)]


def checked_grid(rows: TableRows, settings: TableSettings, given: Mapping[str, Sequence[Any]]) -> Grid:
    default = default_grid(rows, settings)
    for name, values in given.items():
        if name not in default:
            raise TableError(f"{name} cannot be tuned here; this model has {' and '.join(default)} to tune")
        if not len(values) or (len(values) > 1 and any(isinstance(value, str) for value in values)):
            raise TableError(f"{name} needs one value, or several numbers, not {list(values)}")
        # This raises if a value is not valid, and turns C="auto" into its number.
        default[name] = [getattr(replace(settings, **{name: it}).for_task(rows.task), name) for it in values]
    return {name: sorted(set(values)) for name, values in default.items()}
