"""What a trace holds, what it costs, and how it is read."""

import doctest
import runpy
import tracemalloc

import numpy as np
import pytest

from idsvmr import IncrementalSVR
from idsvmr.analysis.tracing import Event, observer
from idsvmr.solver.path import follower
from tests.support.processes import ROOT
from tests.support.tasks import REGRESSION, THREE_CLASSES


def test_the_worked_example_prints_what_it_shows():
    results = doctest.testfile(str(ROOT / "docs" / "traces.md"), module_relative=False, encoding="utf-8")
    assert results.attempted > 0
    assert results.failed == 0


def test_the_figures_can_be_drawn(tmp_path):
    runpy.run_path(str(ROOT / "docs" / "figures.py"))["main"](tmp_path)
    drawn = {each.name for each in tmp_path.iterdir()}
    assert len(drawn) == 2
    assert drawn <= {each.name for each in (ROOT / "docs" / "images").iterdir()}


def test_a_traced_call_gives_the_same_model_and_counts_the_same_migrations(task):
    X, y = task.rows(80)
    plain, traced = (task.model(C=3.0).fit(X[:60], y[:60]) for _ in range(2))
    with traced.trace() as events:
        for model in (plain, traced):
            model.partial_fit(X[60:], y[60:]).forget([1, 2, 3]).retune(C=9.0)
    assert traced.dual_coef_ == pytest.approx(plain.dual_coef_, abs=1e-7)
    assert traced.intercept_ == pytest.approx(plain.intercept_, abs=1e-8)
    last = [event for event in events if event.call == 2 and event.row is not None and event.step]
    assert len(last) == sum(traced.report_.migrations.values()) > 0


def test_our_own_moves_are_marked():
    model = IncrementalSVR(C=0.01, gamma=1.0).fit([[0], [1], [2]], [0, 1, 5])
    with model.trace() as events:
        model.forget([0])
    assert (events[-1].kind, events[-1].bookkeeping) == ("shift", True)
    assert str(events).splitlines()[-1].startswith("[S is empty, so w₀ went to the middle")
    assert (events[0].kind, events[0].bookkeeping) == ("shift", False)


def test_what_has_no_path_is_one_jump():
    model, (X, y) = REGRESSION.model(), REGRESSION.rows(30)
    with model.trace() as events:
        before = model.fit(X, y).predict(X)
        after = model.retune(gamma=4.0).predict(X)
    assert [(event.call, event.kind) for event in events] == [(0, "jump"), (1, "jump")]
    assert "the kernel changed" in events[1].reason
    assert events.model_at(1, 0).decision(X) == pytest.approx(before)
    assert events.model_at(1).decision(X) == pytest.approx(after)


def test_a_call_that_fails_leaves_no_events_and_traces_nest():
    model = REGRESSION.model(gamma="auto").fit(*REGRESSION.rows(30))

    def cancel(stage, share):
        if share > 0.5:
            raise TimeoutError

    with model.trace() as outer:
        with model.progress(cancel), pytest.raises(TimeoutError):
            model.retune(C=50.0)
        assert len(outer) == 0
        model.retune(C=2.0)
        with model.trace() as inner:
            model.retune(C=3.0)
    model.retune(C=4.0)
    assert [event._replace(call=0) for event in outer if event.call] == list(inner)
    assert outer[-1].reason == "C reached 3"


def test_a_dataframe_has_a_row_for_each_event():
    model = THREE_CLASSES.model().fit(*THREE_CLASSES.rows(30))
    with model.trace() as events:
        assert list(events.to_frame().columns) == list(Event._fields)
        model.retune(C=5.0)
    table = events.to_frame()
    assert table["step"].tolist() == [event.step for event in events]
    assert table["row"].dropna().tolist() == [event.row for event in events if event.row is not None]
    assert table[table["unit"] == "C"].groupby("pair")["step"].sum().tolist() == pytest.approx([4, 4, 4])


def test_a_step_stores_no_more_than_s():
    """One byte for each row at each step would be more than twice the allowance."""
    rows = 10_000
    model = IncrementalSVR(kernel="linear", C=0.01).fit(*REGRESSION.rows(rows))

    def stored(C):
        tracemalloc.start()
        with model.trace() as events:
            model.retune(C=C)
        held = tracemalloc.get_traced_memory()[0]
        count = len(events)
        events.entries.clear()
        del events
        held -= tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return np.array([held, count])

    size, steps = -stored(0.0101) + stored(0.014)
    assert steps > 200
    assert 0 < size / steps < rows / 4


def test_nothing_watches_when_tracing_is_off(monkeypatch):
    model, follow, calls = REGRESSION.model().fit(*REGRESSION.rows(60)), follower.follow, []
    with model.trace() as events:
        model.retune(C=2.0)
    count = len(events)
    monkeypatch.setattr(observer.TraceObserver, "__init__", lambda *_: pytest.fail("an observer was made"))
    monkeypatch.setattr(follower, "follow", lambda *given: calls.append(1) or follow(*given))
    model.retune(C=20.0)
    assert model.report_.steps > 5 * len(calls)
    assert len(events) == count


def test_bad_arguments():
    model = REGRESSION.model()
    with pytest.raises(ValueError, match="rounds must be"), model.trace(rounds=0):
        pass
    with model.trace() as events:
        model.fit(*REGRESSION.rows(5))
    with pytest.raises(ValueError, match="share must be"):
        events.model_at(0, 1.5)
