"""Random sequences of every operation. A seed and a source determine the whole sequence."""

import pickle
import warnings
from contextlib import contextmanager

import numpy as np

from idsvmr import IncrementalSVC, IncrementalSVR
from tests.support import certificate
from tests.support.sources import labelled
from tests.support.twin import Twin

TASKS = ("regression", "classification")


@contextmanager
def _flat_models_allowed():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "epsilon=.* covers every target")
        yield


class Sequence:
    def __init__(self, task, source, seed, size=40):
        """The number of rows held wanders around `size`."""
        self.random, self.size = np.random.default_rng(seed), size
        self.spread = np.ptp(source(self.random, 100)[1])
        regression = task == "regression"
        self.source = source if regression else labelled(source, self._pick(2, 2, 3, 4))
        self.probes, _ = self._draw(10)
        self.twin = Twin(IncrementalSVR() if regression else IncrementalSVC())
        self.twin.set_params(**self._settings())
        self.twin.partial_fit(*self._draw(1))
        self.last = "partial_fit"

    def step(self):
        """Make one random call. Returns the model's report, or None if it rightly asks for scaled inputs."""
        held = len(self.twin.ids)
        crowding = held / self.size
        odds = {
            self._add_one: 8,
            self._add_many: 1.5,
            self._retune: 2,
            self._move_c: 3,
            self._set_params: 0.3,
        }
        odds |= {self._forget_one: 8 * crowding, self._forget_many: crowding, self._add_copy: min(held, 1)}
        odds |= {self._amend: 3 * min(held, 1), self._reload: 0.3, self._forget_all: 0.05, self._refit: 0.1}
        shares = np.array(list(odds.values()))
        operation = list(odds)[self.random.choice(len(odds), p=shares / shares.sum())]
        self.last, account = operation.__name__.lstrip("_"), dict(vars(self.twin))
        try:
            with _flat_models_allowed():
                operation()
        except ValueError as error:
            asked = certificate.programmes(self.twin.params, self.twin.rows)
            if "scale" not in str(error) or not any(programme.needs_scaling for programme in asked):
                raise
            vars(self.twin).update(account)
            self.twin.model.set_params(**self.twin.params)
            return None
        return self.twin.model.report_

    def check(self):
        with _flat_models_allowed():
            return self.twin.check(self.probes)

    def describe(self):
        return f"after {self.last}, with {len(self.twin.ids)} rows and {self.twin.params}"

    def _pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def _draw(self, count):
        return self.source(self.random, count)

    def _weights(self, count):
        return self.random.choice([0.0, 0.1, 0.5, 1.0, 1.0, 2.0, 3.0], count)

    def _some_ids(self, most):
        count = self.random.integers(1, min(most, len(self.twin.ids)) + 1)
        return self.random.choice(self.twin.ids, count, replace=False)

    def _settings(self):
        settings = {
            "kernel": self._pick("rbf", "rbf", "rbf", "linear", "poly"),
            "C": self._pick(1e-3, 0.01, 0.1, 1.0, 1.0, 10.0, 100.0, 1e4),
            "gamma": self._pick("auto", "stepped", "scale", 0.1, 1.0, 10.0),
            "degree": self._pick(1, 2, 3),
            "coef0": self._pick(0.0, 1.0),
            "window": self._pick(None, None, None, None, self.size // 2, self.size),
        }
        if "epsilon" in self.twin.params:
            return settings | {"epsilon": self._pick(0.0, 0.1, 0.5, 0.01 * self.spread, 0.1 * self.spread)}
        return settings | {"class_weight": self._pick(None, None, "balanced", {"ant": 3.0, "bee": 0.5})}

    def _add_one(self):
        self.twin.partial_fit(*self._draw(1), self._pick(None, None, None, self._weights(1)))

    def _add_many(self):
        count = self.random.integers(2, self._pick(6, self.size // 2, self.size))
        self.twin.partial_fit(*self._draw(count), self._pick(None, self._weights(count)))

    def _add_copy(self):
        self.twin.partial_fit(*self.twin.rows.take(self.random.integers(len(self.twin.ids), size=1)))

    def _forget_one(self):
        used = self.twin.ids[self.twin.model.support_]
        self.twin.forget(
            [self.random.choice(self._pick(self.twin.ids, used if len(used) else self.twin.ids))]
        )

    def _forget_many(self):
        self.twin.forget(self._some_ids(self._pick(5, len(self.twin.ids))))

    def _forget_all(self):
        self.twin.forget(self.twin.ids)

    def _amend(self):
        ids = self._some_ids(self._pick(1, 5))
        y, weights = self._draw(len(ids))[1], self._weights(len(ids))
        self.twin.amend(ids, *self._pick((y, None), (None, weights), (y, weights)))

    def _move_c(self):
        factor = self._pick(0.1, 0.5, 0.8, 1.25, 2.0, 10.0)
        self.twin.retune(C=float(np.clip(self.twin.params["C"] * factor, 1e-3, 1e4)))

    def _some_settings(self):
        settings = self._settings()
        return {
            name: settings[name] for name in self.random.choice(list(settings), self._pick(1, 1, 3)).tolist()
        }

    def _retune(self):
        self.twin.retune(**self._some_settings())

    def _set_params(self):
        self.twin.set_params(**self._some_settings())
        self._add_one()

    def _reload(self):
        self.twin.model = pickle.loads(pickle.dumps(self.twin.model))
        self._add_one()

    def _refit(self):
        self.twin.fit(*self._draw(self.size))
