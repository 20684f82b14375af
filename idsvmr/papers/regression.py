"""Section 6 of Gâlmeanu, Sasu and Andonie (2016).

For each shuffle of a set, 66% of the rows choose a model's parameters by ten-fold cross-validation on the
squared error and then train it. The other rows are used once, to score it.
"""

import json
import warnings
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR, NuSVR

from idsvmr.base import Floats
from idsvmr.baselines import BAR, BAR_GRID, FAMR, FAMR_GRID
from idsvmr.estimators.regression import IncrementalSVR
from idsvmr.estimators.search.cv import PathSearchCV
from idsvmr.papers.datasets import Dataset
from idsvmr.papers.datasets import load as load
from idsvmr.papers.running import timed
from idsvmr.tables.model import TableModel
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning import search as tuning

SETS = ("CPU", "BH", "WBC", "CC")
#: For each model, its name on the command line and in the results. The first four are incremental.
MODELS = {
    "famr": "FAMR",
    "bar": "BAR",
    "idsvmr": "IDSVMR",
    "tune": "IDSVMR by tune",
    "epsilon-svr": "epsilon-SVR",
    "nu-svr": "nu-SVR",
    "mlp": "MLP",
}
TRAINING_SHARE = 0.66
PROTOCOL = {"cv": KFold(10), "scoring": "neg_mean_squared_error", "error_score": "raise"}

#: The published RMSE and MAE on each of SETS.
TABLE_2 = {
    "famr": [(0.09, 0.06), (0.15, 0.12), (0.31, 0.27), (0.21, 0.14)],
    "bar": [(0.12, 0.06), (0.17, 0.12), (0.27, 0.23), (0.20, 0.14)],
    "idsvmr": [(0.12, 0.05), (0.09, 0.05), (0.26, 0.22), (0.14, 0.09)],
    "epsilon-svr": [(0.07, 0.05), (0.09, 0.06), (0.26, 0.22), (0.16, 0.12)],
    "nu-svr": [(0.05, 0.02), (0.09, 0.05), (0.26, 0.22), (0.15, 0.11)],
    "mlp": [(0.19, 0.14), (0.15, 0.11), (0.30, 0.25), (0.15, 0.12)],
}

Trained = tuple[Callable[[Floats], Floats], dict[str, Any]]  # how to predict, and the parameters chosen


class ShuffleResult(NamedTuple):
    dataset: str
    model: str
    shuffle: int
    rmse: float
    mae: float
    seconds: float  # of CPU time, for the search and the final fit
    chosen: str  # the parameters, as JSON


def paper_grid(dataset: str = "") -> dict[str, list[float]]:
    """The paper's σ is `gamma`."""
    if dataset == "CC":
        return {"C": [k / 2 for k in range(8, 17)], "gamma": [0.5, 0.7, 0.9]}
    return {"C": [k / 5 for k in range(1, 51)], "gamma": [0.5, 0.6, 0.7, 0.8, 0.9]}


def split(data: Dataset, shuffle: int) -> tuple[Dataset, Dataset]:
    X, y = data.shuffled(shuffle)
    count = round(TRAINING_SHARE * len(y))
    return Dataset(X[:count], y[:count]), Dataset(X[count:], y[count:])


def jobs(sets: list[str], models: list[str], shuffles: int) -> list[dict[str, Any]]:
    return [
        {"dataset": dataset, "model": model, "shuffle": shuffle}
        for dataset, model, shuffle in product(sets, models, range(shuffles))
    ]


@cache
def warm_up(model: str) -> None:
    """Compile or load what the model needs, so that no timing includes that."""
    if model in ("famr", "bar", "idsvmr", "tune"):
        X = np.random.default_rng(0).random((30, 20))
        timed(_trained, "idsvmr" if model == "tune" else model, "CC", Dataset(X, X[:, 0]))


def run(data: Dataset, dataset: str, model: str, shuffle: int) -> list[ShuffleResult]:
    training, test = split(data, shuffle)
    warm_up(model)
    (predict, chosen), seconds = timed(_trained, model, dataset, training)
    errors = predict(test.X) - test.y
    rmse, mae = float(np.sqrt(np.mean(errors**2))), float(np.mean(np.abs(errors)))
    return [ShuffleResult(dataset, model, shuffle, rmse, mae, seconds, json.dumps(chosen))]


def _trained(model: str, dataset: str, training: Dataset) -> Trained:
    if model == "tune":
        return _tuned(training)
    hidden = ((training.X.shape[1] + 1) // 2,)  # Weka's default
    mlp = MLPRegressor(hidden_layer_sizes=hidden, activation="logistic", solver="lbfgs", random_state=0)
    searcher, estimator, grid = {
        "famr": (GridSearchCV, FAMR(), FAMR_GRID),
        "bar": (GridSearchCV, BAR(), BAR_GRID),
        "idsvmr": (PathSearchCV, IncrementalSVR(epsilon=0.01), paper_grid(dataset)),
        "epsilon-svr": (GridSearchCV, SVR(epsilon=0.1), paper_grid(dataset)),
        "nu-svr": (GridSearchCV, NuSVR(nu=0.5), paper_grid(dataset)),
        "mlp": (GridSearchCV, mlp, {"alpha": [1e-3, 1e-2, 1e-1]}),
    }[model]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the MLP stops at 200 steps
        search = searcher(estimator, grid, **PROTOCOL).fit(*training)
    return search.predict, search.best_params_


def _tuned(training: Dataset) -> Trained:
    """What `idsvmr tune` does with the training rows, with its own folds, scaling and column weights."""
    table, settings = _table(training.X).assign(y=training.y), TableSettings(task="regression")
    chosen = tuning.search(schema_of(table, settings).rows(table), settings).chosen
    model = TableModel(task="regression", **chosen).fit(table)
    return lambda X: model.predict(_table(X)), chosen


def _table(X: Floats) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x")


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Means and standard deviations over the shuffles, beside the published figures."""
    summary = runs.groupby(["dataset", "model"], sort=False, as_index=False).agg(
        shuffles=("shuffle", "size"),
        rmse=("rmse", "mean"),
        rmse_sd=("rmse", "std"),
        mae=("mae", "mean"),
        mae_sd=("mae", "std"),
        seconds=("seconds", "mean"),
    )
    summary[["published_rmse", "published_mae"]] = list(map(published, summary.dataset, summary.model))
    return summary


def published(dataset: str, model: str) -> tuple[float, float]:
    """RMSE and MAE. The paper has no row for "tune", which is set beside the best of its figures."""
    rows = [TABLE_2[model]] if model in TABLE_2 else TABLE_2.values()
    rmses, maes = zip(*(row[SETS.index(dataset)] for row in rows), strict=True)
    return min(rmses), min(maes)
