"""When a path stalls or goes wrong, the solver finds the exact answer another way, or says that it cannot."""

import numpy as np
import pytest

from idsvmr.solver import factor
from idsvmr.solver.path import follower
from idsvmr.solver.path.round import Round
from idsvmr.solver.warm_start import jump
from tests.support import sources
from tests.support.twin import refused


def sabotage(monkeypatch, status, times, steps=2):
    """Stop the next paths after a few steps, as if the follower had returned `status`."""
    follow, left = Round.follow, iter(range(times))

    def stopping(path, *arguments):
        if next(left, None) is None:
            return follow(path, *arguments)
        follower.follow(
            path.boundary, path.cursors, path.factor, path.machine.rows.kernel, path.machine.rows.X, steps
        )
        return status

    monkeypatch.setattr(Round, "follow", stopping)


@pytest.mark.parametrize("times", [2, 3])
@pytest.mark.parametrize("status", [follower.CYCLING, follower.NOT_FINITE], ids=["cycling", "not finite"])
@pytest.mark.parametrize("source", [sources.smooth, sources.survey])
def test_the_fallback_reaches_the_exact_model(task, source, status, times, monkeypatch):
    twin = task.twin(C=3.0).fit(*task.rows(100, source=source))
    sabotage(monkeypatch, status, times)
    twin.partial_fit(*task.rows(30, seed=1, source=source)).check()
    assert twin.model.report_.fallbacks > 0
    twin.forget(twin.ids[twin.model.support_[:1]]).check()
    assert twin.model.report_.fallbacks == 0


def test_if_every_way_fails_the_call_ends_and_changes_nothing(task, monkeypatch):
    twin, batch = task.twin(100, C=3.0), task.rows(30, seed=1)
    with monkeypatch.context() as patch, refused(twin.model, match="No exact solution"):
        sabotage(patch, follower.CYCLING, 1000, steps=0)
        twin.model.partial_fit(*batch)
    twin.partial_fit(*batch).check()


def test_a_spoiled_factor_is_noticed(task, monkeypatch):
    twin, follow, once = task.twin(100, C=10.0, gamma=5.0), Round.follow, iter([True])

    def spoiling(path, *arguments):
        if next(once, False):
            path.factor.R[:] *= np.random.default_rng(0).uniform(0.7, 1.3, path.factor.R.shape)
        return follow(path, *arguments)

    monkeypatch.setattr(Round, "follow", spoiling)
    twin.partial_fit(*task.rows(10, seed=1)).check()
    assert not any(once)


def test_a_jump_that_gets_nowhere_is_repaired(task, monkeypatch):
    monkeypatch.setattr(jump, "_GAP", 10.0)
    twin = task.twin(600, C=3.0)
    assert twin.model.report_.jumps > 0
    twin.check()


@pytest.mark.parametrize("count", [60, 3000])
def test_a_support_set_past_the_limit_is_refused_with_advice(task, count, monkeypatch):
    twin = task.twin(20, C=100.0, gamma=1e3, epsilon=0.0)
    monkeypatch.setattr(factor, "MAX_SUPPORT", 30 if count < 100 else 300)
    with refused(twin.model, MemoryError, match="lower gamma"):
        twin.model.partial_fit(*task.rows(count * 3, seed=1))
    twin.partial_fit(*task.rows(1, seed=1)).check()
