"""Time each command as a whole process, beside importing scikit-learn and pandas.

Run: python -m benchmarks.commands [--rows N ...] [--settings OPTIONS] [--skip WORK ...]

The rows are Friedman's first function of seven inputs, a customer and an hourly date, as CSV. The run fails
if the model is not exact, if `predict` on the smallest model takes over 1.5 times as long as the import, or
if a row takes as long to add as a refit.
"""

import argparse
import compileall
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from sklearn.datasets import make_friedman1

from benchmarks.measuring import duration, seconds
from tests.support.processes import ROOT, python

FIT, PREDICT, ADD = "fit", "predict", "add 1 row"
COMMANDS = {
    "--help": "--help",
    "inspect": "inspect all.csv",
    FIT: "fit all.csv -o model.svm --keep customer {settings}",
    ADD: "add model.svm later.csv",
    "forget 10 rows": "forget model.svm --where customer=7",
    "retune C by 20%": "retune model.svm -C 1.2",
    "predict 1 row": "predict model.svm later.csv",
    PREDICT: "predict model.svm all.csv",
    "evaluate": "evaluate model.svm all.csv",
    "evaluate --loo": "evaluate model.svm --loo",
    "info": "info model.svm",
    "rows": "rows model.svm",
    "verify": "verify model.svm",
    "plot": "plot model.svm -o model.png",
    "stream": "stream all.csv --ignore time --keep customer {settings}",
}
SLOWEST_PREDICT = 1.5
RUNS, PATIENCE = 5, 5.0


class Times(NamedTuple):
    wall: float
    cpu: float  # 0 on Windows

    def __str__(self) -> str:
        return f"{duration(self.wall):>9}, CPU {duration(self.cpu):>8}"


def timed(arguments: list[str]) -> Times:
    before = os.times()
    wall = seconds(partial(python, *arguments))
    after = os.times()
    return Times(
        wall, after.children_user + after.children_system - before.children_user - before.children_system
    )


def write_files(folder: Path, rows: int) -> None:
    X, y = make_friedman1(rows + 1, 7, noise=1.0, random_state=0)
    frame = pd.DataFrame(X.round(5)).add_prefix("x")
    frame = frame.assign(
        customer=frame.index // 10, time=pd.date_range("2000", periods=len(y), freq="h"), y=y.round(3)
    )
    parts = {"all": frame[:rows], "later": frame[rows:]}
    for name, part in parts.items():
        part.to_csv(folder / f"{name}.csv", index=False)


def shortest(arguments: list[str], folder: Path) -> Times:
    """The best of a few runs, each from the model as it was fitted."""
    model, fitted = folder / "model.svm", folder / "fitted.svm"
    times: list[Times] = []
    arguments = [
        str(folder / each) if each.endswith((".csv", ".svm", ".png")) else each for each in arguments
    ]
    while len(times) < RUNS and sum(each.wall for each in times) < PATIENCE:
        if fitted.exists():
            shutil.copy(fitted, model)
        times.append(timed(arguments))
    if model.exists() and not fitted.exists():
        shutil.copy(model, fitted)
    return min(times)


def measure(rows: int, options: argparse.Namespace) -> dict[str, float]:
    """Each command's time, as a multiple of the import's."""
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name), rows)
        reference, ratios = shortest(["-c", "import sklearn.svm, pandas"], folder), {}
        print(f"{rows:,} rows; import sklearn.svm, pandas takes {reference}")
        for work, line in COMMANDS.items():
            if work in options.skip:
                continue
            taken = shortest(["-m", "idsvmr", *line.format(settings=options.settings).split()], folder)
            ratios[work] = taken.wall / reference.wall
            print(f"  {work:30}{taken}{ratios[work]:8.2f} times as long", flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 200_000])
    parser.add_argument("--settings", default="-C 1 --gamma 1 --epsilon 0.05", help="for fit and stream")
    optional = [work for work in COMMANDS if work not in (FIT, PREDICT, ADD)]
    parser.add_argument("--skip", nargs="+", default=[], choices=optional, metavar="WORK")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "idsvmr", quiet=1)  # as installing does
    found = {rows: measure(rows, options) for rows in options.rows}
    small, large = found[min(found)], found[max(found)]
    if min(found) <= 1000 and small[PREDICT] > SLOWEST_PREDICT:
        raise SystemExit(f"predict takes {small[PREDICT]:.2f} times as long as the import")
    if max(found) >= 10_000 and large[ADD] >= large[FIT]:  # below that, both are start-up alone
        raise SystemExit("a row takes as long to add as a refit")


if __name__ == "__main__":
    main()
