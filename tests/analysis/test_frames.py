"""Every frame of every kind of update is an exact model, and the events account for every change."""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from idsvmr.analysis.tracing import traced
from idsvmr.model import Amendment
from tests.analysis.plain import assert_optimal, fitted, kkt_faults, margins, sample

TASKS = ("regression", "classification")


def random_update(rng, state, tied, classes):
    settings, ids = state.settings, state.ids

    def rows(count):
        return sample(rng, count, settings.task, tied, classes)

    def some(most):
        return rng.choice(ids, min(len(ids), rng.integers(1, most + 1)), replace=False)

    one = some(1)
    updates = [
        {"add": rows(1)},
        {"add": rows(1)},
        {"add": rows(4)},
        {"forget": one},
        {"forget": one},
        {"forget": some(6)},
        {"forget": one, "add": rows(1)},
        {"amend": Amendment(one, y=rows(len(one)).y)},
        {"amend": Amendment(one, weights=rng.choice([0, 0.3, 2]))},
        {"settings": replace(settings, C=10 ** rng.uniform(-2, 2))},
        {"settings": replace(settings, epsilon=rng.choice([0, 0.1, 0.25, 2]))},
        {"settings": replace(settings, gamma=rng.choice([1.0, 3.0]))},
    ]
    return updates[rng.integers(len(updates))]


def assert_holds(frame, state, pair):
    """The frame is this state's machine."""
    part = state.part(pair)
    theta = dict(zip(state.ids[part.places], part.theta, strict=True))
    framed = frame.theta != 0
    assert frame.theta[framed] == pytest.approx([theta[i] for i in frame.ids[framed]], abs=1e-9)
    assert np.abs(frame.theta).sum() == pytest.approx(np.abs(part.theta).sum(), abs=1e-9)
    assert frame.w0 == pytest.approx(part.intercept, abs=1e-9)


def assert_sound(trace, before, after):
    for pair, group in groupby(range(len(trace)), lambda k: trace[k].pair):
        ks = list(group)
        frames = [[trace.model_at(k, share) for share in (0, 0.37, 1)] for k in ks]
        for k, (start, middle, end) in zip(ks, frames, strict=True):
            event = trace[k]
            for frame in (start, middle, end):
                assert_optimal(frame)
            if event.kind == "jump":
                continue
            assert middle.theta == pytest.approx(0.63 * start.theta + 0.37 * end.theta, abs=1e-9)
            moved = np.flatnonzero(start.sets != end.sets)
            if event.source != event.target:
                assert [(end.ids[i], start.sets[i], end.sets[i]) for i in moved] == [event[5:8]]
            else:
                assert {(start.sets[i], end.sets[i]) for i in moved} <= {("c", "O")}
        for (_, _, end), (start, _, _) in pairwise(frames):
            if np.array_equal(end.ids, start.ids):
                assert start.theta == pytest.approx(end.theta, abs=1e-9)
                assert start.w0 == pytest.approx(end.w0, abs=1e-9)
        if pair in before.problems:
            assert_holds(frames[0][0], before, pair)
        if pair in after.problems:
            last = frames[-1][-1]
            assert_holds(last, after, pair)
            if len(after.problems) == 1:
                held = ~last.forgotten
                assert last.sets[held].tolist() == after.sets[after.ids.searchsorted(last.ids[held])].tolist()


def walk(seed, task, tied, steps=25):
    rng = np.random.default_rng(seed)
    classes = 2 + seed % 2
    learner = fitted(
        sample(rng, rng.choice([1, 4, 20]), task, tied, classes),
        task,
        kernel=("rbf", "linear", "poly")[seed % 3],
        class_weight="balanced" if seed % 4 == 0 else None,
    )
    for _ in range(steps):
        before = learner.state
        with traced(learner) as trace:
            learner.update(**random_update(rng, before, tied, classes))
        assert_sound(trace, before, learner.state)
        for k, event in enumerate(trace):
            assert "stalled" not in str(event)
            if rivals := trace.competitors(k):
                (winner,) = [rival for rival in rivals if rival.winner]
                assert winner[:3] == event[5:8]
                assert winner.step == pytest.approx(event.step, rel=1e-6, abs=1e-7)
                assert rivals[0].winner or rivals[0].tied


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_random_updates(task, tied, seed):
    walk(seed, task, tied)


@pytest.mark.parametrize("task", TASKS)
def test_a_frame_agrees_with_plain_numpy_and_notices_a_fault(task):
    rng = np.random.default_rng(0)
    learner = fitted(sample(rng, 40, task), task)
    with traced(learner) as trace:
        learner.update(add=sample(rng, 5, task))
    frame = trace.model_at(2, 0.5)
    assert frame.h == pytest.approx(margins(frame), abs=1e-12)
    assert frame.decision(frame.X) == pytest.approx(margins(frame) + frame.y, abs=1e-12)
    assert frame.kkt_violation() < 1e-10
    spoiled = replace(frame, w0=frame.w0 + 0.01)
    assert spoiled.kkt_violation() == pytest.approx(kkt_faults(spoiled).max())
    with pytest.raises(AssertionError):
        assert_optimal(spoiled)


@pytest.mark.parametrize("task", TASKS)
def test_rounds_bring_in_the_violators_of_the_round_before(task):
    rng = np.random.default_rng(1)
    learner = fitted(sample(rng, 40, task), task, C=3.0)
    before = learner.state
    with traced(learner, rounds=10) as trace:
        learner.update(add=sample(rng, 60, task))
    assert_sound(trace, before, learner.state)
    rounds = [k for k, event in enumerate(trace) if event.kind == "round"]
    assert [len(trace[k].boundary) for k in rounds] == learner.report.boundary_sizes
    assert len(rounds) > 1
    assert len(trace[rounds[0]].boundary) == 10 + (before.sets == "S").sum()
    for k in rounds:
        frame = trace.model_at(k)
        assert trace[k].violators == tuple(frame.ids[kkt_faults(frame) > 1e-9])
    for k, following in pairwise(rounds):
        assert set(trace[k].violators) <= set(trace[following].boundary)
    assert trace[rounds[-1]].violators == ()
