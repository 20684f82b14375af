"""All that a table model knows, as an immutable value, and the update from one such value to the next."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats, Message, Option, Progress, declarations, label_text, shown
from idsvmr.kernels.definitions import Kernel
from idsvmr.model import Amendment, Learner, State
from idsvmr.settings import RESOURCES, Settings
from idsvmr.tables.aside import kind_shown
from idsvmr.tables.conversion import Data, columns_of
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.encoding.notes import notes_on
from idsvmr.tables.encoding.scaling import Turnover
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, blank_inputs, find
from idsvmr.tables.settings import TableSettings

_INPUTS_AT_ONCE = 2**24
_OF_TARGETS = ("target_codes", "target_offset", "target_span", "is_robust")  # of an encoder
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
        rows = TableRows(schema.columns, np.empty((width, 0)), ((),) * width, np.empty(0), schema.label_type)
        settings = settings.for_task(rows.task)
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

    @property
    def notes(self) -> list[str]:
        """Sentences on what is left out, and on settings that come to nothing."""
        notes = notes_on(self.encoder)
        if self.rows and not self.encoder.needed:
            notes.append("No input column varies, so every prediction is the same.")
        elif self.state.is_flat:
            tube = (
                f"(±{self.state.settings.epsilon:.4g}) covers every target, so every prediction is the same"
            )
            lower = self.settings.epsilon * np.ptp(self.state.y[self.state.weights > 0]) / 100
            advice = Option("epsilon", float(f"{lower / self.state.settings.epsilon:.0e}"))
            notes.append(Message(f"Epsilon {tube}; try ", advice, "."))
        weighted = self.state.settings.parameters.get("class_weight")
        if isinstance(weighted, dict) and (unknown := weighted.keys() - set(self.state.y.tolist())):
            labels = " or ".join(sorted(shown(label_text(each)) for each in unknown))
            notes.append(f"No row has the class {labels}, so its weight has no effect.")
        return notes

    def of_other_tasks(self, names: Iterable[str]) -> list[str]:
        """Those of these settings that only another task has, such as epsilon among classes; sorted."""
        return sorted((set(names) & set(declarations(Settings))) - self.state.settings.parameters.keys())

    def rows_of(self, data: Data | TableRows, weights: ArrayLike | None = None) -> TableRows:
        """A table's rows as the model would hold them."""
        if isinstance(data, TableRows):
            return data if weights is None else data.weighted(weights)
        columns, blank = list(self.rows.columns), blank_inputs(self.rows)
        values = columns_of(data) if blank else {}
        for i in blank:  # no cell has shown their kind yet, so it is taken from the data
            columns[i] = columns[i]._replace(
                kind=kind_shown(columns[i], values[find(columns[i].name, values)])
            )
        return replace(Schema.of(self.rows), columns=tuple(columns)).rows(data, weights)

    def rows_to_predict(self, data: Data | TableRows) -> TableRows:
        """With only the columns that a prediction depends on."""
        return (
            data if isinstance(data, TableRows) else Schema.of(self.rows).rows(data, only=self.encoder.needed)
        )

    def encode(self, data: Data | TableRows) -> Floats:
        """The inputs that the solver would see."""
        return self.encoder.inputs(self.encoder.cleaned(self.rows_to_predict(data)))

    def answers(self, answer: Callable[..., Any], data: Data | TableRows, progress: Progress | None) -> Any:
        """What a method of `state` gives. A long table goes in parts, since labels may make it very wide."""
        rows, length = self.rows_to_predict(data), max(1, _INPUTS_AT_ONCE // self.encoder.width)
        if len(rows) <= length:
            return answer(self.encode(rows), progress)
        parts = (rows.take(slice(at, at + length)) for at in range(0, len(rows), length))
        return np.concatenate([answer(self.encode(part), progress) for part in parts])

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
        settings = (settings or self.settings).for_task(self.rows.task)
        before = self.rows if amended is None else amended
        kept = _kept(len(before), forget, len(add or ()), settings.window)
        old = before if kept.all() else before.take(kept)
        came = None if add is None else add.newest(settings.window)
        rows = old if came is None else old.joined(came)
        if max(map(len, rows.labels)) > 2 * len(rows) + _SPARE_LABELS:  # a stream's labels would pile up
            rows = rows.pruned()
        only_turnover = settings is self.settings and amended is None and rows.columns == before.columns
        turnover = _turnover(before, kept, came) if only_turnover else None
        encoder = Encoder.fit(rows, settings, self.encoder, turnover)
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
        """The targets and weights that change: by the caller, or as a target's scale or its codes do."""
        is_alike = (getattr(encoder, name) == getattr(self.encoder, name) for name in _OF_TARGETS)
        if not amended and all(is_alike):
            return None
        y, weights = encoder.targets(old), encoder.weights(old)
        differs = (y != self.state.y[kept]) | (weights != self.state.weights[kept])
        return (
            Amendment(self.state.ids[kept][differs], y[differs], weights[differs]) if differs.any() else None
        )


def _turnover(before: TableRows, kept: NDArray[np.bool_], came: TableRows | None) -> Turnover:
    went = before.take(np.flatnonzero(~kept))
    if came is None:
        return Turnover(went.cells, -went.counts)
    return Turnover(np.hstack((went.cells, came.cells)), np.concatenate((-went.counts, came.counts)))


def _kept(count: int, forget: Any, arriving: int, window: int | None) -> NDArray[np.bool_]:
    """Mark the rows that are neither forgotten nor pushed out of the window by those arriving."""
    kept = np.ones(count, bool)
    kept[np.asarray(forget, np.intp)] = False
    if window is not None:
        places = kept.nonzero()[0]
        kept[places[: max(0, len(places) + arriving - window)]] = False
    return kept
