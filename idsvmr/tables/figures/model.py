"""A picture of a table model, in the table's own units."""

from collections import Counter
from numbers import Real
from typing import Any, cast

import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure

from idsvmr.base import SYMBOLS, Floats, Progress, label_text, plots
from idsvmr.tables.evaluation import held_out, left_out
from idsvmr.tables.state import TableState

_DAY = 86_400e6  # in microseconds; matplotlib counts days since 1970
_MOST_LEFT_OUT = 5000
_MOST_COUNTED = 10  # classes, past which the counts would hide the marks


def figure_of(fitted: TableState, progress: Progress | None = None) -> Figure:
    """The tube or the surface, for one or two inputs; else leave-one-out predictions against actual."""
    picture = _Picture(fitted, progress)
    for_one, for_two, for_more = {
        "regression": (picture.tube, picture.surface, picture.against_actual),
        "classification": (picture.steps, picture.regions, picture.confusion),
    }[fitted.rows.task]
    {1: for_one, 2: for_two}.get(fitted.encoder.width, for_more)()
    return picture.finished()


class _Picture:
    """Shows the rows that are learned from."""

    def __init__(self, fitted: TableState, progress: Progress | None) -> None:
        self.progress, self.method = progress, "leave-one-out"
        self.fitted, self.state, self.axes = fitted, fitted.state, plots.new_axes()
        learned = self.state.weights > 0
        self.X, self.y, self.sets = self.state.X[learned], self.state.y[learned], self.state.sets[learned]
        self.state.predict(self.X[:1])  # raises if the model is empty
        self.name, self.epsilon = fitted.rows.columns[-1].name, self.state.settings.epsilon
        self.target, self.classes = plots.plain(self.name), self.state.classes
        self.names = [label_text(label) for label in self.classes.tolist()]

    def tube(self) -> None:
        grid = self._grid(0, 600)
        plots.tube(self.axes, self._along(0, grid), self.state.predict(grid[:, None]), self.epsilon)
        plots.points(self.axes, self._along(0, self.X[:, 0]), self.y, self.sets)
        self.axes.set_ylabel(self.target)

    def surface(self) -> None:
        x, y, mesh = self._mesh(120)
        plots.surface(self.axes, x, y, self.state.predict(mesh).reshape(len(y), -1), self.name)
        plots.points(self.axes, self._along(0, self.X[:, 0]), self._along(1, self.X[:, 1]), self.sets)

    def against_actual(self) -> None:
        predicted = self._left_out()
        ends = np.array([self.y.min(), self.y.max()])
        plots.tube(self.axes, ends, ends, self.epsilon)
        plots.points(self.axes, self.y, predicted, self.sets)
        self.axes.set(xlabel=f"actual {self.target}", ylabel=f"predicted {self.target}, {self.method}")

    def steps(self) -> None:
        grid, actual = self._grid(0, 600), self._index(self.y)
        predicted = self._index(self.state.predict(grid[:, None]))
        self.axes.step(self._along(0, grid), predicted, where="mid", color=plots.INK, linewidth=1.2)
        plots.points(self.axes, self._along(0, self.X[:, 0]), _jittered(actual, 0), self.sets, actual)
        self._name_classes(self.axes.yaxis, self.target)

    def regions(self) -> None:
        x, y, mesh = self._mesh(400)
        decision = self.state.decisions(mesh).reshape(len(y), -1) if len(self.classes) == 2 else None
        plots.regions(self.axes, x, y, self._index(self.state.predict(mesh)).reshape(len(y), -1), decision)
        along = (self._along(i, self.X[:, i]) for i in (0, 1))
        plots.points(self.axes, next(along), next(along), self.sets, self._index(self.y))

    def confusion(self) -> None:
        predicted, actual = self._index(self._left_out()), self._index(self.y)
        plots.points(self.axes, _jittered(actual, 0), _jittered(predicted, 1), self.sets)
        if len(self.names) <= _MOST_COUNTED:
            for (across, up), count in Counter(zip(actual.tolist(), predicted.tolist(), strict=True)).items():
                self.axes.text(across, up + 0.34, f"{count:,}", ha="center", va="bottom", size="small")
        ends = -0.5, len(self.names) - 0.4
        self.axes.set(xlim=ends, ylim=ends)
        self._name_classes(self.axes.xaxis, f"actual {self.target}")
        self._name_classes(self.axes.yaxis, f"predicted {self.target}, {self.method}")
        if sum(map(len, self.names)) > 50:
            self.axes.set_xticklabels(map(plots.plain, self.names), rotation=30, ha="right")
        self.names = []  # the colours are the sets'

    def finished(self) -> Figure:
        numbers = {name: it for name, it in self.fitted.problem_settings.items() if isinstance(it, Real)}
        parts = [f"{SYMBOLS.get(name, name)} = {value:g}" for name, value in numbers.items()]
        parts += [f"γ = {self.state.gamma:.3g}"] * ("gamma" in self.state.kernel.settings)
        plots.legend(self.axes, self.sets, self.names)
        self.axes.set_title(f"{self.target}: {self.state.kernel.name} kernel, {', '.join(parts)}")
        return cast(Figure, self.axes.figure)

    def _left_out(self) -> Any:
        """Predictions for learned rows would flatter. A large model forgets a sample, all at once."""
        places = np.flatnonzero(self.state.weights)
        if len(places) <= _MOST_LEFT_OUT:
            return left_out(self.fitted, self.progress).predicted[places]
        sample, predicted = held_out(self.fitted, _MOST_LEFT_OUT // 5, self.progress)
        self.y, self.sets = self.state.y[sample], self.state.sets[sample]
        self.method = f"{len(sample):,} rows held out"
        return predicted

    def _grid(self, i: int, count: int) -> Floats:
        """So many values of input ``i``, from a little below the rows' to a little above."""
        low, high = self.X[:, i].min(), self.X[:, i].max()
        margin = 0.04 * (high - low or 1)
        return np.linspace(low - margin, high + margin, count)

    def _mesh(self, count: int) -> tuple[Floats, Floats, Floats]:
        x, y = self._grid(0, count), self._grid(1, count)
        return self._along(0, x), self._along(1, y), np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)

    def _along(self, i: int, values: Floats) -> Floats:
        """Label axis ``i`` for input ``i``, and turn that input's encoded values into coordinates on it."""
        encoder, axis = self.fitted.encoder, (self.axes.xaxis, self.axes.yaxis)[i]
        values = encoder.input_scales[i].value(values)
        if encoder.owners and (column := encoder.owners[i]) in encoder.labellings:
            return self._along_labels(axis, column, values)
        axis.set_label_text(plots.plain(encoder.names[i]))
        if (encoder.names[i], "date", "input") not in encoder.columns:
            return values
        axis.set_major_locator(locator := dates.AutoDateLocator())
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))
        return values / _DAY

    def _along_labels(self, axis: Any, column: int, values: Floats) -> Floats:
        """A nominal column that is drawn has one label or two: with more, it would be three inputs."""
        labels = self.fitted.encoder.labellings[column].labels
        axis.set_label_text(plots.plain(self.fitted.rows.columns[column].name))
        axis.set_ticks([0, 1][-len(labels) :], map(plots.plain, labels))
        return values

    def _index(self, labels: Any) -> Any:
        return self.classes.searchsorted(labels)

    def _name_classes(self, axis: Any, label: str) -> None:
        axis.set_ticks(range(len(self.names)), map(plots.plain, self.names))
        axis.set_label_text(label)


def _jittered(indices: Any, seed: int) -> Floats:
    """Spread out the rows of a class, so that their marks do not coincide."""
    return indices + np.random.default_rng(seed).uniform(-0.3, 0.3, len(indices))
