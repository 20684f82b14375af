"""The scores by which `tune` can choose. No numerical library is imported, so that help can list them."""

from typing import NamedTuple

from idsvmr.base import Option, OptionError
from idsvmr.tables.settings import Task


class Score(NamedTuple):
    name: str
    title: str
    task: Task
    scoring: str  #: scikit-learn's name, under which `selection.metrics` has it
    limits: tuple[float, float] | None = None  #: beyond which a target or a prediction counts as the limit

    @property
    def is_error(self) -> bool:
        """Whether lower is better."""
        return self.scoring.startswith("neg_")

    @property
    def guess(self) -> str:
        """The naive guess that a score stands beside."""
        return {"regression": "the mean", "classification": "the commonest class"}[self.task]

    def value(self, error: float) -> float:
        """A search lowers an *error*: the score itself, or what it lacks of 1."""
        return error if self.is_error else 1 - error


SCORES = {
    each.name: each
    for each in (
        Score("rmse", "RMSE", "regression", "neg_root_mean_squared_error"),
        Score("mae", "MAE", "regression", "neg_mean_absolute_error"),
        Score("r2", "R²", "regression", "r2"),
        Score("accuracy", "accuracy", "classification", "accuracy"),
        Score("balanced_accuracy", "balanced accuracy", "classification", "balanced_accuracy"),
        Score("f1", "mean F1", "classification", "f1_macro"),
        Score("auc", "AUC", "classification", "roc_auc"),
    )
}


def score_named(name: str, task: Task) -> Score:
    """By our name or scikit-learn's, in any letter case, with hyphens or underscores."""
    wanted, offered = name.lower().replace("-", "_"), [each for each in SCORES.values() if each.task == task]
    for score in offered:
        if wanted in (score.name, score.scoring):
            return score
    *others, last = (score.name for score in offered)
    raise OptionError(
        "for ", task, ", ", Option("score"), f" takes {', '.join(others)} or {last}, not {name!r}"
    )
