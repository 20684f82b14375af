"""Choose a table model's column weights, gamma, epsilon and C by cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from idsvmr.base import Option, Progress, rounded
from idsvmr.io.table import TableError
from idsvmr.selection.metrics import ignored_classes
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.scores import SCORES, Score, score_named
from idsvmr.tables.settings import AUTO_C, TableSettings
from idsvmr.tables.tuning import validation
from idsvmr.tables.tuning.descent import Descent
from idsvmr.tables.tuning.grid import Grid, checked_grid
from idsvmr.tables.tuning.result import AXES, Search, best_of
from idsvmr.tables.tuning.sampling import MOST_ROWS, sample, usable_rows
from idsvmr.tables.tuning.sharing import Sharer
from idsvmr.tables.tuning.validation import Fold

_ROUNDS = [0, 1, 3]
_WIDE_TUBE = 0.03  # an epsilon that is quick to solve, and seldom much worse than the best
_UNEVEN = 1.5  # the ratio of the largest class to the smallest from which balanced weights are tried
_FEW_CLASSES, _MOST = 5, 0.8


def search(
    rows: TableRows,
    settings: TableSettings,
    grid: Mapping[str, Sequence[Any]] | None = None,
    *,
    score: str | None = None,
    weigh_columns: bool = True,
    folds: int | None = None,
    most_rows: int = MOST_ROWS,
    exhaustive: bool = False,
    n_jobs: int = 1,
    patience: float = 0.0,
    progress: Progress = lambda stage, share: None,
) -> Search:
    """Cross-validate `default_grid`, with the values in `grid` in place of its own.

    With `weigh_columns`, column weights are learned in place of any in `settings`. The `score` is by default
    the RMSE unless a few far targets would decide that, or accuracy unless that would ignore a rare class.
    Of a larger table, a `sample` of `most_rows` is used.
    `n_jobs` workers join in after `patience` seconds; the result does not depend on them.

    >>> from idsvmr.tables.roles import schema_of
    >>> x = np.linspace(0, 10, 40)
    >>> wave, settings = {"x": x, "y": np.sin(x)}, TableSettings()
    >>> found = search(schema_of(wave, settings).rows(wave), settings, {"gamma": [0.3, 3, 30]})
    >>> found.settings.gamma, found.edges["gamma"], found.error < found.baseline / 10
    (30, 'highest', True)
    """
    weigh_columns &= bool(settings.scale)
    settings = replace(settings, column_weights={}) if weigh_columns else settings
    usable = usable_rows(rows, settings)
    rows, chosen_score = sample(usable, most_rows), _score(score, usable, settings)
    searched = checked_grid(rows, settings, grid or {})
    if weigh_columns and len(Encoder.fit(rows, settings).needed) > 1:
        searched["rounds"] = _ROUNDS
    job = _Job(rows, len(usable), searched, folds, exhaustive, Sharer(n_jobs, patience, progress))
    found = job.run(settings, chosen_score)
    if rows.classifies and settings.class_weight is None:
        found = _or_balanced(found, job, may_change_score=score is None)
    progress("tuning", 1.0)
    return found


def _or_balanced(found: Search, job: "_Job", may_change_score: bool) -> Search:
    """Search again with balanced class weights, if the classes are uneven and the score is not accuracy.

    Accuracy gives way if it ignores a rare class. Among many classes some are always rare, so there it gives
    way only if one class is most of the rows.
    """
    balanced = replace(found.given, class_weight="balanced")
    sizes = np.bincount(np.unique(job.rows.y, return_inverse=True)[1], job.rows.weights)
    if (
        may_change_score
        and found.ignored
        and (len(sizes) <= _FEW_CLASSES or sizes.max() >= _MOST * sizes.sum())
    ):
        return replace(job.run(balanced, SCORES["balanced_accuracy"]), ignored=found.ignored)
    if found.score.name != "accuracy" and sizes.max() > _UNEVEN * sizes.min():
        return min(found, job.run(balanced, found.score), key=lambda each: each.error)
    return found


def _score(name: str | None, rows: TableRows, settings: TableSettings) -> Score:
    if name is None and len((encoder := Encoder.fit(rows, TableSettings())).far_targets(rows)):
        return SCORES["mae"]._replace(limits=encoder.target_limits())
    usual = "balanced_accuracy" if settings.class_weight == "balanced" else "accuracy"
    score = score_named(name or (usual if rows.classifies else "rmse"), rows.task)
    if score.name == "auc" and (classes := len(np.unique(rows.y))) != 2:
        cause = f" needs two classes, not {classes}; try "
        raise TableError(Option("score", "auc"), cause, Option("score", "balanced_accuracy"))
    return score


@dataclass(frozen=True)
class _Job:
    rows: TableRows
    usable: int
    searched: Grid
    fold_count: int | None
    exhaustive: bool
    sharer: Sharer

    def run(self, settings: TableSettings, score: Score) -> Search:
        grid = {name: self.searched.get(name) or [getattr(settings, name, 0)] for name in AXES}
        rows, scored = self.rows, replace(self.rows, weights=validation.score_weights(self.rows, settings))
        splits, time = validation.splits(rows, settings, self.fold_count)
        # Column weights are learned with the default C and a wide tube, whatever a model was last given.
        learning = replace(settings, C=AUTO_C[rows.task] / rows.weight_unit, epsilon=_WIDE_TUBE)
        parts = (
            (rows.take(train), scored.take(test), learning, grid["rounds"][-1]) for train, test in splits
        )
        folds = self.sharer.map(Fold.of, parts)
        actual, weights = validation.tested(folds)
        if score.name == "auc" and len(np.unique(actual)) < 2:
            cause = " needs both classes among the later rows, on which the folds are tested; try "
            raise TableError(Option("score", "auc"), cause, Option("score", "accuracy"))
        descent = Descent(folds, settings, score, grid, self.sharer)
        errors = descent.run(learning.C, self.exhaustive)
        best = best_of(errors)
        ignored = (
            ignored_classes(actual, descent.predicted[best], weights) if score.name == "accuracy" else []
        )
        return Search(
            given=settings,
            target=rows.columns[-1].name,
            score=score,
            searched=tuple(self.searched),
            grid=grid,
            errors=errors,
            baseline=validation.baseline(folds, score),
            rows=len(rows),
            usable=self.usable,
            folds=len(folds),
            time=time,
            column_weights=self._column_weights(learning, grid["rounds"][best[0]]),
            ignored=tuple(ignored),
        )

    def _column_weights(self, settings: TableSettings, rounds: int) -> dict[str, float]:
        if not rounds:
            return dict(settings.column_weights)
        (whole,) = self.sharer.map(Fold.of, [(self.rows, self.rows.take(slice(0)), settings, rounds)])
        names, needed = (self.rows.columns[i].name for i in whole.encoder.owners), whole.encoder.needed
        weights = sorted(
            dict(zip(names, whole.weights[-1].tolist(), strict=True)).items(), key=lambda it: -it[1]
        )
        return {name: float(rounded(weight, 2)) for name, weight in weights if name in needed}
