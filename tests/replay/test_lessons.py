"""What each caption says is true of the model on its page."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from idsvmr.replay.lessons import LESSONS, lesson_named
from idsvmr.replay.playback import STEP_SECONDS, moment_at
from idsvmr.solver import ERROR, OTHER, SUPPORT
from tests.replay.exactness import assert_exact_frame, assert_same_model, decision, refit

LINE = np.linspace(0, 1, 50)[:, None]
solved = cache(lesson_named)


def pages_of(name):
    """Each page's last frame, and the history of the whole lesson."""
    lesson = solved(name)
    return [moment_at(lesson.scene, page.end).frame for page in lesson.pages], lesson.scene.history


def curve(frame):
    return decision(frame, None, LINE)


def count(frame, kind):
    return int((frame.sets == kind).sum())


def migrations(entry):
    return [(event.row, event.source, event.target) for event in entry.trace if event.row is not None]


def normal(frame):
    return frame.machines[0, 1].theta @ frame.X


def mistakes(frame):
    return int(((decision(frame, (0, 1), frame.X) > 0) != frame.y).sum())


def test_margin():
    (first, beyond, inside, bare), _ = pages_of("margin")
    widest = SVC(kernel="linear", C=1e9, tol=1e-9).fit(first.X, first.y)
    np.testing.assert_allclose(normal(first), widest.coef_[0], atol=1e-4)
    assert beyond.sets[-1] == OTHER
    np.testing.assert_allclose(normal(beyond), normal(first))
    assert abs(decision(beyond, (0, 1), inside.X[-1:])[0]) < 1
    assert (inside.sets[-1], count(inside, ERROR)) == (SUPPORT, 0)
    assert np.linalg.norm(normal(inside)) > 1.5 * np.linalg.norm(normal(first))
    assert count(bare, OTHER) == 0
    np.testing.assert_allclose(decision(bare, (0, 1), first.X), decision(inside, (0, 1), first.X))


def test_kernel():
    (linear, bent, local, smooth), history = pages_of("kernel")
    assert count(linear, ERROR) > 40
    assert mistakes(linear) > 10
    assert mistakes(bent) == 0
    assert history[0].describe(1).kind == "jump"
    assert count(local, OTHER) < 48 / 2
    assert count(smooth, OTHER) > 48 * 3 / 4


def test_first_points():
    (one, two, three, more), history = pages_of("first-points")
    np.testing.assert_allclose(curve(one), one.y[0])
    assert (np.ptp(curve(two)), count(two, OTHER)) == (0, 2)
    assert np.ptp(three.y) > 2 * three.epsilon
    assert count(three, SUPPORT) == 3
    assert len(more.ids) == 7
    assert all(event.kind != "jump" for entry in history for event in entry.trace)


def test_outlier():
    (_, near, far), history = pages_of("outlier")
    assert migrations(history[0])[-1] == (24, "c", "E")
    assert near.machines[None].theta[-1] == far.machines[None].theta[-1] == near.C
    assert far.y[-1] > near.y[-1] + 0.4
    np.testing.assert_allclose(curve(far), curve(near), atol=1e-12)
    ridge = [KernelRidge(0.1, kernel="rbf", gamma=20).fit(f.X, f.y).predict(LINE) for f in (near, far)]
    assert np.ptp(ridge, axis=0).max() > 0.05


def test_unlearning():
    (before, learned, after), (adding, forgetting) = pages_of("unlearning")
    assert np.abs(curve(learned) - curve(before)).max() > 0.3
    np.testing.assert_allclose(curve(after), curve(before), atol=1e-12)
    there, back = ([move for move in migrations(entry) if "c" not in move] for entry in (adding, forgetting))
    assert {move[1:] for move in there} == {("S", "O"), ("O", "S"), ("S", "E"), ("E", "S")}
    assert back == [(row, target, source) for row, source, target in reversed(there)]
    np.testing.assert_array_equal(curve(solved("unlearning").pages[-1].overlay.frame), curve(before))


def test_moving_c():
    (small, middling, large), history = pages_of("moving-c")
    assert np.ptp(curve(small)) < np.ptp(small.y) / 4
    assert count(small, ERROR) > 16 / 2 > count(middling, ERROR)
    assert sum(move[1:] == ("E", "S") for move in migrations(history[0])) >= 5
    turns = [(np.diff(np.sign(np.diff(curve(frame)))) != 0).sum() for frame in (middling, large)]
    assert turns[1] > 2 == turns[0]
    assert solved("moving-c").shows_c_path


def test_empty_support_set():
    (first, empty, refilled), (_, adding) = pages_of("empty-support-set")
    assert count(first, SUPPORT) >= 3
    assert count(empty, SUPPORT) == 0
    assert np.abs(np.abs(empty.machines[None].h) - empty.epsilon).min() > 0.05
    assert (adding.trace[0].kind, adding.trace[0].target) == ("shift", "S")
    shift = curve(adding.settled(1)) - curve(empty)
    assert shift.min() > 0.05
    assert np.ptp(shift) < 1e-12
    assert refilled.sets[refilled.place(adding.trace[0].row)] == SUPPORT


def test_drift():
    (old, mixed, new), history = pages_of("drift")
    assert [len(frame.ids) for frame in (old, mixed, new)] == [16] * 3
    assert count(mixed, ERROR) > 8 > count(old, ERROR) + count(new, ERROR)
    assert new.ids.min() > old.ids.max()
    assert np.abs(curve(new) - (1 - curve(old))).max() < 0.1
    assert all(event.kind != "jump" for entry in history for event in entry.trace)


def test_boundary():
    (first, *rounds), (entry,) = pages_of("boundary")
    assert (len(first.ids), len(rounds) > 2) == (20, True)
    pages = solved("boundary").pages[1:]
    infos = [moment_at(solved("boundary").scene, page.end).info for page in pages]
    for frame, page, info in zip(rounds, pages, infos, strict=True):
        margins = (2 * frame.y - 1) * decision(frame, (0, 1), frame.X)
        wrong = np.choose(frame.sets, [1 - margins, np.abs(margins - 1), margins - 1]) > 1e-6
        assert frame.ids[wrong].tolist() == list(info.violators)
        assert f" {wrong.sum() or 'no'} violator" in page.caption
        assert f" {len(info.boundary)}" in page.caption
        assert len(info.boundary) < len(frame.ids) / 2 == 210
    for last, info in pairwise(infos):
        assert set(last.violators) <= set(info.boundary)
    assert_same_model(entry.after, refit(entry.after))


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_takes_under_a_minute_and_ends_on_an_exact_model(name):
    pages = solved(name).pages
    steps = np.diff([0, *(page.end for page in pages)])
    playing = sum(min(page.seconds, length * STEP_SECONDS) for page, length in zip(pages, steps, strict=True))
    reading = sum(len(page.caption.split()) for page in pages) / 3
    assert playing + reading < 60
    assert_exact_frame(pages_of(name)[0][-1])
