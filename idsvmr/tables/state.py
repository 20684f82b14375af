"""All that a table model knows, as an immutable value, and the update from one such value to the next."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats
from idsvmr.kernels.definitions import Kernel
from idsvmr.model import Amendment, Learner, State, checked_weights
from idsvmr.settings import RESOURCES
from idsvmr.tables.conversion import Data, columns_of, kind_of
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, blank_inputs, find
from idsvmr.tables.settings import TableSettings

_SPARE_LABELS = 100  # unused labels that a column may always keep, so that pruning is rare
_SHOWN_APART = ("kernel", *Kernel._fields, "window", *RESOURCES)  # from the others, in reports


class TableState(NamedTuple):
    """``rows`` and the solver's ``state`` list the same rows in the same order, before and after encoding."""

    settings: TableSettings
    rows: TableRows
    encoder: Encoder
    state: State

    @classmethod
    def empty(cls, settings: TableSettings, schema: Schema) -> "TableState":
        width = len(schema.columns)
        rows = TableRows(schema.columns, np.empty((width, 0)), ((),) * width, np.empty(0))
        encoder = Encoder.fit(rows, settings)
        return cls(settings, rows, encoder, State.empty(encoder.solver_settings(settings)))

    @property
    def problem_settings(self) -> dict[str, Any]:
        """The settings that state this task's problem, such as C and epsilon, apart from the kernel's."""
        names = (name for name in self.state.settings.parameters if name not in _SHOWN_APART)
        return {name: value for name in names if (value := getattr(self.settings, name)) is not None}

    @property
    def set_sizes(self) -> dict[str, int]:
        sets = self.state.sets
        return {letter: int((sets == letter).sum()) for letter in "SEO"}

    def rows_of(self, data: Data | TableRows, weights: ArrayLike | None = None) -> TableRows:
        """A table's rows as the model would hold them."""
        if isinstance(data, TableRows):
            return data if weights is None else replace(data, weights=checked_weights(weights, len(data)))
        columns, blank = list(self.rows.columns), blank_inputs(self.rows)
        values = columns_of(data) if blank else {}
        for i in blank:  # no cell has shown their kind yet, so it is taken from the data
            columns[i] = columns[i]._replace(kind=kind_of(values[find(columns[i].name, values)]))
        return Schema(tuple(columns), self.rows.labels).rows(data, weights)

    def encode(self, data: Data | TableRows) -> Floats:
        """The inputs that the solver would see."""
        if not isinstance(data, TableRows):
            data = Schema.of(self.rows).rows(data, only=self.encoder.needed)
        return self.encoder.inputs(data)

    def updated(
        self,
        learner: Learner,
        settings: TableSettings | None = None,
        *,
        forget: Any = (),
        amended: TableRows | None = None,
        add: TableRows | None = None,
    ) -> "TableState":
        """Make any mix of changes in one update of the solver.

        ``forget`` holds places. ``amended`` is the rows held, with other targets or weights.
        """
        settings = settings or self.settings
        before = self.rows if amended is None else amended
        kept = _kept(len(before), forget, len(add or ()), settings.window)
        old = before if kept.all() else before.take(kept)
        rows = old if add is None else old.joined(add.newest(settings.window))
        if max(map(len, rows.labels)) > 2 * len(rows) + _SPARE_LABELS:  # a stream's labels would pile up
            rows = rows.pruned()
        encoder = Encoder.fit(rows, settings)
        learner.state = self.state  # an interrupted call may have left the learner one update ahead
        learner.update(
            encoder.solver_settings(settings),
            forget=None if kept.all() else self.state.rows.ids[~kept],
            inputs=self._new_inputs(encoder, old, kept),
            amend=self._amendment(encoder, old, kept, amended is not None),
            add=encoder.batch(add) if add else None,
        )
        return TableState(settings, rows, encoder, learner.state)

    def _new_inputs(self, encoder: Encoder, old: TableRows, kept: Any) -> Any:
        """The encoded inputs of the rows that stay, or None if the new encoder leaves them unchanged."""
        if encoder.encodes_like(self.encoder):
            return None
        X = encoder.inputs(old)
        return None if np.array_equal(X, self.state.X[kept]) else X

    def _amendment(self, encoder: Encoder, old: TableRows, kept: Any, amended: bool) -> Amendment | None:
        """The targets and weights that change: by the caller, or as a target starts or stops being wild."""
        if not amended and encoder.wild_targets == self.encoder.wild_targets:
            return None
        y, weights = old.y, encoder.weights(old)
        differs = (y != self.state.y[kept]) | (weights != self.state.weights[kept])
        return (
            Amendment(self.state.ids[kept][differs], y[differs], weights[differs]) if differs.any() else None
        )


def _kept(count: int, forget: Any, arriving: int, window: int | None) -> NDArray[np.bool_]:
    """Mark the rows that are neither forgotten nor pushed out of the window by those arriving."""
    kept = np.ones(count, bool)
    kept[np.asarray(forget, np.intp)] = False
    if window is not None:
        places = kept.nonzero()[0]
        kept[places[: max(0, len(places) + arriving - window)]] = False
    return kept
