"""What a search found."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from idsvmr.base import Floats
from idsvmr.tables.scores import Score
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.grid import Grid

AXES = ("rounds", "gamma", "epsilon", "C")  # the first counts rounds of learning the column weights
_TIE = 1e-7  # errors that differ by less than this share differ only by rounding
_WORTH_LOOKING = 1.01  # an edge is pointed out if every error short of it is more than this times its own


def best_of(errors: Floats) -> tuple[int, ...]:
    """The index of the lowest error. Of several, it has the fewest rounds, and then is nearest the middle."""
    lowest = np.argwhere(errors <= np.nanmin(errors) * (1 + _TIE) + 1e-15)
    lowest = lowest[lowest[:, 0] == lowest[0, 0]]
    offsets = (lowest + 0.5) / errors.shape - 0.5
    return tuple(lowest[np.square(offsets).sum(axis=1).argmin()].tolist())


@dataclass(frozen=True, eq=False)
class Search:
    given: TableSettings  #: those that were not searched, and any class weights that were chosen
    target: str
    score: Score
    searched: tuple[str, ...]  #: those of `AXES` that matter to this table, task and kernel
    grid: Grid  #: the values of each of `AXES`, ascending; one that is not searched has its given value
    errors: Floats  #: along `AXES`, as `Score.value` reads them; NaN if skipped
    baseline: float  #: the error of always predicting the mean, or the commonest class
    rows: int  #: how many rows were cross-validated
    usable: int  #: how many there were before sampling
    folds: int
    time: str | None  #: the column along which the folds go forward, if they do
    column_weights: dict[str, float]  #: after the best number of rounds on all those rows; heaviest first
    ignored: tuple[Any, ...] = ()  #: the rare classes that the most accurate model ignored

    @cached_property
    def best(self) -> tuple[int, ...]:
        return best_of(self.errors)

    @property
    def error(self) -> float:
        return float(self.errors[self.best])

    @property
    def chosen(self) -> dict[str, Any]:
        """Keywords for `TableModel.retune`."""
        values = {name: value for name, value in self._at(self.best).items() if name != "rounds"}
        return values | {"column_weights": self.column_weights, "class_weight": self.given.class_weight}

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
        edges = {}
        for axis, (name, at, size) in enumerate(zip(AXES, self.best, self.errors.shape, strict=True)):
            if name != "rounds" and size > 1 and at in (0, size - 1) and self.grid[name][at] != 0:
                others = np.delete(self.errors, at, axis)
                if not (others <= self.error * _WORTH_LOOKING).any():
                    edges[name] = "highest" if at else "lowest"
        return edges

    def _at(self, place: tuple[int, ...]) -> dict[str, Any]:
        return {name: self.grid[name][place[AXES.index(name)]] for name in self.searched}
