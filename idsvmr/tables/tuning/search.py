"""Choose a table model's C, gamma and epsilon by cross-validation on a wide grid."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from idsvmr.base import Floats, Progress
from idsvmr.io.table import TableError
from idsvmr.kernels.definitions import KERNELS
from idsvmr.selection.engine import stratified_order
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.validation import TableFolds

Grid = dict[str, list[Any]]
AXES = ("gamma", "epsilon", "C")
MOST_ROWS = 2000

_FINALISTS = 3  # the values of gamma that are tried with every epsilon
# Half-decades on either side of a typical gamma. A polynomial raises gamma to a power, so needs fewer.
_GAMMA_REACH, _POLYNOMIAL_REACH = 4, 2
_RARE = 0.25  # a sample gives each class at least this part of an equal share, if it has the rows
_TIE = 1e-7  # errors that differ by less than this share differ only by rounding


@dataclass(frozen=True, eq=False)
class Search:
    """What `search` found. ``given`` are the settings that it started from."""

    given: TableSettings
    target: str
    task: str
    searched: tuple[str, ...]  #: those of `AXES` that matter to this task and kernel
    grid: Grid  #: the values of each of `AXES`, ascending; one that is not searched has its given value
    errors: Floats  #: along `AXES`: RMSE in the target's units, or the share of wrong labels; NaN if skipped
    baseline: float  #: the error of always predicting the mean, or the commonest class
    rows: int  #: how many rows were cross-validated
    usable: int  #: how many there were before sampling
    folds: int

    @cached_property
    def best(self) -> tuple[int, ...]:
        """The index in `errors` of the lowest. Of several, it is the one nearest the middle of the grid."""
        lowest = np.argwhere(self.errors <= np.nanmin(self.errors) * (1 + _TIE))
        offsets = (lowest + 0.5) / self.errors.shape - 0.5
        return tuple(lowest[np.square(offsets).sum(axis=1).argmin()].tolist())

    @property
    def error(self) -> float:
        return float(self.errors[self.best])

    @property
    def chosen(self) -> dict[str, Any]:
        return self._at(self.best)

    @property
    def tried(self) -> list[dict[str, Any]]:
        """Each setting that was not skipped, with its error."""
        places = map(tuple, np.argwhere(~np.isnan(self.errors)))
        return [self._at(place) | {"error": float(self.errors[place])} for place in places]

    @property
    def settings(self) -> TableSettings:
        return replace(self.given, **self.chosen)

    @property
    def edges(self) -> dict[str, str]:
        """The settings whose best value is the "lowest" or "highest" tried, where a better may lie beyond."""
        return {
            name: "highest" if at else "lowest"
            for name, at, size in zip(AXES, self.best, self.errors.shape, strict=True)
            if size > 1 and at in (0, size - 1) and self.chosen[name] != 0
        }

    def _at(self, place: tuple[int, ...]) -> dict[str, Any]:
        return {name: self.grid[name][place[AXES.index(name)]] for name in self.searched}


def search(
    rows: TableRows,
    settings: TableSettings,
    grid: Mapping[str, Sequence[Any]] | None = None,
    *,
    folds: int | None = None,
    most_rows: int = MOST_ROWS,
    exhaustive: bool = False,
    n_jobs: int = 1,
    progress: Progress = lambda stage, share: None,
) -> Search:
    """Cross-validate `default_grid`, with the values in `grid` in place of its own.

    Every gamma is tried with the middle epsilon, and the best three with the others; see `error_curve`
    for where a walk along C ends. An `exhaustive` search skips nothing. Of a larger table, a `sample` of
    `most_rows` is used. The result does not depend on `n_jobs`, nor on joblib's backend.

    >>> from idsvmr.tables.schema import Schema
    >>> from idsvmr.tables.roles import schema_of
    >>> x = np.linspace(0, 10, 40)
    >>> wave, settings = {"x": x, "y": np.sin(x)}, TableSettings()
    >>> found = search(schema_of(wave, settings).rows(wave), settings, {"gamma": [0.1, 1, 10]})
    >>> found.settings.gamma, found.edges["gamma"], found.error < found.baseline / 50
    (10, 'highest', True)
    """
    usable = usable_rows(rows, settings)
    rows = sample(usable, most_rows)
    searched = _checked_grid(rows, settings, grid or {})
    values = {name: sorted(set(searched.get(name, [getattr(settings, name)]))) for name in AXES}
    validation = TableFolds(rows, settings, folds)
    errors = _errors(validation, values, exhaustive, n_jobs, progress)
    if np.isnan(errors).all():
        raise TableError("none of these settings can be solved within rounding; scale the inputs, or lower C")
    return Search(
        given=settings,
        target=rows.columns[-1].name,
        task=rows.task,
        searched=tuple(searched),
        grid=values,
        errors=errors,
        baseline=validation.baseline,
        rows=len(rows),
        usable=len(usable),
        folds=len(validation.folds),
    )


def _errors(validation: TableFolds, grid: Grid, exhaustive: bool, n_jobs: int, progress: Progress) -> Floats:
    gammas, epsilons, Cs = (grid[name] for name in AXES)
    errors = np.full((len(gammas), len(epsilons), len(Cs)), np.nan)
    finalists, middle = len(gammas) if exhaustive else min(_FINALISTS, len(gammas)), len(epsilons) // 2
    total, done = len(gammas) + finalists * (len(epsilons) - 1), 0

    def report() -> None:
        progress("tuning", done / total)

    def fill(pairs: list[tuple[int, int]], jobs: int) -> None:
        """Compute the curves for these indices of gamma and epsilon."""
        nonlocal done
        backend, poll = ("sequential", report) if jobs == 1 else (None, None)  # a worker cannot report
        work = partial(validation.curve, Cs=Cs, stop_early=not exhaustive, poll=poll)
        trials = [{"gamma": gammas[g], "epsilon": epsilons[e]} for g, e in pairs]
        curves = Parallel(jobs, backend, return_as="generator", batch_size=1)(map(delayed(work), trials))
        for pair, curve in zip(pairs, curves, strict=True):
            errors[pair], done = curve, done + 1
            report()

    fill([(0, middle)], 1)  # here, so that a solver that needs compiling is not compiled by every worker
    fill([(g, middle) for g in range(1, len(gammas))], n_jobs)
    best = np.argsort(np.fmin.reduce(errors[:, middle], axis=1), kind="stable")[:finalists]
    fill([(g, e) for e in range(len(epsilons)) if e != middle for g in best.tolist()], n_jobs)
    return errors


def default_grid(rows: TableRows, settings: TableSettings) -> Grid:
    """Round numbers, for the settings that matter to this task and kernel.

    Gamma is centred on 1 / the mean squared distance between rows. C and epsilon suit a target of range 1,
    and move with the range of one that is not scaled.
    """
    encoder = Encoder.fit(rows, settings)
    spread = 1.0 if rows.classifies else np.ptp(rows.y) / encoder.target_span
    decade = round(math.log10(spread or 1))
    grid = {"C": _series((1, 2, 5), 3 * (decade - 2), 19)}  # 0.01 to 10,000, times 10 ** decade
    if "gamma" in (kernel := KERNELS[settings.kernel]).settings:
        reach = _POLYNOMIAL_REACH if kernel.polynomial else _GAMMA_REACH
        distance = 2 * encoder.inputs(rows).var(axis=0).sum()
        grid["gamma"] = _series((1, 3), round(-2 * math.log10(distance or 1)) - reach, 2 * reach + 1)
    if "epsilon" in encoder.solver_settings(settings).parameters:
        grid["epsilon"] = _series((1, 3), 2 * decade - 5, 5)  # 0.003 to 0.3, likewise
    return grid


def _series(digits: tuple[int, ...], first: int, count: int) -> list[float]:
    """`count` numbers, each one of `digits` times a power of ten, from `first` steps above 1.

    >>> _series((1, 2, 5), -2, 6)
    [0.2, 0.5, 1.0, 2.0, 5.0, 10.0]
    """
    places = (divmod(place, len(digits)) for place in range(first, first + count))
    return [float(f"{digits[digit]}e{decade}") for decade, digit in places]


def _checked_grid(rows: TableRows, settings: TableSettings, given: Mapping[str, Sequence[Any]]) -> Grid:
    default = default_grid(rows, settings)
    for name, values in given.items():
        if name not in default:
            raise TableError(f"{name} cannot be tuned here; this model has {' and '.join(default)} to tune")
        if not len(values) or (len(values) > 1 and any(isinstance(value, str) for value in values)):
            raise TableError(f"{name} needs one value, or several numbers, not {list(values)}")
        for value in values:
            replace(settings, **{name: value})  # raises if the value is not valid
    return default | {name: list(values) for name, values in given.items()}


def usable_rows(rows: TableRows, settings: TableSettings) -> TableRows:
    """The rows that a model would learn from."""
    rows = rows.labelled().newest(settings.window)
    rows = rows.take(Encoder.fit(rows, settings).weights(rows) > 0)
    if len(rows) < 2:
        raise TableError(f"tuning needs at least 2 rows with a target and a weight, not {len(rows)}")
    return rows


def sample(rows: TableRows, most: int = MOST_ROWS) -> TableRows:
    """At most this many rows, in which each class, or each level of the target, keeps its share of weight.

    A rare class gives more rows than its share, each with less weight, so that its errors can be counted.
    """
    if len(rows) <= most:
        return rows
    chances = np.full(len(rows), even := most / len(rows))
    if rows.classifies:
        _, classes, sizes = np.unique(rows.y, return_inverse=True, return_counts=True)
        chances = np.clip(_RARE * most / len(sizes) / sizes, even, 1)[classes]
        chances *= most / chances.sum()
    order = stratified_order(rows.y)
    picked = np.sort(order[chances[order].cumsum().searchsorted(np.arange(most) + 0.5)])
    return replace(rows, weights=rows.weights * (even / chances)).take(picked)
