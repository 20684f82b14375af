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
from idsvmr.base.arrays import Floats
from idsvmr.base.progress import Progress
from idsvmr.base.text import counted
from idsvmr.baselines import BAR, BAR_GRID, FAMR, FAMR_GRID
from idsvmr.kernels.definitions import KERNELS
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.tuning import search as tuning
from idsvmr.tables.tuning import validation
from idsvmr.weka import summaries
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings

Grid = Mapping[str, Sequence[Any]]

# Places among the table model's values. LIBSVM slows down as C grows, and takes minutes beyond 100.
_COARSE = {"C": slice(3, 10, 3), "gamma": slice(None, None, 2)}  # C of 0.1, 1 and 10
_QUICK_COSTS = slice(13)


class Baseline(ABC):
    def __init__(self, name: str, header: Header, options: Mapping[str, Any]) -> None:
        self._name, self.header, self._options = name, header, options
        self._settings = table_settings(header, options)
        self._rows = header.rows()
        self._chosen: dict[str, Any] = {}
        self._estimator: Any = None

    @abstractmethod
    def _untrained(self) -> Any:
        """The estimator as the options describe it."""

    @abstractmethod
    def _grids(self, rows: TableRows) -> list[Grid]:
        """What -tune searches, in turn. Each search starts from the best of those before it."""

    @abstractmethod
    def _measures(self) -> dict[str, float]: ...

    @abstractmethod
    def _description(self) -> tuple[str, dict[str, Any], str]:
        """The trained model's title, settings and size."""

    def build(self, rows: TableRows, progress: Progress) -> None:
        self._hold(rows.labelled())
        if self._options["tune"] and len(usable := self._usable()) > 1:
            sample = tuning.sample(usable)
            for grid in self._grids(sample):
                self._chosen |= self._best(grid, sample, progress)
        self._train()

    def _hold(self, rows: TableRows) -> None:
        self._rows, self._encoder = rows, Encoder.fit(rows, self._settings)

    def _usable(self) -> TableRows:
        return self._rows.take(self._encoder.weights(self._rows) > 0)

    def _train(self) -> None:
        if rows := self._usable():
            estimator = self._untrained().set_params(**self._chosen)
            self._estimator = estimator.fit(**self._arguments(estimator, rows))

    def _arguments(self, estimator: Any, rows: TableRows) -> dict[str, Floats]:
        encoder = self._encoder
        weights = {"sample_weight": rows.weights} if has_fit_parameter(estimator, "sample_weight") else {}
        return {
            "X": encoder.inputs(rows),
            "y": (rows.y - encoder.target_offset) / encoder.target_span,
            **weights,
        }

    def _best(self, grid: Grid, rows: TableRows, progress: Progress) -> dict[str, Any]:
        def score(model: Any, X: Floats, y: Floats, sample_weight: Floats | None = None) -> float:
            progress("tuning", 0.0)
            return -float(np.average((model.predict(X) - y) ** 2, weights=sample_weight))

        estimator, folds = self._untrained().set_params(**self._chosen), validation.splits(rows)
        search = GridSearchCV(estimator, grid, scoring=score, cv=folds, refit=False, error_score="raise")
        return search.fit(**self._arguments(estimator, rows)).best_params_

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        if self._estimator is None or not rows:
            return np.full(len(rows), np.nan)
        encoder = self._encoder
        return encoder.target_offset + encoder.target_span * self._estimator.predict(encoder.inputs(rows))

    def snapshot(self) -> bytes:
        arrays = {"cells": self._rows.cells, "weights": self._rows.weights}
        return storage.dumps(storage.Record(self._name, self._chosen, arrays))

    def restore(self, snapshot: bytes) -> None:
        record = storage.loads(snapshot)
        self._chosen = record.fields
        self._hold(replace(self._rows, cells=record.arrays["cells"], weights=record.arrays["weights"]))
        self._train()

    def measures(self) -> dict[str, float]:
        return {} if self._estimator is None else self._measures()

    def summary(self) -> str:
        if self._estimator is None:
            return summaries.without_rows(self._name)
        title, settings, size = self._description()
        line = summaries.settings_line(settings, tuned=bool(self._chosen))
        facts = {"Target": self.header.target, "Settings": line, "Size": size}
        return summaries.laid_out(f"{self._name}: {title}", facts, self._encoder.notes)


class Artmap(Baseline):
    """FAMR or BAR. Their options are their parameters, spelt with hyphens."""

    def _untrained(self) -> Any:
        artmap = FAMR if self._name == "FAMR" else BAR
        return artmap(**{name: self._options[name.replace("_", "-")] for name in artmap().get_params()})

    def _grids(self, rows: TableRows) -> list[Grid]:
        return [FAMR_GRID if self._name == "FAMR" else BAR_GRID]

    def _measures(self) -> dict[str, float]:
        return {"measureNumCategories": self._estimator.n_categories_[0]}

    def _description(self) -> tuple[str, dict[str, Any], str]:
        settings = {name.replace("_", "-"): value for name, value in self._estimator.get_params().items()}
        size = "{:,} categories of the inputs, {:,} of the target".format(*self._estimator.n_categories_)
        return "a reimplementation, not the authors' code", settings, size


class BatchSVR(Baseline):
    def _untrained(self) -> Any:
        settings, nu = self._settings, self._options["nu"]
        ours = vars(self._encoder.solver_settings(settings))
        shared = {name: ours[name] for name in ("kernel", *KERNELS[settings.kernel].settings)} | {
            "C": settings.C
        }
        return NuSVR(nu=nu, **shared) if nu else SVR(epsilon=settings.epsilon, **shared)

    def _grids(self, rows: TableRows) -> list[Grid]:
        """IDSVMR's values. Refitting at them all is too slow, so: a coarse grid, then a setting at a time."""
        values = tuning.default_grid(rows, self._settings)
        values["C"] = values["C"][_QUICK_COSTS]
        coarse = {name: values[name][places] for name, places in _COARSE.items() if name in values}
        names = [name for name in tuning.AXES if name in values and name in self._untrained().get_params()]
        return [coarse, *({name: values[name]} for name in names)]

    def _measures(self) -> dict[str, float]:
        return {"measureNumSupportVectors": len(self._estimator.support_)}

    def _description(self) -> tuple[str, dict[str, Any], str]:
        svr, tube = self._estimator, "nu" if self._options["nu"] else "epsilon"
        kernel = {name: getattr(svr, name) for name in ("kernel", *KERNELS[svr.kernel].settings)}
        settings = {"C": svr.C, tube: getattr(svr, tube), **kernel}
        return f"LIBSVM's {tube}-SVR", settings, counted(len(svr.support_), "support vector")
