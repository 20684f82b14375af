"""From a table's rows to the solver's inputs. An encoder depends on the rows held and on nothing else.

Numbers and dates come first. A nominal column becomes an input for each label, or a single input if it has
two labels. A label that no held row has counts as missing.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Message, Option, counted, declarations, number_text, shown
from idsvmr.io.table import TableError
from idsvmr.model import Batch
from idsvmr.settings import Settings
from idsvmr.tables.encoding.scaling import Scaling
from idsvmr.tables.rows import Column, Labels, TableRows
from idsvmr.tables.schema import MAX_LABELS, is_identifier
from idsvmr.tables.settings import TableSettings

MAX_INPUT_CELLS = 50_000_000
MAX_CLASS_NAME = 500  # characters; every row's label takes the room of the longest


@dataclass(frozen=True, eq=False)
class Encoder:
    """
    >>> from idsvmr.tables.schema import Schema
    >>> data = {"size": [10, 30, None], "colour": ["red", "green", "blue"], "price": [1, 2, 5]}
    >>> rows = Schema.infer(data, TableSettings()).rows(data)
    >>> encoder = Encoder.fit(rows, TableSettings())
    >>> encoder.names, encoder.target_span
    (['size', 'colour=blue', 'colour=green', 'colour=red'], 4.0)
    >>> encoder.inputs(rows).tolist()
    [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 1.0, 0.0], [0.5, 1.0, 0.0, 0.0]]
    """

    columns: tuple[Column, ...]
    numbers: Scaling
    labels: dict[int, Labels]  #: sorted, by the place of each nominal input that is used
    left_out: dict[int, int]  #: how many labels each nominal input has that looks like an identifier
    classifies: bool
    target_offset: float = 0.0
    target_span: float = 1.0
    wild_targets: tuple[float, ...] = ()

    @classmethod
    def fit(cls, rows: TableRows, settings: TableSettings) -> "Encoder":
        """Derive the encoder from rows that all have a target. Those of weight 0 count for nothing."""
        rows = rows if rows.weights.all() else rows.take(rows.weights > 0)
        counts = np.maximum(rows.weights, 1)
        numbers, labels = Scaling.fit(rows, counts, settings), _fit_labels(rows, counts)
        if rows.classifies:
            _check_classes(rows)
            encoder = cls(rows.columns, numbers, *labels, classifies=True)
        else:
            offset, span = float(numbers.offsets[-1]), float(numbers.spans[-1])
            wild = numbers.wild.get(len(numbers.places) - 1, ())
            encoder = cls(rows.columns, numbers.without_last(), *labels, False, offset, span, wild)
        encoder._check_size(len(rows))
        return encoder

    def inputs(self, rows: TableRows) -> Floats:
        """Rows by inputs. There is always one input at least."""
        self._check_size(len(rows))
        X = np.zeros((len(rows), self.width))
        start = len(self.numbers.places)
        X[:, :start] = self.numbers.encode(rows.cells).T
        for i, labels in self.labels.items():
            places = _places(rows, i, labels)
            if len(labels) == 2:
                X[:, start] = np.where(places < 0, 0.5, places)
            else:
                X[:, start : start + len(labels)] = places[:, None] == np.arange(len(labels))
            start += len(_one_hot(labels))
        return X

    def weights(self, rows: TableRows) -> Floats:
        """A row whose target is wild is held, but not learned from."""
        if not self.wild_targets:
            return rows.weights
        return np.where(np.isin(rows.cells[-1], self.wild_targets), 0.0, rows.weights)

    def batch(self, rows: TableRows, scale_targets: bool = False) -> Batch:
        """Rows for the solver. `scale_targets` must be as for `solver_settings`."""
        scaled = scale_targets and not self.classifies
        y = (rows.y - self.target_offset) / self.target_span if scaled else rows.y
        return Batch(self.inputs(rows), y, self.weights(rows))

    def solver_settings(self, settings: TableSettings, scale_targets: bool = False) -> Settings:
        """By default the target stays in its own units. Scaling C and epsilon instead gives the same model,
        and lets the solver follow a path when the range moves."""
        given = {name: getattr(settings, name) for name in declarations(Settings)}
        span = 1.0 if scale_targets else self.target_span
        given |= {"C": settings.C * span, "epsilon": settings.epsilon * span}
        if settings.gamma == "root":
            given["gamma"] = 2 / math.sqrt(self.width)
        if isinstance(settings.class_weight, Mapping) and self.columns[-1].kind == "nominal":
            given["class_weight"] = {str(label): each for label, each in settings.class_weight.items()}
        return Settings("classification" if self.classifies else "regression", **given)

    def encodes_like(self, other: "Encoder") -> bool:
        return self.labels == other.labels and self.numbers.same_as(other.numbers)

    @property
    def width(self) -> int:
        return max(1, len(self.numbers.places) + sum(len(_one_hot(each)) for each in self.labels.values()))

    @property
    def names(self) -> list[str]:
        numeric = [self.columns[i].name for i in self.numbers.places]
        nominal = [
            f"{self.columns[i].name}={label}" for i, each in self.labels.items() for label in _one_hot(each)
        ]
        return numeric + nominal or ["(no input)"]

    @property
    def offsets(self) -> Floats:
        """For each input: its value in the file is offset + span * x."""
        return np.append(self.numbers.offsets, np.zeros(self.width - len(self.numbers.places)))

    @property
    def spans(self) -> Floats:
        return np.append(self.numbers.spans, np.ones(self.width - len(self.numbers.places)))

    @property
    def needed(self) -> set[str]:
        """The columns that a prediction depends on."""
        places = [*self.numbers.places[~self.numbers.constant].tolist(), *self.labels]
        return {self.columns[i].name for i in places}

    @property
    def notes(self) -> list[str]:
        """Sentences on what was left out."""
        notes = [_identifier_note(self.columns[i], count) for i, count in self.left_out.items()]
        for i, wild in self.numbers.wild.items():
            notes.append(_wild_note(self.columns[self.numbers.places[i]], wild, "count as missing"))
        if self.wild_targets:
            notes.append(_wild_note(self.columns[-1], self.wild_targets, "are not learned from"))
        return notes

    def warnings_for(self, rows: TableRows) -> list[str]:
        """Sentences on cells that are unlike any held, and so may get a poor prediction."""
        found = []
        for i, labels in self.labels.items():
            if (unseen := (_places(rows, i, labels) < 0) & (rows.codes(i) >= 0)).any():
                example = shown(rows.labels[i][rows.codes(i)[unseen.argmax()]])
                what = f"a label that the model lacks, such as {example}, taken as missing"
                found.append((i, unseen.sum(), what))
        for i, count in zip(self.numbers.places, self.numbers.count_far(rows.cells), strict=True):
            found.append((i, count, "a value far outside the model's range"))
        return [
            f"Column {shown(self.columns[i].name)}: {counted(n, 'row')} with {what}."
            for i, n, what in found
            if n
        ]

    def _check_size(self, rows: int) -> None:
        if rows * self.width > MAX_INPUT_CELLS:
            cause = f"{rows:,} rows of {self.width:,} inputs are past the limit of {MAX_INPUT_CELLS:,} values"
            raise TableError(
                cause, "; use fewer rows, or leave out columns of many labels with ", Option("ignore")
            )


def _fit_labels(rows: TableRows, counts: Floats) -> tuple[dict[int, Labels], dict[int, int]]:
    labels, left_out = {}, {}
    for i, (_, kind, role) in enumerate(rows.columns):
        if kind == "nominal" and role == "input":
            totals = np.bincount(rows.codes(i) + 1, counts)[1:]
            used = totals.nonzero()[0]
            if is_identifier(len(used), totals.sum()):
                left_out[i] = len(used)
            elif len(used):
                labels[i] = tuple(sorted(rows.labels[i][code] for code in used.tolist()))
    return labels, left_out


def _check_classes(rows: TableRows) -> None:
    if len(longest := max(rows.labels[-1], key=len, default="")) > MAX_CLASS_NAME:
        cause = f"the class {shown(longest)} is past the limit of {MAX_CLASS_NAME} characters"
        raise TableError(cause, "; check ", Option("target"))
    if (classes := len(np.unique(rows.cells[-1]))) > MAX_LABELS:
        cause = f"the target {shown(rows.columns[-1].name)} has {classes:,} classes"
        raise TableError(
            cause, f", and the limit is {MAX_LABELS}; check ", Option("target"), " and ", Option("task")
        )


def _one_hot(labels: Labels) -> Labels:
    """The labels that have an input of their own."""
    return labels[1:] if len(labels) == 2 else labels


def _places(rows: TableRows, column: int, labels: Labels) -> NDArray[np.intp]:
    """Each row's position among ``labels``, or -1."""
    places = {label: place for place, label in enumerate(labels)}
    return np.array([*(places.get(label, -1) for label in rows.labels[column]), -1])[rows.codes(column)]


def _identifier_note(column: Column, labels: int) -> str:
    finding = f"Column {shown(column.name)} looks like an identifier or free text, with {labels:,} labels"
    return Message(finding, ", and is stored but not learned from; ", Option("ignore"), " leaves it out.")


def _wild_note(column: Column, wild: tuple[float, ...], fate: str) -> str:
    texts = (
        str(np.datetime64(int(each), "us"))[:10] if column.kind == "date" else number_text(each)
        for each in wild
    )
    finding = f"Column {shown(column.name)}: cells of {' or '.join(texts)} lie far from the rest, so they are"
    return Message(finding, f" left out of its range and {fate}; ", Option("ranges"), " overrides this.")
