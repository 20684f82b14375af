"""Ways to flatten a frame into points and lines, at their places on a plot, and back into edits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints
from idsvmr.replay.columns import Axis, Columns
from idsvmr.replay.fields import Field, GridValues
from idsvmr.replay.frames import SceneFrame

_GOLDEN = 0.6180339887  # its multiples, modulo 1, spread evenly
_CURVE_POINTS = 320
_SURFACE_CELLS = 16_000  # shared out among the machines, once there are more than three


class Extent(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


class Shading(NamedTuple):
    """Values on a grid whose outer points lie on the edges of the extent. Line 0 is at the bottom."""

    depth: Floats  # the prediction as a share of the target's range, or the winner's margin up to 1
    classes: Ints | None = None


@dataclass
class Shapes:
    """The model, without its rows. A line is an array of points, each (x, y)."""

    lines: list[Floats] = field(default_factory=list)  # the curve, or the boundaries between classes
    edges: list[Floats] = field(default_factory=list)  # of the tube or the margin
    levels: list[Floats] = field(default_factory=list)  # contours of a regression surface
    band: Floats | None = None  # the outline of the tube or the margin
    shading: Shading | None = None


class Projection(ABC):
    """One for each view of a scene, since it caches the grid of the last frame that it drew."""

    x_title: str
    y_title: str
    home: Extent  # what is in view at first
    y_ticks: tuple[str, ...] = ()  # names for 0, 1, 2...
    across: Axis | None = None  # the input along each side, if any, whose values the ticks must show
    up: Axis | None = None
    to_scale = False  # whether a unit is as long across as it is up
    shows_inputs = True  # so that a place on the canvas is a row, and a model can be drawn without rows

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self._field: tuple[Any, Field] | None = None

    @abstractmethod
    def points(self, frame: SceneFrame) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def shapes(self, frame: SceneFrame, extent: Extent) -> Shapes: ...

    @abstractmethod
    def row_at(self, x: float, y: float, like: tuple[Floats, Any]) -> tuple[Floats, Any]:
        """The inputs and target of a row at this place. What the place does not fix is copied from `like`."""

    def around(self, frame: SceneFrame) -> Extent:
        """`home`, widened for any row of the model that lies beyond it."""
        x, y = (values[frame.stacked("rows")] for values in self.points(frame))
        return Extent(*_widened(*self.home[:2], x), *_widened(*self.home[2:], y))

    def _values(self, frame: SceneFrame, *spans: tuple[float, float, int]) -> tuple[list[Floats], GridValues]:
        """A grid with this (start, end, count) along each input, and g on it."""
        grid = [np.linspace(*span) for span in spans]
        if self._field is None or self._field[0] != spans:
            axes = (axis.unplaced(each) for axis, each in zip(self.columns.inputs, grid, strict=True))
            self._field = spans, Field(*axes)
        return grid, self._field[1].values(frame)


def projection_for(columns: Columns) -> Projection:
    width = len(columns.inputs)
    if columns.labels:
        return Regions(columns) if width == 2 else Margins(columns)
    return Curve(columns) if width == 1 else Surface(columns) if width == 2 else PredictedVsActual(columns)


class Curve(Projection):
    """Regression on one input."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self.x_title, self.y_title = columns.inputs[0].name, columns.target.name
        self.across = columns.inputs[0]
        self.home = Extent(*columns.inputs[0].padded(0.03), *columns.target.padded())

    def points(self, frame: SceneFrame) -> tuple[Floats, Floats]:
        return self.columns.inputs[0].placed(frame.X.ravel()), self.columns.target.shown(frame.y)

    def shapes(self, frame: SceneFrame, extent: Extent) -> Shapes:
        if not frame.machines:
            return Shapes()
        (x,), values = self._values(frame, (extent.left, extent.right, _CURVE_POINTS))
        return _tube(x, self.columns.target.shown(values[None]), frame.epsilon * self.columns.target.scale)

    def row_at(self, x: float, y: float, like: tuple[Floats, Any]) -> tuple[Floats, Any]:
        return np.array([self.columns.inputs[0].unplaced(x)]), self.columns.target.scaled(y)


