"""The classifier."""

import copy
import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from idsvmr.base import Floats, Ints, Values, check, setting
from idsvmr.estimators.base import IncrementalSVM, with_parameters_described
from idsvmr.model import Classification, State, check_class_weight, checked_labels
from idsvmr.settings import ClassificationSettings, Settings

# The decision value for a class that has no rival yet. It is far beyond the margin, so that one against the
# rest does not choose a class with no rows, and finite, since one against one adds such values up.
_UNOPPOSED = 1000.0


@with_parameters_described
@dataclass(kw_only=True, eq=False, repr=False)
class IncrementalSVC(ClassifierMixin, IncrementalSVM, ClassificationSettings):
    """Support vector classification that learns a row, forgets a row or changes C exactly, with no refit.

    An update trains on a boundary set, tests every row, and repeats until none violates the KKT conditions,
    after Cao, Sun and Duan's OBSVM. Several classes work one against one, and classes may come and go. Fitted
    attributes are those of `sklearn.svm.SVC`, with `ids_`, `sets_`, `tolerance_` and `report_`.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> from idsvmr import IncrementalSVC
    >>> model = IncrementalSVC(C=10).fit([[0], [1]], ["cold", "mild"])
    >>> model.partial_fit([[2]], ["hot"]).predict([[0.1], [2.1]]).tolist()
    ['cold', 'hot']
    >>> model.forget([2]).classes_.tolist()
    ['cold', 'mild']
    """

    _task, _kind = "classification", "IncrementalSVC"

    decision_function_shape: str = setting(
        "ovr",
        "With more than two classes: a column for each class, or ovo for each pair.",
        Values(words=("ovr", "ovo")),
    )

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *unnamed: ArrayLike | None,
        sample_weight: ArrayLike | None = None,
        classes: ArrayLike | None = None,
    ) -> Self:
        """Learn one more row, or many. They get the next ids.

        `classes` is not needed. If it names two, `decision_function` answers while only one is held.
        Pass it and `sample_weight` by name: a third argument that could be either is an error.
        """
        if unnamed:
            classes, sample_weight = _named(unnamed, y, classes, sample_weight)
        self._learn(X, y, sample_weight, afresh=False)
        if classes is not None:
            self._declared = copy.copy(classes)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """With two classes, a value for each row that is positive for the second. With more, as in `SVC`."""
        state, X, progress = self._fitted_state(), self._inputs(X), self._learner.callback
        check(self, "decision_function_shape")
        if len(state.classes) == 1:
            declared = sorted(set(vars(self).get("_declared", ())))
            if len(declared) == 2 and state.classes[0] in declared:
                return np.where(state.predict(X) == declared[1], _UNOPPOSED, -_UNOPPOSED)
        is_by_pair = len(state.solutions) > 1 and self.decision_function_shape == "ovo"
        return -state.decisions(X, progress) if is_by_pair else state.scores(X, progress)

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels that have any weight among the rows held, sorted."""
        return self._fitted_state().classes.copy()

    @property
    def class_weight_(self) -> Floats:
        formulation = self._fitted_state().formulation
        assert isinstance(formulation, Classification)
        return formulation.class_weights[formulation.class_weights > 0]

    @property
    def support_(self) -> Ints:
        """The indices in `ids_` of the support vectors, grouped by class."""
        support = super().support_
        return support[np.argsort(self._fitted_state().rows.y[support], kind="stable")]

    @property
    def n_support_(self) -> Ints:
        state = self._fitted_state()
        return np.bincount(state.classes.searchsorted(state.y[self.support_]), minlength=len(state.classes))

    @property
    def dual_coef_(self) -> Floats:
        """In LIBSVM's layout: each support vector's θ against each of the other classes, in order."""
        state, support = self._fitted_state(), self.support_
        own = state.classes.searchsorted(state.y)
        table = np.zeros((max(len(state.classes) - 1, 0), len(own)))
        for pair in state.problems:
            places, theta, _, _ = state.part(pair)
            first, second = state.classes.searchsorted(list(pair or ()))
            table[np.where(own[places] == first, second - 1, first), places] = self._sign(state) * theta
        return table[:, support]

    def _settings(self) -> Settings:
        check(self, "decision_function_shape")
        return super()._settings()

    def _check_fit(self, settings: Settings, y: NDArray[Any]) -> None:
        check_class_weight(settings.class_weight, y)

    def _after_learning(self, state: State, added: int, afresh: bool) -> None:
        if afresh:
            self.__dict__.pop("_declared", None)

    def _checked_targets(self, y: NDArray[Any]) -> NDArray[Any]:
        labels = checked_labels(y.ravel())
        if labels.dtype.kind == "f" and (labels % 1).any():
            raise ValueError(
                "Unknown label type: continuous. For a target that is a quantity, use IncrementalSVR."
            )
        return labels.reshape(y.shape)


def _named(unnamed: tuple[Any, ...], y: Any, classes: Any, weights: Any) -> tuple[Any, Any]:
    """The classes and the weights. The third argument is classes in scikit-learn, and weights in `fit`."""
    if len(unnamed) + (classes is not None) + (weights is not None) > 2:
        raise TypeError("partial_fit takes only X, y, classes and sample_weight.")
    if len(unnamed) == 2:
        return unnamed[0], unnamed[1]
    (third,) = unnamed
    if classes is not None:
        return classes, third
    if third is None or weights is not None:
        return third, weights
    values, labels = np.asarray(third), np.ravel(y).tolist()
    distinct = set(values.ravel().tolist())
    if not (len(distinct) == values.size > 1 and distinct.issuperset(labels)):
        warnings.warn("The third argument is taken for weights. Pass it as sample_weight=...", stacklevel=3)
        return None, third
    if values.size == len(labels) and values.dtype.kind in "biuf":
        raise ValueError(
            "The third argument could be classes or weights. Pass classes=... or sample_weight=..."
        )
    return third, None
