"""What `idsvmr demo` does: learn a table, add rows, forget rows and move C, checking against a fresh fit."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVC, SVR

from idsvmr.base import Progress, counted
from idsvmr.model import Batch, Learner, State, fitted
from idsvmr.settings import Settings
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.encoding.notes import notes_on
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings

FEWEST_ROWS = 10
_SINGLES = 100  # rows added, and rows forgotten, or a tenth of a small table
_WARM_UP_ROWS = 600  # enough to call on every part of the solver
_PEERS = {"regression": SVR, "classification": partial(SVC, decision_function_shape="ovo")}
_PEER_CACHE = 1024  # megabytes
_COMPARED = 2000  # rows at which two models are compared


class DemoStep(NamedTuple):
    """Some calls of one kind, and how exact the model was after the last."""

    name: str
    seconds: float  #: for each call
    violation: float  #: of the KKT conditions
    distance: float  #: from a fresh fit
    migrations: dict[str, int]


def prepared(rows: TableRows, settings: TableSettings, most: int) -> tuple[Batch, Settings, list[str]]:
    """A scaled and shuffled sample of at most `most` rows, the solver's settings, and the encoder's notes."""
    if len(rows) < FEWEST_ROWS:
        raise ValueError(f"the demo needs {FEWEST_ROWS} rows with a target, and there are {len(rows)}")
    rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:most])
    encoder = Encoder.fit(rows, settings)
    scaled = encoder.solver_settings(settings, scale_targets=True)
    return encoder.batch(rows, scale_targets=True), scaled, notes_on(encoder)


def demonstrate(batch: Batch, settings: Settings, progress: Progress) -> tuple[list[DemoStep], State]:
    """The steps, and the model that they leave."""
    learner = Learner(settings)  # a first, short run, so that no timing includes compiling or loading
    for _, updates in _script(learner, batch.take(slice(_WARM_UP_ROWS))):
        for update in updates[:2]:
            learner.update(**update)
    learner = Learner(settings)
    with learner.progress(progress):
        steps = [_timed(learner, name, updates, batch) for name, updates in _script(learner, batch)]
    return steps, learner.state


def refit(state: State, batch: Batch) -> tuple[float, float]:
    """The seconds that scikit-learn takes to fit what `state` holds, and how far off its answer is."""
    peer, used = _PEERS[state.settings.task](), state.weights > 0
    ours = state.settings.parameters | {"gamma": state.gamma, "cache_size": _PEER_CACHE}
    peer.set_params(**{name: ours[name] for name in ours.keys() & peer.get_params()})
    start = time.perf_counter()
    peer.fit(state.X[used], state.y[used], state.weights[used])
    seconds, probes = time.perf_counter() - start, batch.X[:_COMPARED]
    values = getattr(peer, "decision_function", peer.predict)(probes)
    favouring_second = values[:, None] if values.ndim == 1 else -values
    return seconds, float(abs(favouring_second - state.decisions(probes)).max())


def _timed(learner: Learner, name: str, updates: list[dict[str, Any]], batch: Batch) -> DemoStep:
    start = time.perf_counter()
    reports = [learner.update(**update) for update in updates]
    seconds = (time.perf_counter() - start) / len(updates)
    moves = sum((Counter(report.migrations) for report in reports), Counter())
    state, probes = learner.state, batch.X[:_COMPARED]
    fresh = fitted(state.settings, state.batch.take(slice(None, None, -1)), learner.callback)
    distance = float(abs(state.decisions(probes) - fresh.decisions(probes)).max())
    migrations = {f"{source}>{target}": count for (source, target), count in sorted(moves.items())}
    return DemoStep(name, seconds, state.kkt_violation(learner.callback), distance, migrations)


def _script(learner: Learner, batch: Batch) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each step's name, and the arguments of its updates. Apply them before asking for the next step."""
    count, settings = len(batch.y), learner.state.settings
    singles = min(_SINGLES, count // 10)
    first = count - singles
    yield f"learn {counted(first, 'row')}", [{"add": batch.take(slice(first))}]
    yield f"add {singles}, singly", [{"add": batch.take(slice(i, i + 1))} for i in range(first, count)]
    leaving = learner.state.ids[: min(singles, len(learner.state.ids) // 2)]
    yield f"forget {len(leaving)}, singly", [{"forget": [row]} for row in leaving]
    yield f"move C to {1.2 * settings.C:g}", [{"settings": replace(settings, C=1.2 * settings.C)}]