class _Plane(Projection):
    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self.across, self.up = first, second = columns.inputs
        self.x_title, self.y_title = first.name, second.name
        self.home = Extent(*first.padded(0.03), *second.padded())
        # Equal scales keep distances true, so they are used unless the plot would be too narrow or flat.
        self.to_scale = first.unit == second.unit and 0.5 <= first.span / second.span <= 3

    def points(self, frame: SceneFrame) -> tuple[Floats, Floats]:
        first, second = self.columns.inputs
        X = frame.X.reshape(-1, 2)
        return first.placed(X[:, 0]), second.placed(X[:, 1])

    def row_at(self, x: float, y: float, like: tuple[Floats, Any]) -> tuple[Floats, Any]:
        first, second = self.columns.inputs
        return np.array([first.unplaced(x), second.unplaced(y)]), like[1]

    def _surface(self, frame: SceneFrame, extent: Extent) -> tuple[list[Floats], GridValues]:
        side = max(24, int((_SURFACE_CELLS / max(1, len(frame.machines) / 3)) ** 0.5))
        return self._values(frame, (*extent[:2], side * 5 // 4), (*extent[2:], side * 4 // 5))


class Surface(_Plane):
    """Regression on two inputs."""

    def shapes(self, frame: SceneFrame, extent: Extent) -> Shapes:
        if not frame.machines:
            return Shapes()
        grid, values = self._surface(frame, extent)
        depth = (values[None] - self.columns.target.low) / self.columns.target.span
        return Shapes(levels=_contours(grid, depth, *np.arange(1, 8) / 8), shading=Shading(depth))


class Regions(_Plane):
    """Classification on two inputs."""

    def shapes(self, frame: SceneFrame, extent: Extent) -> Shapes:
        if not frame.machines:
            return Shapes()
        grid, values = self._surface(frame, extent)
        code = self.columns.labels.index
        pairs = {(code(pair[0]), code(pair[1])): f for pair, f in values.items() if pair}
        winner, margins = _vote(pairs, len(self.columns.labels))
        shapes = Shapes(shading=Shading(np.max(margins, axis=0).clip(0, 1), winner))
        for (a, b), f in pairs.items():
            # Where a third class wins, this pair's boundary decides nothing.
            decisive = np.ma.array(f, mask=(winner != a) & (winner != b)) if len(pairs) > 1 else f
            shapes.lines += _contours(grid, decisive, 0)
        shapes.edges = [line for margin in margins for line in _contours(grid, margin, 1)]
        return shapes


class PredictedVsActual(Projection):
    """Regression on more inputs: predicted against actual."""

    shows_inputs = False

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        target = columns.target
        self.x_title, self.y_title = f"actual {target.name}", f"predicted {target.name}"
        self.home = Extent(*target.padded(), *target.padded())

    def points(self, frame: SceneFrame) -> tuple[Floats, Floats]:
        predicted = np.full(len(frame.ids), np.nan)
        for machine in frame.machines.values():
            predicted[machine.rows] = machine.h + machine.y
        return self.columns.target.shown(frame.y), self.columns.target.shown(predicted)

    def shapes(self, frame: SceneFrame, extent: Extent) -> Shapes:
        ends = np.array(extent[:2])
        return _tube(ends, ends, frame.epsilon * self.columns.target.scale)

    def row_at(self, x: float, y: float, like: tuple[Floats, Any]) -> tuple[Floats, Any]:
        return like[0], self.columns.target.scaled(x)


class Margins(Projection):
    """Classification on one input or on more than two: a strip for each class, along y · f(x)."""

    shows_inputs = False

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        rival = ", against the nearest rival" if len(columns.labels) > 2 else ""
        self.x_title, self.y_title = f"y · f(x){rival}", columns.target.name
        self.home, self.y_ticks = Extent(-1.5, 3, -0.6, len(columns.labels) - 0.4), columns.label_names

    def points(self, frame: SceneFrame) -> tuple[Floats, Floats]:
        margin = np.full(len(frame.ids), np.nan)
        for machine in frame.machines.values():
            own = frame.presentation.margin(machine.y, machine.h)
            margin[machine.rows] = np.fmin(margin[machine.rows], own)
        scatter = frame.ids * _GOLDEN % 1 - 0.5  # across a strip, so that rows do not hide one another
        return margin, self.columns.codes(frame.y) + 0.7 * scatter

    def shapes(self, frame: SceneFrame, extent: Extent) -> Shapes:
        boundary, edge = (np.array([(x, extent.bottom), (x, extent.top)]) for x in (0.0, 1.0))
        return Shapes([boundary], [edge], band=np.concatenate((boundary, edge[::-1])))

    def row_at(self, x: float, y: float, like: tuple[Floats, Any]) -> tuple[Floats, Any]:
        return like[0], self.columns.labels[int(np.clip(round(y), 0, len(self.columns.labels) - 1))]


def _widened(low: float, high: float, values: Floats) -> tuple[float, float]:
    least, most = values.min(initial=low), values.max(initial=high)
    room = 0.03 * (most - least)
    return float(least - room * (least < low)), float(most + room * (most > high))


def _tube(x: Floats, g: Floats, epsilon: float) -> Shapes:
    lower, middle, upper = (np.column_stack((x, g + shift)) for shift in (-epsilon, 0, epsilon))
    return Shapes([middle], [lower, upper], band=np.concatenate((lower, upper[::-1])))


def _vote(pairs: dict[tuple[int, int], Floats], count: int) -> tuple[Ints, list[Floats]]:
    """The class with the most votes at each point; and each class's least margin over another."""
    votes = np.zeros((*next(iter(pairs.values())).shape, count), np.int16)
    margins: dict[int, Floats] = {}
    for (a, b), f in pairs.items():
        votes[..., a] += f <= 0
        votes[..., b] += f > 0
        margins[a], margins[b] = np.minimum(margins.get(a, np.inf), -f), np.minimum(margins.get(b, np.inf), f)
    return votes.argmax(axis=-1), list(margins.values())


def _contours(grid: list[Floats], values: NDArray[Any], *levels: float) -> list[Floats]:
    generator = contour_generator(grid[0], grid[1], values, line_type="Separate")
    return [np.asarray(line) for level in levels for line in generator.lines(level)]
