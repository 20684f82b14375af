"""The C path against fresh fits and the certificate."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.base import clone

from idsvmr import IncrementalSVC, IncrementalSVR
from idsvmr.analysis.c_path import path_of, result
from idsvmr.solver.path import follower
from tests.analysis.plain import hard_case
from tests.support import sources
from tests.support.certificate import Machine, Rows, machines, programmes
from tests.support.tasks import REGRESSION, THREE_CLASSES


def assert_exact(model, rows, low, high, fits=3):
    """Every breakpoint is certified, and so is the straight line to the next: none is missing."""
    state = model._fitted_state()
    paths = {pair: path_of(state, low, high, pair) for pair in state.solutions}
    for index, path in enumerate(paths.values()):
        assert (path.Cs[0], path.Cs[-1]) == (low, high)
        assert (np.diff(path.Cs) >= 0).all()
        points = np.column_stack((path.Cs, path.w0, path.theta))
        for point in [*points, *(0.6 * a + 0.4 * b for a, b in pairwise(points))]:
            programme = programmes(model.get_params() | {"C": point[0]}, rows)[index]
            assert path.ids.tolist() == programme.positions.tolist()
            Machine(programme, snapped(point[2:], programme), point[1]).certify()
    for C in np.geomspace(low, high, fits + 2)[1:-1]:
        fresh = clone(model).set_params(C=C).fit(*rows)
        for path, machine in zip(paths.values(), machines(fresh, rows), strict=True):
            expected = machine.expansion(rows.X) + machine.intercept
            close = pytest.approx(expected, rel=1e-14, abs=1e-6 * np.ptp(machine.programme.y))
            assert path.model_at(C).decision(rows.X) == close
    return paths


def snapped(theta, programme):
    """A θ within rounding of 0 counts as being there."""
    return np.where(np.abs(theta) < 1e-13 * programme.costs, 0, theta)


@pytest.mark.parametrize("seed", range(len(sources.SOURCES)))
def test_hard_data(task, seed):
    model, *rows = hard_case(task, seed)
    assert_exact(model.fit(*rows), Rows(*rows), 0.01, 100.0)


def test_derived_settings_follow_all_the_rows():
    rows = Rows(*THREE_CLASSES.rows(25), np.ones(25))
    model = IncrementalSVC(gamma="scale", class_weight="balanced").fit(*rows)
    paths = assert_exact(model, rows, 0.01, 30.0)
    assert model.c_path(0.01, 30.0, ("cricket", "ant")).Cs.tolist() == paths["ant", "cricket"].Cs.tolist()


def test_every_breakpoint_is_a_corner():
    path = REGRESSION.model(gamma=3.0).fit(*REGRESSION.rows(30)).c_path(1e-3, 100)
    slopes = np.diff(np.column_stack((path.w0, path.theta)), axis=0) / np.diff(path.Cs)[:, None]
    assert len(path.Cs) > 30
    assert np.abs(np.diff(slopes, axis=0)).max(axis=1).min() > 1e-6


def test_w0_turns_with_the_middle_of_its_interval_while_s_is_empty():
    rows = Rows(np.array([[0.0], [1], [3], [2]]), np.array([0.0, 0.1, 5, 9]), np.ones(4))
    (path,) = assert_exact(IncrementalSVR(gamma=0.3).fit(*rows), rows, 0.01, 1.0).values()
    assert path.theta == pytest.approx(np.outer(path.Cs, [-1, -1, 1, 1]))
    assert len(path.Cs) == 3


def test_a_tube_wider_than_the_targets_has_no_breakpoint():
    path = IncrementalSVR(epsilon=50).fit([[0], [1], [2]], [0, 1, 10]).c_path(0.1, 100)
    assert (path.Cs.tolist(), path.w0.tolist(), path.theta.any()) == ([0.1, 100], [5, 5], False)


def test_a_path_may_start_among_ties():
    rows = Rows(*REGRESSION.rows(60, 115, sources.duplicated), np.ones(60))
    assert_exact(IncrementalSVR(kernel="poly", C=0.1).fit(*rows), rows, 0.01, 1.0)


def test_a_wide_range():
    rows = Rows(*REGRESSION.rows(20), np.ones(20))
    assert_exact(REGRESSION.model().fit(*rows), rows, 1e-6, 1e6)


def test_the_path_goes_on_after_a_stall(monkeypatch):
    rows = Rows(*REGRESSION.rows(20), np.ones(20))
    model = REGRESSION.model(gamma=3.0).fit(*rows)
    whole, follow, calls = model.c_path(0.1, 10), follower.follow, iter(range(10**6))
    monkeypatch.setattr(
        follower, "follow", lambda *given: follower.CYCLING if next(calls) in (20, 21) else follow(*given)
    )
    path = model.c_path(0.1, 10)
    assert next(calls) > 21
    assert np.interp(whole.Cs, path.Cs, path.w0) == pytest.approx(whole.w0, abs=1e-7)
    for C, theta in zip(whole.Cs, whole.theta, strict=True):
        assert path.model_at(C).theta == pytest.approx(theta, abs=1e-6)


def test_it_reports_progress_can_be_cancelled_and_changes_nothing():
    model, shares = REGRESSION.model().fit(*REGRESSION.rows(40)), []
    before = pickle.dumps(model)

    def cancel(stage, share):
        if share > 0.5:
            raise TimeoutError

    with model.progress(cancel), pytest.raises(TimeoutError):
        model.c_path(0.01, 100)
    with model.progress(lambda stage, share: shares.append(share)), model.trace() as events:
        model.c_path(0.01, 100)
    assert shares == sorted(shares)
    assert 0 == shares[0] < shares[-1] <= 1
    assert (pickle.dumps(model), len(events)) == (before, 0)


def test_columns_are_asked_for_by_id(monkeypatch):
    path = REGRESSION.model().fit(*REGRESSION.rows(20)).forget([0, 4]).c_path(0.1, 10)
    assert (path.theta_of([7, 1]) == path.theta[:, [5, 0]]).all()
    with pytest.raises(ValueError, match="No row with id 4"):
        path.theta_of([4])
    monkeypatch.setattr(result, "MAX_VALUES", len(path.Cs))
    with pytest.raises(MemoryError, match="fewer rows"):
        path.theta_of([7, 1])
    with pytest.raises(ValueError, match=r"from 0\.1 to 10"):
        path.model_at(11)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 1), "C must be a number above 0"),
        ((1, np.inf), "C must be a number above 0"),
        ((2, 1), "from a lower C to a higher"),
        ((1, 2), r"two of the classes, such as \('ant', 'bee'\)"),
        ((1, 2, ("ant", "wasp")), "two of the classes"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        IncrementalSVC().fit(*THREE_CLASSES.rows(20)).c_path(*arguments)


def test_one_class_has_no_path():
    with pytest.raises(ValueError, match="only one class"):
        IncrementalSVC().fit([[0], [1]], ["a", "a"]).c_path(1, 2)


def test_the_plot_shows_each_theta_and_w0_at_every_breakpoint():
    path = REGRESSION.model().fit(*REGRESSION.rows(12)).c_path(0.1, 10)
    top, _, bottom = path.plot(Figure()).axes
    drawn = np.array([np.interp(path.Cs, *line.get_data()) for line in top.lines]).T
    assert drawn == pytest.approx(path.theta / path.Cs[:, None], abs=1e-9)
    assert np.interp(path.Cs, *bottom.lines[0].get_data()) == pytest.approx(path.w0)
