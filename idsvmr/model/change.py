"""One update, worked out on the rows alone: what is held before and after, and which rows differ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base import Ints
from idsvmr.model.formulations import Pair
from idsvmr.model.rows import Amendment, Batch, Rows, checked_batch, checked_inputs
from idsvmr.model.state import State
from idsvmr.settings import Settings

_NONE = np.empty(0, np.int64)


class Change(NamedTuple):
    before: State
    after: State  # unsolved
    old: Rows  # the rows that were held, in the store of `after`; with new inputs, less those forgotten
    new_inputs: bool
    left: Ints  # places in `old` of rows that were forgotten, lost their weight or changed class
    joined: Ints  # places in `after` of rows that are new, gained a weight or changed class
    revised: Ints  # places in `after` of other rows that were amended

    @classmethod
    def of(
        cls,
        before: State,
        settings: Settings,
        forget: ArrayLike | None = None,
        inputs: ArrayLike | None = None,
        amend: Amendment | None = None,
        add: Batch | None = None,
    ) -> "Change":
        old = before.rows
        gone = _NONE if forget is None else old.places(forget)
        if inputs is not None:
            old, gone, X = old.without(gone), _NONE, checked_inputs(inputs, 0)
            if len(X) != len(old.ids):
                raise ValueError(f"{len(old.ids)} rows are held, but new inputs were given for {len(X)}.")
            old = old.moved(X, len(add.X) if add else 0)
        if add:
            add = checked_batch(add, old.width)
            old, first_slot = _with_slots_for(old, add)
        elif 2 * len(old.ids) + 1000 < old.store.used:  # most of a large store is forgotten rows: compact it
            old = old.moved(old.X, 0)
        amended = _NONE if amend is None else old.places(amend.ids)
        rows = old if amend is None else old.amended(amended, amend.y, amend.weights)
        if add:
            rows = rows.extended(add, first_slot)
        gone = _with_overflow(gone, len(rows.ids), settings.window)
        if len(gone):
            rows = rows.without(gone)
            gone = gone[: gone.searchsorted(len(old.ids))]
        joined = np.arange(len(old.ids) - len(gone), len(rows.ids))
        change = cls(before, State.unsolved(settings, rows), old, inputs is not None, gone, joined, _NONE)
        return change._with_amended(np.setdiff1d(amended, gone)) if len(amended) else change

    def _with_amended(self, was: Ints) -> "Change":
        """Sort the amended rows, at these places in `old`, into the revised and those that leave and join."""
        old, new = self.old, self.after.rows
        now = new.ids.searchsorted(old.ids[was])
        stays = (old.weights[was] > 0) & (new.weights[now] > 0)
        if old.labels is not None and new.labels is not None:
            stays &= old.labels[old.y[was]] == new.labels[new.y[now]]
        left, joined = np.append(self.left, was[~stays]), np.append(now[~stays], self.joined)
        return self._replace(left=left, joined=joined, revised=now[stays])

    @property
    def same_kernel(self) -> bool:
        return not self.new_inputs and self.before.kernel == self.after.kernel

    @property
    def same_slots(self) -> bool:
        return self.old.store is self.before.rows.store

    def touched(self) -> list[Pair]:
        """The problems of `after` that need solving."""
        before, after = self.before.problems, self.after.problems
        if len(after) <= 1 or not (self.same_kernel and self.same_slots):
            return list(after)
        old, new = self.old, self.after.rows
        assert old.labels is not None  # only classes have several machines
        assert new.labels is not None
        labels = set(old.labels[old.y[self.left]].tolist())
        labels.update(new.labels[new.y[self.joined]].tolist(), new.labels[new.y[self.revised]].tolist())
        return [
            pair
            for pair, problem in after.items()
            if pair not in before or before[pair].costs != problem.costs or not labels.isdisjoint(pair or ())
        ]


def _with_slots_for(rows: Rows, batch: Batch) -> tuple[Rows, int]:
    first = rows.store.claim(len(batch.X)) if rows.width else None
    while first is None:
        rows = rows.moved(rows.X.reshape(len(rows.ids), batch.X.shape[1]), len(batch.X))
        first = rows.store.claim(len(batch.X))
    return rows, first


def _with_overflow(gone: Ints, count: int, window: int | None) -> Ints:
    """`gone` in order, with the oldest rows that would not fit the window."""
    if len(gone) > 1:
        gone = np.unique(gone)
    overflow = 0 if window is None else count - len(gone) - window
    if overflow <= 0:
        return gone
    if not len(gone):
        return np.arange(overflow)
    return np.union1d(gone, np.setdiff1d(np.arange(overflow + len(gone)), gone)[:overflow])
