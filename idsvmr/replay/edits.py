"""What a user can do to a scene. Each edit is one update of the learner, and is made of plain values."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from idsvmr.base import SYMBOLS, counted, rounded
from idsvmr.model import Amendment, Batch, Learner, State
from idsvmr.replay.text import sentence


@dataclass(frozen=True)
class Edit:
    """Settings change, rows are forgotten, a target is corrected and rows are added, all in one move."""

    settings: dict[str, Any] = field(default_factory=dict)
    forget: list[int] = field(default_factory=list)
    amend: tuple[int, Any] | None = None  # an id and its new target
    X: list[list[float]] = field(default_factory=list)
    y: list[Any] = field(default_factory=list)
    weights: list[float] | None = None
    rounds: bool = False  # learn by OBSVM's rounds, and not along a path
    streamed: bool = False  # the row is the next of the scene's stream
    gesture: int | None = None  # edits of one drag, or one page of a lesson, are undone together

    def apply(self, learner: Learner) -> None:
        learner.update(
            replace(learner.state.settings, **self.settings) if self.settings else None,
            forget=self.forget or None,
            amend=Amendment([self.amend[0]], [self.amend[1]]) if self.amend else None,
            add=Batch(np.array(self.X), np.array(self.y), self.weights) if self.X else None,
        )

    def title(self, before: State, after: State) -> str:
        """As in "Add #12" or "Change C from 1 to 10"."""
        new, gone = np.setdiff1d(after.ids, before.ids), np.setdiff1d(before.ids, after.ids)
        if len(new) == len(self.forget) == 1:
            return f"Move #{self.forget[0]}: forget it, and add #{new[0]}"
        parts = [f"change {_change(name, before, after)}" for name in self.settings]
        parts += [f"correct the target of #{self.amend[0]}"] if self.amend else []
        parts += [f"{verb} {_rows(ids)}" for verb, ids in (("add", new), ("forget", gone)) if len(ids)]
        return sentence(", ".join(parts) or "change nothing")


def add(X: Any, y: Any, **fields: Any) -> Edit:
    """`X` is a list of rows, or one row."""
    return Edit(X=np.atleast_2d(np.asarray(X, float)).tolist(), y=np.atleast_1d(y).tolist(), **fields)


def forget(*ids: int) -> Edit:
    return Edit(forget=[int(row) for row in ids])


def retune(**settings: Any) -> Edit:
    return Edit(settings=settings)


def move(state: State, row: int, x: Any, y: Any) -> Edit | None:
    """A new target is corrected in place. New inputs make a new row, which takes over from the old one."""
    (place,) = state.rows.places([row])
    if not np.array_equal(x, state.rows.inputs(place)):
        return add(x, y, forget=[int(row)], weights=[float(state.rows.weights[place])])
    return None if y == state.y[place] else Edit(amend=(int(row), np.asarray(y).item()))


def _rows(ids: Any) -> str:
    return f"#{ids[0]}" if len(ids) == 1 else counted(len(ids), "row")


def _change(name: str, before: State, after: State) -> str:
    old, new = (getattr(state.settings, name) for state in (before, after))
    old, new = (rounded(value, 4) if isinstance(value, float) else value for value in (old, new))
    return f"{SYMBOLS.get(name, name)} from {old} to {new}".replace("None", "all rows")
