"""Section V of Cao, Sun and Duan: train on some rows, add more, and compare with training on them all."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.papers import datasets
from idsvmr.papers.datasets import Dataset
from idsvmr.papers.methods import METHODS, Method, exact_svm
from idsvmr.papers.running import timed

PLANE = "Glass (2-4)"  # the second and fourth inputs alone
SETS = ("Glass", PLANE, "Heart", "Spambase", "Iris")
#: For each model, its name on the command line and in the results.
MODELS = {
    "libsvm": "SVM, refitted by LIBSVM",
    "refit": "SVM, refitted by idsvmr",
    "obsvm": "OBSVM",
    "six-steps": "OBSVM's six steps",
    "mspdisvm": "MSPDISVM (our stand-in)",
}

#: By table and set: the original rows, then each addition. The rows left over are the test set.
#: The paper's heart set is not public. Statlog's is cut in its proportions, and Spambase to its size.
SIZES = {
    (1, "Glass"): (98, 14),
    (1, PLANE): (98, 14),
    (1, "Heart"): (156, 24),
    (1, "Spambase"): (2133, 331),
    (1, "Iris"): (40, 40),
    (2, "Heart"): (64, 40, 40, 40),
    (2, "Spambase"): (800, 500, 500, 500),
}

# Accuracy in per cent, by table, set and additions made: SVM and OBSVM, which are equal, then MSPDISVM.
_PUBLISHED = {
    (1, "Glass", 1): (97.14, 97.14),
    (1, PLANE, 1): (84.29, 82.46),
    (1, "Heart", 1): (98.0, 96.53),
    (1, "Iris", 1): (99.0, 99.0),
    (2, "Heart", 0): (86.54, 86.54),
    (2, "Heart", 1): (90.23, 89.76),
    (2, "Heart", 2): (95.83, 92.37),
    (2, "Heart", 3): (97.21, 94.56),
}


class StageResult(NamedTuple):
    table: int
    dataset: str
    shuffle: int
    additions: int  # made so far
    model: str
    rows: int
    accuracy: float  # per cent of the test rows
    seconds: float  # of CPU time, for the latest addition
    support_vectors: int  # of the exact model. Identical rows count once, since any of them would do
    missed: int  # of those, by this model


def load(name: str, folder: Path | None) -> Dataset:
    """The paper does not say which classes of Glass it used; these are the two that its donor describes."""
    if not name.startswith("Glass"):
        return datasets.load(name, folder)
    X, types = datasets.load("Glass", folder)
    y = np.where(np.strings.find(types, "wind") >= 0, "window", "other")
    if len(set(y)) < 2:
        raise ValueError("glass should name its classes as Weka does: 'build wind float' and so on")
    return Dataset(X[:, [1, 3]] if name == PLANE else X, y)


def jobs(sets: list[str], models: list[str], shuffles: int) -> list[dict[str, Any]]:
    return [
        {"table": table, "dataset": dataset, "model": model, "shuffle": shuffle}
        for (table, dataset), model, shuffle in product(SIZES, models, range(shuffles))
        if dataset in sets
    ]


@cache
def warm_up(model: str) -> None:
    """Compile or load what the model needs, so that no timing includes that."""
    X = np.random.default_rng(0).random((400, 20))
    list(stages(Dataset(X, X[:, 0] > 0.5), (390, 10), model))


def stages(rows: Dataset, sizes: tuple[int, ...], model: str) -> Iterator[tuple[Method, float]]:
    """One method after the original rows and after each addition, with the seconds that it took."""
    method = METHODS[model]()
    for new, end in zip(sizes, accumulate(sizes), strict=True):
        yield timed(method.learn, rows.X[:end], rows.y[:end], new)


def run(data: Dataset, table: int, dataset: str, model: str, shuffle: int) -> list[StageResult]:
    rows, sizes, runs = data.shuffled(shuffle), SIZES[table, dataset], []
    X_test, y_test = rows.X[sum(sizes) :], rows.y[sum(sizes) :]
    warm_up(model)
    for additions, (method, seconds) in enumerate(stages(rows, sizes, model)):
        if additions or table == 2:
            count = sum(sizes[: additions + 1])
            accuracy = 100 * float(np.mean(method.model.predict(X_test) == y_test))
            exact = exact_svm().fit(rows.X[:count], rows.y[:count]).support_
            counts = len(missed(rows, exact, exact[:0])), len(missed(rows, exact, method.support()))
            runs.append(
                StageResult(table, dataset, shuffle, additions, model, count, accuracy, seconds, *counts)
            )
    return runs


def missed(rows: Dataset, wanted: NDArray, found: NDArray) -> list[int]:
    """The places in `wanted` of which neither the row nor a copy of it is in `found`, without repeats."""
    wanted_rows, found_rows = (
        {(rows.X[at].tobytes(), rows.y[at]): at for at in each} for each in (wanted, found)
    )
    return [at for row, at in wanted_rows.items() if row not in found_rows]


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the shuffles, beside the published figures. Times are so short that they need a median."""
    summary = runs.groupby(["table", "dataset", "model", "additions"], sort=False, as_index=False).agg(
        rows=("rows", "first"),
        shuffles=("shuffle", "size"),
        accuracy=("accuracy", "mean"),
        accuracy_sd=("accuracy", "std"),
        seconds=("seconds", "median"),
        support_vectors=("support_vectors", "mean"),
        missed=("missed", "mean"),
        shuffles_with_a_miss=("missed", np.count_nonzero),
    )
    published = [
        _PUBLISHED.get((row.table, row.dataset, row.additions), (np.nan, np.nan))[row.model == "mspdisvm"]
        for row in summary.itertuples()
    ]
    return summary.assign(published_accuracy=published)
