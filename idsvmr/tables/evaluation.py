"""How good a table model is, on other rows or by leaving each of its own out, beside the naive guess."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.analysis.leave_one_out import loo_predict, loo_scores
from idsvmr.base import Floats, Ints, Message, Option, Progress, label_text, shown
from idsvmr.io.table import TableError
from idsvmr.model import Amendment, Learner, State
from idsvmr.selection.metrics import ignored_classes, naive_guess, roc_auc
from idsvmr.tables.copies import originals
from idsvmr.tables.rows import TableRows
from idsvmr.tables.state import TableState

# Up to these sizes, leave-one-out takes a few seconds at most.
_CHEAP_ROWS, _CHEAP_WEIGHTS = 20_000, 20
_CHEAP_WORK = 1_500_000  # the rows in S, times those in S and E
_BARELY = 0.99  # of the naive guess's error: a model that is not below this is no better


class Answers(NamedTuple):
    predicted: NDArray[Any]
    scores: Floats | None  #: what `decision_function` gives, if the model has several classes

    def take(self, which: Any) -> "Answers":
        return Answers(self.predicted[which], None if self.scores is None else self.scores[which])


class Evaluation(NamedTuple):
    figures: dict[str, Any]  #: weighted by row
    notes: list[str]  #: on how the model falls short


def left_out(fitted: TableState, progress: Progress | None = None) -> Answers:
    """For each row held, the answer of the model without that row and its copies."""
    state, firsts = fitted.state, _first_copies(fitted)
    if (firsts != np.arange(len(firsts))).any():  # the model is the same if the first has all their weight
        state = _reweighted(state, np.bincount(firsts, state.weights, len(firsts)).astype(float), progress)
    answers = loo_scores(state, progress) if len(state.classes) > 1 else (loo_predict(state, progress), None)
    return Answers(*answers).take(firsts)


def held_out(fitted: TableState, count: int, progress: Progress | None = None) -> tuple[Ints, NDArray[Any]]:
    """The places of about so many random rows, and their predictions by the model without them or copies."""
    state, firsts = fitted.state, _first_copies(fitted)
    distinct = np.random.default_rng(0).permutation(np.unique(firsts[state.weights > 0]))
    is_out = np.isin(firsts, distinct[: max(1, count * len(distinct) // len(firsts))])
    return is_out.nonzero()[0], _reweighted(state, state.weights * ~is_out, progress).predict(state.X[is_out])


def _first_copies(fitted: TableState) -> Ints:
    firsts, counted = np.arange(len(fitted.rows)), np.flatnonzero(fitted.state.weights)
    firsts[counted] = counted[originals(fitted.rows.take(counted), fitted.encoder.needed)]
    return firsts


def _reweighted(state: State, weights: Floats, progress: Progress | None) -> State:
    learner, changed = Learner.of(state), weights != state.weights
    learner.callback = progress
    learner.update(amend=Amendment(state.ids[changed], weights=weights[changed]))
    return learner.state


def is_cheap_to_leave_out(fitted: TableState) -> bool:
    """Balanced classes need a retuned model for each distinct weight, and gamma="scale" one for each row."""
    state, weights = fitted.state, fitted.state.formulation.weights
    is_balanced = state.settings.parameters.get("class_weight") == "balanced"
    retunes = state.settings.gamma == "scale" or (
        is_balanced and len(np.unique(state.weights)) > _CHEAP_WEIGHTS
    )
    members, errors, _ = fitted.set_sizes.values()
    is_small = 2 < np.count_nonzero(weights) <= _CHEAP_ROWS and members * (members + errors) <= _CHEAP_WORK
    return bool(is_small and not retunes)


def evaluate(
    fitted: TableState, rows: TableRows | None = None, progress: Progress | None = None
) -> Evaluation:
    """Score every one of these rows that has a target and a weight; by default, leave out each row held."""
    given = fitted.encoder.cleaned(fitted.rows if rows is None else rows)
    scored = given.take(wanted := given.has_target & (given.weights > 0))
    if not scored:
        raise TableError(f"no row has a value of {shown(given.columns[-1].name)} to score against")
    if rows is None:
        answers = left_out(fitted, progress).take(wanted)
    else:
        has_scores = len(fitted.state.classes) > 1
        scores = fitted.answers(fitted.state.scores, scored, progress) if has_scores else None
        answers = Answers(fitted.answers(fitted.state.predict, scored, progress), scores)
    figures, notes = _EVALUATORS[scored.task](fitted, scored.y, answers, scored.weights)
    notes += ["Each row counts as its weight."] * bool(rows is not None and (scored.weights != 1).any())
    return Evaluation({"rows": len(scored), "skipped": len(given) - len(scored)} | figures, notes)


def _of_regression(fitted: TableState, actual: Floats, answers: Answers, weights: Floats) -> Evaluation:
    def rmse(guess: Any) -> float:
        return float(np.average((guess - actual) ** 2, weights=weights) ** 0.5)

    error, spread = rmse(answers.predicted), rmse(np.average(actual, weights=weights))
    naive = rmse(naive_guess(fitted.rows.y, fitted.state.weights, has_labels=False))
    figures = {
        "rmse": error,
        "mae": np.average(np.abs(answers.predicted - actual), weights=weights),
        "r2": 1 - (error / spread) ** 2 if spread and np.ptp(actual) else None,
        "baseline_rmse": naive,
    }
    is_no_better = error >= _BARELY * naive > 0
    return Evaluation(figures, ["The model is no better than always guessing the mean."] * is_no_better)


def _of_classes(fitted: TableState, actual: NDArray[Any], answers: Answers, weights: Floats) -> Evaluation:
    state = fitted.state
    counts = pd.Series(weights).groupby([actual, answers.predicted]).sum().unstack(fill_value=0)
    present, labels = counts.index, counts.index.union(counts.columns)
    counts = counts.reindex(index=labels, columns=labels, fill_value=0)
    recalls = {label: counts.at[label, label] / counts.loc[label].sum() for label in present}
    accuracy = np.average(actual == answers.predicted, weights=weights)
    naive = np.average(actual == naive_guess(state.y, state.weights, has_labels=True), weights=weights)
    balanced = float(np.mean(list(recalls.values())))
    figures = {
        "accuracy": accuracy,
        "baseline_accuracy": naive,
        "balanced_accuracy": balanced,
        "auc": _auc(state.classes, actual, answers.scores, weights),
        "recall": {label_text(label): recall for label, recall in recalls.items()},
        "confusion": counts.rename(index=label_text, columns=label_text).to_dict("index"),
    }
    notes = [_ignored_note(state, it, actual, answers) for it in ignored_classes(actual, answers.predicted)]
    # A model that weighs a rare class gives up accuracy on purpose.
    gains_in_balance = state.settings.class_weight and 1 - balanced < _BARELY * (1 - 1 / len(recalls))
    if 1 - accuracy >= _BARELY * (1 - naive) > 0 and not gains_in_balance:
        notes.insert(0, "The model is no more accurate than always guessing the commonest class.")
    return Evaluation(figures, notes)


def _auc(classes: NDArray[Any], actual: NDArray[Any], scores: Floats | None, weights: Floats) -> float | None:
    """The mean, over the classes that these rows have, of each one's AUC against the rest."""
    present = np.unique(actual).tolist()
    if scores is None or len(present) < 2:
        return None
    columns = dict(zip(classes.tolist(), (-scores, scores) if scores.ndim == 1 else scores.T, strict=True))
    unranked = np.zeros(len(actual))  # for a class that the model lacks
    areas = [roc_auc(actual == label, columns.get(label, unranked)[None], weights)[0] for label in present]
    return float(np.mean(areas))


def _ignored_note(state: State, label: Any, actual: NDArray[Any], answers: Answers) -> str:
    found = answers.predicted[actual == label] == label
    some = f"only {found.sum():,}" if found.any() else "none"
    finding = f"It finds {some} of the {len(found):,} rows of {shown(label_text(label))}"
    if state.settings.class_weight == "balanced" or label not in state.classes:
        return f"{finding}."
    return Message(finding, "; ", Option("class_weight", "balanced"), " makes a rare class count for more.")


_EVALUATORS: dict[str, Callable[..., Evaluation]] = {
    "regression": _of_regression,
    "classification": _of_classes,
}
