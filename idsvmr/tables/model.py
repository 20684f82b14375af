"""The estimators' verbs, on tables with labels, dates and missing cells."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from idsvmr import storage
from idsvmr.analysis.facade import LearnerFacade
from idsvmr.base import Floats, Ints, Option, folded, shown
from idsvmr.io.table import OTHER_COLUMNS, Kind, TableError
from idsvmr.model import EmptyModelError, Learner, State, check_class_weight, check_distinct, checked_weights
from idsvmr.settings import Settings
from idsvmr.tables import matching, records
from idsvmr.tables.conversion import Data
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.roles import schema_of
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, blank_inputs, location
from idsvmr.tables.settings import ROLES, TableSettings
from idsvmr.tables.state import TableState

DEFAULTS = vars(TableSettings())


class BatchOutcome(NamedTuple):
    """What became of the rows last given to `fit` or `partial_fit`."""

    ids: range = range(0)  #: of those learned
    without_target: int = 0
    unchanged: int = 0  #: already held under their key
    replaced: int = 0  #: learned in place of a held row with their key
    too_old: int = 0  #: by their keys, older than the window


class TableModel(LearnerFacade):
    """A support vector machine that keeps to a table's own columns and units.

    The keywords are those of `TableSettings`. A table is what `read_table` gives, a DataFrame, or a dict of
    columns. After any calls, the model predicts what a fresh fit on the rows that it holds would.

    >>> homes = {"area": [40, 60, 80, 100], "view": ["sea", "street", "sea", None]}
    >>> model = TableModel().fit(homes | {"price": [200, 210, 390, 400]})
    >>> model.partial_fit({"Area": [150], "View": ["park"], "Price": [700]}).forget([1]).ids_
    array([0, 2, 3, 4])
    >>> model.predict({"view": ["sea"], "area": [80]}).round()
    array([382.])
    """

    def __init__(self, **settings: Any) -> None:
        self._given = TableSettings(**settings)  # in which C may still be "auto", for a later fit
        self._learner = Learner(Settings())
        self._table_state: TableState | None = None
        self.outcome_ = BatchOutcome()

    def fit(self, data: Data | TableRows, *, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh; ids restart at 0. The target is a column of `data`; rows without one are skipped."""
        with self._learner.lock:
            rows = self.rows_to_fit(data, sample_weight)
            return self._learn(TableState.empty(self._given, Schema.of(rows)), rows, data)

    def rows_to_fit(self, data: Data | TableRows, sample_weight: ArrayLike | None = None) -> TableRows:
        """A table as `fit` would take it, with its roles found and its faults refused."""
        empty = self._empty(data, whole=True)
        _check_learnable(rows := empty.rows_of(data, sample_weight), empty)
        return rows

    def partial_fit(self, data: Data | TableRows, *, sample_weight: ArrayLike | None = None) -> Self:
        """Learn more rows. With a key, unchanged rows are skipped, and changed ones replace the old."""
        with self._learner.lock:
            current = self._table_state or self._empty(data, whole=False)
            return self._learn(current, current.rows_of(data, sample_weight), data)

    def start(self, schema: Schema) -> Self:
        """Start afresh with these columns and no rows."""
        self._table_state = TableState.empty(self._given, schema)
        return self

    def forget(self, ids: ArrayLike) -> Self:
        with self._learner.lock:
            self._table_state = self.table_state.updated(self._learner, forget=self.state.rows.places(ids))
        return self

    def amend(self, ids: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Correct the targets or weights of held rows. One value serves for all."""
        with self._learner.lock:
            places, rows = self.state.rows.places(ids), self.rows
            check_distinct(places)
            if y is not None:
                rows = _with_targets(rows, places, y)
            if sample_weight is not None:
                weights = rows.weights.copy()
                weights[places] = checked_weights(sample_weight, len(places))
                rows = rows.weighted(weights)
            self._table_state = self.table_state.updated(self._learner, amended=rows)
        return self

    def retune(self, **settings: Any) -> Self:
        """Change any settings but the columns' roles."""
        if fixed := [name for name in ROLES if name in settings]:
            raise TableError(f"{fixed[0]} cannot be changed in a fitted model; fit a new one")
        with self._learner.lock:
            after = self.table_state.updated(self._learner, replace(self.settings, **settings))
            self._table_state, self._given = after, replace(self._given, **settings)
        return self

    def predict(self, data: Data | TableRows) -> NDArray[Any]:
        """In the target's units. The table needs only the columns that were learned from."""
        current = self.table_state
        labels = current.answers(current.state.predict, data, self._learner.callback)
        return current.rows.typed(labels, current.state.classes)

    def decision_function(self, data: Data | TableRows) -> Floats:
        """As in scikit-learn: one value a row for two classes, else a score for each class."""
        current = self.table_state
        return current.answers(current.state.scores, data, self._learner.callback)

    def loo_predict(self) -> NDArray[Any]:
        """For each of `ids_`, what the model would predict for that row if it forgot it.

        The scaling and the labels stay as they are.
        """
        return self.rows.typed(super().loo_predict(), self.state.classes)

    def ids_where(self, name: str, value: Any) -> Ints:
        """The ids of the rows with this value, or any of these, in a column that is learned from or kept."""
        current = self.table_state
        return current.state.ids[matching.having(current.rows, str(name), value)]

    def ids_of(self, data: Data) -> Ints:
        """The ids of a table's rows, found by key if there is one, else by their cells. Each must be held."""
        current = self.table_state
        if (key := matching.key_column(current.rows)) is None:
            rows = current.rows_of(data)
            wanted = rows.has_target.nonzero()[0]
        else:
            rows = self.schema.rows(data, only=[current.rows.columns[key].name])
            wanted = np.arange(len(rows))
        places = matching.copies(current.rows, rows.take(wanted))
        if (places < 0).any():
            raise TableError(f"{location(data, wanted[places.argmin()])} matches no row that the model holds")
        return current.state.ids[places]

    def to_frame(self) -> pd.DataFrame:
        """The rows held, in their own units, indexed by id."""
        current = self.table_state
        return current.rows.to_frame().set_axis(pd.Index(current.state.ids))

    def kinds(self, wanted: Collection[str] | None = None) -> dict[str, Kind]:
        """What `read_table` needs to read a later file like the first: all of it, or some columns."""
        spellings, blank = Counter(map(folded, self.schema.names)), blank_inputs(self.rows)
        kinds: dict[str, Kind] = {
            name: kind if wanted is None or name in wanted else "nominal"
            for i, (name, kind, _) in enumerate(self.rows.columns)
            if spellings[folded(name)] == 1 and (wanted is not None or i not in blank)
        }
        # Columns that the model has no use for are harmless as text, whatever they hold.
        unused = [OTHER_COLUMNS] if len(kinds) == len(self.rows.columns) else self.settings.ignore
        return {**dict.fromkeys(unused, "nominal"), **kinds}

    @property
    def table_state(self) -> TableState:
        """The whole model at this moment, safe to keep and to read from any thread."""
        if self._table_state is None:
            raise EmptyModelError("The model is not fitted yet: call fit or partial_fit first.")
        return self._table_state

    @property
    def is_fitted(self) -> bool:
        return self._table_state is not None

    @property
    def settings(self) -> TableSettings:
        return self._table_state.settings if self._table_state else self._given

    @property
    def rows(self) -> TableRows:
        return self.table_state.rows

    @property
    def schema(self) -> Schema:
        return Schema.of(self.rows)

    @property
    def encoder(self) -> Encoder:
        return self.table_state.encoder

    @property
    def state(self) -> State:
        """The solver's side: encoded rows, with C, epsilon and θ in the target's units."""
        return self.table_state.state

    @property
    def theta_(self) -> Floats:
        """Each row's coefficient, on the scale of C. Among several classes, its largest in any pair."""
        settings, rows, _, state = self.table_state
        largest = np.zeros(len(rows))
        for places, theta, _, _ in map(state.part, state.problems):
            largest[places] = np.where(np.abs(theta) > np.abs(largest[places]), theta, largest[places])
        return largest / state.settings.C * settings.C

    @property
    def classes_(self) -> NDArray[Any]:
        if not self.state.formulation.has_labels:
            raise AttributeError(f"a model for {self.rows.task} has no classes_")
        return self.rows.typed(self.state.classes, self.state.classes)

    @property
    def notes_(self) -> list[str]:
        """Sentences on the columns and values that are left out, and on settings that come to nothing."""
        return self.table_state.notes

    def to_record(self) -> storage.Record:
        return records.to_record(self.table_state)

    @classmethod
    def from_record(cls, record: storage.Record) -> Self:
        model = cls()
        model._table_state = records.from_record(record)
        model._given = model._table_state.settings
        return model

    def __copy__(self) -> Self:
        model = type(self)(**vars(self._given))
        model._table_state = self._table_state
        return model

    def __getstate__(self) -> Any:
        return storage.dumps(self.to_record()) if self._table_state else asdict(self.settings)

    def __setstate__(self, saved: Any) -> None:
        if isinstance(saved, bytes):
            model = self.from_record(storage.loads(saved))
        else:  # in a pickle of format 1, cache_size may be None, and scale=True means range
            saved |= {"scale": "range"} if saved["scale"] is True else {}
            model = type(self)(**{name: value for name, value in saved.items() if value is not None})
        vars(self).update(vars(model))

    def __repr__(self) -> str:
        changed = (f"{name}={each!r}" for name, each in vars(self._given).items() if each != DEFAULTS[name])
        return f"{type(self).__name__}({', '.join(changed)})"

    def _fitted_state(self) -> State:
        return self.state

    def _empty(self, data: Data | TableRows, whole: bool) -> TableState:
        schema = Schema.of(data) if isinstance(data, TableRows) else schema_of(data, self._given, whole)
        return TableState.empty(self._given, schema)

    def _learn(self, current: TableState, given: TableRows, data: Data | TableRows) -> Self:
        rows = given.labelled()
        if not current.state.next_id:  # the first rows say what C="auto" is
            current = TableState.empty(
                self._given.for_task(rows.task, rows.weight_unit), Schema.of(current.rows)
            )
        replaced, unchanged, too_old, without_target = np.empty(0, np.intp), 0, 0, len(given) - len(rows)
        if (key := matching.key_column(rows)) is not None:
            matching.check_keys(given, key, data)
            fresh, replaced, too_old = matching.merge(current.rows, rows, key, current.settings.window)
            rows, unchanged = rows.take(fresh), int((~fresh).sum()) - too_old
        after = current.updated(self._learner, forget=replaced, add=rows)
        ids = range(current.state.next_id, after.state.next_id)
        outcome = BatchOutcome(ids, without_target, unchanged, len(replaced), too_old)
        self._table_state, self.outcome_ = after, outcome
        return self


def _with_targets(rows: TableRows, places: Any, y: Any) -> TableRows:
    target, values = rows.columns[-1].name, [y] * len(places) if np.ndim(y) == 0 else y
    corrections = Schema.of(rows).rows({target: values}, only=[target])
    if len(corrections) != len(places) or not corrections.has_target.all():
        raise TableError(f"y needs a value for each of the {len(places)} ids")
    both = rows.joined(corrections)  # gives any new label a code
    both.cells[-1, places] = both.cells[-1, len(rows) :]
    return both.take(slice(len(rows)))


def _check_learnable(rows: TableRows, empty: TableState) -> None:
    target = shown(rows.columns[-1].name)
    if not rows:
        raise TableError("the table has no rows")
    if not rows.has_target.any():
        cause = f"no row has a value for the target {target}"
        raise TableError(cause, "; name another column with ", Option("target"))
    if not rows.weights[rows.has_target].any():
        raise TableError(f"no row has both a weight and a value for {target}")
    if rows.classifies:
        check_class_weight(empty.state.settings.class_weight, np.unique(rows.labelled().y))
