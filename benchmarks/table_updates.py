"""What a table model's update costs beside the estimator's own, on the same encoded rows.

Run: python -m benchmarks.table_updates FOLDER

Each table is shuffled, and streamed through a full window a row at a time. The mean includes the updates
in which a scale takes a step. With "trend", the table gains a column that rises with every row.
"""

import argparse
from itertools import product
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from idsvmr import IncrementalSVC, IncrementalSVR, TableModel, read_table

UPDATES = 500


def timed(frame: pd.DataFrame, window: int) -> dict[str, float]:
    model = TableModel(window=window).fit(frame[:window])
    rows, first = model.schema.rows(frame[window : window + UPDATES]), model.table_state
    X, kind = first.encode(rows), IncrementalSVC if rows.classifies else IncrementalSVR
    estimator = kind(**first.state.settings.parameters).fit(first.state.X, first.state.y)
    ours, own, steps = 0.0, 0.0, 0
    for i in range(UPDATES):
        row, before = rows.take([i]), model.state
        start = perf_counter()
        model.partial_fit(row)
        middle = perf_counter()
        estimator.partial_fit(X[i : i + 1], row.y)
        ours, own = ours + middle - start, own + perf_counter() - middle
        steps += before.kernel != model.state.kernel or not np.array_equal(before.X[1:], model.state.X[:-1])
    return {
        "table ms": 1e3 * ours / UPDATES,
        "estimator ms": 1e3 * own / UPDATES,
        "ratio": ours / own,
        "steps %": 100 * steps / UPDATES,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    found = {}
    for path in sorted(parser.parse_args().folder.glob("*.arff*")):
        frame = read_table(path).frame.sample(frac=1, random_state=0)
        for window, trend in product((1000, 7000), (False, True)):
            if len(frame) >= window + UPDATES and frame.shape[1] > 3:
                table = pd.concat(
                    [pd.Series(np.arange(len(frame)) / 7, frame.index, name="rising"), frame], axis=1
                )
                with threadpool_limits(1):
                    found[path.name.split(".")[0] + " trend" * trend, window] = timed(
                        table if trend else frame, window
                    )
    table = pd.DataFrame(found).T
    print(
        table.round(2).to_string(),
        f"geometric mean of the ratio: {np.exp(np.log(table.ratio).mean()):.2f}",
        sep="\n",
    )


if __name__ == "__main__":
    main()
