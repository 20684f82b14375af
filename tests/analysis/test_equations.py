"""A trace says what the first paper's equations say, and marks whatever else it does."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from idsvmr.analysis.tracing import traced
from tests.analysis import paper
from tests.analysis.plain import fitted, gram, margins, sample

TASKS = ("regression", "classification")
MIGRATIONS = {("S", "O"), ("S", "E"), ("O", "S"), ("E", "S")}


def assert_follows_the_paper(trace, unit, paper_step):
    """Returns a count of the migrations checked."""
    seen = Counter()
    for k, event in enumerate(trace):
        start, end = trace.model_at(k, 0), trace.model_at(k)
        S, rates = start.sets == "S", trace.rates(k)
        if event.kind == "shift":
            assert not S.any()
            assert margins(end) - margins(start) == pytest.approx(event.step, abs=1e-9)  # equation 26
        elif event.bookkeeping or not event.step:
            assert end.theta == pytest.approx(start.theta, abs=1e-9)
            assert end.w0 == pytest.approx(start.w0, abs=1e-9) or not S.any()
        elif not S.any():
            mu = gram(start.source.kernel, start.X, start.X) @ start.theta / start.C
            assert (event.unit, rates.w0) == ("C", 0)
            assert rates.gamma == pytest.approx(mu, abs=1e-9)  # equation 27
        else:
            beta, gamma, limits = paper_step(start)
            assert event.unit == rates.unit == unit
            assert [rates.w0, *rates.beta[S]] == pytest.approx(beta, rel=1e-6, abs=1e-7)
            assert rates.gamma == pytest.approx(gamma, abs=1e-7)
            assert event.step == pytest.approx(min(limits.values(), key=abs), rel=1e-6, abs=1e-9)
            assert event.step == pytest.approx(limits[event.row, event.source, event.target], rel=1e-6)
            assert end.theta - start.theta == pytest.approx(rates.beta * event.step, abs=1e-9)
            rivals = {rival[:3]: rival.step for rival in trace.competitors(k)}
            assert rivals == pytest.approx(limits, rel=1e-4, abs=1e-7)
            seen[event.source, event.target] += 1
    return seen


def models(task):
    for seed, C in enumerate([0.02, 0.3, 1.0, 3.0, 10.0, 30.0]):
        rng = np.random.default_rng(seed)
        yield rng, fitted(sample(rng, 24, task), task, C=C)


@pytest.mark.parametrize("task", TASKS)
def test_adding_a_row_follows_equations_19_and_20(task):
    seen = Counter()
    for rng, learner in models(task):
        for _ in range(8):
            with traced(learner) as trace:
                learner.update(add=sample(rng, 1, task))
            goal = -np.sign(margins(trace.model_at(0, 0))[-1]) * learner.state.settings.C
            seen += assert_follows_the_paper(trace, "θc", lambda at, goal=goal: paper.step_of_a_row(at, goal))
    assert set(seen) == MIGRATIONS | {("c", "S"), ("c", "E")}


@pytest.mark.parametrize("task", TASKS)
def test_forgetting_a_row_follows_equations_19_and_20(task):
    seen = Counter()
    for rng, learner in models(task):
        start = learner.state
        for row in rng.permutation(start.ids)[:10]:
            with traced(learner) as trace:
                learner.update(forget=[row])
            learner.state = start
            seen += assert_follows_the_paper(trace, "θc", lambda at: paper.step_of_a_row(at, 0))
    assert set(seen) == MIGRATIONS | {("c", "O")}


@pytest.mark.parametrize("factor", [0.02, 20])
@pytest.mark.parametrize("task", TASKS)
def test_moving_c_follows_equations_24_and_25(task, factor):
    seen = Counter()
    for _, learner in models(task):
        settings = learner.state.settings
        goal = factor * settings.C
        with traced(learner) as trace:
            learner.update(replace(settings, C=goal))
        seen += assert_follows_the_paper(trace, "C", lambda at, goal=goal: paper.step_of_C(at, goal))
        assert sum(event.step for event in trace if event.unit == "C") == pytest.approx(goal - settings.C)
    assert set(seen) == MIGRATIONS | {(None, None)}
