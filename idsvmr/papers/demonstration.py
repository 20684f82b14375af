"""What `idsvmr demo` does: learn a table, add rows, forget rows and move C, checking against a fresh fit."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVC, SVR

from idsvmr.base.progress import Progress
from idsvmr.base.text import counted
from idsvmr.model.learner import Learner
from idsvmr.model.rows import Batch
from idsvmr.model.settings import Settings
from idsvmr.model.state import State
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings

FEWEST_ROWS = 10
_SINGLES = 100  # rows added, and rows forgotten, or a tenth of a small table
_REHEARSED = 600  # rows enough to call on every part of the solver
_COMPARED = 2000  # rows at which two models are compared


@dataclass(frozen=True)
class Act:
    """Some calls of one kind, and how exact the model was after the last."""

    name: str
    seconds: float  #: for each call
    violation: float  #: of the KKT conditions
    distance: float  #: from a fresh fit
    migrations: dict[str, int]


class Demonstration(NamedTuple):
    """Scaled and shuffled rows, and their settings."""

    batch: Batch
    settings: Settings
    notes: list[str]

    @classmethod
    def of(cls, rows: TableRows, settings: TableSettings, most: int) -> "Demonstration":
        if len(rows) < FEWEST_ROWS:
            raise ValueError(f"the demo needs {FEWEST_ROWS} rows with a target, and there are {len(rows)}")
        notes = [f"Using {most:,} of the {len(rows):,} rows; --rows changes that."] * (most < len(rows))
        rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:most])
        encoder = Encoder.fit(rows, settings)
        y = rows.y if rows.classifies else (rows.y - encoder.target_offset) / encoder.target_span
        scaled = replace(encoder.solver_settings(settings), C=settings.C, epsilon=settings.epsilon)
        return cls(Batch(encoder.inputs(rows), y, encoder.weights(rows)), scaled, notes + encoder.notes)

    def run(self, progress: Progress) -> tuple[list[Act], State]:
        """The acts, and the model that they leave."""
        rehearsal = Learner(self.settings)  # so that no timing includes compiling or loading the solver
        for _, updates in _script(rehearsal, _part(self.batch, slice(_REHEARSED))):
            for update in updates[:2]:
                rehearsal.update(**update)
        learner = Learner(self.settings)
        with learner.progress(progress):
            acts = [self._act(learner, name, updates) for name, updates in _script(learner, self.batch)]
        return acts, learner.state

    def refit(self, state: State) -> tuple[float, float]:
        """The seconds that scikit-learn takes to fit what `state` holds, and how far off its answer is."""
        settings, counted_rows = state.settings, state.weights > 0
        shared = {"kernel": settings.kernel, **state.kernel.settings, "C": settings.C, "cache_size": 1024}
        if settings.classifies:
            peer = SVC(class_weight=settings.class_weight, decision_function_shape="ovo", **shared)
        else:
            peer = SVR(epsilon=settings.epsilon, **shared)
        start = time.perf_counter()
        peer.fit(state.X[counted_rows], state.y[counted_rows], state.weights[counted_rows])
        seconds, probes = time.perf_counter() - start, self.batch.X[:_COMPARED]
        values = peer.decision_function(probes) if settings.classifies else peer.predict(probes)
        favouring_second = values[:, None] if values.ndim == 1 else -values
        return seconds, float(abs(favouring_second - state.decisions(probes)).max())

    def _act(self, learner: Learner, name: str, updates: list[dict[str, Any]]) -> Act:
        start = time.perf_counter()
        reports = [learner.update(**update) for update in updates]
        seconds = (time.perf_counter() - start) / len(updates)
        moves = sum((Counter(report.migrations) for report in reports), Counter())
        state, fresh, probes = learner.state, Learner(learner.state.settings), self.batch.X[:_COMPARED]
        fresh.callback = learner.callback
        fresh.update(add=_part(Batch(state.X, state.y, state.weights), slice(None, None, -1)))
        distance = float(abs(state.decisions(probes) - fresh.state.decisions(probes)).max())
        migrations = {f"{source}>{target}": count for (source, target), count in sorted(moves.items())}
        return Act(name, seconds, state.kkt_violation(learner.callback), distance, migrations)


def _script(learner: Learner, batch: Batch) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each act's name, and the arguments of its updates, which must be made before the next is asked for."""
    count, settings = len(batch.y), learner.state.settings
    singles = min(_SINGLES, count // 10)
    first = count - singles
    yield f"learn {counted(first, 'row')}", [{"add": _part(batch, slice(first))}]
    yield f"add {singles}, singly", [{"add": _part(batch, slice(i, i + 1))} for i in range(first, count)]
    leaving = learner.state.ids[: min(singles, len(learner.state.ids) // 2)]
    yield f"forget {len(leaving)}, singly", [{"forget": [row]} for row in leaving]
    yield f"move C to {1.2 * settings.C:g}", [{"settings": replace(settings, C=1.2 * settings.C)}]


def _part(batch: Batch, rows: slice) -> Batch:
    return Batch(*(np.asarray(column)[rows] for column in batch))
