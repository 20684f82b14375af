"""A table model at one moment, and how one moment follows from another."""

from typing import Any, NamedTuple

import numpy as np

from idsvmr.model.learner import Learner
from idsvmr.model.rows import Amendment, Batch
from idsvmr.model.state import State
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema
from idsvmr.tables.settings import TableSettings

_SPARE_LABELS = 100


class TableState(NamedTuple):
    """Nothing in it changes. ``rows`` and ``state`` list the same rows in the same order."""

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

    def moved(
        self,
        learner: Learner,
        settings: TableSettings | None = None,
        *,
        forget: Any = (),
        amended: TableRows | None = None,
        add: TableRows | None = None,
    ) -> "TableState":
        """Make any mix of changes in one move of the solver.

        ``forget`` holds positions. ``amended`` is the rows held, with other targets or weights.
        """
        settings = settings or self.settings
        before = self.rows if amended is None else amended
        kept = _kept(len(before), forget, len(add or ()), settings.window)
        old = before if kept.all() else before.take(kept)
        rows = old if add is None else _tidy(old.joined(add.take(slice(-(settings.window or 0), None))))
        encoder = Encoder.fit(rows, settings)
        learner.state = self.state  # undoes an update that was interrupted on its way back
        learner.update(
            encoder.solver_settings(settings),
            forget=None if kept.all() else self.state.rows.ids[~kept],
            inputs=self._new_inputs(encoder, old, kept),
            amend=self._amendment(encoder, old, kept, amended is not None),
            add=Batch(encoder.inputs(add), add.y, encoder.weights(add)) if add else None,
        )
        return TableState(settings, rows, encoder, learner.state)

    def _new_inputs(self, encoder: Encoder, old: TableRows, kept: Any) -> Any:
        """The inputs of the rows that stay, unless they are as they were."""
        if encoder.encodes_like(self.encoder):
            return None
        X = encoder.inputs(old)
        return None if np.array_equal(X, self.state.X[kept]) else X

    def _amendment(self, encoder: Encoder, old: TableRows, kept: Any, amended: bool) -> Amendment | None:
        """Besides the caller's corrections, a target may have become wild, or tame."""
        if not amended and encoder.wild_targets == self.encoder.wild_targets:
            return None
        y, weights = old.y, encoder.weights(old)
        differs = (y != self.state.y[kept]) | (weights != self.state.weights[kept])
        return (
            Amendment(self.state.ids[kept][differs], y[differs], weights[differs]) if differs.any() else None
        )


def _kept(count: int, forget: Any, arriving: int, window: int | None) -> Any:
    kept = np.ones(count, bool)
    kept[np.asarray(forget, np.intp)] = False
    if window is not None:
        places = kept.nonzero()[0]
        kept[places[: max(0, len(places) + arriving - window)]] = False
    return kept


def _tidy(rows: TableRows) -> TableRows:
    """Keep the labels of departed rows from piling up in a stream."""
    return rows.pruned() if max(map(len, rows.labels)) > 2 * len(rows) + _SPARE_LABELS else rows
