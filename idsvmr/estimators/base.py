"""What the regressor and the classifier share: scikit-learn's conventions around a `Learner`."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from idsvmr import storage
from idsvmr.analysis.c_path import CPath, path_of
from idsvmr.analysis.facade import LearnerFacade
from idsvmr.base import Floats, Ints, declarations
from idsvmr.model import Amendment, Batch, Learner, Pair, State, as_targets, checked_weights, records
from idsvmr.settings import TASKS, Settings

MAX_SPARSE_CELLS = 2**27  # a gigabyte once dense
# NaN and infinity are left to model/rows.py, which names the row.
_ARRAY_RULES = {"accept_sparse": True, "dtype": np.float64, "ensure_all_finite": False}
Estimator = TypeVar("Estimator", bound=type)


class IncrementalSVM(LearnerFacade, BaseEstimator):
    """After any sequence of calls, the model predicts what a fresh fit on the rows it holds would predict.

    A call that fails or is interrupted leaves the model as it was.
    """

    _task: ClassVar[str]  # a key of TASKS, whose settings the class inherits as its parameters
    _kind: ClassVar[str]  # the name under which `idsvmr` exports the class, and files record it

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh from these rows, whose ids count from 0."""
        return self._learn(X, y, sample_weight, afresh=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn one more row, or many. They get the next ids."""
        return self._learn(X, y, sample_weight, afresh=False)

    def forget(self, ids: ArrayLike) -> Self:
        """Unlearn the rows with these ids. An id that is not held is an error."""
        self._fitted_state()
        return self._update(forget=[ids] if ids is None else ids)  # to the learner, None means no rows

    def amend(
        self, ids: ArrayLike, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Correct the targets or weights of rows that are held. They keep their ids."""
        self._fitted_state()
        targets = None if y is None else self._checked_targets(as_targets(y))
        return self._update(amend=Amendment(ids, targets, sample_weight))

    def retune(self, **params: Any) -> Self:
        """Set any parameters, and move the model to its solution under them."""
        with self._transaction():
            self.set_params(**params)
            return self._update()

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The target or label of each row."""
        return self._fitted_state().predict(self._inputs(X), self._learner.callback)

    def c_path(self, low: float, high: float, pair: Pair = None) -> CPath:
        """Every breakpoint from C = `low` to `high`, with θ and w₀ at each. The model stays as it is.

        Given more than two classes, `pair` names the two whose machine is wanted.
        """
        return path_of(self._fitted_state(), low, high, pair, self._learner.callback)

    # Fitted attributes

    @property
    def support_(self) -> Ints:
        """The indices in `ids_` of the support vectors, which are the rows of S and E."""
        return np.flatnonzero(self.sets_ != "O")

    @property
    def support_vectors_(self) -> Floats:
        return self._fitted_state().rows.inputs(self.support_)

    @property
    def coef_(self) -> Floats:
        """With the linear kernel, the weight of each input: a row for each entry of `intercept_`."""
        state = self._fitted_state()
        if not state.kernel.definition.linear:
            raise AttributeError("coef_ exists only with the linear kernel.")
        X, parts = state.X, map(state.part, state.problems)
        return self._sign(state) * np.reshape(
            [part.theta @ X[part.places] for part in parts], (-1, X.shape[1])
        )

    @property
    def intercept_(self) -> Floats:
        state = self._fitted_state()
        return self._sign(state) * np.array([solution.intercept for solution in state.solutions.values()])

    @staticmethod
    def _sign(state: State) -> int:
        """With more than two classes, scikit-learn counts a pair's first class as the positive one."""
        return -1 if len(state.solutions) > 1 else 1

    # Updating

    @property
    def _learner(self) -> Learner:  # type: ignore[override]
        own = self.__dict__
        return own.get("_own_learner") or own.setdefault("_own_learner", Learner(Settings(self._task)))

    def _fitted_state(self) -> State:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)  # raises scikit-learn's own error
        return self._learner.state

    def _settings(self) -> Settings:
        """The parameters, checked. Checking is skipped while they are the very objects last checked."""
        settings = self._learner.state.settings
        params = {name: getattr(self, name) for name in declarations(TASKS[self._task])}
        if all(value is getattr(settings, name) for name, value in params.items()):
            return settings
        return Settings(self._task, **params)

    @contextmanager
    def _transaction(self) -> Iterator[Learner]:
        learner = self._learner
        with learner.lock:
            state, report, attributes = learner.state, learner.report, self.__dict__.copy()
            try:
                yield learner
            except BaseException:
                learner.state, learner.report, self.__dict__ = state, report, attributes
                raise

    def _update(self, **changes: Any) -> Self:
        with self._transaction() as learner:
            learner.update(self._settings(), **changes)
        return self

    def _learn(self, X: Any, y: Any, weights: Any, afresh: bool) -> Self:
        with self._transaction() as learner:
            batch = self._batch(X, y, weights, afresh or not self.__sklearn_is_fitted__())
            if afresh and weights is not None and not checked_weights(weights, len(batch.y)).any():
                raise ValueError("Sample weights must contain at least one non-zero number.")
            settings = self._settings()
            if afresh:
                self._check_fit(settings, batch.y)
            learner.update(settings, add=batch, afresh=afresh)
            self._after_learning(learner.state, len(batch.y), afresh)
        return self

    def _check_fit(self, settings: Settings, y: NDArray[Any]) -> None:
        """Refuse what only `fit` refuses."""

    def _after_learning(self, state: State, added: int, afresh: bool) -> None:
        """The last step of `fit` and `partial_fit`, which fail if it does."""

    def _batch(self, X: Any, y: Any, weights: Any, first: bool) -> Batch:
        """Rows to learn, validated as by scikit-learn. The `first` also say which columns the model has."""
        if isinstance(y, list | tuple) or hasattr(y, "to_numpy"):
            y = as_targets(y)  # scikit-learn would turn a Categorical of booleans into numbers
        is_vector = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind != "c"
        if not first and is_vector and (plain := self._plain(X)) is not None:
            X = plain
        else:
            X, y = validate_data(self, X, y, reset=first, **_ARRAY_RULES)
        return Batch(_dense(X), self._checked_targets(y), weights)

    def _checked_targets(self, y: NDArray[Any]) -> NDArray[Any]:
        return y

    def _inputs(self, X: Any) -> Floats:
        plain = self._plain(X)
        return _dense(validate_data(self, X, reset=False, **_ARRAY_RULES)) if plain is None else plain

    def _plain(self, X: Any) -> Floats | None:
        """X as an array, if scikit-learn's validation, which is slower than an update, has nothing to do."""
        names = self.__dict__.get("feature_names_in_")
        if names is None:
            is_expected = type(X) is np.ndarray or type(X) is list
        else:
            is_expected = hasattr(X, "iloc") and X.ndim == 2 and X.columns.tolist() == names.tolist()
        if not is_expected:
            return None
        array = np.asarray(X) if names is None else X.to_numpy()
        fits = array.dtype.kind in "fiu" and array.shape[1:] == (self.n_features_in_,) and len(array) > 0
        return array if fits else None

    # Files, pickles and copies

    def to_record(self) -> storage.Record:
        with self._learner.lock:
            record = records.to_record(self._fitted_state(), self._kind)
            fields = records.settings_fields(self._settings())
            names = getattr(self, "feature_names_in_", None)
            record.fields["parameters"] = self.get_params() | fields
            record.fields["feature_names"] = None if names is None else names.tolist()
        return record

    @classmethod
    def from_record(cls, record: storage.Record) -> Self:
        state, model = records.from_record(record), cls()
        try:
            given, names = record.fields["parameters"], record.fields["feature_names"]
            settings = records.settings_from(
                {name: given[name] for name in given if name in vars(state.settings)}
            )
            saved = given | vars(settings)
            model.set_params(**{name: saved[name] for name in model.get_params() if name in saved})
            if names is not None:
                model.feature_names_in_ = np.array(list(map(str, names)), object).reshape(state.rows.width)
            if state.settings.task != cls._task or not state.rows.width:
                raise ValueError(f"it is no fitted {cls._kind}")
        except (KeyError, TypeError, ValueError) as error:
            raise storage.ModelFileError(f"The model's parameters are damaged: {error}") from None
        model._own_learner, model.n_features_in_ = Learner.of(state), state.rows.width
        return model

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(super().__getstate__())
        if learner := attributes.pop("_own_learner", None):
            attributes["_record"] = records.to_record(learner.state)
        return attributes

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        super().__setstate__(attributes)
        if record := self.__dict__.pop("_record", None):
            self._own_learner = Learner.of(records.from_record(record))

    def __copy__(self) -> Self:
        """An independent model, which shares only what never changes."""
        twin = type(self).__new__(type(self))
        with self._learner.lock:
            twin.__dict__ = self.__dict__ | {"_own_learner": Learner.of(self._learner.state)}
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return "_own_learner" in self.__dict__ and self._own_learner.state.rows.width > 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def with_parameters_described(cls: Estimator) -> Estimator:
    """Put the help of each declared setting in place of {parameters} in the class's docstring."""
    entries = (
        f"{name} : {each.values.listed(repr)}; default {each.default!r}\n"
        + textwrap.fill(each.help, 100, initial_indent=" " * 8, subsequent_indent=" " * 8)
        for name, each in declarations(cls).items()
    )
    cls.__doc__ = (cls.__doc__ or "").replace("{parameters}", "\n    ".join(entries))
    return cls


def _dense(X: Any) -> Floats:
    if not issparse(X):
        return X
    if X.shape[0] * X.shape[1] > MAX_SPARSE_CELLS:
        raise ValueError(
            f"Sparse input is made dense, and {X.shape[0]:,} × {X.shape[1]:,} values are over the limit of "
            f"{MAX_SPARSE_CELLS:,}. Reduce the inputs first, with TruncatedSVD for example."
        )
    return X.toarray()
