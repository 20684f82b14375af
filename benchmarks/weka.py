"""Time our learners inside Weka, beside SMOreg and SMO with the same kernel and settings and a full cache.

Run: python -m benchmarks.weka [DATA] [--sets NAME ...] [--rows N] [--defaults]

Times are elapsed. Each 10-fold run of ours starts a new Python, while Java is warm for both sides.
"""

import argparse
import os
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pandas as pd
from jpype import JClass

from benchmarks.measuring import duration, mean, seconds
from benchmarks.sets import Problem, catalogue
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings
from idsvmr.weka import installation, java
from tests.weka.support import FUNCTIONS, instances, kill_workers, learner

SMALL = 2000  # sets of fewer rows are shown, but left out of the mean
FOLDS, UPDATES = 10, 200
AGREEMENT = 0.01  # of the two sides' mean absolute errors on a target in [0, 1], or of their error rates


@dataclass(frozen=True)
class Times:
    theirs: float  # a 10-fold run
    cold: float  # ours, with Python's start
    warm: float  # ours again
    update: float  # predicting a row, then learning it


def default_settings(problem: Problem) -> dict[str, float]:
    """What our defaults come to under range scaling."""
    frame, task = frame_of(problem), "regression" if problem.is_regression else "classification"
    settings = TableSettings(task=task, target="y", input=tuple(frame.columns[:-1]), scale="range")
    encoder = Encoder.fit(schema_of(frame, settings).rows(frame), settings)
    return encoder.solver_settings(settings, scale_targets=True).parameters


def pair(problem: Problem, defaults: bool) -> tuple:
    """Our learner and Weka's. Ours scales by range, as Weka's does."""
    settings = default_settings(problem) if defaults else problem.settings
    ours = "-scale range -C {C} -gamma {gamma}".format(**settings)
    theirs = f'-C {settings["C"]} -K "{FUNCTIONS}supportVector.RBFKernel -C 0 -G {settings["gamma"]}"'
    if problem.is_regression:
        optimiser = f"{FUNCTIONS}supportVector.RegSMOImproved -L {settings['epsilon']}"
        specs = f"IDSVMR {ours} -epsilon {settings['epsilon']}", f'SMOreg {theirs} -I "{optimiser}"'
    else:
        specs = f"OBSVM {ours}", f"SMO {theirs}"
    return tuple(learner(spec) for spec in specs)


def frame_of(problem: Problem) -> pd.DataFrame:
    target = problem.y if problem.is_regression else pd.Categorical(problem.y)
    return pd.DataFrame(problem.X).add_prefix("x").assign(y=target)


def cross_validate(model, data) -> tuple[float, float]:
    """The seconds taken, and the error."""
    evaluation, random = JClass("weka.classifiers.Evaluation")(data), JClass("java.util.Random")(1)
    taken = seconds(partial(evaluation.crossValidateModel, model, data, FOLDS, random))
    return (
        taken,
        evaluation.errorRate() if data.classAttribute().isNominal() else evaluation.meanAbsoluteError(),
    )


def time_updates(model, data) -> float:
    def predict_then_learn(row) -> None:
        model.distributionForInstance(row)
        model.updateClassifier(row)

    first = len(data) - min(UPDATES, len(data) // 10)
    model.buildClassifier(JClass("weka.core.Instances")(data, 0, first - 1))
    predict_then_learn(data.get(first - 1))  # so that every step timed has a row waiting to be learned
    return mean(predict_then_learn, [(data.get(i),) for i in range(first, len(data))])


def measure(problem: Problem, defaults: bool) -> Times:
    (ours, theirs), data = pair(problem, defaults), instances(frame_of(problem))
    their_time, their_error = cross_validate(theirs, data)
    kill_workers()
    cold, our_error = cross_validate(ours, data)
    if abs(our_error - their_error) > AGREEMENT:
        raise SystemExit(f"the two disagree: our error is {our_error:.4f}, and Weka's {their_error:.4f}")
    return Times(their_time, cold, cross_validate(ours, data)[0], time_updates(ours, data))


def line(name: str, *cells: object) -> None:
    print(f"{name:20}", *(f"{cell:>10}" for cell in cells), flush=True)


def run(options: argparse.Namespace) -> None:
    sets, ratios = catalogue(options.data), []
    line("", "rows", "SMO(reg)", "ours", "ratio", "ours warm", "ratio", "one row", "vs rebuild")
    for name in options.sets or sets:
        problem = sets[name]()[: options.rows]
        times = measure(problem, options.defaults)
        cells = [duration(times.theirs)]
        for ours, builds in (times.cold, 1), (times.warm, 1), (times.update, FOLDS):
            cells += [duration(ours), f"{times.theirs / builds / ours:,.1f}x"]
        line(name, f"{len(problem):,}", *cells)
        ratios += [times.theirs / times.cold] * (len(problem) >= SMALL)
    if ratios:
        print(f"\nFrom {SMALL:,} rows up, with Python's start: mean {geometric_mean(ratios):.1f}x", end=", ")
        print(f"least {min(ratios):.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder of ARFF or CSV files")
    parser.add_argument("--sets", nargs="+", metavar="NAME")
    parser.add_argument("--rows", type=int, default=5000, help="of each set at most, for Weka's sake")
    parser.add_argument(
        "--defaults", action="store_true", help="give both sides our default C, gamma and epsilon"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["WEKA_HOME"] = home
        installation.install()
        installation.try_out()
        java.start()
        run(options)


if __name__ == "__main__":
    main()
