"""Cross-validate a table model along C, with the encoder fitted inside each fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from idsvmr.base.arrays import Floats, Ints
from idsvmr.model.learner import Learner
from idsvmr.model.rows import Batch
from idsvmr.model.state import State
from idsvmr.selection.walk import Walk
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings

Split = tuple[Ints, Ints]  # the places of the training rows and of the test rows

_FEW_ROWS = 500  # up to which there are ten folds, and beyond which five
_STRIDE = 3  # values of C between two looks at the error


def dealt(rows: TableRows) -> Ints:
    """The rows' places in order of target, with ties shuffled. Every k-th one makes a fair sample."""
    return np.lexsort((np.random.RandomState(0).permutation(len(rows)), rows.y))


def splits(rows: TableRows, folds: int | None = None) -> list[Split]:
    """Each fold gets its share of every class, or of low and high targets."""
    count = min(folds or (10 if len(rows) <= _FEW_ROWS else 5), len(rows))
    fold_of = dealt(rows).argsort() % count
    return [((fold_of != fold).nonzero()[0], (fold_of == fold).nonzero()[0]) for fold in range(count)]


class Fold(NamedTuple):
    encoder: Encoder
    training: Batch
    X: Floats  #: of the test rows

    @classmethod
    def of(cls, training: TableRows, test: TableRows, settings: TableSettings) -> "Fold":
        encoder = Encoder.fit(training, settings)
        batch = Batch(encoder.inputs(training), training.y, encoder.weights(training))
        return cls(encoder, batch, encoder.inputs(test))

    def advance(
        self, state: State | None, settings: TableSettings, Cs: Sequence[float]
    ) -> tuple[State, NDArray[Any]]:
        """Move on through `Cs`, or start at the first. Gives the last model, and each one's predictions."""
        if state is None:
            learner = Learner(self.encoder.solver_settings(replace(settings, C=Cs[0], window=None, n_jobs=1)))
            learner.update(add=self.training)
            state = learner.state
        walk = Walk.of(state, [C * self.encoder.target_span for C in Cs])
        return walk.state_at(-1), walk.predict(self.X)


class Validation(NamedTuple):
    folds: list[Fold]
    y: NDArray[Any]  #: of the test rows, fold after fold
    shares: Floats  #: their weights, which sum to 1
    classifies: bool

    @classmethod
    def of(cls, rows: TableRows, settings: TableSettings, folds: int | None) -> "Validation":
        """Every row must have a target and a weight."""
        parts = splits(rows, folds)
        tested = rows.take(np.concatenate([test for _, test in parts]))
        weights = tested.weights * _class_factors(tested, settings)
        return cls(
            [Fold.of(rows.take(training), rows.take(test), settings) for training, test in parts],
            tested.y,
            weights / weights.sum(),
            rows.classifies,
        )

    @threadpool_limits.wrap(1)  # more threads would change the rounding, and gain nothing here
    def curve(
        self,
        settings: TableSettings,
        Cs: Sequence[float],
        exhaustive: bool,
        beat: Callable[[], object] | None,
    ) -> Floats:
        """The RMSE, or the share of wrong labels, at each of these rising values of C; NaN if not reached.

        Unless `exhaustive`, the walk ends once the error is a standard error above its lowest.
        """
        means = np.full(len(Cs), np.nan)
        for span, predicted in self._strides(settings, Cs, beat):
            losses = self._losses(predicted)
            means[span] = losses @ self.shares
            latest = means[span][-1]
            standard_error = np.linalg.norm((losses[-1] - latest) * self.shares)
            if not exhaustive and latest - standard_error > np.nanmin(means):
                break
        return means if self.classifies else np.sqrt(means)

    def _strides(
        self, settings: TableSettings, Cs: Sequence[float], beat: Callable[[], object] | None
    ) -> Iterator[tuple[slice, NDArray[Any]]]:
        """The test rows' predictions, a few values of C at a time, for as long as the solver accepts C."""
        states: list[State | None] = [None] * len(self.folds)
        for span in [slice(1), *(slice(at, at + _STRIDE) for at in range(1, len(Cs), _STRIDE))]:
            parts = []
            for index, fold in enumerate(self.folds):
                if beat:
                    beat()
                try:
                    states[index], predicted = fold.advance(states[index], settings, Cs[span])
                except ValueError:
                    return
                parts.append(predicted)
            yield span, np.hstack(parts)

    def baseline(self) -> float:
        """The error of always predicting the mean, or the commonest class."""
        if self.classifies:
            return 1 - float(np.bincount(np.unique(self.y, return_inverse=True)[1], self.shares).max())
        return float(np.sqrt(self._losses(self.y @ self.shares) @ self.shares))

    def _losses(self, predicted: Any) -> Floats:
        return (predicted != self.y).astype(np.float64) if self.classifies else (predicted - self.y) ** 2


def _class_factors(rows: TableRows, settings: TableSettings) -> Floats:
    """An error counts for as much in the score as it does in training."""
    if not rows.classifies or settings.class_weight is None:
        return np.ones(len(rows))
    labels, codes = np.unique(rows.y, return_inverse=True)
    if settings.class_weight == "balanced":
        return 1 / np.bincount(codes, rows.weights)[codes]
    factors: Any = Encoder.fit(rows, settings).solver_settings(settings).class_weight  # keyed as `rows.y` is
    return np.array([factors.get(label, 1.0) for label in labels.tolist()], float)[codes]
