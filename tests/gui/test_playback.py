"""The transport, the linked views and the debugger."""

from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from idsvmr.solver import SUPPORT
from tests.gui.user import LEFT
from tests.replay.exactness import assert_shows_exact_model


@pytest.fixture
def edited(sine):
    """At the highest speed, and at the start of an edit with many migrations."""
    sine.press("+", "+", "+").click(sine.point(0.74, 0.62)).wait().press("Home")
    assert sine.scene.length > 8
    return sine


def cells(table, column):
    return [table.topLevelItem(k).text(column).strip() for k in range(table.topLevelItemCount())]


def test_an_edit_plays_by_itself_through_every_migration(sine):
    positions = []
    sine.session.moved.connect(lambda: positions.append(sine.playback.position))
    sine.press("+", "+", "+").click(sine.point(0.74, 0.62)).watch()
    assert positions == sorted(positions)
    assert any(position % 1 for position in positions)
    assert_shows_exact_model(sine)


def test_a_new_edit_does_not_wait_for_the_playback(sine):
    sine.press("-", "-").click(sine.point(0.74, 0.62)).wait()
    assert sine.playback.moving
    sine.click(sine.point(0.25, 0.2)).wait()
    assert sine.view.moment.entry is sine.scene.history[1]


def test_steps_go_either_way_and_the_log_keeps_up(edited):
    log = edited.window.log
    for keys, position in ((["Right"] * 3, 3), (["Left"], 2), (["End", "Left"], edited.scene.length - 1)):
        edited.press(*keys).watch()
        assert edited.playback.position == position
        assert log.currentIndex().data() == edited.scene.history[0].describe(position - 1).text
        assert log.viewport().rect().intersects(log.visualRect(log.currentIndex()))
    assert edited.status.startswith("Paused")


def test_the_scrubber_and_the_log_go_to_a_moment(edited):
    edited.slide(edited.window.playback_bar.scrubber, 0.5)
    assert edited.playback.position == pytest.approx(edited.scene.length / 2, abs=0.3)
    log = edited.press("Home").window.log
    QTest.mouseClick(log.viewport(), LEFT, pos=log.visualRect(log.model().index(2)).center())
    assert (edited.playback.position, edited.view.selected) == (3, edited.scene.history[0].describe(2).row)


def test_a_migrating_row_travels_between_lanes_and_stays_on_the_staircase(edited):
    heights, place = [], edited.frame.place(edited.scene.history[0].describe(1).row) or 0
    for position in (1.3, 1.7, 1.8, 1.9, 2.0):
        edited.session.seek(position)
        heights.append(edited.window.panel.lanes.places()[1][place])
        _, h, share = (values[:-1] for values in edited.window.kkt.rows())  # but for the candidate
        upright, level = np.isclose(np.abs(h), edited.frame.epsilon), np.isclose(share, np.round(share))
        assert (upright | level).all()
    assert len(set(heights)) == 5
    assert heights in (sorted(heights), sorted(heights, reverse=True))


def test_a_selection_is_shared_and_a_marker_is_painted_where_its_row_is(sine):
    row, lanes = int(sine.state.ids[sine.state.sets == "S"][0]), sine.window.panel.lanes
    colour = sine.canvas.viewport().grab().toImage().pixelColor(sine.point_of(row))
    assert colour == QColor(sine.window.view.style.theme.sets[SUPPORT])
    plain = [view.grab().toImage() for view in (sine.canvas, sine.window.kkt, lanes)]
    QTest.mouseClick(lanes, LEFT, pos=QPointF(*(each[row] for each in lanes.places())).toPoint())
    assert sine.view.selected == row
    ringed = [view.grab().toImage() for view in (sine.canvas, sine.window.kkt, lanes)]
    assert all(a != b for a, b in zip(plain, ringed, strict=True))


def test_the_debugger_names_the_step_that_won(edited):
    debugger = edited.window.debugger
    assert not debugger.isVisible()
    edited.press("D", "Right", "Right").watch().wait()
    event, steps = edited.scene.history[0].trace[0], debugger.tables[0]
    assert debugger.verdict.text().startswith(f"#{event.row} won")
    assert event.reason in debugger.verdict.text()
    assert cells(steps, 0)[0] == f"#{event.row}"
    lengths = [abs(float(text.split()[0])) for text in cells(steps, 2)]
    assert lengths == sorted(lengths)
    assert lengths[0] == pytest.approx(abs(event.step), rel=5e-4)


def test_playback_pauses_each_time_a_chosen_row_moves(edited):
    entry = edited.scene.history[0]
    row = entry.describe(1).row
    edited.press("D").click(edited.point_of(row)).push(edited.window.debugger.on_row)
    for step in [step for step in range(1, len(entry)) if entry.describe(step).row == row]:
        assert edited.press("Space").watch().playback.position == step + 1
    assert edited.press("Space").watch().playback.finished


def test_playback_pauses_when_s_empties(user):
    user.press("Ctrl+7").wait().press("D", "+", "+", "+").push(user.window.debugger.on_empty)
    user.press("PgDown").watch()
    assert user.playback.paused
    assert SUPPORT not in user.frame.sets
    assert SUPPORT in user.press("Left").watch().frame.sets


@pytest.mark.parametrize("title", ["Sine", "Blobs"])
def test_libsvms_answer_is_overlaid_and_follows_edits(user, title):
    debugger = user.new(title).press("D").window.debugger
    user.push(debugger.libsvm).click(user.point(0.9, 0.9)).skip()
    (overlay,) = user.view.overlays
    assert overlay.frame.ids.tolist() == user.state.ids.tolist()
    assert 0 < np.abs(overlay.frame.stacked("h") - user.frame.stacked("h")).max() < 1e-3
    assert "differs by" in debugger.libsvm_gap.text()
    assert not user.push(debugger.libsvm).view.overlays


def test_cancel_stops_the_c_path_and_says_so(sine):
    plot, released = sine.window.panel.c_path, Event()
    sine.window.c_path._work = lambda state, progress: released.wait()
    sine.press("C", "Esc")
    busy = [worker for worker in sine.session.workers if worker.busy]
    released.set()
    assert (busy, sine.wait().status, plot.path) == ([], "Cancelled. The model is as it was.", None)
