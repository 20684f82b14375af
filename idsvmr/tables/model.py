"""The estimators' verbs, on tables with labels, dates and missing cells."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from idsvmr import storage
from idsvmr.analysis.leave_one_out import loo_predict
from idsvmr.analysis.tracing import Trace, traced
from idsvmr.base.arrays import Floats
from idsvmr.base.progress import Progress
from idsvmr.io.table import OTHER_COLUMNS, Kind, TableError, shown
from idsvmr.model.learner import Learner
from idsvmr.model.rows import check_distinct, checked_weights
from idsvmr.model.settings import Settings
from idsvmr.model.state import EmptyModelError, State
from idsvmr.solver import Report
from idsvmr.tables import matching, records
from idsvmr.tables.conversion import Data
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, blank_inputs, place
from idsvmr.tables.settings import ROLES, TableSettings
from idsvmr.tables.state import TableState

Ids = NDArray[np.int64]


class Intake(NamedTuple):
    """What became of the rows last given to `fit` or `partial_fit`."""

    ids: range = range(0)  #: of those learned
    without_target: int = 0
    unchanged: int = 0  #: already held under their key
    replaced: int = 0  #: learned in place of a held row with their key
    too_old: int = 0  #: by their keys, older than the window


class TableModel:
    """A support vector machine that keeps to a table's own columns and units.

    The keywords are those of `TableSettings`. A table is what `read_table` gives, a DataFrame, or a dict of
    columns. After any calls, the model predicts what a fresh fit on the rows that it holds would.

    >>> homes = {"area": [40, 60, 80, 100], "view": ["sea", "street", "sea", None]}
    >>> model = TableModel().fit(homes | {"price": [200, 210, 390, 400]})
    >>> model.partial_fit({"Area": [150], "View": ["park"], "Price": [700]}).forget([1]).ids_
    array([0, 2, 3, 4])
    >>> model.predict({"view": ["sea"], "area": [80]}).round()
    array([385.])
    """

    def __init__(self, **settings: Any) -> None:
        self._first_settings = TableSettings(**settings)
        self._learner = Learner(Settings())
        self._held: TableState | None = None
        self.intake_ = Intake()

    def fit(self, data: Data | TableRows, *, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh; ids restart at 0. The target is a column of `data`; rows without one are skipped."""
        with self._learner.lock:
            held = self._empty(data)
            _check_learnable(rows := self._rows(held, data, sample_weight))
            return self._learn(held, rows, data)

    def partial_fit(self, data: Data | TableRows, *, sample_weight: ArrayLike | None = None) -> Self:
        """Learn more rows. With a key, unchanged rows are skipped, and changed ones replace the old."""
        with self._learner.lock:
            held = self._held or self._empty(data)
            return self._learn(held, self._rows(held, data, sample_weight), data)

    def start(self, schema: Schema) -> Self:
        """Start afresh with these columns and no rows."""
        self._held = TableState.empty(self.settings, schema)
        return self

    def forget(self, ids: ArrayLike) -> Self:
        with self._learner.lock:
            self._held = self.held.moved(self._learner, forget=self.state.rows.places(ids))
        return self

    def amend(self, ids: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Correct the targets or weights of held rows. One value serves for all."""
        with self._learner.lock:
            places, rows = self.state.rows.places(ids), self.rows
            check_distinct(places)
            if y is not None:
                rows = self._with_targets(places, y)
            if sample_weight is not None:
                rows = replace(rows, weights=rows.weights.copy())
                rows.weights[places] = checked_weights(sample_weight, len(places))
            self._held = self.held.moved(self._learner, amended=rows)
        return self

    def retune(self, **settings: Any) -> Self:
        """Change any settings but the columns' roles."""
        if fixed := [name for name in ROLES if name in settings]:
            raise TableError(f"{fixed[0]} cannot be changed in a fitted model; fit a new one")
        with self._learner.lock:
            self._held = self.held.moved(self._learner, replace(self.settings, **settings))
        return self

    def predict(self, data: Data | TableRows) -> NDArray[Any]:
        """In the target's units. The table needs only the columns that were learned from."""
        held = self.held
        return held.state.predict(self._encoded(held, data), self._learner.callback)

    def decision_function(self, data: Data | TableRows) -> Floats:
        """As in scikit-learn: one value a row for two classes, else a score for each class."""
        held = self.held
        return held.state.scores(self._encoded(held, data), self._learner.callback)

    def loo_predict(self) -> NDArray[Any]:
        """For each row held, the prediction of the model without it. Ranges and labels stay as they are."""
        return loo_predict(self.state, self._learner.callback)

    def rows_of(self, data: Data) -> TableRows:
        """A table's rows as the model would hold them. They can stand for the table in any call."""
        return self._rows(self.held, data, None)

    def encode(self, data: Data | TableRows) -> Floats:
        """The inputs that the solver would see."""
        return self._encoded(self.held, data)

    def kkt_violation(self) -> float:
        return self.state.kkt_violation(self._learner.callback)

    def progress(self, callback: Progress) -> AbstractContextManager[None]:
        """Have long calls report to ``callback(stage, share)``. To cancel one, raise from the callback."""
        return self._learner.progress(callback)

    def trace(self) -> AbstractContextManager[Trace]:
        """Record every migration of the calls made within ``with``, as the estimators do."""
        return traced(self._learner)

    def ids_where(self, name: str, value: Any) -> Ids:
        """The ids of the rows with this value, or any of these, in a column that is learned from or kept."""
        held = self.held
        return held.state.ids[matching.having(held.rows, str(name), value)]

    def ids_of(self, data: Data) -> Ids:
        """The ids of a table's rows, found by key if there is one, else by their cells. Each must be held."""
        held = self.held
        if (key := matching.key_column(held.rows)) is None:
            rows = self._rows(held, data, None)
            wanted = rows.has_target.nonzero()[0]
        else:
            rows = self.schema.rows(data, only=[held.rows.columns[key].name])
            wanted = np.arange(len(rows))
        places = matching.copies(held.rows, rows.take(wanted))
        if (places < 0).any():
            raise TableError(f"{place(data, wanted[places.argmin()])} matches no row that the model holds")
        return held.state.ids[places]

    def to_frame(self) -> pd.DataFrame:
        """The rows held, in their own units, indexed by id."""
        held = self.held
        return held.rows.to_frame().set_axis(pd.Index(held.state.ids))

    def kinds(self, wanted: Collection[str] | None = None) -> dict[str, Kind]:
        """What `read_table` needs to read a later file like the first: all of it, or some columns."""
        schema, blank = self.schema, [self.schema.names[i] for i in blank_inputs(self.rows)]
        kinds = schema.kinds(schema.names if wanted is None else wanted)
        if wanted is None:
            kinds = {name: kind for name, kind in kinds.items() if name not in blank}
        # Columns that the model has no use for are harmless as text, whatever they hold.
        unused = [OTHER_COLUMNS] if len(kinds) == len(schema.names) else self.settings.ignore
        return {**dict.fromkeys(unused, "nominal"), **kinds}

    @property
    def held(self) -> TableState:
        """The whole model at this moment, safe to keep and to read from any thread."""
        if self._held is None:
            raise EmptyModelError("The model is not fitted yet: call fit or partial_fit first.")
        return self._held

    @property
    def is_fitted(self) -> bool:
        return self._held is not None

    @property
    def settings(self) -> TableSettings:
        return self._held.settings if self._held else self._first_settings

    @property
    def rows(self) -> TableRows:
        return self.held.rows

    @property
    def schema(self) -> Schema:
        return Schema.of(self.rows)

    @property
    def encoder(self) -> Encoder:
        return self.held.encoder

    @property
    def state(self) -> State:
        """The solver's side: encoded rows, with C, epsilon and θ in the target's units."""
        return self.held.state

    @property
    def ids_(self) -> Ids:
        return self.state.ids

    @property
    def sets_(self) -> NDArray[np.str_]:
        return self.state.sets

    @property
    def theta_(self) -> Floats:
        """Each row's coefficient, on the scale of C. Among several classes, its largest in any pair."""
        settings, rows, _, state = self.held
        largest = np.zeros(len(rows))
        for places, theta, _, _ in map(state.part, state.problems):
            largest[places] = np.where(np.abs(theta) > np.abs(largest[places]), theta, largest[places])
        return largest / state.settings.C * settings.C

    @property
    def classes_(self) -> NDArray[Any]:
        if not self.rows.classifies:
            raise AttributeError("a model for regression has no classes_")
        return self.state.classes

    @property
    def tolerance_(self) -> float:
        return self.state.tolerance

    @property
    def report_(self) -> Report:
        return self._learner.report

    @property
    def notes_(self) -> list[str]:
        """Sentences on the columns and values that are left out."""
        return self.encoder.notes

    def save(self, path: storage.FilePath) -> None:
        """Write a file for `idsvmr.load` and the command line. It contains the rows held."""
        storage.write(path, self.to_record())

    def dumps(self) -> bytes:
        return storage.dumps(self.to_record())

    def to_record(self) -> storage.Record:
        return records.to_record(self.held)

    @classmethod
    def loads(cls, data: bytes) -> Self:
        return cls.from_record(storage.loads(data))

    @classmethod
    def from_record(cls, record: storage.Record) -> Self:
        return cls.of(records.from_record(record))

    @classmethod
    def of(cls, held: TableState) -> Self:
        model = cls()
        model._held = held
        return model

    def __copy__(self) -> Self:
        return self.of(self._held) if self._held else type(self)(**asdict(self.settings))

    def __getstate__(self) -> Any:
        return self.dumps() if self._held else asdict(self.settings)

    def __setstate__(self, saved: Any) -> None:
        if isinstance(saved, bytes):
            model = self.loads(saved)
        else:  # in a pickle of format 1, None stands for any default
            model = type(self)(**{name: value for name, value in saved.items() if value is not None})
        vars(self).update(vars(model))

    def __repr__(self) -> str:
        given = (
            f"{name}={value!r}"
            for name, value in vars(self.settings).items()
            if value != getattr(TableSettings(), name)
        )
        return f"{type(self).__name__}({', '.join(given)})"

    def _empty(self, data: Data | TableRows) -> TableState:
        schema = Schema.of(data) if isinstance(data, TableRows) else Schema.infer(data, self.settings)
        return TableState.empty(self.settings, schema)

    @staticmethod
    def _rows(held: TableState, data: Data | TableRows, weights: ArrayLike | None) -> TableRows:
        if isinstance(data, TableRows):
            return data if weights is None else replace(data, weights=checked_weights(weights, len(data)))
        return Schema.of(held.rows).adapted(data, held.rows).rows(data, weights)

    @staticmethod
    def _encoded(held: TableState, data: Data | TableRows) -> Floats:
        if not isinstance(data, TableRows):
            data = Schema.of(held.rows).rows(data, only=held.encoder.needed)
        return held.encoder.inputs(data)

    def _learn(self, held: TableState, given: TableRows, data: Data | TableRows) -> Self:
        rows = given.labelled()
        intake, replaced = Intake(without_target=len(given) - len(rows)), np.empty(0, np.intp)
        if (key := matching.key_column(rows)) is not None:
            matching.check_keys(given, key, data)
            fresh, replaced, too_old = matching.merge(held.rows, rows, key, held.settings.window)
            intake = intake._replace(
                unchanged=int((~fresh).sum()) - too_old, replaced=len(replaced), too_old=too_old
            )
            rows = rows.take(fresh)
        after = held.moved(self._learner, forget=replaced, add=rows)
        self._held, self.intake_ = after, intake._replace(ids=range(held.state.next_id, after.state.next_id))
        return self

    def _with_targets(self, places: Any, y: Any) -> TableRows:
        rows, target = self.rows, self.schema.target
        values = [y] * len(places) if np.ndim(y) == 0 else y
        corrections = self.schema.rows({target: values}, only=[target])
        if len(corrections) != len(places) or not corrections.has_target.all():
            raise TableError(f"y needs a value for each of the {len(places)} ids")
        both = rows.joined(corrections)
        both.cells[-1, places] = both.cells[-1, len(rows) :]
        return both.take(slice(len(rows)))


def _check_learnable(rows: TableRows) -> None:
    target = shown(rows.columns[-1].name)
    if not rows:
        raise TableError("the table has no rows")
    if not rows.has_target.any():
        raise TableError(f"no row has a value for the target {target}; name another column with --target")
    if not rows.weights[rows.has_target].any():
        raise TableError(f"no row has both a weight and a value for {target}")
