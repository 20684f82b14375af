"""FAMR, BAR and BatchSVR: scikit-learn regressors behind the table model's encoder.

A snapshot holds the rows and the settings chosen. Training is deterministic, so they give the model back.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVR, NuSVR
from sklearn.utils.validation import has_fit_parameter

from idsvmr import storage
from idsvmr.base import Floats, Progress, counted
from idsvmr.base.migrations import migrate
from idsvmr.baselines import BAR, BAR_GRID, FAMR, FAMR_GRID
from idsvmr.model import unsolved
from idsvmr.selection.metrics import METRICS
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.encoding.notes import notes_on
from idsvmr.tables.rows import Column, TableRows
from idsvmr.tables.tuning import validation
from idsvmr.tables.tuning.grid import default_grid
from idsvmr.tables.tuning.result import AXES
from idsvmr.tables.tuning.sampling import sample
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings
from idsvmr.weka.options import spelled
from idsvmr.weka.summaries import Summary, settings_line

OptionGrid = Mapping[str, Sequence[Any]]

# Slices of the table model's grid. LIBSVM slows down as C grows, and takes minutes beyond 100.
_UP_TO_100 = slice(7)
_COARSE = {"C": slice(0, 5, 2), "gamma": slice(None, None, 2)}  # C of 0.1, 1 and 10, and every other gamma


class Baseline(ABC):
    def __init__(self, name: str, header: Header, options: Mapping[str, Any]) -> None:
        self.name, self.header, self.options = name, header, options
        self._settings = table_settings(header, options)
        self._rows = header.rows()
        self._chosen: dict[str, Any] = {}
        self._estimator: Any = None

    @abstractmethod
    def _recipe(self) -> tuple[type, dict[str, Any]]:
        """The estimator's class, and its parameters as the options give them."""

    @abstractmethod
    def _grids(self, rows: TableRows) -> list[OptionGrid]:
        """What -tune searches, in turn. Each search starts from the best of those before it."""

    @abstractmethod
    def _description(self) -> tuple[str, str]:
        """The trained model's title and size."""

    def build(self, rows: TableRows, progress: Progress) -> None:
        self._hold(rows.labelled())
        if self.options["tune"] and len(usable := self._usable()) > 1:
            tried = sample(usable)
            for grid in self._grids(tried):
                self._chosen |= self._best(grid, tried, progress)
        self._train()

    def _hold(self, rows: TableRows) -> None:
        self._rows, self._encoder = rows, Encoder.fit(rows, self._settings)

    def _usable(self) -> TableRows:
        return self._rows.take(self._encoder.weights(self._rows) > 0)

    def _train(self) -> None:
        if rows := self._usable():
            estimator, arguments = self._untrained(rows)
            self._estimator = estimator.fit(**arguments)

    def _untrained(self, rows: TableRows) -> tuple[Any, dict[str, Any]]:
        """An estimator with the settings chosen so far, and the arguments that fit it to these rows."""
        (kind, parameters), (X, y, weights) = self._recipe(), self._encoder.batch(rows, scale_targets=True)
        estimator = kind(**parameters | self._chosen)
        weighted = {"sample_weight": weights} if has_fit_parameter(estimator, "sample_weight") else {}
        return estimator, {"X": X, "y": y, **weighted}

    def _best(self, grid: OptionGrid, rows: TableRows, progress: Progress) -> dict[str, Any]:
        def score(model: Any, X: Floats, y: Floats, sample_weight: Floats | None = None) -> float:
            progress("tuning", 0.0)
            weights = np.ones(len(y)) if sample_weight is None else sample_weight
            return float(METRICS["neg_mean_squared_error"](y, model.predict(X)[None], weights)[0])

        (estimator, arguments), (folds, _) = self._untrained(rows), validation.splits(rows, self._settings)
        search = GridSearchCV(estimator, grid, scoring=score, cv=folds, refit=False, error_score="raise")
        return search.fit(**arguments).best_params_

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        if self._estimator is None or not rows:
            return np.full(len(rows), np.nan)
        encoder = self._encoder
        scaled = self._estimator.predict(encoder.inputs(encoder.cleaned(rows)))
        return encoder.target_offset + encoder.target_span * scaled

    def snapshot(self) -> bytes:
        arrays = {"cells": self._rows.cells, "weights": self._rows.weights}
        fields = {"chosen": self._chosen, "columns": [each._asdict() for each in self.header.columns]}
        return storage.dumps(storage.Record(self.name, fields, arrays))

    def restore(self, snapshot: bytes) -> None:
        record = storage.loads(snapshot)
        rows = replace(self._rows, cells=record.arrays["cells"], weights=record.arrays["weights"])
        fields = record.fields if "columns" in record.fields else _from_format_1(record.fields, rows)
        self._chosen, self.header.columns = fields["chosen"], tuple(Column(**it) for it in fields["columns"])
        self._settings = table_settings(self.header, self.options)
        self._hold(replace(rows, columns=self.header.columns))
        self._train()

    def summary(self) -> Summary | None:
        if self._estimator is None:
            return None
        title, size = self._description()
        settings = settings_line(self._recipe()[1] | self._chosen, tuned=bool(self._chosen))
        facts = {"Target": self.header.target, "Settings": settings, "Size": size}
        return Summary(f"{self.name}: {title}", facts, notes_on(self._encoder))


