"""Time PathSearchCV beside GridSearchCV over scikit-learn's SVMs, on one core, checking the scores.

Run: python -m benchmarks.search [DATA] [--sets NAME ...] [--rows N] [--stride K]

The grid is the first paper's, 50 C by 5 gamma, with 10 folds; "wide" is 19 C from 0.01 to 10,000 by 3 gamma.
"""

import argparse
import time
import warnings
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from sklearn import svm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

from benchmarks import measuring
from benchmarks.measuring import duration, seconds
from benchmarks.sets import Problem, catalogue, clusters, friedman
from idsvmr import PathSearchCV
from idsvmr.papers.regression import paper_grid

GRIDS = {
    "paper": paper_grid(),
    "wide": {"C": np.geomspace(0.01, 10_000, 19).tolist(), "gamma": [0.1, 1, 10]},
}
FOLDS = 10


def searches(
    problem: Problem, grid: dict, in_pipeline: bool, stride: int
) -> tuple[PathSearchCV, GridSearchCV]:
    """Ours on the whole grid, and the peer's on every `stride`-th C."""
    changes = {"epsilon": 0.01} if problem.is_regression else {}
    ours, theirs = problem.model(**changes), measuring.peer(svm, problem, **changes)
    thinned = grid | {"C": grid["C"][stride // 2 :: stride]}
    if in_pipeline:
        ours, theirs = (Pipeline([("scale", MinMaxScaler()), ("svm", last)]) for last in (ours, theirs))
        grid, thinned = ({f"svm__{name}": each[name] for name in each} for each in (grid, thinned))
    options = {"cv": FOLDS, "refit": False, "error_score": "raise"}
    return PathSearchCV(ours, grid, **options), GridSearchCV(theirs, thinned, **options)


def require_refitted_scores(search: PathSearchCV, problem: Problem) -> None:
    """The best candidate and the last must score as fresh fits do."""
    results = search.cv_results_
    for index in (search.best_index_, -1):
        fresh = clone(search.estimator).set_params(**results["params"][index])
        gap = abs(
            cross_val_score(fresh, problem.X, problem.y, cv=FOLDS).mean() - results["mean_test_score"][index]
        )
        if not gap < 1e-6:
            raise SystemExit(f"inexact: the score of {results['params'][index]} is {gap:.3g} from a refit's")


def measure(problem: Problem, grid: dict, in_pipeline: bool, stride: int) -> tuple[float, float]:
    """Our seconds and the peer's, for the whole grid."""
    ours, theirs = searches(problem, grid, in_pipeline, stride)
    our_time, their_time = (
        seconds(lambda each=each: each.fit(problem.X, problem.y)) for each in (ours, theirs)
    )
    require_refitted_scores(ours, problem)
    return our_time, their_time * len(ours.cv_results_["params"]) / len(theirs.cv_results_["params"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?", type=Path, help="a folder of ARFF or CSV files, target last")
    parser.add_argument("--sets", nargs="+", help="only the sets of these names")
    parser.add_argument("--rows", type=int, default=500, help="at most this many rows of each set")
    parser.add_argument("--grid", choices=GRIDS, default="paper")
    parser.add_argument("--forms", nargs="+", choices=["alone", "pipeline"], default=["alone", "pipeline"])
    parser.add_argument("--stride", type=int, default=1, help="time the peer on every K-th C, and scale up")
    options = parser.parse_args()
    sets = catalogue(options.data)
    if unknown := set(options.sets or ()) - set(sets):
        parser.error(f"no set {min(unknown)}; there are: {', '.join(sets)}")
    warnings.filterwarnings("ignore", "The least populated class")
    measuring.clock = time.process_time
    measuring.use_threads(1)
    for problem in (friedman(700, 100), clusters(100, classes=3)):
        PathSearchCV(problem.model(), {"C": [1, 1.2, 1.4]}, cv=3).fit(problem.X, problem.y)
    print(f"{'CPU time':20} {'rows':>6} {'form':9} {'PathSearchCV':>13} {'GridSearchCV':>13} {'ratio':>7}")
    ratios = defaultdict(list)
    for name in options.sets or sets:
        problem = sets[name]()[: options.rows]
        for form in options.forms:
            ours, theirs = measure(problem, GRIDS[options.grid], form == "pipeline", options.stride)
            ratios["regression" if problem.is_regression else "classification", form].append(theirs / ours)
            times = f"{duration(ours):>13} {duration(theirs):>13} {theirs / ours:6.0f}x"
            print(f"{name:20} {len(problem):6,} {form:9} {times}", flush=True)
    for (task, form), group in ratios.items():
        print(f"{task}, {form}: geometric mean {geometric_mean(group):.0f}x, worst {min(group):.0f}x")


if __name__ == "__main__":
    main()
