"""IDSVMR and OBSVM: the table model, as Weka sees it."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import combinations
from typing import Any

import numpy as np

from idsvmr import storage
from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.progress import Progress
from idsvmr.tables.model import TableModel
from idsvmr.tables.rows import TableRows
from idsvmr.weka import summaries
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings

_LEAD = 1e-9  # what lifts the class that the votes chose above the others


class Machine:
    def __init__(self, name: str, header: Header, options: Mapping[str, Any]) -> None:
        self._name, self.header, self._tune = name, header, options["tune"]
        self._model = TableModel(**asdict(table_settings(header, options)))
        self._migrations = 0
        self._tuned_at = 0  # how many rows the last search had

    def build(self, rows: TableRows, progress: Progress) -> None:
        self._model.partial_fit(self.header.rows())
        self.add(rows, progress)
        self._model = copy.copy(self._model)  # sheds the kernel cache: Weka seldom updates what it builds

    def add(self, rows: TableRows, progress: Progress) -> None:
        """Weka's command line builds on no rows and then updates, so -tune cannot be left to `build`.

        It searches whenever the rows have doubled, which costs a stream about twice its last search.
        """
        if self._tune and (count := self._count_with(rows)) >= 2 * max(self._tuned_at, 1):
            model = self._tuned_for(rows, progress)
        else:
            model, count = self._model, self._tuned_at
        with model.progress(progress):
            model.partial_fit(rows)
        self._model, self._tuned_at = model, count
        self._count_migrations()

    def _count_with(self, rows: TableRows) -> int:
        """How many rows would be learned from, once these were added."""
        weights = np.append(self._model.rows.weights, rows.weights[rows.has_target])
        return int(np.count_nonzero(weights[-(self._model.settings.window or 0) :]))

    def _tuned_for(self, rows: TableRows, progress: Progress) -> TableModel:
        """A copy, so that the model stays as it was if learning the rows is then stopped."""
        from idsvmr.tables.tuning.search import search

        model = copy.copy(self._model)
        found = search(model.rows.joined(rows), model.settings, progress=progress)
        with model.progress(progress):
            return model.retune(**found.chosen)

    def forget(self, ids: list[int], progress: Progress) -> None:
        with self._model.progress(progress):
            self._model.forget(np.array(ids, np.int64))
        self._count_migrations()

    def retune(self, C: float, progress: Progress) -> None:
        with self._model.progress(progress):
            self._model.retune(C=C)
        self._count_migrations()

    def _count_migrations(self) -> None:
        self._migrations += sum(self._model.report_.migrations.values())

    def ids(self) -> Any:
        return self._model.ids_

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        state, X, labels = self._model.state, self._model.encode(rows), self.header.labels
        if not self.header.classifies:
            return state.predict(X, progress) if state.solutions else np.full(len(rows), np.nan)
        distributions = np.zeros((len(rows), len(labels)))
        places = [labels.index(label) for label in state.classes.tolist()]
        if len(places) > 1:
            decisions = state.decisions(X, progress)
            distributions[:, places] = _distributions(
                decisions, state.classes.searchsorted(state.formulation.predict(decisions)), len(places)
            )
        else:
            distributions[:, places] = 1.0
        return distributions

    def snapshot(self) -> bytes:
        record = self._model.to_record()
        return storage.dumps(
            replace(record, fields=record.fields | {"weka": [self._migrations, self._tuned_at]})
        )

    def restore(self, snapshot: bytes) -> None:
        record = storage.loads(snapshot)
        self._migrations, self._tuned_at = record.fields.pop("weka")
        self._model = TableModel.from_record(record)

    def export(self, path: str) -> None:
        self._model.save(path)

    def measures(self) -> dict[str, float]:
        sizes = {f"measureSizeOf{name}": size for name, size in summaries.set_sizes(self._model).items()}
        settings = {"measureC": self._model.settings.C, "measureGamma": self._model.state.gamma}
        return {**sizes, **settings, "measureMigrations": self._migrations}

    def summary(self) -> str:
        return summaries.machine_summary(self._name, self._model, tuned=self._tuned_at > 0)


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
