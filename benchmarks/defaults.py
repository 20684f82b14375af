"""Compare candidates for the table model's default C, epsilon and gamma, on a folder of data sets.

Run: python benchmarks/defaults.py DATA_FOLDER [--rows N]

Each candidate's cross-validated error (RMSE, or the share of wrong labels plus 0.01) is divided by that of
the set's best candidate. LIBSVM solves the encoded rows, so the choice does not rest on our own solver.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.svm import SVC, SVR

from idsvmr.io.reading import read_table
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.schema import Schema
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings

GAMMAS = {
    "1 / inputs": lambda inputs: 1 / inputs,
    "4 / inputs": lambda inputs: 4 / inputs,
    "1 / √inputs": lambda inputs: inputs**-0.5,
    "2 / √inputs": lambda inputs: 2 * inputs**-0.5,
    "0.5": lambda inputs: 0.5,
    "scale": lambda inputs: "scale",
}


def errors(path: Path, most_rows: int) -> dict[tuple[float, float, str], float]:
    table, settings = read_table(path), TableSettings()
    rows = schema_of(table, settings).rows(table).labelled()
    rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:most_rows])
    encoder = Encoder.fit(rows, settings)
    X, folds, found = encoder.inputs(rows), KFold(4), {}
    for C, (name, gamma) in product([1, 3, 6, 20], GAMMAS.items()):
        if rows.classifies:
            labels = cross_val_predict(SVC(C=C, gamma=gamma(encoder.width)), X, rows.y, cv=folds)
            found[C, 0.01, name] = found[C, 0.03, name] = np.mean(labels != rows.y) + 0.01
            continue
        y = (rows.y - encoder.target_offset) / encoder.target_span
        for epsilon in (0.01, 0.03):
            values = cross_val_predict(SVR(C=C, epsilon=epsilon, gamma=gamma(encoder.width)), X, y, cv=folds)
            found[C, epsilon, name] = np.sqrt(np.mean((values - y) ** 2))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=1000)
    arguments = parser.parse_args()
    series = ("sunspots", "santafe")  # these have no inputs but time
    paths = [path for path in sorted(arguments.folder.glob("*.arff*")) if not path.name.startswith(series)]
    found = pd.DataFrame({path.name.split(".")[0]: errors(path, arguments.rows) for path in paths})
    ratios = (found / found.min()).rename_axis(["C", "epsilon", "gamma"])
    summary = {"mean": np.exp(np.log(ratios).mean(axis=1)), "worst": ratios.max(axis=1)}
    print(pd.concat([pd.DataFrame(summary), ratios], axis=1).sort_values("mean").round(2).to_string())


if __name__ == "__main__":
    main()