def _from_format_1(chosen: dict[str, Any], rows: TableRows) -> dict[str, Any]:
    """Its fields were the settings chosen. It set aside the columns that a table model of its time did."""
    table = {"settings": {"scale": True}, "columns": [each._asdict() for each in rows.columns]}
    migrate(1, "TableModel", {"table": table}, {"cells": rows.cells, "row_weights": rows.weights})
    return {"chosen": chosen, "columns": table["columns"]}


class ArtmapModel(Baseline):
    """FAMR or BAR. Their options are their parameters, spelt with hyphens."""

    def _recipe(self) -> tuple[type, dict[str, Any]]:
        artmap = FAMR if self.name == "FAMR" else BAR
        return artmap, {name: self.options[spelled(name)] for name in artmap().get_params()}

    def _grids(self, rows: TableRows) -> list[OptionGrid]:
        return [FAMR_GRID if self.name == "FAMR" else BAR_GRID]

    def measures(self) -> dict[str, float]:
        return {"measureNumCategories": self._estimator.n_categories_[0]} if self._estimator else {}

    def _description(self) -> tuple[str, str]:
        size = "{:,} categories of the inputs, {:,} of the target".format(*self._estimator.n_categories_)
        return "a reimplementation, not the authors' code", size


class BatchSVR(Baseline):
    def _recipe(self) -> tuple[type, dict[str, Any]]:
        settings, nu = self._settings, self.options["nu"]
        # LIBSVM knows few of the words for gamma, so it is given the number that IDSVMR would use.
        ours = unsolved(self._encoder.solver_settings(settings), self._encoder.batch(self._rows)).kernel
        kernel = {"kernel": ours.name, **ours.settings}
        tube = {"nu": nu} if nu else {"epsilon": settings.epsilon}
        return NuSVR if nu else SVR, {"C": settings.C, **tube, **kernel}

    def _grids(self, rows: TableRows) -> list[OptionGrid]:
        """IDSVMR's whole grid would take too long: try a coarse one, and then one setting at a time."""
        values = default_grid(rows, self._settings)
        values["C"] = values["C"][_UP_TO_100]
        coarse = {name: values[name][places] for name, places in _COARSE.items() if name in values}
        parameters = self._recipe()[1]
        names = [name for name in AXES if name in values and name in parameters]
        return [coarse, *({name: values[name]} for name in names)]

    def measures(self) -> dict[str, float]:
        return {"measureNumSupportVectors": len(self._estimator.support_)} if self._estimator else {}

    def _description(self) -> tuple[str, str]:
        title = f"LIBSVM's {'nu' if self.options['nu'] else 'epsilon'}-SVR"
        return title, counted(len(self._estimator.support_), "support vector")
