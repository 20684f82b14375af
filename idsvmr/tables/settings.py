"""The settings of a table model. Their defaults serve the command line, Weka and the window alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from idsvmr.base.options import one_or_many

Task = Literal["regression", "classification"]

#: The settings that say what the columns are. They are fixed by the first fit; the others can be retuned.
ROLES = ("target", "task", "ignore", "key", "keep")


@dataclass(frozen=True)
class TableSettings:
    """C and epsilon apply to the scaled target: unless ``scale`` is off, epsilon is a share of its range."""

    target: str | None = None  #: by default the last column that has no other role and is no date
    task: Task | None = None  #: by default guessed from the target
    ignore: tuple[str, ...] = ()  #: columns that are neither learned from nor stored
    key: str | None = None  #: a column that tells rows apart; stored, but not learned from
    keep: tuple[str, ...] = ()  #: columns that are stored, but not learned from
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  #: in place of those of the rows
    scale: bool = True
    window: int | None = None
    kernel: str = "rbf"
    C: float = 6.0
    epsilon: float = 0.01
    gamma: float | str = "root"  #: a number, "root" (2 / √inputs), or the estimators' "auto" or "scale"
    degree: int = 3
    coef0: float = 0.0
    class_weight: Any = None
    cache_size: float | None = None
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        for role in ("ignore", "keep"):
            object.__setattr__(self, role, tuple(map(str, one_or_many(getattr(self, role)))))
        for role in ("target", "key"):
            if len(names := one_or_many(getattr(self, role))) > 1:
                raise ValueError(f"the {role} is one column, not {len(names)}")
            object.__setattr__(self, role, str(names[0]) if names else None)
        ranges = {str(name): (float(low), float(high)) for name, (low, high) in self.ranges.items()}
        object.__setattr__(self, "ranges", ranges)
        for name, (low, high) in ranges.items():
            if not 0 < high - low < math.inf:
                raise ValueError(f"the range of {name!r} must run from a lower number to a higher one")
        if ranges and not self.scale:
            raise ValueError("a range has no effect without scaling; leave out --range or --no-scale")
        if self.task not in (None, "regression", "classification"):
            raise ValueError(f"the task is regression or classification, not {self.task!r}")
