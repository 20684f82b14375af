"""The settings of a table model. Their defaults serve the command line, Weka and the window alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from idsvmr.base import Option, OptionError, declarations, one_or_many, setting
from idsvmr.settings import CheckedSettings

Task = Literal["regression", "classification"]  # the kinds of machine that a table model offers

#: The settings that say what the columns are. They are fixed by the first fit; the others can be retuned.
ROLES = ("target", "task", "ignore", "key", "keep")


def _inherited(name: str, default: Any, more_help: str = "", more_words: tuple[str, ...] = ()) -> Any:
    """One of the estimators' settings, with a default that suits scaled columns."""
    declared = declarations(CheckedSettings)[name]
    values = declared.values._replace(words=more_words + declared.values.words)
    return setting(default, f"{declared.help} {more_help}".rstrip(), values)


@dataclass(kw_only=True)
class TableSettings(CheckedSettings):
    """The estimators' settings, and what to do with the columns. C and epsilon apply to the scaled target."""

    target: str | None = None  #: by default the last column that has no other role and is no date
    task: Task | None = None  #: by default guessed from the target
    ignore: tuple[str, ...] = ()  #: columns that are neither learned from nor stored
    key: str | None = None  #: a column that tells rows apart; stored, but not learned from
    keep: tuple[str, ...] = ()  #: columns that are stored, but not learned from
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  #: in place of those of the rows
    scale: bool = True
    C: float = _inherited("C", 6.0)
    epsilon: float = _inherited("epsilon", 0.01, "With scaling, it is a share of the target's range.")
    gamma: float | str = _inherited("gamma", "root", "root is 2 / sqrt(inputs).", ("root",))

    def __post_init__(self) -> None:
        super().__post_init__()
        for role in ("ignore", "keep"):
            object.__setattr__(self, role, tuple(map(str, one_or_many(getattr(self, role)))))
        for role in ("target", "key"):
            if len(names := one_or_many(getattr(self, role))) > 1:
                raise ValueError(f"the {role} is one column, not {len(names)}")
            object.__setattr__(self, role, str(names[0]) if names else None)
        ranges = {str(name): (float(low), float(high)) for name, (low, high) in self.ranges.items()}
        object.__setattr__(self, "ranges", ranges)
        object.__setattr__(self, "scale", bool(self.scale))
        for name, (low, high) in ranges.items():
            if not 0 < high - low < math.inf:
                raise ValueError(f"the range of {name!r} must run from a lower number to a higher one")
        if ranges and not self.scale:
            options = Option("ranges"), " or ", Option("scale", False)
            raise OptionError("a range has no effect without scaling; leave out ", *options)
        if self.task not in (None, *get_args(Task)):
            raise ValueError(f"the task is {' or '.join(get_args(Task))}, not {self.task!r}")
