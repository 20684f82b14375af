"""A model's settings, checked once."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from idsvmr.kernels.values import NAMES

TASKS = ("regression", "classification")


@dataclass(frozen=True)
class Settings:
    """See `IncrementalSVR` and `IncrementalSVC` for what each means."""

    task: str = "regression"
    kernel: str = "rbf"
    C: float = 1.0
    epsilon: float = 0.1
    gamma: float | str = "auto"
    degree: int = 3
    coef0: float = 0.0
    window: int | None = None
    class_weight: Mapping[Any, float] | str | None = None
    cache_size: float = 500.0
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        self._require("task", self.task in TASKS, " or ".join(TASKS))
        self._check_kernel()
        self._require("C", _is_number(self.C) and self.C > 0, "a number above 0")
        self._require("epsilon", _is_number(self.epsilon) and self.epsilon >= 0, "a number, 0 or more")
        self._require(
            "window", self.window is None or _is_whole(self.window, 1), "a number of rows, 1 or more"
        )
        self._require(
            "cache_size", _is_number(self.cache_size) and self.cache_size >= 0, "megabytes, 0 or more"
        )
        jobs = self.n_jobs is None or (_is_whole(self.n_jobs, -math.inf) and self.n_jobs != 0)
        self._require("n_jobs", jobs, "a number of threads, or -1 for all cores")
        if isinstance(self.class_weight, Mapping):
            weights = all(_is_number(weight) and weight >= 0 for weight in self.class_weight.values())
            self._require("class_weight", weights, "a dict whose weights are numbers, 0 or more")
            object.__setattr__(self, "class_weight", dict(self.class_weight))  # the caller's may change
        else:
            self._require(
                "class_weight", _is_among(self.class_weight, None, "balanced"), "a dict or 'balanced'"
            )

    def _check_kernel(self) -> None:
        indefinite = "is not positive semidefinite, so there is no single exact solution to keep"
        if _is_among(self.kernel, "sigmoid"):
            raise ValueError(f"The sigmoid kernel {indefinite}. Use one of {', '.join(NAMES)}.")
        self._require("kernel", _is_among(self.kernel, *NAMES), f"one of {', '.join(NAMES)}")
        gamma = _is_among(self.gamma, "auto", "scale") or (_is_number(self.gamma) and float(self.gamma) >= 0)
        self._require("gamma", gamma, "'auto', 'scale' or a number, 0 or more")
        self._require(
            "degree", _is_whole(self.degree, 0) and self.degree <= 100, "a whole number from 0 to 100"
        )
        self._require("coef0", _is_number(self.coef0), "a number")
        if self.kernel == "poly" and self.coef0 < 0:
            raise ValueError(f"The poly kernel with a negative coef0 {indefinite}. Use a coef0 of 0 or more.")

    def _require(self, name: str, holds: bool, what: str) -> None:
        if not holds:
            raise ValueError(f"{name} must be {what}, not {getattr(self, name)!r}.")

    @property
    def classifies(self) -> bool:
        return self.task == "classification"

    @property
    def threads(self) -> int:
        jobs = self.n_jobs or 1
        return jobs if jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + jobs)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_whole(value: Any, least: float) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _is_among(value: Any, *choices: str | None) -> bool:
    return (value is None or isinstance(value, str)) and value in choices
