"""The regressor."""

import numpy as np
from sklearn.base import RegressorMixin

from idsvmr.base.arrays import Floats, Ints
from idsvmr.estimators.base import IncrementalSVM


class IncrementalSVR(RegressorMixin, IncrementalSVM):
    """ε-support vector regression that learns a row, forgets a row or changes C exactly, without retraining.

    The method is that of Gâlmeanu, Sasu and Andonie (2016). Fitted attributes are those of `sklearn.svm.SVR`,
    with `ids_`, `sets_`, `tolerance_` and `report_`.

    Parameters
    ----------
    kernel : "rbf", "linear" or "poly"
    C : float
        The cost of each unit of error beyond ε, times the row's weight.
    epsilon : float
        Half the width of the tube within which errors cost nothing.
    gamma : float, "auto" or "scale"
        The scale of the rbf and poly kernels. "auto" is 1 / inputs. "scale" also divides by the variance of
        the rows held, so that every update changes the kernel and costs a good part of a fit.
    degree, coef0 : int, float
        The poly kernel is (gamma · x·z + coef0) ** degree.
    window : int or None
        The most rows to hold. The oldest are forgotten as new ones arrive.
    cache_size : float
        Megabytes for kernel values. More makes updates of large models faster.
    n_jobs : int or None
        Threads for large fits and predictions; -1 for all cores.

    Examples
    --------
    >>> from idsvmr import IncrementalSVR
    >>> model = IncrementalSVR(kernel="linear", C=10).fit([[0], [1], [2]], [0, 1, 2])
    >>> model.partial_fit([[3]], [9]).predict([[4]]).round(3)
    array([4.7])
    >>> model.forget([3]).predict([[4]]).round(3)
    array([3.7])
    >>> model.ids_, model.sets_
    (array([0, 1, 2]), array(['S', 'O', 'S'], dtype='<U1'))
    """

    _task = "regression"
    _setting_names = ("kernel", "C", "epsilon", "gamma", "degree", "coef0", "window", "cache_size", "n_jobs")

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        C: float = 1.0,
        epsilon: float = 0.1,
        gamma: float | str = "auto",
        degree: int = 3,
        coef0: float = 0.0,
        window: int | None = None,
        cache_size: float = 500.0,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.window = window
        self.cache_size = cache_size
        self.n_jobs = n_jobs

    @property
    def dual_coef_(self) -> Floats:
        """θ of each support vector, as one row."""
        state = self._fitted_state()
        theta = state.part(None).theta if state.solutions else np.empty(0)
        return theta[theta != 0][None]

    @property
    def n_support_(self) -> Ints:
        return np.array([len(self.support_)])
