"""Our stand-in for MSPDISVM, the second paper's lossy rival.

The paper that defines it (Zhu, Ye, Pan and Ding, 2012) was not available. This is the idea in its name,
"minimum sample plane distance", and no more than that.
"""

import copy
import math
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from idsvmr.base import Floats, check, setting
from idsvmr.baselines.artmap import SHARE
from idsvmr.estimators.base import with_parameters_described
from idsvmr.estimators.classification import IncrementalSVC


def margins(model: IncrementalSVC, X: Floats, y: NDArray) -> Floats:
    """y · f(x), at its lowest over the machines that see the row's class; −∞ if there is none.

    A row outside the training set violates the KKT conditions when this is below 1. The model's
    `decision_function_shape` must be "ovo".
    """
    classes = model.classes_
    lowest = np.where(np.isin(y, classes), np.inf, -np.inf)
    if len(classes) < 2 or not len(y):
        return lowest
    decisions = model.decision_function(X)
    favour_first = -decisions[:, None] if len(classes) == 2 else decisions  # scikit-learn's signs
    for values, (first, second) in zip(favour_first.T, combinations(classes, 2), strict=True):
        np.minimum(lowest, values, out=lowest, where=y == first)
        np.minimum(lowest, -values, out=lowest, where=y == second)
    return lowest


@with_parameters_described
@dataclass(eq=False, repr=False)
class MSPDISVM(ClassifierMixin, BaseEstimator):
    """An incremental SVM that discards rows, and so is not exact. A stand-in for the published method.

    Each `partial_fit` trains once: on the support vectors, the new rows that violate the KKT conditions, and
    the share of the other rows that lies nearest the separating plane. The rest are gone for good.

    Parameters
    ----------
    C, kernel, gamma : as in `IncrementalSVC`, which does the training.
    {parameters}

    Attributes
    ----------
    ids_ : the rows kept, numbered from 0 in order of learning.
    model_ : the `IncrementalSVC` trained on them.

    >>> model = MSPDISVM(C=10, kernel="linear", nearest=0).fit([[-1], [1], [5]], ["a", "b", "b"])
    >>> model.partial_fit([[-4], [0.5]], ["a", "b"]).ids_
    array([0, 1, 4])
    """

    C: float = 1.0
    kernel: str = "rbf"
    gamma: float | str = "stepped"
    nearest: float = setting(0.1, "The share of the other rows to keep. At 1 nothing is lost.", SHARE)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check(self)
        rows, labels = validate_data(self, X, y, dtype=np.float64, copy=True)
        return self._train(rows, labels.copy(), np.arange(len(labels)), len(labels))

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        if not hasattr(self, "model_"):
            return self.fit(X, y)
        check(self)
        new_rows, new_labels = validate_data(self, X, y, dtype=np.float64, reset=False)
        unique_labels(self._y, new_labels)  # refuses a mix of numbers and text, which joining would hide
        rows, labels = np.vstack([self._X, new_rows]), np.concatenate([self._y, new_labels])
        ids = np.concatenate([self.ids_, self._next_id + np.arange(len(new_labels))])
        margin = margins(self.model_, rows, labels)
        keep = margin < 1
        keep[self.model_.support_] = True
        others = np.flatnonzero(~keep)
        nearest_first = others[np.argsort(margin[others], kind="stable")]
        keep[nearest_first[: math.ceil(self.nearest * len(others))]] = True
        return self._train(rows[keep], labels[keep], ids[keep], self._next_id + len(new_labels))

    def predict(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self, "model_")
        return self.model_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    def decision_function(self, X: ArrayLike) -> Floats:
        """As in scikit-learn: one value a row for two classes, else a score for each class."""
        check_is_fitted(self, "model_")
        model = copy.copy(self.model_).set_params(decision_function_shape="ovr")
        return model.decision_function(validate_data(self, X, dtype=np.float64, reset=False))

    def _train(self, X: Floats, y: NDArray, ids: NDArray, next_id: int) -> Self:
        model = IncrementalSVC(C=self.C, kernel=self.kernel, gamma=self.gamma, decision_function_shape="ovo")
        self.model_: IncrementalSVC = model.fit(X, y)
        self.classes_, self.ids_, self._X, self._y, self._next_id = model.classes_, ids, X, y, next_id
        return self
