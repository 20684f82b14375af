"""From a table's rows to the solver's inputs. An encoder depends on the rows held and on nothing else.

Numbers and dates come first. A nominal column becomes an input for each label, or a single input if it has
two labels. A label that is not learned from counts as missing. A column's weight multiplies its inputs.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Option, declarations, shown
from idsvmr.base.taming import untamed
from idsvmr.io.table import TableError
from idsvmr.model import MAX_CLASSES, Batch
from idsvmr.settings import Settings
from idsvmr.tables.encoding.labels import Labelling, labellings_of
from idsvmr.tables.encoding.scaling import Scaling, Turnover
from idsvmr.tables.encoding.steps import power_of_two
from idsvmr.tables.rows import Column, TableRows
from idsvmr.tables.schema import find
from idsvmr.tables.settings import FEW_COLUMNS_GAMMA, TYPICAL_GAMMA, TableSettings, Task

MAX_INPUT_CELLS = 50_000_000
MAX_CLASS_NAME = 500  # characters; every row's label takes the room of the longest
_ROBUST_HEIGHT = 1 / 6  # of a label's input: one deviation of a scaled number
_FAR, _REACH = 10, 1e5  # in spans of the target


class InputScale(NamedTuple):
    """How one input maps back to its column's units."""

    offset: float
    span: float
    is_tamed: bool
    factor: float  #: the column's weight, times the height of a label

    def value(self, x: Floats) -> Floats:
        return self.offset + self.span * (untamed(x / self.factor) if self.is_tamed else x / self.factor)


