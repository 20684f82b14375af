"""The error of `fit` and of `tune` with default settings, as a multiple of that of tree ensembles.

Run: python -m benchmarks.accuracy FOLDER... [--held-out] [--no-tune]

Each table is shuffled, and split into up to 1,000 rows to learn and 2,000 to test; a small one several times.
The error is the RMSE, or the share of wrong labels plus 0.01, so that a table on which the trees make almost
no mistakes does not swamp the rest. The peer is the better, on each table, of scikit-learn's gradient
boosting and random forest. In order of name, every third table is held out: choose no default by those.
"""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn import ensemble
from threadpoolctl import threadpool_limits

from idsvmr import TableModel, read_table
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.search import search

SERIES = ("sunspots", "santafe")  # these have no inputs but time
TREES = {
    False: (ensemble.HistGradientBoostingRegressor, ensemble.RandomForestRegressor),
    True: (ensemble.HistGradientBoostingClassifier, ensemble.RandomForestClassifier),
}


def errors(frame: pd.DataFrame, seed: int, tune: bool) -> dict[str, float]:
    """On one split. The target is the last column."""
    frame, count = frame.sample(frac=1, random_state=seed), min(1000, 2 * len(frame) // 3)
    training, test, y = frame[:count], frame[count : count + 2000], frame.iloc[:, -1].to_numpy()
    has_labels, actual = y.dtype != float, y[count : count + 2000]

    def error(predicted: np.ndarray) -> float:
        return (
            np.mean(predicted != actual) + 0.01 if has_labels else np.mean((predicted - actual) ** 2) ** 0.5
        )

    X = pd.get_dummies(frame.iloc[:, :-1].loc[:, training.iloc[:, :-1].notna().any()]).to_numpy(float)
    trees = (kind(random_state=0).fit(X[:count], y[:count]) for kind in TREES[has_labels])
    found = {f"trees{k}": error(each.predict(X[count : count + 2000])) for k, each in enumerate(trees)}
    settings = TableSettings(task="classification" if has_labels else "regression")
    found["fit"] = error(TableModel(**vars(settings)).fit(training).predict(test))
    if tune:
        start = perf_counter()
        chosen = search(schema_of(training, settings).rows(training), settings).settings
        model = TableModel(**vars(chosen)).fit(training)
        found |= {"seconds": perf_counter() - start, "tune": error(model.predict(test))}
    return found


def ratios(path: Path, tune: bool) -> dict[str, float]:
    frame = read_table(path).frame
    frame = frame[frame.iloc[:, -1].notna()]
    splits = 1 if len(frame) > 2000 else 2 if len(frame) > 700 else 4
    means = pd.DataFrame([errors(frame, seed, tune) for seed in range(splits)]).mean()
    trees = min(means.pop("trees0"), means.pop("trees1"))
    return {name: value if name == "seconds" else value / trees for name, value in means.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--held-out", action="store_true", help="score the held-out third too")
    parser.add_argument("--no-tune", action="store_true")
    arguments = parser.parse_args()
    files = (
        path for folder in arguments.folders for kind in ("*.arff*", "*.csv*") for path in folder.glob(kind)
    )
    paths = sorted((path for path in files if not path.name.startswith(SERIES)), key=lambda path: path.name)
    groups = {"tuned on": [path for k, path in enumerate(paths) if k % 3 < 2], "held out": paths[2::3]}
    errors(pd.DataFrame(np.random.default_rng(0).random((150, 3))), 0, True)  # loads the solver, untimed
    for group in list(groups)[: 1 + arguments.held_out]:
        with threadpool_limits(1):
            found = {path.name.split(".")[0]: ratios(path, not arguments.no_tune) for path in groups[group]}
        table = pd.DataFrame(found).T
        summary = pd.DataFrame({"geometric mean": np.exp(np.log(table).mean()), "worst": table.max()}).T
        print(f"\n{len(table)} tables, {group}", pd.concat([table, summary]).round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main()
