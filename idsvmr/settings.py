"""Every setting of a model, declared once with its default, its help and the values that it may have.

The estimators inherit these fields as their parameters, and so do a table model's settings. The command line,
the Weka worker and model files list them through `declarations`. A file that lacks a setting gets its
default, so a new one's default must leave models as they were, or come with a step in `base.migrations`.
"""

import os
from collections.abc import Mapping
from dataclasses import FrozenInstanceError, dataclass
from typing import Any

from idsvmr.base import Values, check, declarations, setting
from idsvmr.kernels.definitions import NAMES, refuse_indefinite

#: Settings that affect only time and memory, and so are left out of reports.
RESOURCES = ("cache_size", "n_jobs")
_POSITIVE = Values("a number above 0", float, lambda value: value > 0)
_NOT_NEGATIVE = Values("a number, 0 or more", float, lambda value: value >= 0)


@dataclass(kw_only=True, eq=False, repr=False)
class CommonSettings:
    """Those of every kind of machine."""

    kernel: str = setting("rbf", "The kernel, by which two rows are compared.", Values(words=NAMES))
    C: float = setting(1.0, "The cost of an error, which each row's weight multiplies.", _POSITIVE)
    gamma: float | str = setting(
        "stepped",
        "The kernel's scale. auto is 1 / inputs. scale also divides by the variance of the rows held, so "
        "that every update changes the kernel and costs a good part of a fit. stepped is scale, rounded so "
        "that it seldom changes.",
        _NOT_NEGATIVE._replace(words=("stepped", "auto", "scale")),
    )
    degree: int = setting(
        3,
        "The poly kernel is (gamma * x.z + coef0) ** degree.",
        Values("a whole number from 0 to 100", int, lambda n: 0 <= n <= 100),
    )
    coef0: float = setting(0.0, "The poly kernel's constant.", Values("a number", float))
    window: int | None = setting(
        None,
        "The most rows to hold. The oldest are forgotten as new ones arrive.",
        Values("a number of rows, 1 or more", int, lambda rows: rows > 0, (None,)),
    )
    cache_size: float = setting(
        500.0, "Megabytes for kernel values. More makes updates of large models faster.", _NOT_NEGATIVE
    )
    n_jobs: int | None = setting(
        None,
        "Threads for large fits and predictions. -1 is all cores.",
        Values("a number of threads (-1 for all cores)", int, lambda jobs: jobs != 0, (None,)),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class RegressionSettings(CommonSettings):
    epsilon: float = setting(0.1, "The error that costs nothing: half the width of the tube.", _NOT_NEGATIVE)


@dataclass(kw_only=True, eq=False, repr=False)
class ClassificationSettings(CommonSettings):
    class_weight: Mapping[Any, float] | str | None = setting(
        None,
        "A factor on C for each class. balanced evens out their total weights.",
        Values(
            "a dict whose weights are numbers, 0 or more",
            dict,
            lambda weights: all(map(_NOT_NEGATIVE.allow, weights.values())),
            (None, "balanced"),
        ),
    )


#: The settings that each kind of machine has. `formulations` says what it does with them.
TASKS = {"regression": RegressionSettings, "classification": ClassificationSettings}


@dataclass(kw_only=True, eq=False, repr=False)
class CheckedSettings(ClassificationSettings, RegressionSettings):
    """Those of all kinds of machine together. They are checked when made, and never change."""

    def __post_init__(self) -> None:
        refuse_indefinite(self.kernel, self.coef0)
        check(self)
        for name, declared in declarations(CheckedSettings).items():
            if not isinstance(value := getattr(self, name), int | float | str | None):
                # numpy's numbers become Python's, and a dict is copied, since the caller's may change.
                vars(self)[name] = declared.values.kind(value)  # type: ignore[misc]

    def __setattr__(self, name: str, value: Any) -> None:
        """Frozen by hand, since the estimators inherit the same fields and must be able to set them."""
        if name in vars(self) or name not in self.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        vars(self)[name] = value


@dataclass(unsafe_hash=True)
class Settings(CheckedSettings):
    task: str = "regression"

    def __post_init__(self) -> None:
        if not isinstance(self.task, str) or self.task not in TASKS:
            raise ValueError(f"task must be {' or '.join(TASKS)}, not {self.task!r}.")
        super().__post_init__()

    @property
    def parameters(self) -> dict[str, Any]:
        """Those that this kind of machine has, as its estimator takes them."""
        return {name: getattr(self, name) for name in declarations(TASKS[self.task])}

    @property
    def threads(self) -> int:
        jobs = self.n_jobs or 1
        return jobs if jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + jobs)