@dataclass(frozen=True, eq=False)
class Encoder:
    """
    >>> from idsvmr.tables.roles import schema_of
    >>> data = {"size": [10, 30, None], "colour": ["red", "green", "blue"], "price": [1, 2, 5]}
    >>> settings = TableSettings(scale="range")
    >>> encoder = Encoder.fit(rows := schema_of(data, settings).rows(data), settings)
    >>> encoder.names, encoder.target_span
    (['size', 'colour=blue', 'colour=green', 'colour=red'], 4.0)
    >>> encoder.inputs(rows).round(1).tolist()
    [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 1.0, 0.0], [-0.1, 1.0, 0.0, 0.0]]
    """

    columns: tuple[Column, ...]
    task: Task
    numbers: Scaling
    labellings: dict[int, Labelling]  #: by the place of each nominal input that has any value
    column_weights: dict[int, float]  #: by place, where one is given
    is_robust: bool
    count: float  #: of the rows held

    @classmethod
    def fit(
        cls,
        rows: TableRows,
        settings: TableSettings,
        earlier: "Encoder | None" = None,
        turnover: Turnover | None = None,
    ) -> "Encoder":
        """Derive the encoder from rows that all have a target. Those of weight 0 count for nothing.

        An ``earlier`` encoder, with the ``turnover`` of rows since it was fitted, only saves time.
        """
        held, rows = len(rows), rows if rows.weights.all() else rows.take(rows.weights > 0)
        if rows.classifies:
            _check_classes(rows)
        numbers = Scaling.fit(rows, settings, earlier.numbers if earlier else None, turnover)
        inputs = {column.name: i for i, column in enumerate(rows.columns) if column.role == "input"}
        forced = {find(name, inputs, "the inputs") for name in settings.input}
        labellings = labellings_of(rows, forced, MAX_INPUT_CELLS // max(held, 1) - len(numbers.places))
        weights = {inputs[find(name, inputs, "the inputs")]: w for name, w in settings.column_weights.items()}
        encoder = cls(
            rows.columns,
            rows.task,
            numbers,
            labellings,
            weights,
            settings.scale == "robust",
            rows.counts.sum(),
        )
        encoder._check_size(held)
        return encoder

    def inputs(self, rows: TableRows) -> Floats:
        """Rows by inputs. There is always one input at least."""
        self._check_size(len(rows))
        X, start = np.zeros((len(rows), self.width)), len(self.numeric_inputs)
        X[:, :start] = self.numbers.encode(rows.cells)[:start].T
        for i, labelling in self.labellings.items():
            end = start + len(labelling.with_input)
            labelling.encode(labelling.places(rows, i), X[:, start:end], self._height(labelling))
            start = end
        if self.column_weights:
            X *= self._factors
        return X

    def cleaned(self, rows: TableRows) -> TableRows:
        """Rows that are not held, with any missing-value codes made blank."""
        cells, places = rows.cells.copy(), self.numbers.places
        cells[places] = self.numbers.codes.blank_all(cells[places])
        return replace(rows, cells=cells)

    def weights(self, rows: TableRows) -> Floats:
        """A row whose target is a missing-value code is held, but not learned from."""
        if not self.target_codes:
            return rows.weights
        return np.where(np.isin(rows.cells[-1], self.target_codes), 0.0, rows.weights)

    def targets(self, rows: TableRows) -> NDArray[Any]:
        """A target such as 1e38 would coarsen the solver's tolerance, so it is brought in to a limit.

        That changes nothing else: a row beyond the tube pulls as hard however far it lies.
        """
        return rows.y if self.classifies or not self.is_robust else rows.y.clip(*self.target_limits(_REACH))

    def target_limits(self, spans: float = _FAR) -> tuple[float, float]:
        """So many spans on either side of the target's usual values."""
        offset, span = self.target_offset, self.target_span
        return offset - spans * span, offset + (spans + 1) * span

    def far_targets(self, rows: TableRows) -> Floats:
        """The real targets that lie so far out that they alone would decide a squared error."""
        if self.classifies or not self.is_robust:
            return np.empty(0)
        (low, high), y = self.target_limits(), rows.y[self.weights(rows) > 0]
        return y[(y < low) | (y > high)]

    def batch(self, rows: TableRows, scale_targets: bool = False) -> Batch:
        """Rows for the solver. `scale_targets` must be as for `solver_settings`."""
        y = self.targets(rows)
        if scale_targets and not self.classifies:
            y = (y - self.target_offset) / self.target_span
        return Batch(self.inputs(rows), y, self.weights(rows))

    def solver_settings(self, settings: TableSettings, scale_targets: bool = False) -> Settings:
        """By default the target stays in its own units. Scaling C and epsilon instead gives the same model,
        and lets the solver follow a path when the target's span moves."""
        settings = settings.for_task(self.task)
        given = {name: getattr(settings, name) for name in declarations(Settings)}
        span = 1.0 if scale_targets else self.target_span
        given |= {"C": settings.C * span, "epsilon": settings.epsilon * span}
        if settings.gamma == "root":
            given["gamma"] = 2 / math.sqrt(self.width)
        if settings.gamma == "typical":
            given["gamma"] = self.typical_gamma
        if isinstance(settings.class_weight, Mapping):
            given["class_weight"] = {self._label(it): w for it, w in settings.class_weight.items()}
        return Settings(self.task, **given)

    def encodes_like(self, other: "Encoder") -> bool:
        return (
            [(i, each.labels) for i, each in self.labellings.items()]
            == [(i, each.labels) for i, each in other.labellings.items()]
            and (self.column_weights, self.is_robust) == (other.column_weights, other.is_robust)
            and self.numbers.codes.held == other.numbers.codes.held
            and self.numbers.scales.same_as(other.numbers.scales)
        )

    @property
    def classifies(self) -> bool:
        return self.task == "classification"

    @property
    def target_offset(self) -> float:
        return 0.0 if self.classifies else float(self.numbers.scales.offsets[-1])

    @property
    def target_span(self) -> float:
        return 1.0 if self.classifies else float(self.numbers.scales.spans[-1])

    @property
    def target_codes(self) -> tuple[float, ...]:
        return self.numbers.codes.held.get(len(self.numeric_inputs), ())

    @property
    def numeric_inputs(self) -> NDArray[np.intp]:
        """Their places among the columns."""
        return self.numbers.places if self.classifies else self.numbers.places[:-1]

    @cached_property
    def width(self) -> int:
        return max(1, len(self.owners))

    @cached_property
    def owners(self) -> list[int]:
        """The place of each input's column. It is empty if no column gives an input."""
        nominal = (i for i, each in self.labellings.items() for _ in each.with_input)
        return [*self.numeric_inputs.tolist(), *nominal]

    @property
    def names(self) -> list[str]:
        numeric = [self.columns[i].name for i in self.numeric_inputs]
        nominal = [
            f"{self.columns[i].name}={label}" for i, it in self.labellings.items() for label in it.with_input
        ]
        return numeric + nominal or ["(no input)"]

    @property
    def input_scales(self) -> list[InputScale]:
        """For each input. A label's maps back to 0 and 1."""
        scales, count = self.numbers.scales, len(self.numeric_inputs)
        numeric = zip(*(each[:count].tolist() for each in (*scales[:3], self._factors)), strict=True)
        nominal = (
            (0.0, 1.0, False, self._height(each) * self.column_weights.get(i, 1.0))
            for i, each in self.labellings.items()
            for _ in each.with_input
        )
        return [InputScale(*each) for each in (*numeric, *nominal)] or [InputScale(0.0, 1.0, False, 1.0)]

    @cached_property
    def needed(self) -> set[str]:
        """The columns that a prediction depends on."""
        varying = self.numeric_inputs[~self.numbers.scales.is_constant[: len(self.numeric_inputs)]]
        nominal = (i for i, each in self.labellings.items() if each.labels)
        return {self.columns[i].name for i in (*varying.tolist(), *nominal)}

    @property
    def variance(self) -> float:
        """The sum of the inputs' variances: half the mean squared distance between two rows."""
        if not self.count:
            return 0.0
        count = len(self.numeric_inputs)
        numeric = self.numbers.variances(self.count)[:count] @ self._factors[:count] ** 2
        return float(numeric) + sum(
            each.variance(self.count) * (self._height(each) * self.column_weights.get(i, 1.0)) ** 2
            for i, each in self.labellings.items()
        )

    @property
    def typical_gamma(self) -> float:
        """Rounded like the scales, so that it too seldom changes."""
        variance = self.variance
        factor = FEW_COLUMNS_GAMMA.get(len(self.needed), TYPICAL_GAMMA[self.task])
        return float(power_of_two(factor / variance, 2)) if 1e-300 < variance < 1e300 else 1.0

    @cached_property
    def _factors(self) -> Floats:
        return np.array([self.column_weights.get(i, 1.0) for i in self.owners] or [1.0])

    def _height(self, labelling: Labelling) -> float:
        """Under robust scaling, any two labels of a column are equally far apart, however many it has."""
        return _ROBUST_HEIGHT * (math.sqrt(2) if len(labelling.labels) == 2 else 1) if self.is_robust else 1.0

    def _label(self, given: Any) -> Any:
        """A class as the solver knows it. One that was typed is text, though the target may hold numbers."""
        if self.columns[-1].kind == "nominal":
            return str(given)
        try:
            return float(given)
        except ValueError:
            return given

    def _check_size(self, rows: int) -> None:
        if rows * self.width > MAX_INPUT_CELLS:
            cause = f"{rows:,} rows of {self.width:,} inputs are past the limit of {MAX_INPUT_CELLS:,} values"
            raise TableError(cause, "; use fewer rows, or leave out some columns with ", Option("ignore"))


def _check_classes(rows: TableRows) -> None:
    if len(longest := max(rows.labels[-1], key=len, default="")) > MAX_CLASS_NAME:
        cause = f"the class {shown(longest)} is past the limit of {MAX_CLASS_NAME} characters"
        raise TableError(cause, "; check ", Option("target"))
    if (classes := len(np.unique(rows.cells[-1]))) > MAX_CLASSES:
        cause = f"the target {shown(rows.columns[-1].name)} has {classes:,} classes"
        raise TableError(
            cause, f", and the limit is {MAX_CLASSES}; check ", Option("target"), " and ", Option("task")
        )
