"""IDSVMR and OBSVM: the table model, as Weka sees it."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np

from idsvmr import storage
from idsvmr.base import SET_NAMES, Floats, Ints, Progress, counted
from idsvmr.tables.model import TableModel
from idsvmr.tables.rows import TableRows
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings
from idsvmr.weka.summaries import Summary, settings_line

_LEAD = 1e-9  # added to the margin of the class that won the vote, so that it is also the likeliest
_WHERE_SETS_LIE = {  # S, E and O
    "regression": ("on the edge of the tube", "outside the tube", "inside the tube"),
    "classification": ("on the margin", "inside the margin, or wrong", "clear of the margin"),
}


class IncrementalModel:
    def __init__(self, name: str, header: Header, options: Mapping[str, Any]) -> None:
        self.name, self.header, self.options = name, header, options
        self.model = TableModel(**asdict(table_settings(header, options)))
        self._migrations = 0
        self._tuned_at = 0  # how many rows the last search had

    def build(self, rows: TableRows, progress: Progress) -> None:
        self.model.partial_fit(self.header.rows())
        self.add(rows, progress)
        self.model = copy.copy(self.model)  # a copy has no kernel cache: Weka seldom updates what it builds

    def add(self, rows: TableRows, progress: Progress) -> None:
        """Weka's command line builds on no rows and then updates, so -tune cannot be left to `build`.

        It searches whenever the rows have doubled, which costs a stream about twice its last search.
        """
        model, count = self.model, self._tuned_at
        if self.options["tune"] and (rows_then := self._count_with(rows)) >= 2 * max(count, 1):
            from idsvmr.tables.tuning.search import search

            found = search(model.rows.joined(rows), model.settings, progress=progress)
            model, count = copy.copy(model), rows_then  # the original stays, in case the update is stopped
            with model.progress(progress):
                model.retune(**found.chosen)
        with self.updating(progress, model):
            model.partial_fit(rows)
        self.model, self._tuned_at = model, count

    def _count_with(self, rows: TableRows) -> int:
        """How many rows would be learned from, once these were added."""
        weights = np.append(self.model.rows.weights, rows.weights[rows.has_target])
        return int(np.count_nonzero(weights[-(self.model.settings.window or 0) :]))

    @contextmanager
    def updating(self, progress: Progress, model: TableModel | None = None) -> Iterator[TableModel]:
        """The model, for one update whose migrations are counted."""
        model = model or self.model
        with model.progress(progress):
            yield model
        self._migrations += sum(model.report_.migrations.values())

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        state, X, labels = self.model.state, self.model.table_state.encode(rows), self.header.labels
        if not state.formulation.has_labels:
            return state.predict(X, progress) if state.solutions else np.full(len(rows), np.nan)
        distributions = np.zeros((len(rows), len(labels)))
        places = [labels.index(label) for label in state.classes.tolist()]
        if len(places) > 1:
            decisions = state.decisions(X, progress)
            winners = state.classes.searchsorted(state.formulation.predict(decisions))
            distributions[:, places] = _distributions(decisions, winners, len(places))
        else:
            distributions[:, places] = 1.0
        return distributions

    def snapshot(self) -> bytes:
        record = self.model.to_record()
        record.fields["weka"] = [self._migrations, self._tuned_at]
        return storage.dumps(record)

    def restore(self, snapshot: bytes) -> None:
        record = storage.loads(snapshot)
        self._migrations, self._tuned_at = record.fields.pop("weka")
        self.model = TableModel.from_record(record)

    def measures(self) -> dict[str, float]:
        sizes = {f"measureSizeOf{name}": size for name, size in self.model.table_state.set_sizes.items()}
        settings = {"measureC": self.model.settings.C, "measureGamma": self.model.state.gamma}
        return {**sizes, **settings, "measureMigrations": self._migrations}

    def summary(self) -> Summary | None:
        fitted, state = self.model.table_state, self.model.state
        if not state.weights.any():
            return None
        settings = fitted.problem_settings | {"kernel": state.kernel.name} | state.kernel.settings
        facts = {
            "Target": self.header.target,
            "Settings": settings_line(settings, tuned=self._tuned_at > 0),
            "Holds": f"{counted(len(fitted.rows), 'row')} of {counted(fitted.encoder.width, 'input')}",
        }
        task, sizes, notes = state.settings.task, fitted.set_sizes, fitted.encoder.notes
        if len(state.classes):
            facts["Classes"] = ", ".join(state.classes.tolist())
        elif not sizes["S"] + sizes["E"]:
            notes = ["Every row is inside the tube, so the model predicts the middle of the targets.", *notes]
        sets = [
            f"{size:>9,}  {letter}  {SET_NAMES[letter]:<7}  {place}"
            for (letter, size), place in zip(sizes.items(), _WHERE_SETS_LIE[task], strict=True)
        ]
        return Summary(f"{self.name}: exact incremental support vector {task}", facts, notes, sets)


def _distributions(decisions: Floats, winners: Ints, classes: int) -> Floats:
    """A softmax of each class's decision value against its strongest rival.

    With two classes that is a logistic curve of the decision value. With more, a class that beats every
    rival has the only positive margin; where none does, the vote still names the likeliest.
    """
    margins = np.full((len(winners), classes), np.inf)
    for values, (first, second) in zip(decisions.T, combinations(range(classes), 2), strict=True):
        np.minimum(margins[:, first], -values, out=margins[:, first])
        np.minimum(margins[:, second], values, out=margins[:, second])
    top = margins.max(axis=1, keepdims=True)
    margins[np.arange(len(winners)), winners] = top[:, 0] + _LEAD
    shares = np.exp(margins - top)
    return shares / shares.sum(axis=1, keepdims=True)
