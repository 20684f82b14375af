"""Predict each row of a stream and then learn it, beside a naive forecast."""

import operator
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from idsvmr import storage
from idsvmr.base import Option, folded, shown
from idsvmr.io.table import Table, TableError
from idsvmr.tables.model import TableModel
from idsvmr.tables.roles import schema_of
from idsvmr.tables.rows import Column, TableRows
from idsvmr.tables.schema import Schema
from idsvmr.tables.settings import TableSettings

_LOSSES = {"regression": lambda actual, guess: abs(guess - actual), "classification": operator.ne}


class Step(NamedTuple):
    """One row's result. Either is None if the model could not yet predict, or the row has no target."""

    prediction: Any
    actual: Any


@dataclass
class Errors:
    """Mean absolute errors, or shares of wrong labels. The naive forecast repeats the last target."""

    scored: int = 0
    error: float | None = None
    naive_error: float | None = None

    def count(self, step: Step, last: Any, task: str) -> None:
        if step.prediction is None or step.actual is None or last is None:
            return
        error, naive = (float(_LOSSES[task](step.actual, guess)) for guess in (step.prediction, last))
        self.scored += 1
        self.error = (self.error or 0) + (error - (self.error or 0)) / self.scored
        self.naive_error = (self.naive_error or 0) + (naive - (self.naive_error or 0)) / self.scored


class Stream:
    """Feeds tables to a model, row by row. With ``lags``, the inputs are the target's last values alone."""

    def __init__(self, model: TableModel, lags: int = 0) -> None:
        self.model, self.lags, self.errors = model, lags, Errors()
        self.rows = 0
        self._recent: deque[Any] = deque(maxlen=max(lags, 1))  # targets, newest first
        self._lock = threading.Lock()  # between learning and saving
        self._unsaved: deque[TableRows] | None = None
        self._checksum: bytes | None = None
        self._failure: Exception | None = None
        if model.is_fitted:
            self._resume()

    def steps(self, table: Table) -> Iterator[Step]:
        if not self.model.is_fitted:
            self.model.start(self._first_schema(table))
        rows = self._rows_of(table)
        for i in range(len(rows)):
            row = rows.take(slice(i, i + 1))
            actual = row.y.item() if row.has_target[0] else None
            with self._lock:
                if self._failure:
                    raise self._failure
                step = self._step(self._lag_row(actual, row.weights[0]) if self.lags else row, actual)
            self.rows += 1
            if actual in self.model.encoder.target_codes:  # neither scored nor used as a lag
                actual = None
            else:
                self.errors.count(step, self._recent[0] if self._recent else None, rows.task)
            # A gap in a series is bridged by its forecast, so rows without a value look several steps ahead.
            if (latest := step.prediction if self.lags and actual is None else actual) is not None:
                self._recent.appendleft(latest)
            yield step

    def _first_schema(self, table: Table) -> Schema:
        settings = self.model.settings
        schema = schema_of(table, settings, whole=False)
        if not self.lags:
            return schema
        if given := [name for name in ("weight", "input") if getattr(settings, name)]:
            raise TableError(
                Option(given[0]), " does not go with ", Option("lags"), ", which uses the target alone"
            )
        # The other columns are no evidence of the task, since they are not learned from.
        alone = replace(table, frame=table.frame[[schema.target]])
        return _lagged(
            schema_of(alone, TableSettings(task=settings.task), whole=False).columns[-1], self.lags
        )

    def forecast(self) -> Any:
        """For the step of a series that is not yet seen, if there is enough to go on."""
        return self._predict(self._lag_row(None, 1.0)) if self.lags else None

    @contextmanager
    def saving(self, path: storage.FilePath, checksum: bytes | None, seconds: float) -> Iterator[None]:
        """Save now and then, even while no rows come, and on leaving, even by an error.

        ``checksum`` is that of the file from which the model was loaded, if any.
        """
        self._unsaved, self._checksum = deque(maxlen=self.model.settings.window), checksum
        ended = threading.Event()

        def keep_saving() -> None:
            try:
                while not ended.wait(seconds):
                    self._save(path)
            except (ValueError, OSError) as error:
                self._failure = error

        (saver := threading.Thread(target=keep_saving)).start()
        try:
            yield
        finally:
            ended.set()
            saver.join()
            self._save(path)

    def _save(self, path: storage.FilePath) -> None:
        if not self._unsaved:
            return
        with storage.locked(path), self._lock:
            if storage.checksum(path) not in (self._checksum, None):
                self.model = self._merged(TableModel.from_record(storage.read(path)))
            self.model.save(path)
            self._checksum, self._unsaved = storage.checksum(path), deque(maxlen=self.model.settings.window)

    def _merged(self, theirs: TableModel) -> TableModel:
        """Another command has changed the file. Keep its model, and add our unsaved rows to it."""
        if theirs.schema.names != self.model.schema.names or theirs.rows.task != self.model.rows.task:
            raise TableError("the model was replaced by one with other columns, and is left as it is")
        for row in self._unsaved or ():
            theirs.partial_fit(dict(row.values()), sample_weight=row.weights)
        return theirs

    def _resume(self) -> None:
        rows = self.model.rows
        if self.lags and rows.columns != _lagged(rows.columns[-1], self.lags).columns:
            raise TableError(
                f"the model does not forecast {shown(rows.columns[-1].name)} with ", Option("lags", self.lags)
            )
        if rows:
            *inputs, target = (np.asarray(values).tolist()[0] for _, values in rows.take([-1]).values())
            self._recent.extend([target, *inputs][: self._recent.maxlen])

    def _rows_of(self, table: Table) -> TableRows:
        schema = self.model.schema
        if self.lags:
            return schema.rows(table, only=[schema.target])
        names, lags = set(map(folded, table.frame)), len(schema.columns) - 1
        if folded(schema.names[0]) not in names and lags and schema == _lagged(schema.columns[-1], lags):
            raise TableError("the model forecasts a series; pass ", Option("lags", lags))
        if folded(schema.target) not in names:
            return schema.rows(table, only=self.model.encoder.needed)
        return self.model.table_state.rows_of(table)

    def _lag_row(self, actual: Any, weight: float) -> TableRows | None:
        """A row whose inputs are the last targets, once there are enough of them."""
        if len(self._recent) < self.lags:
            return None
        schema = self.model.schema
        values = [*self._recent, actual]
        cells = np.array(values, object if schema.columns[-1].kind == "nominal" else float)[:, None]
        return schema.rows(dict(zip(schema.names, cells, strict=True)), weight)

    def _step(self, row: TableRows | None, actual: Any) -> Step:
        step = Step(self._predict(row), actual)
        if row and actual is not None:
            self.model.partial_fit(row)
            if self._unsaved is not None:
                self._unsaved.append(row)
        return step

    def _predict(self, row: TableRows | None) -> Any:
        return self.model.predict(row).item() if row and self.model.state.rows.weights.any() else None


def _lagged(target: Column, lags: int) -> Schema:
    return Schema(
        (*(Column(f"{target.name}[t-{lag}]", target.kind, "input") for lag in range(1, lags + 1)), target)
    )
