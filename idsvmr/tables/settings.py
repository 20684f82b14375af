"""The settings of a table model. Their defaults serve the command line, Weka and the window alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from idsvmr.base import Option, OptionError, declarations, one_or_many, setting
from idsvmr.settings import CheckedSettings

Task = Literal["regression", "classification"]  # the kinds of machine that a table model offers

ScaleName = Literal["robust", "range", "standard"]

#: The settings that say what the columns are. They are fixed by the first fit; the others can be retuned.
ROLES = ("target", "task", "ignore", "key", "keep", "input", "weight", "time")
#: What C="auto" and gamma="typical" stand for. docs/tables.md says how they were chosen.
AUTO_C = {"regression": 1.5, "classification": 10.0}
TYPICAL_GAMMA = {"regression": 0.35, "classification": 0.7}  # over the sum of the inputs' variances
FEW_COLUMNS_GAMMA = {1: 2.8, 2: 1.0}  # in its place for a curve or a surface, which can show finer detail
_LIGHTEST = 1e-6  # of a column's weights


def _inherited(name: str, default: Any, more_help: str = "", more_words: tuple[str, ...] = ()) -> Any:
    """One of the estimators' settings, with a default that suits scaled columns."""
    declared = declarations(CheckedSettings)[name]
    values = declared.values._replace(words=more_words + declared.values.words)
    return setting(default, f"{declared.help} {more_help}".rstrip(), values)


@dataclass(kw_only=True)
class TableSettings(CheckedSettings):
    """The estimators' settings, and what to do with the columns. C and epsilon apply to the scaled target."""

    target: str | None = None  #: by default the last column that has no other role, nor dates or ids
    task: Task | None = None  #: by default guessed from the target
    ignore: tuple[str, ...] = ()  #: columns that are neither learned from nor stored
    key: str | None = None  #: a column that tells rows apart; stored, but not learned from
    keep: tuple[str, ...] = ()  #: columns that are stored, but not learned from
    input: tuple[str, ...] = ()  #: columns that are learned from, though they look like ids or date the rows
    weight: str | None = None  #: a column of row weights
    time: str | None = None  #: the column that dates the rows; by default it is found
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  #: in place of those of the rows
    column_weights: Mapping[str, float] = field(
        default_factory=dict
    )  #: factors on scaled inputs, from `tune`
    scale: ScaleName | bool = "robust"  #: False leaves numbers as they are, and True is the default
    C: float = _inherited(
        "C", "auto", "auto is {regression:g}, or {classification:g} for classes.".format(**AUTO_C), ("auto",)
    )
    epsilon: float = _inherited("epsilon", 0.01, "With scaling, it is a share of the target's span.")
    gamma: float | str = _inherited(
        "gamma",
        "typical",
        "typical suits the task and the inputs' spread. root is 2 / sqrt(inputs).",
        ("typical", "root"),
    )

    def for_task(self, task: Task, weight_unit: float = 1.0) -> "TableSettings":
        """With C as a number. Weights multiply C, so "auto" allows for their unit."""
        return replace(self, C=AUTO_C[task] / weight_unit) if isinstance(self.C, str) else self

    def __post_init__(self) -> None:
        super().__post_init__()
        for role in ("ignore", "keep", "input"):
            object.__setattr__(self, role, tuple(map(str, one_or_many(getattr(self, role)))))
        for role in ("target", "key", "weight", "time"):
            if len(names := one_or_many(getattr(self, role))) > 1:
                raise ValueError(f"the {role} is one column, not {len(names)}")
            object.__setattr__(self, role, str(names[0]) if names else None)
        ranges = {str(name): (float(low), float(high)) for name, (low, high) in self.ranges.items()}
        object.__setattr__(self, "ranges", ranges)
        weights = {str(name): float(weight) for name, weight in self.column_weights.items()}
        object.__setattr__(self, "column_weights", weights)
        for name, weight in weights.items():
            if not _LIGHTEST <= weight <= 1 / _LIGHTEST:
                raise ValueError(f"the weight of column {name!r} must be from 1e-6 to 1e6, not {weight:g}")
        if not isinstance(self.scale, str):
            object.__setattr__(self, "scale", "robust" if self.scale else False)
        elif self.scale not in get_args(ScaleName):
            raise OptionError(Option("scale"), f" takes robust, range or standard, not {self.scale!r}")
        for name, (low, high) in ranges.items():
            if not 0 < high - low < math.inf:
                raise ValueError(f"the range of {name!r} must run from a lower number to a higher one")
        if ranges and not self.scale:
            options = Option("ranges"), " or ", Option("scale", False)
            raise OptionError("a range has no effect without scaling; leave out ", *options)
        if self.task not in (None, *get_args(Task)):
            raise ValueError(f"the task is {' or '.join(get_args(Task))}, not {self.task!r}")
